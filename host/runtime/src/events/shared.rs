//! What all clones of a runtime share, and an event's way from there to the pipeline.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use hookwell_agents::{Agent, HookEvent};
use hookwell_host::{
    Action, AgentEvent, Capabilities, EventKind, Gates, Host, Opening, Pipeline, Place, Response, lock,
};

use super::keeper::{self, ThreadKeeper};
use super::{Cancel, of_fault};
use crate::configured::{ConfiguredHost, Embedder, Enforcement, Given, HostOptions};
use crate::log::Entry;
use crate::managed::{self, Occasion, Policy};
use crate::services::equip;
use crate::threads::{self, Memory, ThreadRecord};
use crate::{Dirs, Error, Result, pause};

pub(crate) struct Shared {
    pub dirs: Dirs,
    /// The agent's name.
    agent: String,
    /// `None` in a hook.
    embedder: Option<Embedder>,
    /// With this, none of the user's settings is read, and only snapshots are written to the user's folders.
    given: Option<(Given, Arc<ConfiguredHost>, Arc<Memory>)>,
    /// The first host and the latest, which keep compiled code loaded.
    hosts: Mutex<Vec<Arc<ConfiguredHost>>>,
}

/// An event, and how it came.
#[derive(Clone, Copy)]
pub(crate) struct Errand<'a> {
    pub event: &'a AgentEvent,
    /// The event as the agent wrote it.
    pub hook: Option<&'a HookEvent>,
    /// What an embedder obeys. A hook's agent has that in its adapter.
    pub obeyed: Capabilities,
    /// It ends the message about a fault.
    pub way_out: &'a str,
    pub cancel: Option<&'a Cancel>,
}

impl<'a> Errand<'a> {
    pub(crate) fn new(event: &'a AgentEvent, obeyed: Capabilities) -> Self {
        Self { event, hook: None, obeyed, way_out: "", cancel: None }
    }

    pub(crate) fn of_hook(hook: &'a HookEvent) -> Self {
        Self { hook: Some(hook), ..Self::new(&hook.event, hook.capabilities(false)) }
    }
}

fn gate_time(event: &AgentEvent, hook: Option<&HookEvent>) -> std::time::Duration {
    hook.map_or_else(|| hookwell_agents::gate_time(event.kind.event_type()), HookEvent::gate_time)
}

impl Shared {
    pub(crate) fn for_hook(dirs: Dirs, agent: Agent) -> Self {
        Self { dirs, agent: agent.name().into(), embedder: None, given: None, hosts: Mutex::default() }
    }

    /// With nothing given, it has the user's config. Fails if that is wrong, or an extension cannot start.
    pub(crate) async fn open(dirs: Dirs, embedder: Embedder, given: Option<Given>) -> Result<Self> {
        let options = HostOptions { embedder: Some(&embedder), pooling: true, ..HostOptions::live(None) };
        let given = match given {
            Some(given) => {
                let (host, state) = (ConfiguredHost::of_given(&dirs, options, &given).await?, given.state.clone());
                Some((given, host.into(), Memory::new(state).into()))
            }
            None => None,
        };
        let shared =
            Self { dirs, agent: embedder.name.clone(), embedder: Some(embedder), given, hosts: Mutex::default() };
        match &shared.given {
            Some(_) => Ok(shared),
            None => shared.host(HostOptions::live(None))?.warm_up().await.into_iter().next().map_or(Ok(shared), Err),
        }
    }

    /// A runtime with the same threads, state and code, which knows this agent's tools too.
    pub(crate) async fn built_on(&self, agent: Agent) -> Result<Self> {
        let (embedder, mut given) = (self.embedder.as_ref().map(|it| it.built_on(agent)), self.given.clone());
        if let Some((given, host, _)) = &mut given {
            let options = HostOptions { embedder: embedder.as_ref(), earlier: Some(host), ..HostOptions::live(None) };
            *host = ConfiguredHost::of_given(&self.dirs, options, given).await?.into();
        }
        let hosts = Mutex::new(lock(&self.hosts).clone());
        Ok(Self { dirs: self.dirs.clone(), agent: self.agent.clone(), embedder, given, hosts })
    }

    /// The user's files are read anew each time, so that a change to them counts at once.
    fn host(&self, options: HostOptions<'_>) -> Result<Arc<ConfiguredHost>> {
        if let Some((_, host, _)) = &self.given {
            return Ok(host.clone());
        }
        let (first, embedder) = (lock(&self.hosts).first().cloned(), self.embedder.as_ref());
        let options = HostOptions { embedder, earlier: first.as_deref(), pooling: embedder.is_some(), ..options };
        let (host, mut hosts) = (Arc::new(ConfiguredHost::load(&self.dirs, options)?), lock(&self.hosts));
        hosts.truncate(1);
        hosts.push(host.clone());
        Ok(host)
    }

    pub(crate) fn record(&self, thread: &str) -> Result<Option<ThreadRecord>> {
        match &self.given {
            Some((.., memory)) => Ok(memory.read(&self.agent, thread)),
            None => Ok(threads::read(&self.dirs, &self.agent, thread)?),
        }
    }

    /// Makes calls that no event brings about, where a thread is now, or else in a workspace. They are logged as `why`.
    pub(crate) async fn call<T>(
        &self,
        (thread, workspace): (Option<&str>, &std::path::Path),
        mut why: Entry,
        work: impl AsyncFnOnce(&ConfiguredHost, &Gates) -> T,
    ) -> Result<(T, Vec<hookwell_host::Report>)> {
        let record = thread.map(|id| self.record(id)).transpose()?.flatten();
        let project = record.as_ref().filter(|_| self.given.is_none()).map_or(workspace, |it| it.project(&self.dirs));
        let host = self.host(HostOptions { workspace: Some(project), ..HostOptions::live(None) })?;
        let gates = host.gates(
            record.as_ref().map_or_else(|| Place::new(workspace), |it| it.place(Place::new(&it.about.workspace))),
        );
        let (value, (reports, _)) = (work(&host, &gates).await, gates.take_recorded());
        if self.given.is_none() && !reports.is_empty() && !why.decision.is_empty() {
            why = why.in_thread(&self.agent, thread);
            why.append(&self.dirs, &reports, &[]);
        }
        Ok((value, reports))
    }

    pub(crate) async fn respond(&self, errand: Errand<'_>) -> Response {
        let Errand { event, hook, way_out, .. } = errand;
        let event_type = event.kind.event_type();
        let name = hook.map_or_else(|| format!("{event_type:?}"), |hook| hook.name.clone());
        let mut entry = Entry::new(&name, "").in_thread(&self.agent, event.thread_id.as_deref());
        let paused = self.given.is_none().then(|| pause::left(&self.dirs)).flatten();
        let judged = AssertUnwindSafe(self.judge(errand, paused, &mut entry)).catch_unwind().await;
        let response = judged.unwrap_or(Err(Error::Panicked)).unwrap_or_else(|error| {
            let cause = match self.given {
                Some(_) => format!("{error}."),
                None => format!("{error}. {} gets past that for now.{way_out}", self.dirs.advice("pause")),
            };
            of_fault(event, paused.is_none().then_some(event_type), &self.agent, &cause)
        });
        if self.given.is_some() {
            return response;
        }
        let response = self.under_policy(errand, Some(response), &mut entry).await;
        entry.close(&self.dirs, event, &response);
        response
    }

    /// Adds the administrator's policy to the answer of the user's extensions. The managed hook has none.
    pub(crate) async fn under_policy(
        &self,
        Errand { event, hook, obeyed, .. }: Errand<'_>,
        own: Option<Response>,
        entry: &mut Entry,
    ) -> Response {
        let hook = hook.filter(|_| self.embedder.is_none());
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
            let host = match &self.embedder {
                Some(embedder) => embedder.host(),
                None => {
                    hook.map(|it| Host::builder(it.agent.name(), it.agent)).expect("only an embedder has other events")
                }
            };
            let host = match lock(&self.hosts).first() {
                Some(own) => host.sharing_code_with(&own.host),
                None => host.cache(if is_managed { Policy::dirs()?.compiled() } else { self.dirs.compiled() }),
            };
            let host = equip(host, &self.dirs).gate_time(gate_time(event, hook));
            let folder = event.workspace.as_ref().or(event.cwd.as_ref()).map_or(".".as_ref(), PathBuf::as_path);
            let occasion = Occasion { event, place: keeper::place(folder, event), obeyed, host };
            Box::pin(managed::apply(&policy, &self.dirs, occasion, &mut response, entry)).await
        };
        match AssertUnwindSafe(work).catch_unwind().await.unwrap_or(Err(Error::Panicked)) {
            Ok(()) => response,
            Err(error) => {
                let cause = format!("{error}. Only your administrator can fix that.");
                of_fault(event, Some(event.kind.event_type()), &self.agent, &cause)
            }
        }
    }

    async fn judge(
        &self,
        errand: Errand<'_>,
        paused: Option<std::time::Duration>,
        entry: &mut Entry,
    ) -> Result<Response> {
        let (event, hook) = (errand.event, errand.hook.filter(|_| self.embedder.is_none()));
        let place = keeper::place(event.workspace.as_ref().or(event.cwd.as_ref()).map_or(".".as_ref(), |it| it), event);
        let project = self.project(event, &place);
        let host = self.host(HostOptions {
            gate_time: gate_time(event, hook),
            folder: Some(place.workspace()),
            workspace: project.as_deref().or(Some(place.workspace())),
            event: hook,
            transcript_of: errand.hook,
            enforcement: paused.map_or(Enforcement::AsConfigured, |_| Enforcement::Paused),
            ..HostOptions::live(hook.map(|hook| hook.agent))
        })?;
        let obeyed = hook.map_or(errand.obeyed, |hook| hook.capabilities(host.config.lets_ask(hook.agent)));
        let memory = self.given.as_ref().map(|(.., memory)| &**memory);
        let mut keeper = ThreadKeeper::new(&host, &self.agent, errand, place, memory);
        let response = Pipeline::new(&mut keeper, obeyed).handle(event).await;
        Ok(keeper.finish(response, obeyed, paused, entry).await)
    }

    /// Where the event names no workspace, its folder follows the model's calls, and must not lead away from the
    /// project's guards. So the thread's own folder counts.
    fn project(&self, event: &AgentEvent, place: &Place) -> Option<PathBuf> {
        let depends_on_it =
            || [Dirs::projects, Dirs::allowed, Dirs::pauses_file].iter().any(|it| it(&self.dirs).exists());
        let id = event.thread_id.as_ref().filter(|_| event.workspace.is_none() && depends_on_it())?;
        let mut record = threads::read(&self.dirs, &self.agent, id).ok()??;
        if let EventKind::SessionStart(Opening::Resume) = event.kind {
            record.about.resumed_in = Some(place.workspace().into());
        }
        Some(record.project(&self.dirs).into())
    }
}
