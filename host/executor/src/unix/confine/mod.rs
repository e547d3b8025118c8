//! Confines a process on Linux: Landlock for files, signals and tracing, and a seccomp filter for the rest.
#![expect(unsafe_code, reason = "nix has no seccomp, and no safe interface confines a child that may not allocate")]

mod files;
mod filter;
mod git;
mod paths;
mod scratch;
mod usual;
mod warden;

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use nix::errno::Errno;
use nix::libc::{self, c_uint, c_ulong};
use nix::unistd::Pid;

use self::filter::Filter;
use self::scratch::Scratch;
pub(crate) use self::warden::Warden;
use crate::{Command, Confinement};

/// Root keeps this one capability, since a container's workspace often belongs to another user.
const CAP_DAC_OVERRIDE: u32 = 1 << 1;

/// The version of Landlock that the kernel has.
#[derive(Clone, Copy)]
pub(crate) struct Kernel(i64);

impl Kernel {
    pub(crate) fn running() -> Result<Self, &'static str> {
        if filter::ARCHITECTURE.is_none() {
            return Err("Hookwell can confine programs only on x86-64 and Arm64");
        }
        #[cfg(test)]
        if let Some(older) = tests::PRETENDED.get() {
            return Ok(older);
        }
        // SAFETY: with this flag the call only returns the version, and reads no pointer.
        match unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, 1 as c_uint) } {
            ..=0 => Err("this Linux has no Landlock, or has it turned off"),
            // These let a process empty any file that it may read.
            1..=2 => Err("confining needs Linux 6.2 or newer"),
            version => Ok(Self(version)),
        }
    }

    /// Whether Landlock keeps signals inside, as it does from Linux 6.12. Before that the warden does.
    fn scopes_signals(self) -> bool {
        self.0 >= 6
    }
}

/// All that confines one child, made beforehand as the child may not allocate.
pub(super) struct Cell {
    ruleset: OwnedFd,
    /// One that asks the warden, and one that refuses what it would ask.
    filters: [Filter; 2],
    /// The warden's end of the filter, once the child has made it.
    listener: AtomicI32,
    writable: Vec<PathBuf>,
    scratch: Scratch,
}

impl Cell {
    /// Also returns the command with the variables that point at its temp folder.
    pub(super) fn prepare(confinement: &Arc<Confinement>, command: &Command) -> io::Result<(Self, Command)> {
        let (kernel, scratch) = (Kernel::running().map_err(io::Error::other)?, Scratch::new()?);
        let usual = usual::Usual::of(confinement, command);
        let (ruleset, writable) = files::ruleset(kernel, confinement, &usual, scratch.path())?;
        let filter = Filter::new(kernel, confinement.network);
        let filters = [filter.clone(), filter.never_asking()];
        let command = scratch.furnish(command.clone(), confinement, &usual.git_settings)?;
        Ok((Self { ruleset, filters, listener: AtomicI32::new(-1), writable, scratch }, command))
    }

    /// Runs in the child, which shares this process's descriptors until this has succeeded. That is how the
    /// listener gets here. It must not allocate, lock or panic.
    pub(super) fn enter(&self) -> nix::Result<()> {
        // A version and a process, then the effective, permitted and inheritable sets in two halves.
        let (mut header, mut sets) = ([0x2008_0522_u32, 0], [0_u32; 6]);
        // SAFETY: each pointer is to a value of the layout that its call expects, and the ruleset is open.
        unsafe {
            Errno::result(libc::prctl(
                libc::PR_SET_NO_NEW_PRIVS,
                1 as c_ulong,
                0 as c_ulong,
                0 as c_ulong,
                0 as c_ulong,
            ))?;
            Errno::result(libc::syscall(libc::SYS_capget, &raw mut header, &raw mut sets))?;
            sets = [sets[0] & CAP_DAC_OVERRIDE, sets[1] & CAP_DAC_OVERRIDE, 0, 0, 0, 0];
            Errno::result(libc::syscall(libc::SYS_capset, &raw mut header, &raw const sets))?;
            Errno::result(libc::syscall(libc::SYS_landlock_restrict_self, self.ruleset.as_raw_fd(), 0 as c_uint))?;
        }
        match self.filters[0]
            .install(libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
        {
            Ok(listener) => self.listener.store(listener, Ordering::Release),
            // A process can have one listener, and some container managers have taken it.
            Err(Errno::EBUSY) => drop(self.filters[1].install(0)?),
            Err(errno) => return Err(errno),
        }
        // SAFETY: the range is empty, so the call only gives the child a table of its own.
        Errno::result(unsafe {
            libc::syscall(libc::SYS_close_range, c_uint::MAX, c_uint::MAX, libc::CLOSE_RANGE_UNSHARE)
        })
        .map(drop)
    }

    /// The warden of the child that has entered.
    pub(super) fn watch(mut self, leader: Pid) -> Warden {
        Warden::new(self.take_listener(), leader, std::mem::take(&mut self.writable), std::mem::take(&mut self.scratch))
    }

    fn take_listener(&mut self) -> Option<OwnedFd> {
        let listener = std::mem::replace(self.listener.get_mut(), -1);
        // SAFETY: the child made it in this process's table, and only this cell knew its number.
        (listener >= 0).then(|| unsafe { OwnedFd::from_raw_fd(listener) })
    }
}

impl Drop for Cell {
    fn drop(&mut self) {
        self.take_listener();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Shell;

    thread_local!(pub(super) static PRETENDED: std::cell::Cell<Option<Kernel>> = const { std::cell::Cell::new(None) });

    #[tokio::test]
    async fn where_landlock_does_not_scope_signals_the_warden_does() {
        PRETENDED.set(Some(Kernel(3)));
        for (script, is_allowed) in [
            ("sleep 600 & kill $!", true),
            ("setsid sleep 600 & sleep 0.1; kill -0 -$! && kill $!", true),
            ("kill -0 0 && kill -0 $$", true),
            ("kill -0 $PPID", false),
            ("kill -0 -1", false),
            (&format!("kill -0 -{}", nix::unistd::getpgrp()), false),
            ("exec python3 -c 'import fcntl, os; fcntl.fcntl(1, fcntl.F_SETOWN, os.getppid())'", false),
        ] {
            let command = Command::shell(&Shell::sh(), script);
            let confined = command.clone().confine(Confinement::default()).run().await;
            assert_eq!(confined.exit_code == Some(0), is_allowed, "{script}: {confined:?}");
            assert_eq!(command.run().await.exit_code, Some(0), "the control of {script}");
        }
    }
}
