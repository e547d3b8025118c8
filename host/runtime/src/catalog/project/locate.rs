//! Finds the folders that may be a workspace's project, and names each the same in every worktree.

use std::path::{Path, PathBuf};

use hookwell_paths::repository::main_worktree;
pub use hookwell_paths::repository::root as repository;

/// A folder that has, or once had, a project's file.
pub(super) struct Candidate {
    pub root: PathBuf,
    /// The same folder in the repository's main worktree.
    pub id: PathBuf,
}

/// The workspace and the folders above it, up to the root of its repository. The nearest is first.
pub(super) fn candidates(workspace: &Path) -> (Vec<Candidate>, bool) {
    let top = repository(workspace);
    let main = top.and_then(main_worktree);
    let inside = workspace.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
    let candidate = |root: &Path| {
        let below = top.and_then(|top| root.strip_prefix(top).ok());
        let id = main.as_ref().zip(below).map_or(root.into(), |(main, below)| main.iter().chain(below).collect());
        Candidate { root: root.into(), id }
    };
    (inside.map(candidate).collect(), top.is_some())
}

/// What stands for a workspace's repository in all of its folders and worktrees. Outside one it is the workspace.
pub fn identity(workspace: &Path) -> PathBuf {
    repository(workspace).map_or(workspace.into(), |top| main_worktree(top).unwrap_or(top.into()))
}
