//! Starts a process in a session of its own, within its limits.

#[cfg(not(target_os = "linux"))]
mod fork;
#[cfg(target_os = "linux")]
mod vfork;

use nix::libc::rlim_t;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

#[cfg(not(target_os = "linux"))]
pub(super) use self::fork::spawn;
#[cfg(target_os = "linux")]
pub(super) use self::vfork::spawn;
use crate::Command;

#[derive(Clone, Copy)]
pub(super) enum Role<#[cfg(target_os = "linux")] 'a> {
    Supervised,
    Detached,
    /// Supervised too.
    #[cfg(target_os = "linux")]
    Confined(&'a super::confine::Cell),
}

/// Resources with their soft and hard limits.
struct Limits(Vec<(Resource, rlim_t, rlim_t)>);

impl Limits {
    fn of(command: &Command) -> nix::Result<Self> {
        // macOS counts no mapping against this limit, and refuses one below the address space in use.
        let memory = command.memory_limit.filter(|_| !cfg!(target_vendor = "apple"));
        let seconds = command.cpu_limit.map(|time| time.as_nanos().div_ceil(1_000_000_000).max(1));
        // SIGXCPU at the soft limit names the cause. SIGKILL follows at the hard one.
        let wanted = [(Resource::RLIMIT_DATA, memory.map(u128::from), 0), (Resource::RLIMIT_CPU, seconds, 1)];
        let mut limits = Vec::new();
        for (resource, limit, slack) in wanted {
            let Some(limit) = limit.map(|limit| rlim_t::try_from(limit).unwrap_or(rlim_t::MAX)) else { continue };
            let (soft, hard) = getrlimit(resource)?;
            limits.push((resource, soft.min(limit), hard.min(limit.saturating_add(slack))));
        }
        Ok(Self(limits))
    }

    /// Runs in the child, so it only makes system calls.
    fn apply(&self) -> nix::Result<()> {
        self.0.iter().try_for_each(|&(resource, soft, hard)| setrlimit(resource, soft, hard))
    }
}
