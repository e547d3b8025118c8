//! Compiled code on disk, and the heaps of scripts, which are kept in the same way.
//!
//! An entry is native code that runs unchecked, so it counts only if this user
//! or root alone could have written it and nothing has written to it since. The cache seals each
//! entry: it sets the modification time to a value that follows from the name and the size.
//! Any later write or renaming breaks the seal, and the entry is compiled again.
//! Damage that leaves the seal whole is found by the entry's [`digest`].

mod crash;
pub(super) mod digest;
mod turn;

use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use digest::Content;
use turn::Turn;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::disk;

/// Older entries of a kind are removed when one is added.
const MAX_ENTRIES: usize = 128;
const CODE: &str = "cwasm";
const HEAP: &str = "heap";

/// What an entry is for, and its kind.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    sha256: &'a str,
    kind: &'static str,
}

impl<'a> Entry<'a> {
    pub(super) fn code(sha256: &'a str) -> Self {
        Self { sha256, kind: CODE }
    }

    pub(super) fn heap(sha256: &'a str) -> Self {
        Self { sha256, kind: HEAP }
    }

    pub(super) fn file_name(self, engine: u64) -> String {
        format!("{}-{engine:016x}.{}", self.sha256, self.kind)
    }
}

/// Differs between engines that cannot run each other's code, and is the same with and without a compiler.
/// wasmtime itself refuses code that needs more than this processor has, which is then compiled again.
pub(super) fn engine_key(engine: &Engine) -> u64 {
    let mut hasher = DefaultHasher::new();
    // Its hash is that of wasmtime's whole version, so that a fix to the compiler takes effect.
    let version = wasmtime::ModuleVersionStrategy::WasmtimeVersion;
    let settings = (engine.get_wasm_features().bits(), engine.get_memory_reservation());
    (version, std::env::consts::ARCH, std::env::consts::OS, settings).hash(&mut hasher);
    hasher.finish()
}

pub(super) struct Cache {
    folder: PathBuf,
    /// See [`engine_key`].
    engine: u64,
    pub check: Check,
}

/// When an entry is compared with its digest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Check {
    /// At each load.
    Always,
    /// After a change to its file, a failed call or a crash. Hashing would cost a hook more than its calls do.
    IfInDoubt,
}

impl Check {
    /// [`IfInDoubt`](Self::IfInDoubt), for which it takes the signals of a crash.
    pub(super) fn after_crashes() -> Self {
        crash::watch();
        Self::IfInDoubt
    }
}

impl Cache {
    pub(super) fn new(folder: PathBuf, engine: &Engine, check: Check) -> Self {
        Self { folder, engine: engine_key(engine), check }
    }

    /// An entry's file, if it is there and sound.
    fn sound(&self, wanted: Entry<'_>) -> Option<PathBuf> {
        let (path, sha256) = (self.path(wanted), wanted.sha256);
        let (folder, entry) = (fs::metadata(&self.folder).ok()?, fs::symlink_metadata(&path).ok()?);
        let is_sealed = entry.is_file() && entry.modified().ok()? == self.seal(sha256, entry.len());
        let is_whole = || {
            (self.check == Check::IfInDoubt && digest::was_checked(&path, &entry))
                || digest::check(&path).is_ok_and(|content| content == Content::Whole)
        };
        if !(is_private(&folder) && is_private(&entry) && is_sealed && is_whole()) {
            tracing::info!(path = %path.display(), "compiled code is damaged or not private");
            return None;
        }
        Some(path)
    }

    pub(super) fn load_heap(&self, sha256: &str) -> Option<Vec<u8>> {
        fs::read(self.sound(Entry::heap(sha256))?).ok().map(digest::strip)
    }

    /// A cache that cannot be written only makes things slow.
    pub(super) fn keep_heap(&self, sha256: &str, heap: &[u8]) {
        if self.sound(Entry::heap(sha256)).is_none()
            && let Err(error) = self.prepare().and_then(|()| self.store(Entry::heap(sha256), heap.into()))
        {
            tracing::warn!(folder = %self.folder.display(), %error, "cannot store a script's heap");
        }
    }

    fn prepare(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder).and_then(|()| make_private(&self.folder))
    }

    /// The code of a component, if it is there and sound.
    pub(super) fn load(&self, engine: &Engine, sha256: &str) -> Option<Component> {
        let path = self.sound(Entry::code(sha256))?;
        if self.check == Check::IfInDoubt {
            crash::removes(&digest::stamp(&path));
        }
        #[expect(unsafe_code, reason = "wasmtime cannot check compiled code")]
        // SAFETY: only this user or root can write the file, and it is as `store` left it. Entries are replaced, never written to.
        let loaded = unsafe {
            // Code cannot be mapped from a `noexec` mount.
            Component::deserialize_file(engine, &path).or_else(|_| Component::deserialize(engine, fs::read(&path)?))
        };
        loaded.inspect_err(|error| tracing::info!(path = %path.display(), %error, "compiled code is stale")).ok()
    }

    /// Has the entry checked at its next load, unless this process did check it.
    pub(super) fn doubt(&self, entry: Entry<'_>) {
        if self.check == Check::IfInDoubt {
            // It may be in doubt already.
            let _ = fs::remove_file(digest::stamp(&self.path(entry)));
        }
    }

    /// Loads an entry, or else compiles and stores it. A cache that cannot be written only makes things slow.
    pub(super) fn fill(
        &self,
        engine: &Engine,
        sha256: &str,
        compile: impl FnOnce() -> wasmtime::Result<(Component, Vec<u8>)>,
    ) -> wasmtime::Result<Component> {
        if let Some(code) = self.load(engine, sha256) {
            return Ok(code);
        }
        let (usable, entry) = (self.prepare(), Entry::code(sha256));
        let _turn = usable.is_ok().then(|| Turn::wait_for(&self.path(entry)));
        if let Some(code) = self.load(engine, sha256) {
            return Ok(code);
        }
        let (code, bytes) = compile()?;
        if let Err(error) = usable.and_then(|()| self.store(entry, bytes)) {
            tracing::warn!(folder = %self.folder.display(), %error, "cannot store compiled code");
        }
        Ok(code)
    }

    fn store(&self, entry: Entry<'_>, mut bytes: Vec<u8>) -> io::Result<()> {
        disk::remove_leftovers(&self.folder);
        digest::append(&mut bytes);
        let mut file = disk::stage(&self.folder, &mut tempfile::Builder::new())?;
        file.write_all(&bytes)?;
        file.as_file().set_modified(self.seal(entry.sha256, bytes.len() as u64))?;
        file.as_file().sync_all()?;
        let path = self.path(entry);
        let file: File = file.persist(&path)?;
        digest::note_checked(&path, &file.metadata()?)?;
        self.prune(entry.kind)
    }

    fn prune(&self, kind: &'static str) -> io::Result<()> {
        let last_used = |path: PathBuf| Some((path.symlink_metadata().ok()?.accessed().ok()?, path));
        let mut entries: Vec<_> = entries(&self.folder, kind)?.filter_map(last_used).collect();
        entries.sort();
        for (_, path) in entries.iter().rev().skip(MAX_ENTRIES) {
            // Another process may be pruning too.
            let _ = remove(path);
            turn::LOCKS.iter().for_each(|lock| drop(fs::remove_file(path.with_extension(lock))));
        }
        Ok(())
    }

    fn path(&self, entry: Entry<'_>) -> PathBuf {
        self.folder.join(entry.file_name(self.engine))
    }

    /// A time in the years 2001 to 2010, in whole even seconds, which every file system can store.
    fn seal(&self, sha256: &str, size: u64) -> SystemTime {
        let mut hasher = DefaultHasher::new();
        (self.engine, sha256, size).hash(&mut hasher);
        SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000 + hasher.finish() % (1 << 27) * 2)
    }
}

/// Compares all compiled code in a cache's folder with its digests, and removes what does not match.
/// Returns the files that were damaged.
pub fn audit_cache(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut damaged = Vec::new();
    for path in entries(folder, CODE)?.chain(entries(folder, HEAP)?) {
        match digest::check(&path) {
            Ok(Content::Whole) => {}
            Ok(Content::WithoutDigest) => remove(&path)?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Ok(Content::Damaged) | Err(_) => damaged.push(remove(&path).map(|()| path)?),
        }
    }
    Ok(damaged)
}

/// The files of a package's machine code that do not match their digests. Nothing is written.
#[doc(hidden)]
pub fn audit_shipped(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(entries(folder, CODE)?.filter(|path| !digest::compare(path).is_ok_and(|it| it.0 == Content::Whole)).collect())
}

fn entries(folder: &Path, kind: &'static str) -> io::Result<impl Iterator<Item = PathBuf> + use<>> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    Ok(paths.filter(move |path| path.extension().is_some_and(|extension| extension == kind)))
}

fn remove(entry: &Path) -> io::Result<()> {
    // An entry that is in doubt has no stamp.
    let _ = fs::remove_file(digest::stamp(entry));
    fs::remove_file(entry)
}

/// Refuses another user's folder, and a sticky one such as `/tmp`, whose other users would be locked out.
#[cfg(unix)]
fn make_private(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let metadata = fs::metadata(folder)?;
    if metadata.uid() != nix::unistd::geteuid().as_raw() || metadata.mode() & 0o1000 != 0 {
        return Err(io::Error::other("the folder is not this user's alone"));
    }
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))
}

#[cfg(not(unix))]
fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
fn is_private(metadata: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    [0, nix::unistd::geteuid().as_raw()].contains(&metadata.uid()) && metadata.mode() & 0o022 == 0
}

/// A user's own folders are private by default there.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}
