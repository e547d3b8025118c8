//! Finds the folders that may be a workspace's project, and names each the same in every worktree.

use std::fs;
use std::path::{Path, PathBuf};

/// A folder that has, or once had, a project's file.
pub(super) struct Candidate {
    pub root: PathBuf,
    /// The same folder in the repository's main worktree.
    pub id: PathBuf,
}

/// The root of the repository that a folder is in.
pub(crate) fn repository(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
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

/// `None` unless this is a linked worktree. An unpacked archive could claim to be one of a trusted
/// repository, so that repository must name it too.
fn main_worktree(top: &Path) -> Option<PathBuf> {
    let target = |file: &Path, prefix: &str| {
        fs::metadata(file).ok().filter(|it| it.is_file() && it.len() < 8192)?;
        file.parent()?.join(fs::read_to_string(file).ok()?.strip_prefix(prefix)?.trim()).canonicalize().ok()
    };
    let own = target(&top.join(".git"), "gitdir:")?;
    let common = target(&own.join("commondir"), "")?;
    let is_listed = own.parent()? == common.join("worktrees") && target(&own.join("gitdir"), "")? == top.join(".git");
    is_listed.then(|| if common.ends_with(".git") { common.parent().map(Into::into) } else { Some(common) })?
}
