//! The parts of a repository that lie outside its worktree, and its settings.

use std::path::{Path, PathBuf};

use hookwell_paths::repository::{common_folder, main_worktree, own_folder, root as root_above};

/// What a linked worktree borrows from the main one, by a link or by lying inside it.
const BORROWED: [&str; 2] = ["node_modules", ".venv"];

/// The folders outside `root` that belong to its repository. A `.git` file can name any folder, so without full
/// trust only one counts that names this worktree or submodule too.
pub(super) fn beside(root: &Path, has_full_trust: bool) -> Vec<PathBuf> {
    let Some(common) = common_folder(root).filter(|it| it.join("objects").is_dir()) else { return Vec::new() };
    let (outer, main) = (root.parent().and_then(root_above).and_then(own_folder), main_worktree(root));
    let mut all: Vec<_> = main.iter().flat_map(|main| BORROWED.map(|name| main.join(name))).collect();
    if has_full_trust {
        let (objects, listed) = (common.join("objects"), text(&common.join("objects/info/alternates")));
        all.extend(
            listed.lines().filter_map(|it| objects.join(it).canonicalize().ok()).filter(|it| it.ends_with("objects")),
        );
    }
    let is_submodule = outer.is_some_and(|it| common.starts_with(it.join("modules")));
    all.extend((has_full_trust || is_submodule || main.is_some()).then_some(common));
    all
}

/// The repository's settings, if they hold a token, as they do after a clone with one in its address.
pub(super) fn settings_with_login(root: &Path) -> Option<PathBuf> {
    let file = common_folder(root)?.join("config");
    let settings = text(&file).to_lowercase();
    let mut hosts = ["http://", "https://"].into_iter().flat_map(|start| settings.split(start).skip(1));
    // A short name alone is a user's, and a long one a token.
    let has_login = |rest: &str| {
        let login = rest.split(['/', '\n']).next().and_then(|host| host.split_once('@'));
        login.is_some_and(|(login, _)| login.contains(':') || login.len() >= 20)
    };
    (settings.contains("extraheader") || hosts.any(has_login)).then_some(file)
}

fn text(file: &Path) -> String {
    let is_small = file.metadata().is_ok_and(|it| it.is_file() && it.len() < 1 << 20);
    is_small.then(|| std::fs::read(file).ok()).flatten().map_or(String::new(), |it| String::from_utf8_lossy(&it).into())
}
