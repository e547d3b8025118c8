//! Finds a folder's git repository and its worktrees, without running git. Paths have their links resolved.

use std::fs;
use std::path::{Path, PathBuf};

/// More than anyone works in, and few enough to look at for each call.
const MAX_WORKTREES: usize = 256;

/// The root of the worktree that a folder is in.
pub fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The folder with a worktree's own index and head.
pub fn own_folder(root: &Path) -> Option<PathBuf> {
    let git = root.join(".git");
    target(&git, "gitdir:").or_else(|| git.canonicalize().ok())
}

/// The folder in which the worktrees of a repository keep what they share. An unpacked archive could claim
/// to be a worktree of any repository, so a linked one counts only if that repository names it too.
pub fn common_folder(root: &Path) -> Option<PathBuf> {
    let git = root.join(".git");
    let Some(own) = target(&git, "gitdir:") else { return git.canonicalize().ok() };
    let Some(common) = target(&own.join("commondir"), "") else { return Some(own) };
    (own.parent()? == common.join("worktrees") && target(&own.join("gitdir"), "")? == git).then_some(common)
}

/// The main worktree of a linked one, or the repository itself if that is bare.
pub fn main_worktree(root: &Path) -> Option<PathBuf> {
    target(&target(&root.join(".git"), "gitdir:")?.join("commondir"), "")?;
    let common = common_folder(root)?;
    if common.ends_with(".git") { common.parent().map(Into::into) } else { Some(common) }
}

/// The roots of all worktrees of the repository that has one at `root`, that one first.
pub fn worktrees(root: &Path) -> Vec<PathBuf> {
    let mut all = vec![root.to_owned()];
    let Some(common) = common_folder(root) else { return all };
    let main = common.parent().filter(|_| common.ends_with(".git")).map(Path::to_owned);
    let listed = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten().take(MAX_WORKTREES);
    let linked = listed.filter_map(|entry| target(&entry.path().join("gitdir"), "")?.parent().map(Path::to_owned));
    let linked = linked.filter(|other| common_folder(other).as_ref() == Some(&common));
    all.extend(main.into_iter().chain(linked).filter(|other| other != root));
    all
}

/// The path in one of the small files by which git's folders point at each other.
fn target(file: &Path, prefix: &str) -> Option<PathBuf> {
    fs::metadata(file).ok().filter(|it| it.is_file() && it.len() < 8192)?;
    file.parent()?.join(fs::read_to_string(file).ok()?.strip_prefix(prefix)?.trim()).canonicalize().ok()
}
