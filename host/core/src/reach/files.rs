//! The `workspace` import.
//!
//! A grant is held against the path that links and `..` really lead to. That path is then opened
//! from the workspace root by cap-std, so a link that appears meanwhile cannot lead out either.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use cap_std::fs::{Dir, OpenOptions};

use super::globs::{self, FileRules, Globs};
use super::{ReachError, is_protected};
use crate::call::Call;
use crate::report::Withheld;
use crate::text::Size;
use crate::{Grant, disk, paths};

const MAX_PATH: usize = 4096;
const MAX_ENTRIES: usize = 20_000;
/// What one call may write in all, as a multiple of the limit on one file.
const WRITES: usize = 4;

/// An entry's path from the workspace root, its kind and its size.
pub(crate) type Entry = (String, &'static str, u64);

/// A path inside the workspace.
pub(super) struct Inside {
    /// From the root, with links resolved.
    pub relative: PathBuf,
    pub protected: bool,
}

impl Call {
    /// Where a path from a guest leads.
    pub(super) fn inside(&self, from: &Path, path: &str) -> Result<Inside, ReachError> {
        if path.len() > MAX_PATH || path.contains('\0') {
            return Err(ReachError::invalid(format!("a path has at most {MAX_PATH} bytes, and no NUL")));
        }
        let (root, named) = (self.workspace(), from.join(path));
        let resolved = paths::resolve(&named);
        let outside =
            |_| ReachError::new("not-granted", format!("{path:?} leads out of the workspace, where no grant reaches"));
        let relative = resolved.strip_prefix(root).map_err(outside)?;
        let protected = self.protects(relative) || paths::tidy(&named).strip_prefix(root).is_ok_and(is_protected);
        Ok(Inside { relative: relative.into(), protected })
    }

    fn protects(&self, relative: &Path) -> bool {
        let path = self.workspace().join(relative);
        is_protected(relative)
            || self.landmarks().protected.iter().any(|own| paths::case::holds(own, &path))
            || self.place().workspace.is_credential(&self.0.host.landmarks, &path.to_string_lossy())
    }

    fn granted_path(&self, rules: &FileRules, grant: fn(String) -> Grant, path: &str) -> Result<PathBuf, ReachError> {
        // With no grant at all, the answer tells nothing of links either.
        if rules.granted.is_empty() {
            return Err(ReachError::lacks(&grant(path.into())));
        }
        let Inside { relative, protected } = self.inside(self.workspace(), path)?;
        if rules.where_case(paths::case::is_ignored(&self.workspace().join(&relative))).allow(&relative, protected) {
            return Ok(relative);
        }
        let mut refusal = ReachError::lacks(&grant(relative.to_string_lossy().into()));
        refusal.message += if protected { "; no wildcard covers such a file" } else { "" };
        Err(refusal)
    }

    fn root(&self) -> io::Result<Dir> {
        Dir::open_ambient_dir(self.workspace(), cap_std::ambient_authority())
    }

    pub(crate) fn read_file(&self, path: &str) -> Result<Vec<u8>, ReachError> {
        let relative = self.granted_path(&self.extension().permits.read, Grant::Read, path)?;
        let limit = self.extension().limits.transfer;
        let read = || {
            let mut options = OpenOptions::new();
            // Opening a FIFO would wait for its writer.
            #[cfg(unix)]
            cap_std::fs::OpenOptionsExt::custom_flags(&mut options, nix::fcntl::OFlag::O_NONBLOCK.bits());
            let file = self.root()?.open_with(&relative, options.read(true))?.into_std();
            let metadata = file.metadata()?;
            match (metadata.is_file(), usize::try_from(metadata.len())) {
                (false, _) => Err(not_a_file()),
                (true, Ok(size)) if size <= limit => {
                    let mut bytes = Vec::with_capacity(size + 1);
                    file.take(limit as u64).read_to_end(&mut bytes).map(|_| bytes)
                }
                (true, _) => Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than {}", Size(limit)))),
            }
        };
        read().map_err(|error| of_io(path, &error))
    }

    /// Replaces the file in one step, which also leaves alone any other hard link to it.
    pub(crate) fn write_file(&self, path: &str, content: &[u8]) -> Result<(), ReachError> {
        let relative = self.granted_path(&self.extension().permits.write, Grant::Write, path)?;
        self.may_act(Withheld::Write)?;
        let most = self.extension().limits.transfer.saturating_mul(WRITES);
        // An empty file takes room too.
        let size = content.len().max(4096);
        if self.0.written.fetch_add(size, Ordering::Relaxed) + size > most {
            return Err(ReachError::new("limit", format!("one call may write {}", Size(most))));
        }
        let write = || {
            static NEXT: AtomicU64 = AtomicU64::new(0);
            let (root, folder) = (self.root()?, relative.parent().ok_or_else(not_a_file)?);
            let old = root.symlink_metadata(&relative).ok();
            match &old {
                Some(old) if !old.is_file() => return Err(not_a_file()),
                Some(old) if old.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
                _ => root.create_dir_all(folder)?,
            }
            disk::remove_leftovers(&self.workspace().join(folder));
            let unique = format!("{}-{}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed));
            let staged = folder.join(disk::staged_name(&unique));
            let mut file = root.open_with(&staged, OpenOptions::new().write(true).create_new(true))?;
            let _lock = file.try_clone().map(|it| it.into_std()).inspect(|it| drop(it.try_lock()))?;
            let permitted = old.map_or(Ok(()), |old| file.set_permissions(old.permissions()));
            let replaced =
                permitted.and_then(|()| file.write_all(content)).and_then(|()| root.rename(&staged, &root, &relative));
            replaced.inspect_err(|_| drop(root.remove_file(&staged)))
        };
        write().map_err(|error| of_io(path, &error))
    }

    /// Follows no link. Its time is the guest's own.
    pub(crate) async fn list_files(&self, glob: &str) -> Result<Vec<Entry>, ReachError> {
        let rules = &self.extension().permits.read;
        if rules.granted.is_empty() {
            return Err(ReachError::lacks(&Grant::Read(glob.into())));
        }
        let glob = glob.trim_start_matches("./");
        globs::check(glob).map_err(ReachError::invalid)?;
        let mut wanted = Globs::default();
        wanted.push(glob);
        let (start, depth) =
            (globs::fixed_part(glob), if glob.contains("**") { usize::MAX } else { glob.split('/').count() });
        let root = self.root().map_err(|error| of_io(".", &error))?;
        let (mut entries, mut folders) = (Vec::new(), vec![self.inside(self.workspace(), start)?.relative]);
        let rules = rules.where_case(paths::case::is_ignored(&self.workspace().join(glob)));
        folders.retain(|resolved| resolved == Path::new(start));
        while let Some(folder) = folders.pop() {
            tokio::task::coop::consume_budget().await;
            for entry in root.read_dir(Path::new(".").join(&folder)).into_iter().flatten().flatten() {
                let (path, Ok(kind)) = (folder.join(entry.file_name()), entry.file_type()) else { continue };
                let protected = self.protects(&path);
                if let Some(text) =
                    path.to_str().filter(|_| wanted.matches(&path) == Some(true) && rules.allow(&path, protected))
                {
                    let size = entry.metadata().map_or(0, |it| if it.is_file() { it.len() } else { 0 });
                    let kind = if kind.is_symlink() {
                        "link"
                    } else if kind.is_dir() {
                        "folder"
                    } else {
                        "file"
                    };
                    entries.push((text.replace(std::path::MAIN_SEPARATOR, "/"), kind, size));
                }
                if entries.len() > MAX_ENTRIES {
                    return Err(ReachError::new("limit", format!("more than {MAX_ENTRIES} entries match {glob:?}")));
                }
                if kind.is_dir() && path.iter().count() < depth && (!protected || rules.granted.names_below(&path)) {
                    folders.push(path);
                }
            }
        }
        entries.sort();
        Ok(entries)
    }
}

fn not_a_file() -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, "it is not a plain file")
}

pub(super) fn of_io(path: &str, error: &io::Error) -> ReachError {
    let code = match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => "not-found",
        ErrorKind::InvalidInput | ErrorKind::IsADirectory => "invalid",
        ErrorKind::FileTooLarge => "limit",
        _ => "failed",
    };
    ReachError::new(code, format!("{path:?}: {error}"))
}
