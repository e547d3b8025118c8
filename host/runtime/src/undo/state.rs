//! The files at one moment. Only what differs from a repository's last commit is listed.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::Path;
use std::time::Instant;

use hookwell_host::files::{self, FileError};
use serde::{Deserialize, Serialize};

use super::fault::Result;
use super::git::Blob;
use super::os::{self, Name, Stamp};
use super::store::Store;

pub(super) const FORMAT: u32 = 1;
/// A long list of files is cut after about so many, at places that depend only on the names. So a change to one file
/// stores one part again, and not the whole list.
const PART: u32 = 128;

#[derive(Default)]
pub(super) struct State {
    pub trees: Vec<Tree>,
    /// The other paths at and below which a file that is not listed did not exist.
    pub scopes: Vec<Name>,
    pub files: BTreeMap<Name, Entry>,
}

/// A git worktree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tree {
    pub root: Name,
    /// The folder with the repository's objects.
    pub git_folder: Name,
    pub head: Option<String>,
    pub branch: Option<String>,
    /// The usual mode of a file that is no program, and of a folder.
    pub modes: (u32, u32),
    /// Each other mode is listed.
    pub has_all_modes: bool,
    /// Files that are listed though git calls them unchanged, as it would not give them back to the byte.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub converted: Vec<Name>,
    /// Where the index differs from the last commit.
    pub staged: BTreeMap<Name, Indexed>,
    /// The hash of each staged blob's copy, by git's id. `None` if it was too large.
    pub copies: BTreeMap<String, Option<String>>,
}

/// What the index has for a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Indexed {
    /// By stage, which is 0 without a conflict. There are none if the path is not in the index.
    Stages(Vec<(u8, Blob)>),
    /// Only the name, as after `git add -N`.
    Announced,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Entry {
    /// It has a stamp if the same stamp later means the same content.
    File {
        hash: String,
        size: u64,
        mode: u32,
        stamp: Option<Stamp>,
    },
    Link(Name),
    Folder {
        mode: u32,
    },
    /// As the last commit has it, with an unusual mode.
    Committed {
        mode: u32,
    },
    /// A tracked file that is gone.
    Absent,
    /// It should have been saved, and was not.
    NotSaved {
        why: Why,
        stamp: Stamp,
    },
    /// Nothing is known at or below it, apart from what is listed there: it is ignored, or build output.
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Why {
    TooLarge,
    TooMany,
    /// It used up a whole snapshot's time, so it is tried again only when a call names it.
    TooSlow,
    NoTime,
    NoRoom,
    Unreadable,
    Failed,
}

/// A state's object, and each of its parts.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Stored {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trees: Vec<Tree>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scopes: Vec<Name>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
    pub files: Vec<(Name, Entry)>,
    version: u32,
}

impl Stored {
    pub(super) fn read(store: &Store, hash: &str) -> Result<Self> {
        let path = store.object(hash);
        Ok(files::read_stored(&path, FORMAT)?.ok_or_else(|| FileError::invalid(&path, "it is missing"))?)
    }

    fn write(self, store: &Store, end: Instant) -> Result<String> {
        let text = serde_json::to_vec(&Self { version: FORMAT, ..self });
        let text = text.map_err(|error| FileError::invalid(&store.folder, error))?;
        Ok(store.put(&text[..], u64::MAX, end)?.0)
    }
}

impl State {
    pub(super) fn load(store: &Store, hash: &str) -> Result<Self> {
        let Stored { trees, scopes, parts, mut files, .. } = Stored::read(store, hash)?;
        for part in parts {
            files.append(&mut Stored::read(store, &part)?.files);
        }
        Ok(Self { trees, scopes, files: files.into_iter().collect() })
    }

    /// Returns its hash.
    pub(super) fn save(&self, store: &Store) -> Result<String> {
        // What was copied is of no use without this, so it is written even if time is up.
        let end = Instant::now() + std::time::Duration::from_secs(60);
        let mut whole = Stored { trees: self.trees.clone(), scopes: self.scopes.clone(), ..Stored::default() };
        for (name, entry) in &self.files {
            whole.files.push((name.clone(), entry.clone()));
            let mix = |sum: u32, byte: &u8| sum.wrapping_mul(31).wrapping_add((*byte).into());
            if whole.files.len() >= PART as usize / 2 && os::bytes(name).iter().fold(0, mix) % PART == 0 {
                let part = Stored { files: std::mem::take(&mut whole.files), ..Stored::default() };
                whole.parts.push(part.write(store, end)?);
            }
        }
        whole.write(store, end)
    }

    /// The entries at and below a path.
    pub(super) fn below<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (&'a Path, &'a Entry)> {
        let from = self.files.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from.map(|(name, entry)| (&**name, entry)).take_while(move |(name, _)| name.starts_with(path))
    }

    /// The innermost worktree around a path.
    pub(super) fn tree_of(&self, path: &Path) -> Option<&Tree> {
        self.trees.iter().filter(|tree| path.starts_with(&*tree.root)).max_by_key(|tree| tree.root.as_os_str().len())
    }

    /// Whether a file that is neither listed nor committed is known not to have existed.
    pub(super) fn covers(&self, path: &Path) -> bool {
        let decides = |folder: &Path| match self.files.get(folder) {
            Some(Entry::Skipped | Entry::NotSaved { .. }) => Some(false),
            _ => (self.scopes.iter().chain(self.trees.iter().map(|it| &it.root)).any(|it| **it == *folder))
                .then_some(true),
        };
        path.ancestors().find_map(decides).unwrap_or(false)
    }

    pub(super) fn is_converted(&self, path: &Path) -> bool {
        self.trees.iter().flat_map(|it| &it.converted).any(|it| **it == *path)
    }

    /// Whether there was no unsaved work at or below a path. `None` if that is not known.
    pub(super) fn was_clean(&self, path: &Path, is_tracked: bool) -> Option<bool> {
        let is_work = |(at, entry): (&Path, &Entry)| match entry {
            _ if self.is_converted(at) => false,
            Entry::Skipped => at == path && !is_tracked,
            entry => !matches!(entry, Entry::Committed { .. } | Entry::Folder { .. }) && !at.ends_with(".git"),
        };
        let tree = self.tree_of(path);
        let staged = tree.and_then(|it| it.staged.range::<Path, _>((Bound::Included(path), Bound::Unbounded)).next());
        if self.below(path).any(is_work) || staged.is_some_and(|(name, _)| name.starts_with(path)) {
            return Some(false);
        }
        (self.covers(path) || (is_tracked && tree.is_some())).then_some(true)
    }
}
