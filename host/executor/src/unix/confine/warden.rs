//! Answers the system calls that a filter cannot judge: changes to a file's mode, owner or times, and calls that
//! are aimed at another process.
//!
//! A process can change a path after it was read. So the warden opens the file, checks where that is, and makes the
//! change itself.

use std::convert::Infallible;
use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use hookwell_paths::holds;
use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, AtFlags, OFlag, open};
use nix::libc::{self, c_int, c_long};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::stat::{FchmodatFlags, Mode, UtimensatFlags, fchmodat, utimensat};
use nix::sys::time::TimeSpec;
use nix::unistd::{Gid, Pid, Uid, fchownat};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::filter::{SIGNALLING, STEERING};
use super::paths::path_of;
use super::scratch::Scratch;
use crate::unix::table;

const IOPRIO_WHO_PROCESS: c_int = 1;
/// A chain of parents that is longer than this is taken for a stranger's.
const MAX_DEPTH: usize = 64;

/// Once it is dropped, these calls fail in any process that is left, and the temp folder goes.
pub(crate) struct Warden {
    listener: Option<OwnedFd>,
    leader: Pid,
    writable: Vec<PathBuf>,
    _scratch: Scratch,
}

enum Answer {
    /// The warden has made the call.
    Done,
    /// The kernel may make it. All that was checked is in registers, which cannot change.
    GoOn,
}

enum Change {
    Mode(u64),
    Owner(u64, u64),
    /// Where the two times are in the caller's memory, or 0 for now.
    Times(u64),
}

impl Warden {
    pub(super) fn new(listener: Option<OwnedFd>, leader: Pid, writable: Vec<PathBuf>, scratch: Scratch) -> Self {
        Self { listener, leader, writable, _scratch: scratch }
    }

    pub(crate) async fn serve(&self) -> Infallible {
        // SAFETY: the descriptor is borrowed from `self`, so it stays open and the same.
        let register = |it| unsafe { AsyncFd::register_with_interest(it, Interest::READABLE) }.ok();
        if let Some(listener) = self.listener.as_ref().map(AsFd::as_fd).and_then(register) {
            while let Ok(mut ready) = listener.readable().await {
                // Receiving blocks if nothing waits.
                let mut state = [PollFd::new(*listener.get_ref(), PollFlags::POLLIN)];
                match poll(&mut state, PollTimeout::ZERO).map(|_| state[0].revents().unwrap_or(PollFlags::POLLERR)) {
                    Ok(found) if found.contains(PollFlags::POLLIN) => self.answer_one(listener.as_raw_fd()),
                    Ok(found) if found.contains(PollFlags::POLLHUP) => break,
                    Ok(found) if found.is_empty() => ready.clear_ready(),
                    _ => {}
                }
                tokio::task::coop::consume_budget().await;
            }
        }
        std::future::pending().await
    }

    fn answer_one(&self, listener: c_int) {
        // SAFETY: all zeroes is a valid notification, and the kernel wants that.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the descriptor is open, and the request writes one notification.
        if unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) } != 0 {
            return;
        }
        let (error, flags) = match self.judge(call.pid, call.data.nr.into(), call.data.args) {
            Ok(Answer::Done) => (0, 0),
            Ok(Answer::GoOn) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Err(errno) => (-(errno as c_int), 0),
        };
        let mut answer = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: the request reads one answer. It fails only if the caller has died.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer) };
    }

    fn judge(&self, caller: u32, call: c_long, [a, b, c, d, e, _]: [u64; 6]) -> nix::Result<Answer> {
        let (first, second) = (a as c_int, b as c_int);
        let aimed_at = |process| if self.is_inside(process) { Ok(Answer::GoOn) } else { Err(Errno::EPERM) };
        let (folder, path, flags, change) = match call {
            // A group has the id of its first process, and -1 stands for every process.
            libc::SYS_kill if first < -1 => return aimed_at(first.saturating_neg()),
            _ if SIGNALLING.contains(&call) || STEERING.contains(&call) => return aimed_at(first),
            libc::SYS_setpriority if first == libc::PRIO_PROCESS as c_int => return aimed_at(second),
            libc::SYS_ioprio_set if first == IOPRIO_WHO_PROCESS => return aimed_at(second),
            libc::SYS_fchmod => (first, None, 0, Change::Mode(b)),
            libc::SYS_fchmodat => (first, Some(b), 0, Change::Mode(c)),
            libc::SYS_fchown => (first, None, 0, Change::Owner(b, c)),
            libc::SYS_fchownat => (first, Some(b), e as c_int, Change::Owner(c, d)),
            libc::SYS_utimensat => (first, (b != 0).then_some(b), d as c_int, Change::Times(c)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => (libc::AT_FDCWD, Some(a), 0, Change::Mode(b)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chown => (libc::AT_FDCWD, Some(a), 0, Change::Owner(b, c)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_lchown => (libc::AT_FDCWD, Some(a), libc::AT_SYMLINK_NOFOLLOW, Change::Owner(b, c)),
            _ => return Err(Errno::EPERM),
        };
        let caller = Caller(format!("/proc/{caller}").into());
        let file = caller.open(folder, path, flags)?;
        if !path_of(&file).is_ok_and(|path| self.writable.iter().any(|it| holds(it, &path))) {
            return Err(Errno::EPERM);
        }
        // This name leads to the very file that was opened, even if that is a link.
        let name = format!("/proc/self/fd/{}", file.as_raw_fd());
        match change {
            Change::Mode(mode) => {
                let mode = Mode::from_bits_truncate(mode as u32) & !Mode::S_ISUID;
                fchmodat(AT_FDCWD, &*name, mode, FchmodatFlags::FollowSymlink)
            }
            Change::Owner(user, group) => {
                let (user, group) = (Uid::from_raw(user as u32), Gid::from_raw(group as u32));
                fchownat(&file, "", Some(user), Some(group), AtFlags::AT_EMPTY_PATH)
            }
            Change::Times(address) => {
                let [accessed, changed] = caller.times(address)?;
                utimensat(AT_FDCWD, &*name, &accessed, &changed, UtimensatFlags::FollowSymlink)
            }
        }
        .map(|()| Answer::Done)
    }

    /// Whether it is the caller, which 0 stands for, or another process or thread of the tree.
    fn is_inside(&self, process: c_int) -> bool {
        let line = std::iter::successors(table::find(Pid::from_raw(process)), |it| table::find(it.parent));
        process == 0 || line.take(MAX_DEPTH).any(|it| it.session == self.leader)
    }
}

/// The caller's folder in `/proc`.
struct Caller(PathBuf);

impl Caller {
    fn read(&self, address: u64, into: &mut [u8]) -> nix::Result<usize> {
        let memory = File::open(self.0.join("mem")).map_err(|_| Errno::EPERM)?;
        memory.read_at(into, address).map_err(|_| Errno::EFAULT)
    }

    /// The file that the caller means by a descriptor, and by the address of a path from there.
    fn open(&self, folder: c_int, path: Option<u64>, flags: c_int) -> nix::Result<OwnedFd> {
        let mut target = self.0.join(if folder == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{folder}") });
        let (mut how, mut bytes) = (OFlag::O_PATH | OFlag::O_CLOEXEC, [0; libc::PATH_MAX as usize]);
        if let Some(address) = path {
            let length = self.read(address, &mut bytes)?;
            let path = CStr::from_bytes_until_nul(&bytes[..length]).map_err(|_| Errno::ENAMETOOLONG)?;
            match Path::new(OsStr::from_bytes(path.to_bytes())) {
                _ if path.is_empty() && flags & libc::AT_EMPTY_PATH == 0 => return Err(Errno::ENOENT),
                _ if path.is_empty() => {}
                path => {
                    target = path.strip_prefix("/proc/self").map_or_else(|_| target.join(path), |it| self.0.join(it));
                    how.set(OFlag::O_NOFOLLOW, flags & libc::AT_SYMLINK_NOFOLLOW != 0);
                }
            }
        }
        open(&target, how, Mode::empty())
    }

    fn times(&self, address: u64) -> nix::Result<[TimeSpec; 2]> {
        let mut fields = [[0; 8]; 4];
        if address == 0 {
            return Ok([TimeSpec::UTIME_NOW; 2]);
        }
        if self.read(address, fields.as_flattened_mut())? < size_of_val(&fields) {
            return Err(Errno::EFAULT);
        }
        let [a, b, c, d] = fields.map(i64::from_ne_bytes);
        Ok([TimeSpec::new(a as _, b as _), TimeSpec::new(c as _, d as _)])
    }
}
