//! The folders that make up a workspace, and the paths that guests are told of. Each is looked up once, if it is asked for.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::paths::credentials::{self, Moved};
use crate::paths::{Resolver, holds, is_too_wide, repository};

#[derive(Debug)]
pub(crate) struct Workspace {
    /// Where the agent started.
    pub start: PathBuf,
    /// Where it is now, if that is known to be elsewhere.
    now: Option<PathBuf>,
    layout: OnceLock<Layout>,
    roots: OnceLock<Vec<PathBuf>>,
    landmarks: OnceLock<Landmarks>,
    moved: OnceLock<Moved>,
}

#[derive(Debug)]
pub(crate) struct Layout {
    /// The root of the worktree that the agent started in. Without a repository it is the starting folder.
    first_root: PathBuf,
    /// The same for the worktree that it is in now.
    pub root: PathBuf,
    /// The starting folder, as it is in that worktree.
    pub folder: PathBuf,
    is_repository: bool,
}

/// The paths that every guest is told of.
#[derive(Clone, Debug, Default)]
pub(crate) struct Landmarks {
    pub home: Option<PathBuf>,
    pub temp: Vec<PathBuf>,
    pub protected: Vec<PathBuf>,
    /// These count as credentials. Guests only ask about them.
    pub hidden: Vec<PathBuf>,
}

impl Landmarks {
    pub(crate) fn is_too_wide(&self, root: &Path) -> bool {
        is_too_wide(root, self.home.as_deref(), &self.temp)
    }
}

impl Workspace {
    pub(crate) fn new(start: PathBuf, now: Option<PathBuf>) -> Self {
        let (layout, roots, landmarks, moved) = Default::default();
        Self { now: now.filter(|now| *now != start), start, layout, roots, landmarks, moved }
    }

    pub(crate) fn layout(&self, named: &Landmarks) -> &Layout {
        self.layout.get_or_init(|| {
            let found = repository::root(&self.start).filter(|root| *root == self.start || !named.is_too_wide(root));
            let first = found.unwrap_or(&self.start);
            let now = found.and(self.now.as_deref()).map(crate::paths::resolve);
            let is_worktree = |root: &&Path| {
                !named.is_too_wide(root) && repository::worktrees(first).iter().any(|known| known == root)
            };
            // The agent may be in a submodule of the other worktree.
            let roots = now.iter().flat_map(|now| now.ancestors()).take_while(|folder| *folder != first);
            let root = roots.filter(|folder| folder.join(".git").exists()).find(is_worktree).unwrap_or(first);
            let folder = root.iter().chain(self.start.strip_prefix(first).unwrap_or("".as_ref())).collect();
            Layout { first_root: first.into(), root: root.into(), folder, is_repository: found.is_some() }
        })
    }

    /// The root of each worktree, and first that of the one in which the agent started.
    pub(crate) fn roots(&self, named: &Landmarks) -> &[PathBuf] {
        self.roots.get_or_init(|| {
            let Layout { first_root, is_repository, .. } = self.layout(named);
            let mut all = if *is_repository { repository::worktrees(first_root) } else { vec![first_root.clone()] };
            all.retain(|root| root == first_root || !named.is_too_wide(root));
            all
        })
    }

    /// The host's landmarks as they resolve from here.
    pub(crate) fn landmarks(&self, named: &Landmarks) -> &Landmarks {
        self.landmarks.get_or_init(|| {
            let (mut resolver, layout) = (Resolver::knowing(&self.start), self.layout(named));
            let bases = distinct([&self.start, &layout.first_root, &layout.root, &layout.folder].map(PathBuf::clone));
            let mut protected: Vec<PathBuf> = Vec::new();
            for path in distinct(named.protected.iter().flat_map(|path| bases.iter().map(move |base| base.join(path))))
            {
                // Replacing a link changes the file as surely as writing to its target does.
                for link in resolver.chain(&path) {
                    if !protected.iter().any(|known| holds(known, &link)) {
                        protected.push(link);
                    }
                }
            }
            let mut resolve = |path: &Path| resolver.resolve(&self.start.join(path));
            let home = named.home.as_deref().map(&mut resolve);
            let hidden = named.hidden.iter().map(|path| resolve(path)).collect();
            Landmarks { home, temp: distinct(named.temp.iter().map(|path| resolve(path))), protected, hidden }
        })
    }

    /// Whether an absolute path surely holds credentials, by its name or because some were moved there.
    pub(crate) fn is_credential(&self, named: &Landmarks, path: &str) -> bool {
        let Landmarks { home, hidden, .. } = self.landmarks(named);
        let home = home.as_deref();
        // Searching the folder above reads them too.
        if hidden.iter().any(|folder| holds(folder, path.as_ref()) || folder.parent() == Some(path.as_ref())) {
            return true;
        }
        // Most words of a command name no file, and looking for links would slow every hook down.
        let is_no_file = || {
            let inside = Path::new(path).strip_prefix(&self.layout(named).root).ok().and_then(Path::to_str);
            inside.is_some_and(|word| !word.contains(['*', '?', '.', '/']))
                && Path::new(path).symlink_metadata().is_err()
        };
        let find =
            || home.map_or_else(Moved::default, |home| Moved::find(home, &self.start, |name| std::env::var_os(name)));
        credentials::is_sure(path, home) || (!is_no_file() && self.moved.get_or_init(find).has(path))
    }
}

/// Keeps the order, as the first temp folder is the one in use.
pub(crate) fn distinct(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::BTreeSet::new();
    paths.into_iter().filter(|path| seen.insert(path.as_os_str().to_owned())).collect()
}
