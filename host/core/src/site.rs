//! Where the agent works, for the services that look at its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Place;
use crate::host::Shared;
use crate::workspace::Landmarks;

/// A place with its folders. Each is looked up only if it is asked for, and has its links resolved.
#[derive(Clone)]
pub struct Site {
    pub(crate) host: Arc<Shared>,
    pub(crate) place: Arc<Place>,
    pub(crate) end: Instant,
}

impl Site {
    /// The agent's name.
    pub fn agent(&self) -> &str {
        &self.host.agent
    }

    /// The thread and the turn.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The root of the worktree that the agent is in, or outside a repository the folder in which it started.
    pub fn root(&self) -> &Path {
        &self.place.workspace.layout(&self.host.landmarks).root
    }

    /// The same for all of the repository's worktrees.
    pub fn roots(&self) -> &[PathBuf] {
        self.place.workspace.roots(&self.host.landmarks)
    }

    /// The user's home folder.
    pub fn home(&self) -> Option<&Path> {
        self.landmarks().home.as_deref()
    }

    /// The folders for temporary files, the one in use first.
    pub fn temp(&self) -> &[PathBuf] {
        &self.landmarks().temp
    }

    /// Whether a folder holds too much to be one project: the home folder, one above it, or a temp folder.
    pub fn is_too_wide(&self, folder: &Path) -> bool {
        self.landmarks().is_too_wide(folder)
    }

    /// The root of the git worktree around a path. A repository of dotfiles does not count.
    pub fn repository<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        crate::paths::repository::root(path).filter(|root| !self.is_too_wide(root))
    }

    /// How long the agent can still wait.
    pub fn time_left(&self) -> Duration {
        self.end.saturating_duration_since(Instant::now())
    }

    fn landmarks(&self) -> &Landmarks {
        self.place.workspace.landmarks(&self.host.landmarks)
    }
}
