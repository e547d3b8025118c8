//! A hook's heap is mapped in one step, which costs less than a page fault for each page of it.
#![expect(unsafe_code, reason = "only C's own functions can tune its allocator")]

use nix::libc;

/// A little less than the default guards use.
const USED: usize = 256 << 10;
const GROWTH: i32 = 512 << 10;
const PAGE: usize = 4 << 10;
/// Too large for the room that is left at the start, and too small to be mapped by itself.
const NUDGE: usize = 120 << 10;

/// Where the system cannot do this, nothing changes.
pub(crate) fn prepare() {
    // SAFETY: it only changes by how much the heap grows.
    unsafe { libc::mallopt(libc::M_TOP_PAD, GROWTH) };
    let mut blocks = std::hint::black_box([NUDGE; 2].map(Vec::<u8>::with_capacity));
    let start = blocks[0].as_mut_ptr().map_addr(|address| address.next_multiple_of(PAGE));
    // SAFETY: this advice changes no byte, and fails for what is not mapped.
    unsafe { libc::madvise(start.cast(), USED, libc::MADV_POPULATE_WRITE) };
}
