//! Reads and writes files so that none is ever left half written.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hookwell_host::disk;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Far more than any settings file has.
const MAX_TEXT: u64 = 128 << 20;

/// A text file's content, or `None` if there is no such file.
pub(crate) fn read_text(path: &Path) -> Result<Option<String>> {
    // Room for most files, which are then read in one step.
    let mut bytes = Vec::with_capacity(4 << 10);
    match disk::open(path).and_then(|file| file.take(MAX_TEXT + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    ensure!(bytes.len() as u64 <= MAX_TEXT, "{} is larger than {} MiB", path.display(), MAX_TEXT >> 20);
    String::from_utf8(bytes).map(Some).or_else(|error| {
        let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
        bail!("{}, line {line}: it is not UTF-8 text; save it as UTF-8", path.display())
    })
}

pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    text.iter().take(offset).filter(|&&byte| byte == b'\n').count() + 1
}

/// One of Hookwell's own JSON files, which all carry a version.
#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    content: &'a T,
}

/// A file from a newer Hookwell, which must be left alone.
#[derive(Debug, thiserror::Error)]
#[error("it has format {0}, which is from a newer Hookwell; upgrade Hookwell")]
struct Newer(u32);

/// Whether [`read_stored`] failed because of what is in the file, and not because it is newer or out of reach.
pub(crate) fn is_damage(error: &anyhow::Error) -> bool {
    !(error.is::<Newer>() || error.is::<io::Error>())
}

/// Reads one of Hookwell's own JSON files in the format `version`.
pub(crate) fn read_stored<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let parse = |text: String| -> Result<T> {
        let found = serde_json::from_str::<Header>(&text)?.version;
        ensure!(found <= version, Newer(found));
        Ok(serde_json::from_str(&text)?)
    };
    read_text(path)?.map(parse).transpose().with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn write_stored(path: &Path, version: u32, content: &impl Serialize, care: Care) -> Result<()> {
    write(path, stored_text(version, content)?.as_bytes(), care)
}

pub(crate) fn stored_text(version: u32, content: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(&Versioned { version, content })? + "\n")
}

/// How a file is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Care {
    /// On disk before it replaces the old one. If it is new, only this user can read it.
    Private,
    /// The same, but a new one is as readable as any other, since a team shares it.
    Shared,
    /// Private, and written too often to wait for the disk.
    Hasty,
}

/// Replaces a file in one step. A link stays a link, and the owner and permissions stay too.
pub(crate) fn write(path: &Path, content: &[u8], care: Care) -> Result<()> {
    stage(path, content, care)?.commit()
}

/// A file's new content, which lies beside it. If this is dropped, nothing has changed.
pub(crate) struct Staged {
    file: tempfile::NamedTempFile,
    target: PathBuf,
}

impl Staged {
    pub(crate) fn commit(self) -> Result<()> {
        let replaced = self.file.persist(&self.target).map(drop).map_err(|failure| failure.error);
        replaced.with_context(|| format!("cannot write {}", self.target.display()))
    }
}

/// All of [`write`] but its last step.
pub(crate) fn stage(path: &Path, content: &[u8], care: Care) -> Result<Staged> {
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
    prepare().with_context(|| format!("cannot write {}", path.display()))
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

fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Opens a file that only this user can read, for appending or as a lock. It and its folder are made if need be.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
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
