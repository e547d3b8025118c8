//! What a confined process may reach.

use std::path::PathBuf;

/// What a confined process and its children may reach, besides the system, its toolchains and a temp folder of
/// their own. Give it to [`Command::confine`](crate::Command::confine).
///
/// Each path is absolute and has its links resolved. One that does not exist, or has a link in it, gives nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Confinement {
    /// The files and folders that it may read and run.
    pub read: Vec<PathBuf>,
    /// Those that it may change too.
    pub write: Vec<PathBuf>,
    /// What is left out of any folder that it gets. It sees their names, and cannot create or delete anything in the
    /// folders on the way to them. A path that is in `read` or `write` itself is not left out.
    pub hidden: Vec<PathBuf>,
    /// Whether it may use IP networks, loopback too.
    pub network: bool,
}

/// Why this system cannot confine a process, or `None` if it can.
pub fn why_not_confining() -> Option<&'static str> {
    #[cfg(target_os = "linux")]
    return crate::unix::confine::Kernel::running().err();
    #[cfg(not(target_os = "linux"))]
    Some("Hookwell can confine programs only on Linux")
}
