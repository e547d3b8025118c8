//! Where a gate is: in which workspace, thread and turn.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::workspace::Workspace;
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
    pub(crate) workspace: Arc<Workspace>,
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

impl Place {
    /// A place outside any session, for an agent that starts in this folder. If that is in a git repository,
    /// guards take the whole repository for the workspace.
    pub fn new(workspace: impl AsRef<Path>) -> Self {
        let workspace = workspace.as_ref();
        #[cfg(target_os = "linux")]
        if !paths::case::is_enabled() && crate::disk::may_ignore_case(workspace) {
            paths::case::enable();
        }
        let root = paths::resolve(&std::path::absolute(workspace).unwrap_or_else(|_| workspace.into()));
        let (config, session_id, thread_id, turn_id, subagent_id) = Default::default();
        Self { workspace: Arc::new(Workspace::new(root, None)), config, session_id, thread_id, turn_id, subagent_id }
    }

    /// The same place, with the agent now in this absolute folder. If that is in another worktree of the
    /// repository, extensions work there too.
    #[must_use]
    pub fn now_in(self, folder: impl AsRef<Path>) -> Self {
        Self { workspace: Arc::new(Workspace::new(self.workspace().into(), Some(folder.as_ref().into()))), ..self }
    }

    /// The folder in which the agent started: absolute, with links resolved.
    pub fn workspace(&self) -> &Path {
        &self.workspace.start
    }
}
