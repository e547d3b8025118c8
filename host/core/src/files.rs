//! Reads and writes files so that none is ever left half written.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{disk, patience};

/// Why a file cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its case and fields are")]
pub enum FileError {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{}{}: {cause}", path.display(), line.map_or(String::new(), |line| format!(", line {line}")))]
    Invalid { path: PathBuf, line: Option<usize>, cause: String },
    #[error("cannot read {}: {cause}", path.display())]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error("cannot read {}: it has format {found}, which is from a newer Hookwell; upgrade Hookwell", path.display())]
    Newer { path: PathBuf, found: u32 },
}

/// What reading or writing a file gives.
pub type Result<T> = std::result::Result<T, FileError>;

impl FileError {
    /// For `map_err`. `action` is a verb, such as `read`.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }

    /// A fault in a file as a whole.
    pub fn invalid(path: &Path, cause: impl ToString) -> Self {
        Self::Invalid { path: path.into(), line: None, cause: cause.to_string() }
    }

    /// A fault at this offset of a file's text.
    pub fn at(path: &Path, text: impl AsRef<[u8]>, offset: usize, cause: impl ToString) -> Self {
        Self::Invalid { path: path.into(), line: Some(line_at(text.as_ref(), offset)), cause: cause.to_string() }
    }

    /// Whether the file's content is at fault, and the file is not newer or out of reach.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Invalid { .. } | Self::Damaged { .. })
    }
}

/// A short digest. Stored files are named by it, so neither it nor what it is given may change.
pub fn fingerprint(parts: &[impl AsRef<std::ffi::OsStr>]) -> String {
    let add = |hasher: Sha256, part: &[u8]| hasher.chain_update(part).chain_update([0]);
    let hasher = parts.iter().map(|part| part.as_ref().as_encoded_bytes()).fold(Sha256::new(), add);
    format!("{:.32x}", hasher.finalize())
}

/// What a folder holds. One that cannot be read holds nothing.
pub fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The files in a folder that have this extension.
pub fn ending_in(extension: &'static str, folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    paths_in(folder).filter(move |path| path.extension().is_some_and(|it| it == extension))
}

/// Far more than any settings file has.
const MAX_TEXT: u64 = 128 << 20;

/// A text file's content, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    // Room for most files, which are then read in one step.
    let mut bytes = Vec::with_capacity(4 << 10);
    match disk::open(path).and_then(|file| file.take(MAX_TEXT + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(FileError::io("read", path))?,
    };
    if bytes.len() as u64 > MAX_TEXT {
        return Err(FileError::invalid(path, format!("it is larger than {} MiB", MAX_TEXT >> 20)));
    }
    let cause = "it is not UTF-8 text; save it as UTF-8";
    let text = String::from_utf8(bytes).map(Some);
    text.map_err(|error| FileError::at(path, error.as_bytes(), error.utf8_error().valid_up_to(), cause))
}

/// The number of the line that holds this offset.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    text.iter().take(offset).filter(|&&byte| byte == b'\n').count() + 1
}

/// One of Hookwell's own JSON files, which all carry a version.
#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    content: &'a T,
}

/// Reads one of Hookwell's own JSON files in the format `version`.
pub fn read_stored<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let damaged = |cause| FileError::Damaged { path: path.into(), cause };
    let parse = |text: String| match serde_json::from_str::<Header>(&text).map_err(damaged)?.version {
        found if found > version => Err(FileError::Newer { path: path.into(), found }),
        _ => serde_json::from_str(&text).map_err(damaged),
    };
    read_text(path)?.map(parse).transpose()
}

/// Writes what [`read_stored`] reads.
pub fn write_stored(path: &Path, version: u32, content: &impl Serialize, care: Care) -> Result<()> {
    write(path, stored_text(version, content).map_err(FileError::io("write", path))?.as_bytes(), care)
}

/// The text that [`write_stored`] writes.
pub fn stored_text(version: u32, content: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(&Versioned { version, content })? + "\n")
}

/// How a file is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// On disk before it replaces the old one. If it is new, only this user can read it.
    Private,
    /// The same, but a new one is as readable as any other, since a team shares it.
    Shared,
    /// Private, and written too often to wait for the disk.
    Hasty,
}

/// Replaces a file in one step. A link stays a link, and the owner and permissions stay too.
pub fn write(path: &Path, content: &[u8], care: Care) -> Result<()> {
    stage(path, content, care)?.commit()
}

/// A file's new content, which lies beside it. If this is dropped, nothing has changed.
pub struct Staged {
    file: tempfile::NamedTempFile,
    target: PathBuf,
}

impl Staged {
    /// Puts the new content in the file's place.
    pub fn commit(self) -> Result<()> {
        self.file.persist(&self.target).map(drop).map_err(|failure| FileError::io("write", &self.target)(failure.error))
    }
}

/// All of [`write()`] but its last step.
pub fn stage(path: &Path, content: &[u8], care: Care) -> Result<Staged> {
    let prepare = || -> io::Result<Staged> {
        let target = match path.read_link() {
            Ok(link) => path.canonicalize().unwrap_or_else(|_| path.with_file_name(link)),
            Err(_) => path.into(),
        };
        let folder = target.parent().unwrap_or(Path::new("."));
        if care == Care::Shared { fs::create_dir_all(folder) } else { create_private_folder(folder) }?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        if care == Care::Shared {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        // Expiry looks after the folders of hasty writes, which can be large.
        if care != Care::Hasty {
            disk::remove_leftovers(folder);
        }
        let mut file = disk::stage(folder, &mut builder)?;
        if let Ok(old) = target.metadata() {
            take_over(&old, file.as_file())?;
        }
        file.write_all(content)?;
        if care != Care::Hasty {
            file.as_file().sync_all()?;
        }
        Ok(Staged { file, target })
    };
    prepare().map_err(FileError::io("write", path))
}

fn take_over(old: &fs::Metadata, new: &File) -> io::Result<()> {
    // A rename would get past this.
    if old.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        // Only root can give a file away, and only root needs to.
        let _ = std::os::unix::fs::fchown(new, Some(old.uid()), Some(old.gid()));
    }
    new.set_permissions(old.permissions())
}

/// Makes a folder that only this user can read, and those above it.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Opens a file that only this user can read, for appending or as a lock. It and its folder are made if need be.
pub fn open_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    disk::open_with(path, &mut options).or_else(|error| match path.parent() {
        Some(folder) if error.kind() == ErrorKind::NotFound => {
            create_private_folder(folder).and_then(|()| options.open(path))
        }
        _ => Err(error),
    })
}

/// Locks a file until the result is dropped, and waits up to `time` for another process to let go of it.
pub fn lock(path: &Path, time: std::time::Duration) -> Result<File> {
    open_private(path).and_then(|file| patience::lock(&file, time).map(|()| file)).map_err(FileError::io("lock", path))
}
