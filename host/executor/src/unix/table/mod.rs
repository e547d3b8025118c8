//! The system's table of processes. Where it cannot be read it is empty, and a tree is just a process group.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;

use nix::unistd::Pid;

#[cfg(target_os = "linux")]
pub(super) use self::linux::{all, find, signal};
#[cfg(target_os = "macos")]
pub(super) use self::macos::{all, signal};

#[derive(Clone, Copy, Debug)]
pub(super) struct Process {
    pub(super) id: Pid,
    /// When it started, in the system's own unit. It tells apart two processes that had the same id.
    pub(super) born: u64,
    pub(super) parent: Pid,
    pub(super) group: Pid,
    pub(super) session: Pid,
    pub(super) zombie: bool,
}

impl Process {
    pub(super) fn is(&self, other: &Self) -> bool {
        (self.id, self.born) == (other.id, other.born)
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(super) fn all() -> Vec<Process> {
    Vec::new()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(super) fn signal(_: &Process, _: nix::sys::signal::Signal) {}
