//! What a path held in a state, with git's help for the files that were committed.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::git::{Blob, Git, LINK, SUBMODULE, executable};
use super::os::{self, Stamp};
use super::state::{Entry, Indexed, State, Tree};
use super::store::Store;

/// Each may have hundreds of thousands of files.
const MAX_COMMITS: usize = 8;

#[derive(Clone, Debug)]
pub(super) enum Version {
    Absent,
    Folder {
        mode: u32,
    },
    Link(PathBuf),
    Saved {
        hash: String,
        mode: u32,
    },
    /// Its mode may be only the usual one of its kind.
    Committed {
        tree: Arc<Source>,
        blob: Blob,
        mode: u32,
        is_guess: bool,
    },
    NotSaved(Stamp),
}

/// A commit, and the worktree that had it checked out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source {
    pub root: PathBuf,
    pub git_folder: PathBuf,
    pub head: String,
}

pub(super) type Files = Arc<BTreeMap<PathBuf, Blob>>;

/// The files of the commits that were asked for last.
#[derive(Default)]
pub(super) struct Commits(VecDeque<(Source, Option<Files>)>);

/// Nobody waits for an undo as an agent does for a hook.
pub(super) fn unhurried() -> Instant {
    Instant::now() + Duration::from_secs(600)
}

impl Source {
    fn of(tree: &Tree) -> Self {
        Self {
            root: tree.root.0.clone(),
            git_folder: tree.git_folder.0.clone(),
            head: tree.head.clone().unwrap_or_default(),
        }
    }

    /// For the repository's objects, which outlast a worktree's folder.
    pub(super) fn git(&self) -> Git {
        Git { folder: Some(self.git_folder.clone()), ..Git::new(&self.git_folder, unhurried()) }
    }
}

impl Commits {
    /// `None` if the repository or the commit is gone.
    pub(super) async fn files(&mut self, tree: &Tree) -> Option<Files> {
        self.of(Source::of(tree)).await
    }

    pub(super) async fn of(&mut self, source: Source) -> Option<Files> {
        if source.head.is_empty() {
            return Some(Files::default());
        }
        if let Some((_, files)) = self.0.iter().find(|(known, _)| *known == source) {
            return files.clone();
        }
        let files = source.git().files_of(&source.head, &source.root).await.ok().map(Arc::new);
        self.0.truncate(MAX_COMMITS);
        self.0.push_front((source, files.clone()));
        files
    }

    /// `None` if the state does not tell.
    pub(super) async fn version(&mut self, state: &State, path: &Path) -> Option<Version> {
        let (entry, tree) = (state.files.get(path), state.tree_of(path));
        let mode = match entry {
            Some(Entry::File { hash, mode, .. }) => return Some(Version::Saved { hash: hash.clone(), mode: *mode }),
            Some(Entry::Link(target)) => return Some(Version::Link(target.0.clone())),
            Some(&Entry::Folder { mode }) => return Some(Version::Folder { mode }),
            Some(&Entry::NotSaved { stamp, .. }) => return Some(Version::NotSaved(stamp)),
            Some(Entry::Absent) => return Some(Version::Absent),
            Some(&Entry::Committed { mode }) => Some(mode),
            Some(Entry::Skipped) | None => None,
        };
        let folder = Version::Folder { mode: tree.map_or(0o755, |it| it.modes.1) };
        if let Some(tree) = tree {
            let files = self.files(tree).await?;
            if let Some(blob) = files.get(path).filter(|blob| blob.mode != SUBMODULE) {
                let usual = if blob.mode & 0o100 == 0 { tree.modes.0 } else { executable(tree.modes.0) };
                let is_guess = mode.is_none() && !tree.has_all_modes;
                let mode = if blob.mode == LINK { 0 } else { mode.unwrap_or(usual) };
                return Some(Version::Committed {
                    tree: Arc::new(Source::of(tree)),
                    blob: blob.clone(),
                    mode,
                    is_guess,
                });
            }
            let mut inside = files.range(path.to_owned()..).take_while(|(it, _)| it.starts_with(path));
            if inside.any(|(it, _)| state.files.get(&**it) != Some(&Entry::Absent)) {
                return tree.has_all_modes.then_some(folder);
            }
        }
        let holds_something = state.below(path).any(|(at, entry)| at != path && *entry != Entry::Absent);
        state.covers(path).then_some(if holds_something { folder } else { Version::Absent })
    }

    /// What a worktree's index had for a path.
    pub(super) async fn indexed(&mut self, tree: &Tree, path: &Path) -> Option<Indexed> {
        let staged = tree.staged.get(path);
        if let Some(stages @ Indexed::Stages(_)) = staged {
            return Some(stages.clone());
        }
        let committed = self.files(tree).await?.get(path).cloned();
        if staged.is_some() && !committed.as_ref().is_some_and(Blob::is_empty) {
            return Some(Indexed::Announced);
        }
        Some(Indexed::Stages(Vec::from_iter(committed.map(|blob| (0, blob)))))
    }
}

impl Version {
    /// What is there now.
    pub(super) fn on_disk(path: &Path) -> Self {
        let Some(found) = os::look(path) else { return Self::Absent };
        let (mode, unknown) = (os::mode(&found), Self::NotSaved(Stamp::new(&found)));
        match found.file_type() {
            kind if kind.is_dir() => Self::Folder { mode },
            kind if kind.is_file() => match Store::hash_of(path) {
                Ok(hash) => Self::Saved { hash, mode },
                // For a second, FUSE still describes a file that was removed under another spelling.
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => Self::Absent,
                Err(_) => unknown,
            },
            _ => path.read_link().map_or(unknown, Self::Link),
        }
    }

    /// Of a guess, only whether it is a program counts.
    fn has_mode_of(&self, other: &Self) -> bool {
        let [(mode, is_guess), (other, is_other_guess)] = [self, other].map(|version| match version {
            Self::Committed { mode, is_guess, .. } => (*mode, *is_guess),
            Self::Saved { mode, .. } => (*mode, false),
            _ => (0, false),
        });
        (mode ^ other) & if is_guess || is_other_guess { 0o100 } else { 0o7777 } == 0
    }

    /// Whether two are the same. `hashes` has those of git's blobs, and `None` means that one more is needed.
    pub(super) fn is_same(&self, other: &Self, hashes: &BTreeMap<String, String>) -> Option<bool> {
        use Version::*;
        Some(match (self, other) {
            (Absent, Absent) => true,
            (Folder { mode }, Folder { mode: other }) => mode == other,
            (Link(target), Link(other)) => target.as_os_str() == other.as_os_str(),
            (NotSaved(stamp), NotSaved(other)) => stamp == other,
            (Saved { hash, mode }, Saved { hash: other, mode: other_mode }) => (hash, mode) == (other, other_mode),
            (Committed { blob, .. }, Committed { blob: its, .. }) => blob == its && self.has_mode_of(other),
            (Committed { blob, .. }, Saved { hash, .. }) => {
                blob.mode != LINK && self.has_mode_of(other) && hashes.get(&blob.id)? == hash
            }
            (Committed { blob, .. }, Link(target)) => {
                blob.mode == LINK && *hashes.get(&blob.id)? == Store::hash(os::bytes(target))
            }
            (Saved { .. } | Link(_), Committed { .. }) => return other.is_same(self, hashes),
            _ => false,
        })
    }
}
