//! The digest at the end of each entry, and the stamp that says that it matched.
//!
//! The stamp is an empty file with the time of the entry's last change. No program can set that time
//! back, so one look at the stamp tells that nothing has touched the entry since it was checked.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use crate::disk;

/// Between the code and its digest. wasmtime reads past neither.
const MARK: &[u8] = b"hookwell-sha256:";
const TRAILER: usize = MARK.len() + 32;

#[derive(PartialEq, Eq)]
pub(super) enum Content {
    Whole,
    Damaged,
    WithoutDigest,
}

pub(in crate::sandbox) fn append(code: &mut Vec<u8>) {
    let digest = Sha256::digest(&code);
    code.extend(MARK.iter().chain(&digest));
}

pub(super) fn strip(mut entry: Vec<u8>) -> Vec<u8> {
    entry.truncate(entry.len().saturating_sub(TRAILER));
    entry
}

pub(super) fn stamp(entry: &Path) -> PathBuf {
    entry.with_extension("checked")
}

/// Reads the whole entry, and stamps it if it is whole.
pub(super) fn check(entry: &Path) -> io::Result<Content> {
    let (content, metadata) = compare(entry)?;
    if content == Content::Whole {
        // In a cache that cannot be written, the next load checks again.
        let _ = note_checked(entry, &metadata);
    }
    Ok(content)
}

pub(super) fn compare(entry: &Path) -> io::Result<(Content, Metadata)> {
    let mut file = disk::open(entry)?;
    let (metadata, mut hasher, mut trailer) = (file.metadata()?, Sha256::new(), Vec::new());
    io::copy(&mut file.by_ref().take(metadata.len().saturating_sub(TRAILER as u64)), &mut hasher)?;
    file.take(TRAILER as u64).read_to_end(&mut trailer)?;
    let content = match trailer.strip_prefix(MARK) {
        None => Content::WithoutDigest,
        Some(digest) if *digest != hasher.finalize()[..] => Content::Damaged,
        Some(_) => Content::Whole,
    };
    Ok((content, metadata))
}

pub(super) fn note_checked(entry: &Path, metadata: &Metadata) -> io::Result<()> {
    disk::open_with(&stamp(entry), File::options().write(true).create(true))?.set_modified(changed(metadata)?)
}

pub(super) fn was_checked(entry: &Path, metadata: &Metadata) -> bool {
    let stamped = stamp(entry).symlink_metadata().and_then(|stamp| stamp.modified());
    stamped.is_ok_and(|stamped| changed(metadata).is_ok_and(|changed| changed == stamped))
}

#[cfg(unix)]
fn changed(metadata: &Metadata) -> io::Result<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let seconds = metadata.ctime().try_into().map_err(io::Error::other)?;
    Ok(SystemTime::UNIX_EPOCH + std::time::Duration::new(seconds, metadata.ctime_nsec() as u32))
}

#[cfg(not(unix))]
fn changed(metadata: &Metadata) -> io::Result<SystemTime> {
    metadata.created()
}
