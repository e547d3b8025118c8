//! Keeps the head and the tail of a stream, in bounded memory.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::sync::Arc;

/// What a process wrote to one stream: all of it, or past the limit its head and its tail.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Captured {
    bytes: Vec<u8>,
    cut: usize,
    omitted: u64,
}

impl Captured {
    /// The head and then the tail, with nothing to mark the cut.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// How many bytes between the head and the tail were dropped.
    pub fn omitted(&self) -> u64 {
        self.omitted
    }

    /// The head, a notice of how much was left out if any was, and the tail. Bytes that are not UTF-8 become U+FFFD;
    /// a character that the cut split is left out whole.
    pub fn text(&self) -> Cow<'_, str> {
        if self.omitted == 0 {
            return String::from_utf8_lossy(&self.bytes);
        }
        let (head, tail) = self.bytes.split_at(self.cut);
        let last = head.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let begun = if str::from_utf8(last).is_err_and(|error| error.error_len().is_none()) { last.len() } else { 0 };
        let continued = tail.iter().take(3).take_while(|byte| (0x80..0xC0).contains(*byte)).count();
        Cow::Owned(format!(
            "{}\n[... {} bytes omitted ...]\n{}",
            String::from_utf8_lossy(&head[..head.len() - begun]),
            self.omitted + (begun + continued) as u64,
            String::from_utf8_lossy(&tail[continued..]),
        ))
    }
}

/// A stream that is still being read.
pub(crate) struct Capture {
    limit: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    /// Not counting what went to the file.
    seen: u64,
    pub(crate) file: Option<Arc<File>>,
}

impl Capture {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, head: Vec::new(), tail: VecDeque::new(), seen: 0, file: None }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        if let Some(mut file) = self.file.as_deref() {
            // Nothing is written after a gap.
            let is_written = self.seen == 0 && bytes.len() <= self.limit && file.write_all(bytes).is_ok();
            if is_written {
                self.limit -= bytes.len()
            } else {
                self.seen += bytes.len() as u64
            }
            return;
        }
        let (head_limit, tail_limit) = (self.limit.div_ceil(2), self.limit / 2);
        self.seen += bytes.len() as u64;
        let (head, rest) = bytes.split_at(bytes.len().min(head_limit - self.head.len()));
        self.head.extend_from_slice(head);
        let tail = &rest[rest.len().saturating_sub(tail_limit)..];
        self.tail.drain(..(self.tail.len() + tail.len()).saturating_sub(tail_limit));
        self.tail.extend(tail);
    }

    pub(crate) fn finish(mut self) -> Captured {
        let cut = self.head.len();
        self.head.extend_from_slice(self.tail.make_contiguous());
        Captured { omitted: self.seen - self.head.len() as u64, bytes: self.head, cut }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn capture(limit: usize, chunks: &[impl AsRef<[u8]>]) -> Captured {
        let mut capture = Capture::new(limit);
        for chunk in chunks {
            capture.push(chunk.as_ref());
            assert!(capture.head.len() + capture.tail.len() <= limit);
        }
        capture.finish()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn head_and_tail_are_kept_however_the_stream_is_split(
            limit in 0..120usize,
            chunks in vec(vec(any::<u8>(), 0..50), 0..8),
        ) {
            let (whole, captured) = (chunks.concat(), capture(limit, &chunks));
            let omitted = whole.len().saturating_sub(limit);
            let cut = limit.div_ceil(2).min(whole.len());
            prop_assert_eq!(captured.bytes(), [&whole[..cut], &whole[cut + omitted..]].concat());
            prop_assert_eq!(captured.omitted(), omitted as u64);
            prop_assert_eq!(captured.text().contains(" bytes omitted "), omitted > 0);
        }

        #[test]
        fn the_cut_breaks_no_character(limit in 0..30usize, whole in "[aé語🦀]{30,50}") {
            let text = capture(limit, &[&whole]).text().into_owned();
            let [head, notice, tail] = text.split('\n').collect::<Vec<_>>()[..] else { panic!("{text}") };
            prop_assert!(whole.starts_with(head) && whole.ends_with(tail));
            prop_assert_eq!(notice, format!("[... {} bytes omitted ...]", whole.len() - head.len() - tail.len()));
        }
    }
}
