//! Names, modes and links as the system has them.

use std::borrow::Borrow;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(super) use std::os::unix::fs::symlink;

/// A path that is stored with percent signs, as it need not be UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name(pub PathBuf);

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
        serializer.collect_str(&percent_encode(bytes(&self.0), ESCAPED))
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(path(&percent_decode_str(&String::deserialize(deserializer)?).collect::<Vec<_>>()).into())
    }
}

impl<P: Into<PathBuf>> From<P> for Name {
    fn from(path: P) -> Self {
        Self(path.into())
    }
}

impl std::ops::Deref for Name {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Borrow<Path> for Name {
    fn borrow(&self) -> &Path {
        &self.0
    }
}

pub(super) fn path(bytes: &[u8]) -> &Path {
    OsStr::from_bytes(bytes).as_ref()
}

pub(super) fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

pub(super) fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

/// What changes whenever a file does: its size, its inode, and in nanoseconds its times of modification and change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp(u64, u64, i64, i64);

impl Stamp {
    pub(super) fn new(it: &Metadata) -> Self {
        let nanos = |seconds: i64, nanos: i64| seconds.wrapping_mul(1_000_000_000).wrapping_add(nanos);
        Self(it.len(), it.ino(), nanos(it.mtime(), it.mtime_nsec()), nanos(it.ctime(), it.ctime_nsec()))
    }

    /// That of the file which a path leads to.
    pub(super) fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::new)
    }

    /// When the file last changed in any way, in microseconds since 1970.
    pub(super) fn changed(self) -> i64 {
        self.3 / 1000
    }

    /// Whether any change after `now` gives another stamp. Times move in ticks, on some disks of two seconds.
    pub(super) fn is_settled(self, now: SystemTime) -> bool {
        let tick = Duration::from_millis(if self.3 % 1_000_000_000 == 0 { 2_000 } else { 12 });
        SystemTime::UNIX_EPOCH + Duration::from_nanos(self.3.max(0) as u64) + tick < now
    }
}

/// What is at a path, unless a link on the way leads elsewhere.
pub(super) fn look(path: &Path) -> Option<Metadata> {
    path.symlink_metadata().ok().filter(|_| !path.parent().is_some_and(hookwell_paths::has_link))
}
