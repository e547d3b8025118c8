//! Makes a host from the user's config and extensions, and those of a trusted project.

mod layers;
mod protected;
mod remedy;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow};
use hookwell_agents::hooks::{Hooks, Spill};
use hookwell_agents::setup::Folders;
use hookwell_agents::{Agent, Executor, HookEvent, Moment};
use hookwell_host::hooks::HookAnswer;
use hookwell_host::state::{MemoryStore, SqliteStore, Store};
use hookwell_host::{Component, Error, Host, Report};

use crate::background::Detached;
use crate::config::{Config, Origin};
use crate::dirs::Dirs;
use crate::installed::{Installed, Record};
use crate::notifier::Desktop;
use crate::project::{InForce, Project};
use crate::reviewers::ForExtensions;

/// What the host is for.
#[derive(Clone, Copy)]
pub(crate) struct Purpose<'a> {
    /// `None` outside any agent.
    pub agent: Option<Agent>,
    /// Whether state is the user's own and extensions can act outside, or neither.
    pub live: bool,
    /// The most that the caller can wait.
    pub gate_time: Duration,
    /// Where the agent is now. A resumed thread keeps its workspace, but obeys the hook settings here.
    pub folder: Option<&'a Path>,
    /// The folder whose project counts. By default the current one.
    pub workspace: Option<&'a Path>,
    /// The event that native hooks are to get. Without one, none runs.
    pub event: Option<&'a HookEvent>,
    pub enforcement: Enforcement,
    /// The config's text, if it is not to be that of the file.
    pub config: Option<&'a str>,
    /// Whether there will be so many calls that a pool of instances pays.
    pub pooling: bool,
}

/// Whose answers count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Enforcement {
    AsConfigured,
    /// No guard's, rewriter's or approver's.
    Paused,
    /// Those of extensions in shadow mode too.
    All,
}

impl Purpose<'_> {
    pub(crate) fn live(agent: Option<Agent>) -> Self {
        let (gate_time, enforcement) = (Duration::MAX, Enforcement::AsConfigured);
        Self {
            agent,
            live: true,
            gate_time,
            folder: None,
            workspace: None,
            event: None,
            enforcement,
            config: None,
            pooling: false,
        }
    }

    pub(crate) fn dry_run(agent: Option<Agent>) -> Self {
        Self { live: false, ..Self::live(agent) }
    }
}

pub(crate) struct Embedded {
    pub host: Host,
    pub store: Arc<dyn Store>,
    pub config: Config,
    pub installed: Installed,
    pub project: InForce,
    pub dirs: Dirs,
    /// What the user should hear once, such as why an extension was left out.
    pub notices: Vec<String>,
    enforcement: Enforcement,
    heard: Arc<Mutex<Heard>>,
}

#[derive(Default)]
struct Heard {
    reports: Vec<Report>,
    hooks: Vec<HookAnswer>,
}

impl Embedded {
    /// A host with every extension that is on and that the event, if any, concerns. None of their code is loaded yet.
    pub(crate) fn load(dirs: &Dirs, purpose: Purpose<'_>) -> Result<Self> {
        let mut embedded = Self::in_project(dirs, purpose)?;
        embedded.check_names()?;
        let mut notices = std::mem::take(&mut embedded.notices);
        // Every call brings this event, and most of its work would be to read the guards' manifests.
        let call_has_run = purpose.event.is_some_and(|event| event.moment == Moment::AfterTool);
        for record in embedded.enabled().filter(|record| !(call_has_run && record.acts_only_before())) {
            let component = record.component(dirs).map_err(|error| embedded.unusable(record, error))?;
            let guards = component.contributors().iter().any(|&contributor| contributor.is_guarding());
            if !component.manifest().grants.is_subset(&record.grants) {
                let verb = if embedded.installed.find(&record.name).is_some() { "update" } else { "trust" };
                notices.push(format!("{} now asks for more than you granted; see {}.", record.name, dirs.advice(verb)));
            }
            let extension = embedded.extension(record, component).map_err(|error| embedded.unusable(record, error))?;
            match embedded.host.add_lazily(extension) {
                Err(error @ Error::MissingGate(_)) if !guards => {
                    notices.push(format!("{} is off: {error}.", record.name))
                }
                added => added.map_err(|error| embedded.explain(record, error))?,
            }
        }
        Ok(Self { notices, ..embedded })
    }

    /// A host with no extensions, which knows those of the project.
    pub(crate) fn in_project(dirs: &Dirs, purpose: Purpose<'_>) -> Result<Self> {
        let here = purpose.workspace.map_or_else(std::env::current_dir, |folder| Ok(folder.into()));
        let way_out =
            |error| anyhow!("{error:#}; to go on without the project's own, run {}", dirs.advice("trust --revoke"));
        Self::with(dirs, purpose, Project::in_force_at(dirs, &here.unwrap_or_default()).map_err(way_out)?)
    }

    /// A host with no extensions, outside any project.
    pub(crate) fn empty(dirs: &Dirs, purpose: Purpose<'_>) -> Result<Self> {
        Self::with(dirs, purpose, InForce::default())
    }

    /// A host with no extensions, which knows those of this project.
    pub(crate) fn with(dirs: &Dirs, purpose: Purpose<'_>, mut project: InForce) -> Result<Self> {
        let given = |text: &str| Config::parse(Origin { path: dirs.config_file(), text: text.into() });
        let (config, installed) = (purpose.config.map_or_else(|| Config::load(dirs), given)?, Installed::load(dirs)?);
        let mut notices = std::mem::take(&mut project.notices);
        for record in project.extensions.extract_if(.., |record| installed.find(&record.name).is_some()) {
            if installed.find(&record.name).is_some_and(|own| own.source.id() != record.source.id()) {
                notices.push(format!("The project's {} is off, as you have an extension of that name.", record.name));
            } else if project.file.extensions.get(record.name.as_str()).is_some_and(|table| !table.settings.is_empty())
            {
                let name = &record.name;
                notices.push(format!("The project's settings for {name} have no effect, as you have it yourself. Copy those that you want to your config."));
            }
        }
        let store: Arc<dyn Store> =
            if purpose.live { Arc::new(SqliteStore::new(dirs.state_file())) } else { Arc::new(MemoryStore::new()) };
        let heard = Arc::new(Mutex::new(Heard::default()));
        let (of_extensions, of_hooks) = (heard.clone(), heard.clone());
        // Outside any agent no tool call is judged, so any toolset will do.
        let mut builder =
            Host::builder(purpose.agent.map_or("hookwell", Agent::name), purpose.agent.unwrap_or(Agent::Claude))
                .pooling(purpose.pooling)
                .cache(dirs.compiled())
                .store(store.clone())
                .gate_time(config.gate_time(purpose.gate_time))
                .dry_run(!purpose.live)
                .alarm(purpose.event.is_some())
                .exec(Executor::default())
                .notifier(Desktop)
                .runners(ForExtensions { config: config.review.clone(), dirs: dirs.clone() })
                .observer(move |report| {
                    of_extensions.lock().unwrap_or_else(PoisonError::into_inner).reports.push(report)
                })
                .hook_observer(move |_, answer| {
                    of_hooks.lock().unwrap_or_else(PoisonError::into_inner).hooks.push(answer)
                });

        let folders = std::env::home_dir().map(Folders::new);
        let settings_of = |agent: &Agent| folders.as_ref().map(|folders| agent.hook_files(folders)).unwrap_or_default();
        let here_too = |path: PathBuf| purpose.folder.map(|folder| folder.join(&path)).into_iter().chain([path]);
        let hooks = [config.origin.hooks(&config.hooks)?, project.file.origin.hooks(&project.file.hooks)?].concat();
        if let Some(event) = purpose.event {
            let settings = settings_of(&event.agent).into_iter().filter_map(|path| here_too(path).next()).collect();
            let hooks = Hooks::new(
                hooks.into_iter().filter(|_| !(purpose.enforcement == Enforcement::Paused && event.moment.can_block())),
                Spill::new(dirs.spill()),
            )?;
            let detached = Detached { dirs: dirs.clone(), agent: event.agent };
            builder = builder.hooks(Arc::new(hooks.answering(event, settings).background(detached)));
        }
        let lacking = purpose.agent.into_iter().flat_map(Agent::lacking);
        let builder = lacking.fold(builder, |builder, &gate| builder.lacking(gate));
        let host = protected::name_all(builder, dirs, &project, purpose.folder).build();
        Ok(Self {
            host,
            store,
            config,
            installed,
            project,
            dirs: dirs.clone(),
            notices,
            enforcement: purpose.enforcement,
            heard,
        })
    }

    /// Compiles and starts an extension, with what is set for it. A fault in that gets its line.
    pub(crate) async fn check(&self, record: &Record, component: Component) -> Result<()> {
        let added = self.host.add(self.extension(record, component)?).await;
        added.map_err(|error| self.config_fault(&record.name, &error).unwrap_or_else(|| error.into()))
    }

    /// Fails if what is set for an extension does not fit its manifest. Nothing is compiled.
    pub(crate) fn check_settings(&self, record: &Record) -> Result<()> {
        let added = self.host.add_lazily(self.extension(record, record.component(&self.dirs)?)?);
        added.map_err(|error| self.explain(record, error))
    }

    /// Compiles what is not in the cache, so that no gate has to. Returns what is wrong with any extension.
    pub(crate) async fn warm_up(&self) -> Vec<anyhow::Error> {
        let mut faults = Vec::new();
        for record in self.enabled() {
            if let Ok(component) = record.component(&self.dirs)
                && let Err(error) = self.check(record, component).await
                && !matches!(error.downcast_ref(), Some(Error::MissingGate(_)))
            {
                faults.push(self.unusable(record, error));
            }
        }
        faults
    }

    /// The calls that were made since this was last asked.
    pub(crate) fn take_reports(&self) -> Vec<Report> {
        std::mem::take(&mut self.heard.lock().unwrap_or_else(PoisonError::into_inner).reports)
    }

    /// The same for native hooks.
    pub(crate) fn take_hook_answers(&self) -> Vec<HookAnswer> {
        std::mem::take(&mut self.heard.lock().unwrap_or_else(PoisonError::into_inner).hooks)
    }
}
