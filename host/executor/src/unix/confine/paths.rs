//! Opens and resolves paths with few system calls.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, OFlag, OpenHow, ResolveFlag, openat2};

/// `None` if there is nothing that this user could get.
pub(super) fn open(path: &Path, resolve: ResolveFlag) -> io::Result<Option<OwnedFd>> {
    match openat2(AT_FDCWD, path, OpenHow::new().flags(OFlag::O_PATH | OFlag::O_CLOEXEC).resolve(resolve)) {
        Err(Errno::ENOENT | Errno::ENOTDIR | Errno::ELOOP | Errno::EACCES | Errno::ENAMETOOLONG) => Ok(None),
        opened => Ok(Some(opened?)),
    }
}

/// As `canonicalize`, which makes a system call for each part of a path even if the last is missing.
pub(super) fn resolved(path: &Path) -> Option<PathBuf> {
    path_of(&open(path, ResolveFlag::empty()).ok()??).ok()
}

pub(super) fn path_of(opened: &OwnedFd) -> io::Result<PathBuf> {
    std::fs::read_link(format!("/proc/self/fd/{}", opened.as_raw_fd()))
}
