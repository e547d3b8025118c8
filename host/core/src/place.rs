//! Where a gate is: in which workspace, thread and turn.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::{Mode, paths};

/// How a thread is configured. Every extension may see it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ThreadConfig {
    /// The model's id.
    pub model: Option<String>,
    /// How freely the agent may act.
    pub mode: Option<Mode>,
}

impl ThreadConfig {
    /// A configuration in which both are known.
    pub fn new(model: impl Into<String>, mode: Mode) -> Self {
        Self { model: Some(model.into()), mode: Some(mode) }
    }
}

/// Where a gate is. An id that is `None` makes that scope's state unavailable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place {
    workspace: Arc<Workspace>,
    /// The thread's configuration.
    pub config: ThreadConfig,
    /// One run of the agent.
    pub session_id: Option<String>,
    /// One conversation.
    pub thread_id: Option<String>,
    /// One prompt and its answer; unique within the thread.
    pub turn_id: Option<String>,
    /// The subagent that acts, if it is not the main agent.
    pub subagent_id: Option<String>,
}

#[derive(Debug)]
struct Workspace {
    root: PathBuf,
    landmarks: OnceLock<Landmarks>,
}

/// The paths that every guest is told of.
#[derive(Clone, Debug, Default)]
pub(crate) struct Landmarks {
    pub home: Option<PathBuf>,
    pub temp: Vec<PathBuf>,
    pub protected: Vec<PathBuf>,
}

impl Place {
    /// A place in this workspace, outside any session.
    pub fn new(workspace: impl AsRef<Path>) -> Self {
        let workspace = workspace.as_ref();
        let root = paths::resolve(&std::path::absolute(workspace).unwrap_or_else(|_| workspace.into()));
        Self {
            workspace: Arc::new(Workspace { root, landmarks: OnceLock::new() }),
            config: ThreadConfig::default(),
            session_id: None,
            thread_id: None,
            turn_id: None,
            subagent_id: None,
        }
    }

    /// The workspace root: absolute, with links resolved.
    pub fn workspace(&self) -> &Path {
        &self.workspace.root
    }

    /// The host's landmarks as they resolve from here. They are looked up once for a workspace.
    pub(crate) fn landmarks(&self, named: &Landmarks) -> &Landmarks {
        self.workspace.landmarks.get_or_init(|| {
            let (mut resolver, here) = (paths::Resolver::default(), self.workspace());
            let mut resolve = |path: &Path| resolver.resolve(&here.join(path));
            let mut protected = Vec::new();
            for path in named.protected.iter().map(|path| here.join(path)) {
                // Replacing a link changes the file as surely as writing to its target does.
                protected.extend(path.parent().zip(path.file_name()).map(|(folder, name)| resolve(folder).join(name)));
                protected.push(resolve(&path));
            }
            Landmarks {
                home: named.home.as_deref().map(&mut resolve),
                temp: distinct(named.temp.iter().map(|path| resolve(path))),
                protected: distinct(protected.into_iter()),
            }
        })
    }
}

/// Keeps the order, as the first temp folder is the one in use.
fn distinct(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::BTreeSet::new();
    paths.filter(|path| seen.insert(path.as_os_str().to_owned())).collect()
}
