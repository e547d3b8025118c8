//! What a program's top level has changed in its interpreter's memory.
//!
//! The top level runs once. Each call then gets a fresh instance of the interpreter with those changes made, so all
//! scripts in a language share compiled code, and none pays for its imports or tables again.

const PAGE: usize = 64 << 10;
/// Each run of changes costs a call to `memory.copy`, which takes as long as copying this many bytes.
const GRAIN: usize = 64;

/// The memory's size in pages, and then each change: its address, its length and its bytes. Numbers have 32 bits,
/// the lowest byte first. An interpreter's `heap-restore` reads the changes in this form.
#[doc(hidden)]
pub struct Heap(pub Vec<u8>);

impl Heap {
    pub(super) fn between(before: &[u8], after: &[u8]) -> Self {
        let number = |number: usize| (number as u32).to_le_bytes();
        let mut heap = number(after.len() / PAGE).to_vec();
        for (at, bytes) in Self::changes(before, after, GRAIN) {
            heap.extend([&number(at), &number(bytes.len()), bytes].concat());
        }
        Self(heap)
    }

    /// Where `after` differs from `before`, which counts as zeros past its end, in pieces of `grain` bytes.
    pub fn changes<'a>(before: &[u8], after: &'a [u8], grain: usize) -> Vec<(usize, &'a [u8])> {
        let (zeros, mut runs) = (vec![0; grain], Vec::<std::ops::Range<usize>>::new());
        let old = before.chunks(grain).chain(std::iter::repeat(&zeros[..]));
        for (index, (new, _)) in after.chunks(grain).zip(old).enumerate().filter(|(_, (new, old))| new != old) {
            let piece = index * grain..index * grain + new.len();
            match runs.last_mut().filter(|run| run.end == piece.start) {
                Some(run) => run.end = piece.end,
                None => runs.push(piece),
            }
        }
        runs.into_iter().map(|run| (run.start, &after[run])).collect()
    }

    /// The pages and the changes.
    pub(super) fn parts(&self) -> (u32, &[u8]) {
        self.0.split_first_chunk().map_or((0, &[]), |(pages, changes)| (u32::from_le_bytes(*pages), changes))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_changes_turn_one_memory_into_the_other(
            before in prop::collection::vec(0u8..2, 0..8),
            after in prop::collection::vec(0u8..2, 8..24),
        ) {
            let [before, after] = [before, after].map(|it| it.iter().flat_map(|&byte| [0, 0, byte, 0]).collect::<Vec<_>>());
            let (changes, mut made) = (Heap::changes(&before, &after, 4), before.clone());
            made.resize(after.len(), 0);
            for &(at, bytes) in &changes {
                prop_assert!(made[at..at + 4] != bytes[..4]);
                made[at..at + bytes.len()].copy_from_slice(bytes);
            }
            prop_assert_eq!(&made, &after);
            prop_assert!(changes.windows(2).all(|pair| pair[0].0 + pair[0].1.len() < pair[1].0));
        }
    }
}
