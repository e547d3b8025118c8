//! The folder of snapshots. Each content is kept once, under its SHA-256.
//!
//! Whoever adds to it or reads from it shares a lock, and only [`trim`](super::trim) needs that alone. Content is
//! written before whatever names it, so a kill at any moment leaves only what the next trim removes.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hookwell_host::files::{self, FileError};
use hookwell_host::{disk, patience};
use sha2::{Digest, Sha256};

use super::fault::{Fault, Result};

/// A file takes a whole number of these.
pub(super) const BLOCK: u64 = 4096;
/// So much of a file is in memory at once.
const CHUNK: u64 = 256 << 10;

pub(super) struct Store {
    pub folder: PathBuf,
    pub limit: u64,
    /// Content is only hashed.
    pub is_dry: bool,
    /// Content is on the disk before it counts as saved.
    pub is_durable: bool,
    /// The lock. Its size is the number of blocks in use, so that any process can add to that in one step.
    counter: Option<File>,
}

pub(super) fn blocks(size: u64) -> u64 {
    size.div_ceil(BLOCK).max(1)
}

impl Store {
    /// A store that is only read, with no lock.
    pub(super) fn dry(folder: PathBuf, limit: u64) -> Self {
        Self { folder, limit, is_dry: true, is_durable: false, counter: None }
    }

    /// Takes the shared lock, and lets content be added.
    pub(super) fn open(&mut self, time: Duration) -> Result<()> {
        let path = self.counter_file();
        let open = || files::open_private(&path).and_then(|it| patience::lock_shared(&it, time).map(|()| it));
        self.is_dry = false;
        self.counter = Some(open().map_err(FileError::io("lock", &path))?);
        Ok(())
    }

    pub(super) fn close(&mut self) {
        self.counter = None;
    }

    pub(super) fn counter_file(&self) -> PathBuf {
        self.folder.join("used")
    }

    pub(super) fn objects(&self) -> PathBuf {
        self.folder.join("objects")
    }

    pub(super) fn turns(&self) -> PathBuf {
        self.folder.join("turns")
    }

    /// What only makes the next snapshot faster.
    pub(super) fn notes(&self) -> PathBuf {
        self.folder.join("notes")
    }

    pub(super) fn object(&self, hash: &str) -> PathBuf {
        self.objects().join(hash)
    }

    /// A loss of power can leave an object short.
    pub(super) fn has(&self, hash: &str, size: u64) -> bool {
        self.object(hash).metadata().is_ok_and(|it| it.len() == size)
    }

    pub(super) fn used(&self) -> u64 {
        self.counter_file().metadata().map_or(0, |it| it.len().saturating_mul(BLOCK))
    }

    /// Counts a new file of this size.
    pub(super) fn count(&self, size: u64) -> io::Result<()> {
        let mut counter = self.counter.as_ref().ok_or_else(|| io::Error::other("the folder could not be locked"))?;
        counter.write_all(&vec![0; blocks(size) as usize])
    }

    /// Adds all that a reader has, up to `most` bytes, and returns its hash and size.
    pub(super) fn put(&self, source: impl Read, most: u64, end: Instant) -> Result<(String, u64)> {
        let (objects, mut source) = (self.objects(), source.take(most.saturating_add(1)));
        let failed = |cause| Fault::from(FileError::Io { action: "save to", path: self.folder.clone(), cause });
        let stage = || {
            let stage = || disk::stage(&objects, &mut tempfile::Builder::new());
            stage().or_else(|_| files::create_private_folder(&objects).and_then(|()| stage())).map_err(failed)
        };
        let (mut hasher, mut size, mut staged, mut chunk) = (Sha256::new(), 0, None, Vec::with_capacity(16 << 10));
        // Most files are one chunk, which is written only if it is new.
        loop {
            chunk.clear();
            size += source.by_ref().take(CHUNK).read_to_end(&mut chunk).map_err(failed)? as u64;
            hasher.update(&chunk);
            match () {
                () if size > most => return Err(Fault::NoRoom),
                () if (chunk.len() as u64) < CHUNK => break,
                () if Instant::now() > end => return Err(Fault::NoTime),
                () if self.is_dry => {}
                () => staged.insert_or(stage)?.write_all(&chunk).map_err(failed)?,
            }
        }
        let hash = format!("{:x}", hasher.finalize());
        if !self.is_dry && !self.has(&hash, size) {
            staged.insert_or(stage)?.write_all(&chunk).map_err(failed)?;
            self.count(size).map_err(failed)?;
            staged.map(|it| it.persist(self.object(&hash))).transpose().map_err(|it| failed(it.error))?;
        }
        if self.is_durable {
            File::open(self.object(&hash)).and_then(|it| it.sync_all()).map_err(failed)?;
        }
        Ok((hash, size))
    }

    pub(super) fn hash(content: &[u8]) -> String {
        format!("{:x}", Sha256::digest(content))
    }

    /// The hash of a file of any size.
    pub(super) fn hash_of(path: &Path) -> io::Result<String> {
        let mut hasher = Sha256::new();
        io::copy(&mut disk::open(path)?, &mut hasher)?;
        Ok(format!("{:x}", hasher.finalize()))
    }

    /// A folder for files that are needed for a moment.
    pub(super) fn scratch(&self) -> Result<tempfile::TempDir> {
        let made = tempfile::Builder::new().prefix("scratch-").tempdir_in(&self.folder);
        Ok(made.map_err(FileError::io("write to", &self.folder))?)
    }
}

trait InsertOr<T> {
    fn insert_or(&mut self, make: impl FnOnce() -> Result<T>) -> Result<&mut T>;
}

impl<T> InsertOr<T> for Option<T> {
    fn insert_or(&mut self, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
        let value = self.take().map_or_else(make, Ok)?;
        Ok(self.insert(value))
    }
}
