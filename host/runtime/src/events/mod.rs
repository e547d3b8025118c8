//! The runtime: one event in, one response out. Whatever goes wrong, a tool call is denied, and a stop never is.

mod cancel;
mod foresight;
mod keeper;
mod leaks;
mod notices;
mod shared;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use cancel::Cancel;
use hookwell_agents::ToolSpec;
use hookwell_host::{AgentEvent, Capabilities, EventKind, Json, Reply, Response, Tool};
pub(crate) use notices::of_fault;
pub(crate) use shared::{Errand, Shared};
use tokio::sync::Semaphore;

use crate::commands::reply_of;
use crate::configured::{Embedder, Given};
use crate::log::Entry;
use crate::{Dirs, Result};

/// Each event under way takes one of tokio's blocking threads, and must leave it some for its own work.
const MAX_AT_ONCE: usize = 128;

/// Hookwell for one agent. It is cheap to clone, and any number of tasks may use it at once.
///
/// It needs a tokio runtime with I/O and time. It never prints, exits, takes a signal or blocks an async thread.
#[derive(Clone)]
pub struct Runtime {
    pub(crate) shared: Arc<Shared>,
    capabilities: Capabilities,
    turns: Arc<Semaphore>,
}

/// Sets up a [`Runtime`].
#[must_use]
pub struct RuntimeBuilder {
    name: String,
    tools: Vec<ToolSpec>,
    capabilities: Capabilities,
    user_config: bool,
    snapshots: bool,
    home: Option<PathBuf>,
}

impl RuntimeBuilder {
    /// Describes one of your tools. One that is not described is judged by what its input looks like.
    pub fn tool(mut self, tool: ToolSpec) -> Self {
        self.tools.push(tool);
        self
    }

    /// What your agent obeys. Anything else becomes a denial. Default: all.
    pub fn capabilities(self, capabilities: Capabilities) -> Self {
        Self { capabilities, ..self }
    }

    /// Uses the user's extensions, config, trusted projects, pause and allowances, and writes to their log.
    /// Default: only the default guards, with state in memory.
    pub fn user_config(self) -> Self {
        Self { user_config: true, ..self }
    }

    /// Takes no snapshots, so `hookwell undo` has nothing to restore. With [`user_config`](Self::user_config), the
    /// user's config decides instead. Default: files are saved before each call that may change them.
    pub fn without_snapshots(self) -> Self {
        Self { snapshots: false, ..self }
    }

    /// The folder with Hookwell's files and its cache. Default: `HOOKWELL_HOME`, or the platform's folders.
    pub fn home(self, folder: impl Into<PathBuf>) -> Self {
        Self { home: Some(folder.into()), ..self }
    }

    /// Compiles the extensions that are not in the cache, and fails if one cannot start or the config is wrong.
    pub async fn open(self) -> Result<Runtime> {
        let config = if self.snapshots { "" } else { "undo.enabled = false" }.into();
        let given = (!self.user_config).then(|| Given { config, ..Given::default() });
        blocking(async move || {
            let shared =
                Shared::open(Dirs::find(self.home, None)?, Embedder::new(self.name, self.tools), given).await?;
            Ok(Runtime::new(shared, self.capabilities))
        })
        .await
    }
}

impl Runtime {
    pub(crate) fn new(shared: Shared, capabilities: Capabilities) -> Self {
        Self { shared: shared.into(), capabilities, turns: Semaphore::new(MAX_AT_ONCE).into() }
    }

    /// Starts to set up a runtime for the agent of this name, which extensions and the log are told.
    pub fn builder(agent: impl Into<String>) -> RuntimeBuilder {
        let (tools, user_config, home) = Default::default();
        RuntimeBuilder {
            name: agent.into(),
            tools,
            capabilities: Capabilities::ALL,
            user_config,
            snapshots: true,
            home,
        }
    }

    /// Answers an event. It is handled to its end even if this future is dropped. If the guards cannot run, a prompt
    /// or a call is denied, and the response says why.
    pub async fn handle(&self, mut event: AgentEvent) -> Response {
        if let EventKind::BeforeTool(request) | EventKind::Permission(request, _) | EventKind::AfterTool(request, _) =
            &mut event.kind
        {
            request.cwd = request.cwd.take().or(event.cwd.clone());
        }
        let obeyed = self.capabilities;
        self.in_turn(async move |shared: &Shared| shared.respond(Errand::new(&event, obeyed)).await).await
    }

    /// The tools that extensions offer to the model in this workspace.
    pub async fn tools(&self, workspace: impl Into<PathBuf>) -> Result<Vec<Tool>> {
        let workspace = workspace.into();
        self.in_turn(async move |shared: &Shared| {
            Ok(shared.call((None, &workspace), Entry::default(), async |_, gates| gates.tools().await).await?.0)
        })
        .await
    }

    /// Runs one of those tools for a thread. Send the call's events too, as for any other tool.
    pub async fn run_tool(
        &self,
        thread_id: impl Into<String>,
        tool: impl Into<String>,
        input: impl Into<Json>,
    ) -> Result<Reply> {
        let (id, tool, input) = (thread_id.into(), tool.into(), input.into());
        self.in_turn(async move |shared: &Shared| {
            let entry = Entry { tool: Some(tool.clone()), ..Entry::new("mcp", "pass") };
            let ran =
                shared.call((Some(&id), ".".as_ref()), entry, async |_, gates| gates.run_tool(&tool, &input).await);
            Ok(reply_of(ran.await?.0))
        })
        .await
    }

    async fn in_turn<T: Send + 'static>(&self, work: impl AsyncFnOnce(&Shared) -> T + Send + 'static) -> T {
        let (shared, turn) = (self.shared.clone(), self.turns.clone().acquire_owned().await);
        blocking(async move || (work(&shared).await, turn).0).await
    }
}

/// An event reads files and waits for locks all along its way, so the whole of it runs on a blocking thread.
async fn blocking<T: Send + 'static>(work: impl AsyncFnOnce() -> T + Send + 'static) -> T {
    let done = tokio::task::spawn_blocking(|| tokio::runtime::Handle::current().block_on(work())).await;
    done.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
