//! What git and the disk say of a path. Needs the grant `see:file-status`.
//!
//! A path is absolute or starts at the workspace root, and must be in the workspace or in a git repository. The
//! error's code is `unavailable` where git cannot tell.

use crate::__bindings::imports::facts as wit;
use crate::{Error, Result};

/// The facts about one path. For a folder, the flags that come from git are true if they are for anything in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Absolute.
    pub path: String,
    /// The root of the git worktree that it is in. Without one, only `exists` and `is_folder` say anything.
    pub repository: Option<String>,
    /// A link exists even if its target does not.
    pub exists: bool,
    /// A link to a folder is none.
    pub is_folder: bool,
    /// It is in git's index.
    pub tracked: bool,
    /// Git ignores it, or would if it existed.
    pub ignored: bool,
    /// It is not as the last commit has it: edited, staged, deleted, or new and not ignored.
    pub changed: bool,
    /// The index differs from the last commit.
    pub staged: bool,
    /// It is tracked, and differs from the index.
    pub unstaged: bool,
    /// It has a merge conflict.
    pub conflict: bool,
    /// It held no unsaved work before the agent's first write in this turn, so any change is the agent's own.
    pub clean_before_turn: bool,
}

impl Status {
    fn from_wit(it: wit::PathStatus) -> Self {
        let wit::PathStatus { path, repository, exists, is_folder, tracked, ignored, .. } = it;
        let wit::PathStatus { changed, staged, unstaged, conflict, clean_before_turn, .. } = it;
        Self {
            path,
            repository,
            exists,
            is_folder,
            tracked,
            ignored,
            changed,
            staged,
            unstaged,
            conflict,
            clean_before_turn,
        }
    }
}

/// The facts about a path.
pub fn status(path: &str) -> Result<Status> {
    wit::status(path).map(Status::from_wit).map_err(Error::from_wit)
}

/// Whether the last commit has this file or folder.
pub fn is_committed(path: &str) -> Result<bool> {
    wit::is_committed(path).map_err(Error::from_wit)
}

/// The changed and the ignored paths at or below a path, without build output and package folders.
pub fn unsaved_below(path: &str) -> Result<Vec<Status>> {
    Ok(wit::unsaved_below(path).map_err(Error::from_wit)?.into_iter().map(Status::from_wit).collect())
}

/// The names in a folder, in byte order, with the hidden ones.
pub fn names_in(folder: &str) -> Result<Vec<String>> {
    wit::names_in(folder).map_err(Error::from_wit)
}

/// Whether a name is a local branch or a remote's, in the repository around `folder` or else the workspace's.
pub fn is_branch(name: &str, folder: Option<&str>) -> Result<bool> {
    wit::is_branch(name, folder).map_err(Error::from_wit)
}

/// The branch that is checked out there, or `None` if the head is detached.
pub fn current_branch(folder: Option<&str>) -> Result<Option<String>> {
    wit::current_branch(folder).map_err(Error::from_wit)
}
