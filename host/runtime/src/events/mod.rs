//! The runtime: one event in, one response out. Whatever goes wrong, a tool call is denied, and a stop never is.

mod keeper;
mod leaks;
mod notices;

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use hookwell_agents::{HookEvent, ToolSpec, Tools};
use hookwell_host::{
    Action, AgentEvent, Capabilities, EventKind, Host, Json, Opening, Pipeline, Place, Reply, Response, Tool, lock,
};
use keeper::{InMemory, ThreadKeeper};
pub(crate) use notices::of_fault;
use tokio::sync::Semaphore;

use crate::configured::{ConfiguredHost, Enforcement, HostOptions};
use crate::log::Entry;
use crate::managed::{self, Occasion, Policy};
use crate::{Dirs, Error, Result, pause, threads};

/// Each event under way takes one of tokio's blocking threads, and must leave it some for its own work.
const MAX_AT_ONCE: usize = 128;

/// Hookwell for one agent. It is cheap to clone, and any number of tasks may use it at once.
///
/// It needs a tokio runtime with I/O and time. It never prints, exits, takes a signal or blocks an async thread.
#[derive(Clone)]
pub struct Runtime(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub dirs: Dirs,
    /// The agent's name and tools.
    agent: (String, Arc<[ToolSpec]>),
    capabilities: Capabilities,
    /// With the default guards, none of the user's settings is read, and only snapshots are written.
    defaults: Option<(Arc<ConfiguredHost>, InMemory)>,
    /// The first host and the latest, which keep compiled code loaded.
    hosts: Mutex<Vec<Arc<ConfiguredHost>>>,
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
        let agent = (self.name, self.tools.into());
        blocking(async move || {
            let mut shared = Shared::new(Dirs::find(self.home, None)?, agent, self.capabilities);
            if !self.user_config {
                let options = HostOptions { embedder: Some(&shared.agent), pooling: true, ..HostOptions::live(None) };
                shared.defaults = Some((
                    ConfiguredHost::of_defaults(&shared.dirs, options, self.snapshots)?.into(),
                    InMemory::default(),
                ));
            }
            let fault = shared.host(HostOptions::live(None))?.warm_up().await.into_iter().next();
            fault.map_or(Ok(Runtime(shared.into())), Err)
        })
        .await
    }
}

impl Runtime {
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
        self.in_turn(async move |shared: &Shared| shared.respond(&event, None, "").await).await
    }

    /// The tools that extensions offer to the model in this workspace.
    pub async fn tools(&self, workspace: impl Into<PathBuf>) -> Result<Vec<Tool>> {
        let workspace = workspace.into();
        self.in_turn(async move |shared: &Shared| {
            let host = shared.host(HostOptions { workspace: Some(&workspace), ..HostOptions::live(None) })?;
            Ok(host.gates(Place::new(&workspace)).tools().await)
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
            if shared.defaults.is_some() {
                return Ok(Reply::new("The default guards have no tools.", false));
            }
            let record = threads::read(&shared.dirs, &shared.agent.0, &id)?;
            let host = shared.host(HostOptions {
                workspace: record.as_ref().map(|it| it.project(&shared.dirs)),
                ..HostOptions::live(None)
            })?;
            Ok(host.run_tool(record.as_ref(), None, &tool, &input).await)
        })
        .await
    }

    async fn in_turn<T: Send + 'static>(&self, work: impl AsyncFnOnce(&Shared) -> T + Send + 'static) -> T {
        let (shared, turn) = (self.0.clone(), self.0.turns.clone().acquire_owned().await);
        blocking(async move || (work(&shared).await, turn).0).await
    }
}

/// An event reads files and waits for locks all along its way, so the whole of it runs on a blocking thread.
async fn blocking<T: Send + 'static>(work: impl AsyncFnOnce() -> T + Send + 'static) -> T {
    let done = tokio::task::spawn_blocking(|| tokio::runtime::Handle::current().block_on(work())).await;
    done.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

impl Shared {
    pub(crate) fn new(dirs: Dirs, agent: (String, Arc<[ToolSpec]>), capabilities: Capabilities) -> Self {
        let turns = Semaphore::new(MAX_AT_ONCE).into();
        Self { dirs, agent, capabilities, defaults: None, hosts: Mutex::default(), turns }
    }

    /// The user's files are read anew each time, so that a change to them counts at once.
    fn host(&self, options: HostOptions<'_>) -> Result<Arc<ConfiguredHost>> {
        if let Some((host, _)) = &self.defaults {
            return Ok(host.clone());
        }
        let (first, embedder) = (lock(&self.hosts).first().cloned(), options.event.is_none().then_some(&self.agent));
        let options = HostOptions { embedder, earlier: first.as_deref(), pooling: embedder.is_some(), ..options };
        let (host, mut hosts) = (Arc::new(ConfiguredHost::load(&self.dirs, options)?), lock(&self.hosts));
        hosts.truncate(1);
        hosts.push(host.clone());
        Ok(host)
    }

    /// `hook` is the event as an agent's hook got it, and `way_out` ends the message about a fault.
    pub(crate) async fn respond(&self, event: &AgentEvent, hook: Option<&HookEvent>, way_out: &str) -> Response {
        let event_type = event.kind.event_type();
        let name = hook.map_or_else(|| format!("{event_type:?}"), |hook| hook.name.clone());
        let mut entry = Entry::new(&name, "").in_thread(&self.agent.0, event.thread_id.as_deref());
        let paused = self.defaults.is_none().then(|| pause::left(&self.dirs)).flatten();
        let judged = AssertUnwindSafe(self.judge(event, hook, paused, &mut entry)).catch_unwind().await;
        let response = judged.unwrap_or(Err(Error::Panicked)).unwrap_or_else(|error| {
            let cause = format!("{error}. {} gets past that for now.{way_out}", self.dirs.advice("pause"));
            of_fault(event, paused.is_none().then_some(event_type), &self.agent.0, &cause)
        });
        if self.defaults.is_some() {
            return response;
        }
        let response = self.under_policy(event, hook, Some(response), &mut entry).await;
        entry.close(&self.dirs, event, &response);
        response
    }

    /// Adds the administrator's policy to the answer of the user's extensions. The managed hook has none.
    pub(crate) async fn under_policy(
        &self,
        event: &AgentEvent,
        hook: Option<&HookEvent>,
        own: Option<Response>,
        entry: &mut Entry,
    ) -> Response {
        let (is_managed, mut response) = (own.is_none(), own.unwrap_or_default());
        let is_changed = response.input.is_some() || response.output.is_some() || response.action == Action::Allow;
        if !(event.kind.event_type().is_guarded() || is_changed) {
            return response;
        }
        let work = async {
            let Some(policy) = Policy::load()? else { return Ok(()) };
            // The managed hook gets the same event, but not what is made of it here.
            if !is_managed && !is_changed && hook.is_some_and(|it| it.agent.is_managed()) {
                return Ok(());
            }
            let (host, obeyed) = match hook {
                Some(HookEvent { agent, .. }) => (Host::builder(agent.name(), *agent), agent.capabilities(false)),
                None => (Host::builder(&self.agent.0, Tools::new(self.agent.1.clone())), self.capabilities),
            };
            let host = match lock(&self.hosts).first() {
                Some(own) => host.sharing_code_with(&own.host),
                None => host.cache(if is_managed { Policy::dirs()?.compiled() } else { self.dirs.compiled() }),
            };
            let host = host.gate_time(hookwell_agents::gate_time(event.kind.event_type()));
            let folder = event.workspace.as_ref().or(event.cwd.as_ref()).map_or(".".as_ref(), PathBuf::as_path);
            let occasion = Occasion { event, place: keeper::place(folder, event), obeyed, host };
            Box::pin(managed::apply(&policy, &self.dirs, occasion, &mut response, entry)).await
        };
        match AssertUnwindSafe(work).catch_unwind().await.unwrap_or(Err(Error::Panicked)) {
            Ok(()) => response,
            Err(error) => {
                let cause = format!("{error}. Only your administrator can fix that.");
                of_fault(event, Some(event.kind.event_type()), &self.agent.0, &cause)
            }
        }
    }

    async fn judge(
        &self,
        event: &AgentEvent,
        hook: Option<&HookEvent>,
        paused: Option<std::time::Duration>,
        entry: &mut Entry,
    ) -> Result<Response> {
        let place = keeper::place(event.workspace.as_ref().or(event.cwd.as_ref()).map_or(".".as_ref(), |it| it), event);
        let project = self.project(event, &place);
        let host = self.host(HostOptions {
            gate_time: hookwell_agents::gate_time(event.kind.event_type()),
            folder: Some(place.workspace()),
            workspace: project.as_deref().or(Some(place.workspace())),
            event: hook,
            enforcement: paused.map_or(Enforcement::AsConfigured, |_| Enforcement::Paused),
            ..HostOptions::live(hook.map(|hook| hook.agent))
        })?;
        let obeyed = hook.map_or(self.capabilities, |hook| hook.agent.capabilities(host.config.lets_ask(hook.agent)));
        let memory = self.defaults.as_ref().map(|(_, memory)| memory);
        let mut keeper = ThreadKeeper::new(&host, &self.agent.0, (event, hook), place, memory);
        let response = Pipeline::new(&mut keeper, obeyed).handle(event).await;
        Ok(keeper.finish(response, obeyed, paused, entry).await)
    }

    /// Where the event names no workspace, its folder follows the model's calls, and must not lead away from the
    /// project's guards. So the thread's own folder counts.
    fn project(&self, event: &AgentEvent, place: &Place) -> Option<PathBuf> {
        let depends_on_it =
            || [Dirs::projects, Dirs::allowed, Dirs::pauses_file].iter().any(|it| it(&self.dirs).exists());
        let id = event.thread_id.as_ref().filter(|_| event.workspace.is_none() && depends_on_it())?;
        let mut record = threads::read(&self.dirs, &self.agent.0, id).ok()??;
        if let EventKind::SessionStart(Opening::Resume) = event.kind {
            record.about.resumed_in = Some(place.workspace().into());
        }
        Some(record.project(&self.dirs).into())
    }
}
