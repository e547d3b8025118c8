//! Puts entries of a worktree's index back.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use hookwell_host::disk;
use hookwell_host::files::{self, FileError};
use hookwell_paths::repository;
use tempfile::NamedTempFile;

use super::checkout::index_line;
use super::fault::Result;
use super::git::{Blob, Git, SUBMODULE, Survey};
use super::os::{self, Stamp};
use super::plan::Staging;
use super::state::Indexed;
use super::store::Store;
use super::versions::unhurried;

/// Git edits a copy, which then takes the index's place under git's lock.
pub(super) async fn restore(root: &Path, Staging { entries, copies }: &Staging, store: &Store) -> Result<()> {
    let mut git = Git::new(root, unhurried());
    git.filters = Survey::default().filters(&git).await?;
    let folder = repository::own_folder(root).ok_or_else(|| git.fault("it is no repository any more"))?;
    let (index, lock, scratch) = (folder.join("index"), folder.join("index.lock"), store.scratch()?);
    remove_leftovers(&folder, &lock);
    let (copy, before) = (scratch.path().join("index"), Stamp::of(&index));
    if before.is_some() {
        copy_with_time(&index, &File::create(&copy).map_err(FileError::io("write", &copy))?)
            .map_err(FileError::io("copy", &index))?;
    }

    if !copies.is_empty() {
        let paths: Vec<_> = copies.iter().flat_map(|hash| [os::bytes(&store.object(hash)), b"\n"].concat()).collect();
        // Whatever this fails for, git may still have.
        git.try_run(git.command(["hash-object", "-w", "--no-filters", "--stdin-paths"]).stdin(paths)).await?;
    }
    let (mut lines, mut announced, mut ids) = (Vec::new(), Vec::new(), String::new());
    let stand_ins = Git { root: scratch.path().join("tree"), folder: Some(folder.clone()), ..git.clone() };
    let empty = git.run(git.command(["hash-object", "--stdin"])).await?;
    let removed = Blob { mode: 0, id: "0".repeat(empty.stdout.text().trim().len()) };
    entries.keys().for_each(|path| lines.extend(index_line(root, path, 0, &removed)));
    for (path, indexed) in entries {
        match indexed {
            Indexed::Announced => {
                // Git announces only a file that exists, and this one need not.
                let inside = path.strip_prefix(root).unwrap_or(path);
                let empty = stand_ins.root.join(inside);
                let made = fs::create_dir_all(empty.parent().unwrap_or(&empty)).and_then(|()| File::create(&empty));
                made.map_err(FileError::io("write", &empty))?;
                announced.extend([os::bytes(inside), b"\0"].concat());
            }
            Indexed::Stages(stages) => {
                lines.extend(stages.iter().flat_map(|(stage, blob)| index_line(root, path, *stage, blob)));
                ids.extend(stages.iter().filter(|it| it.1.mode != SUBMODULE).flat_map(|it| [&*it.1.id, "\n"]));
            }
        }
    }
    let checked = git.run(git.command(["cat-file", "--batch-check"]).stdin(ids.into_bytes())).await?;
    if checked.stdout.text().lines().any(|line| line.ends_with(" missing")) {
        return Err(git.fault("it no longer has all that was staged"));
    }
    git.run(git.command(["update-index", "-z", "--add", "--index-info"]).stdin(lines).env("GIT_INDEX_FILE", &copy))
        .await?;
    if !announced.is_empty() {
        let add = ["--literal-pathspecs", "add", "-N", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"];
        git.run(stand_ins.command(add).stdin(announced).env("GIT_INDEX_FILE", &copy)).await?;
    }

    let swap = || {
        let staged = disk::stage(&folder, &mut tempfile::Builder::new())?;
        copy_with_time(&copy, staged.as_file())?;
        staged.as_file().set_permissions(index.metadata().or_else(|_| copy.metadata())?.permissions())?;
        staged.as_file().sync_all()?;
        let _staged = take_lock(staged, &lock).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => io::Error::other("git is at work, or has left index.lock behind"),
            _ => error,
        })?;
        let is_same = Stamp::of(&index) == before;
        let swapped = if is_same {
            fs::rename(&lock, &index)
        } else {
            Err(io::Error::other("git has just changed it; try again"))
        };
        swapped.inspect_err(|_| drop(fs::remove_file(&lock)))
    };
    Ok(swap().map_err(FileError::io("write", &index))?)
}

/// The new index becomes git's lock, unless there is one. It keeps its own name too, which marks the lock as Hookwell's.
/// A file system with no hard links has no such mark.
fn take_lock(staged: NamedTempFile, lock: &Path) -> io::Result<Option<NamedTempFile>> {
    if fs::hard_link(&staged, lock).is_ok() {
        return Ok(Some(staged));
    }
    File::create_new(lock)?;
    staged.persist(lock).map(|_| None).map_err(|it| it.error).inspect_err(|_| drop(fs::remove_file(lock)))
}

/// Removes what an undo that was killed has left, and with it the lock if it held that.
fn remove_leftovers(folder: &Path, lock: &Path) {
    let held = Stamp::of(lock);
    for path in files::paths_in(folder) {
        let is_lock = held.is_some_and(|it| Stamp::of(&path) == Some(it));
        if disk::remove_if_left_over(&path) && is_lock {
            // If it stays, taking it fails with a message.
            let _ = fs::remove_file(lock);
        }
    }
}

/// Git goes by the index's own time to tell which files it must look into.
fn copy_with_time(from: &Path, mut to: &File) -> io::Result<()> {
    let mut from = File::open(from)?;
    io::copy(&mut from, &mut to)?;
    to.set_modified(from.metadata()?.modified()?)
}
