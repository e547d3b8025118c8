//! Which journal the file gets. A write-ahead log is the fastest, but its users must share memory,
//! which the hosts of a network file system do not.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::disk;

/// A process that is alone with the file reads the whole log when it opens it.
/// A checkpoint at every close costs more than that until the log is this large.
const MAX_WAL: u64 = 64 << 10;

#[derive(Clone, Copy)]
pub(super) enum Journal {
    WriteAhead,
    Rollback,
}

impl Journal {
    /// The one for this file. Fails if SQLite would wait for ever on a pipe in its journal's place.
    pub(super) fn fit_for(path: &Path) -> io::Result<Self> {
        let journal = beside(path, "-journal");
        disk::exists(&journal).map_err(|error| io::Error::other(format!("{}: {error}", journal.display())))?;
        Ok(if is_on_network(path)? { Self::Rollback } else { Self::WriteAhead })
    }

    /// Its `journal_mode`, and the least `synchronous` with which a loss of power cannot damage the file.
    pub(super) fn pragmas(self) -> (&'static str, &'static str) {
        match self {
            Self::WriteAhead => ("WAL", "NORMAL"),
            Self::Rollback => ("DELETE", "FULL"),
        }
    }

    /// Moves a write-ahead log into the file: if it has grown, and for good if it is on a network. A file never
    /// goes back to one, since the host that serves it sees a local disk.
    pub(super) fn tend(self, connection: &Connection, path: &Path) {
        let sql = match self {
            Self::Rollback => "PRAGMA journal_mode = DELETE",
            Self::WriteAhead if beside(path, "-wal").metadata().is_ok_and(|wal| wal.len() > MAX_WAL) => {
                "PRAGMA wal_checkpoint(TRUNCATE)"
            }
            Self::WriteAhead => return,
        };
        // With other processes at work, or on a full disk, state is still usable and a later one tries again.
        if let Err(error) = connection.query_row(sql, [], |_| Ok(())) {
            tracing::warn!(path = %path.display(), %error, "cannot checkpoint state");
        }
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

#[cfg(target_os = "linux")]
fn is_on_network(path: &Path) -> io::Result<bool> {
    const SHARED: [u32; 17] = [
        0x0000_6969, // NFS
        0x0000_517b, // SMB
        0xfe53_4d42, // SMB2
        0xff53_4d42, // CIFS
        0x5346_414f, // OpenAFS
        0x6b41_4653, // kAFS
        0x00c3_6400, // Ceph
        0x7375_7245, // Coda
        0x0102_1997, // 9P
        0x6573_5546, // FUSE, such as sshfs, GlusterFS and virtiofs
        0x786f_4256, // VirtualBox
        0x0bd0_0bd0, // Lustre
        0x4750_4653, // GPFS
        0x1983_0326, // BeeGFS
        0xaad7_aaea, // PanFS
        0x0116_1970, // GFS2
        0x7461_636f, // OCFS2
    ];
    Ok(SHARED.contains(&(nix::sys::statfs::statfs(path)?.filesystem_type().0 as u32)))
}

#[cfg(target_os = "macos")]
fn is_on_network(path: &Path) -> io::Result<bool> {
    let found = nix::sys::statfs::statfs(path)?;
    Ok(["nfs", "smbfs", "afpfs", "webdav", "macfuse", "osxfuse"].contains(&found.filesystem_type_name()))
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn is_on_network(_: &Path) -> io::Result<bool> {
    Ok(false)
}
