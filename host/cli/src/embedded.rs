//! Makes a host from the user's config and extensions, and those of a trusted project.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow};
use hookwell_agents::hooks::{Hooks, Spill};
use hookwell_agents::setup::Folders;
use hookwell_agents::{Agent, Executor, HookEvent};
use hookwell_host::hooks::HookAnswer;
use hookwell_host::state::{MemoryStore, SqliteStore, Store};
use hookwell_host::{Component, Contributor, Error, Extension, Failure, Grant, Host, Limits, Objection, Report};

use crate::background::Detached;
use crate::config::{Config, ExtensionConfig, Mode, Origin};
use crate::dirs::Dirs;
use crate::installed::{Installed, Record};
use crate::notifier::Desktop;
use crate::project::{self, InForce, Project};
use crate::reviewers::ForExtensions;
use crate::secrets::Secrets;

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
    /// A host with every extension that is on. None of their code is loaded yet.
    pub(crate) fn load(dirs: &Dirs, purpose: Purpose<'_>) -> Result<Self> {
        let mut embedded = Self::in_project(dirs, purpose)?;
        embedded.check_names()?;
        let mut notices = std::mem::take(&mut embedded.notices);
        for record in embedded.enabled() {
            let component = record.component(dirs).map_err(|error| embedded.unusable(record, error))?;
            let guards = component.contributors().iter().any(|&contributor| is_guarding(contributor));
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
        let in_force = || Project::find(dirs, &here.unwrap_or_default())?.map(|it| it.in_force(dirs)).transpose();
        let way_out =
            |error| anyhow!("{error:#}; to go on without the project's own, run {}", dirs.advice("trust --revoke"));
        Self::with(dirs, purpose, in_force().map_err(way_out)?.unwrap_or_default())
    }

    /// A host with no extensions, outside any project.
    pub(crate) fn empty(dirs: &Dirs, purpose: Purpose<'_>) -> Result<Self> {
        Self::with(dirs, purpose, InForce::default())
    }

    /// A host with no extensions, which knows those of this project.
    pub(crate) fn with(dirs: &Dirs, purpose: Purpose<'_>, mut project: InForce) -> Result<Self> {
        let given = |text: &str| Config::parse(Origin { path: dirs.config_file(), text: text.into() });
        let (config, installed) = (purpose.config.map_or_else(|| Config::load(dirs), given)?, Installed::load(dirs)?);
        let mut notices = Vec::from_iter(project.notice.take());
        for record in project.extensions.extract_if(.., |record| installed.find(&record.name).is_some()) {
            if installed.find(&record.name).is_some_and(|own| own.source.id() != record.source.id()) {
                notices.push(format!("The project's {} is off, as you have an extension of that name.", record.name));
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
                .commands(Executor::default())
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
            );
            let detached = Detached { dirs: dirs.clone(), agent: event.agent };
            builder = builder.hooks(Arc::new(hooks.answering(event, settings).background(detached)));
        }
        let lacking = purpose.agent.into_iter().flat_map(Agent::lacking);
        let builder = lacking.fold(builder, |builder, &gate| builder.lacking(gate));
        let of_project = Some(project.file.origin.path.clone()).filter(|path| path.is_absolute());
        let own = dirs.all().map(Into::into).into_iter().chain(std::env::current_exe()).chain([project::FILE.into()]);
        let protected = own.chain(of_project).chain(Agent::ALL.iter().flat_map(settings_of)).flat_map(here_too);
        let host = protected.fold(builder, |builder, path| builder.protect(path)).build();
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

    /// A misspelt name would leave its settings silently unread.
    fn check_names(&self) -> Result<()> {
        let configured = self.config.extensions.iter().filter(|(_, table)| table.enabled != Some(false));
        let unknown = configured
            .map(|(name, _)| name)
            .chain(&self.config.order)
            .filter(|name| self.find(name.get_ref()).is_none());
        for name in unknown {
            if project::all_extensions(&self.dirs)?.iter().all(|record| record.name != *name.get_ref()) {
                return Err(self
                    .config
                    .origin
                    .fault(name.span(), self.installed.not_installed(&self.dirs, name.get_ref())));
            }
        }
        Ok(())
    }

    /// The user's extension of this name, or else the project's.
    pub(crate) fn find(&self, name: &str) -> Option<&Record> {
        self.installed.find(name).or_else(|| self.project.extensions.iter().find(|record| record.name == name))
    }

    /// The extensions that the config's `order` names, then the user's others, and then the project's.
    pub(crate) fn in_order(&self) -> impl Iterator<Item = &Record> {
        let mut records: Vec<_> = self.installed.extensions.iter().chain(&self.project.extensions).collect();
        let order = &self.config.order;
        records
            .sort_by_key(|record| order.iter().position(|name| *name.get_ref() == record.name).unwrap_or(usize::MAX));
        records.into_iter()
    }

    /// Those of them that are on.
    pub(crate) fn enabled(&self) -> impl Iterator<Item = &Record> {
        self.in_order().filter(|record| self.is_enabled(&record.name))
    }

    pub(crate) fn is_enabled(&self, name: &str) -> bool {
        self.tables(name).filter_map(|(table, _)| table.enabled).last().unwrap_or(true)
    }

    pub(crate) fn is_in_shadow(&self, name: &str) -> bool {
        let own = self.config.extensions.get(name).and_then(|table| table.mode).or(self.config.mode);
        own.or_else(|| self.tables(name).find_map(|(table, _)| table.mode)) == Some(Mode::Shadow)
    }

    /// What is set for an extension: by the project if it is the project's, and then by the user.
    pub(crate) fn tables(&self, name: &str) -> impl Iterator<Item = (&ExtensionConfig, &Origin)> {
        let (project, config) = (&self.project.file, &self.config);
        let of_project = project.extensions.get(name).filter(|_| self.installed.find(name).is_none());
        let of_user = config.extensions.get(name).map(|table| (table, &config.origin));
        of_project.map(|table| (table, &project.origin)).into_iter().chain(of_user)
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

    /// What gets the user going again after an extension has failed.
    pub(crate) fn remedy(&self, name: &str, failure: &Failure) -> String {
        let (disable, config) = (self.dirs.advice(&format!("disable {name}")), self.dirs.config_file());
        let raise = |limit| format!("raise `{limit}` under [extensions.{name}.limits] in {}", config.display());
        let revokes = self.tables(name).any(|(table, _)| table.revokes());
        let other = match (failure, self.installed.find(name)) {
            (Failure::NotGranted(_), _) if revokes => format!("change its `revoke` in {}", config.display()),
            (Failure::Load(_) | Failure::NotGranted(_), Some(record)) => {
                format!("install it again with {}", self.dirs.advice(&format!("add {}", record.origin())))
            }
            (Failure::Load(_) | Failure::NotGranted(_), None) => {
                format!("fetch it again with {}", self.dirs.advice("trust"))
            }
            (Failure::Time(_), _) => raise("time-ms"),
            (Failure::GateTime, _) if self.config.limits_gate_time() => {
                format!("raise `gate-time-ms` in {}", config.display())
            }
            (Failure::Memory(_), _) => raise("memory-mib"),
            (Failure::ResultSize(_), _) => raise("result-mib"),
            _ => return format!("To go on without it, the user can run {disable}."),
        };
        format!("To go on, the user can {other}, or run {disable}.")
    }

    /// The remedy, if the objection stands for a failure.
    pub(crate) fn remedy_for(&self, objection: &Objection) -> Option<String> {
        Some(self.remedy(objection.extension.as_ref()?, objection.failure.as_ref()?))
    }

    fn config_fault(&self, name: &str, error: &Error) -> Option<anyhow::Error> {
        self.tables(name).filter_map(|(table, origin)| table.blame(origin, name, error)).last()
    }

    fn explain(&self, record: &Record, error: Error) -> anyhow::Error {
        self.config_fault(&record.name, &error).unwrap_or_else(|| self.unusable(record, error.into()))
    }

    fn unusable(&self, record: &Record, error: anyhow::Error) -> anyhow::Error {
        let disable = self.dirs.advice(&format!("disable {}", record.name));
        anyhow!("cannot use the extension {}: {error:#}; to go on without it, run {disable}", record.name)
    }

    fn extension(&self, record: &Record, component: Component) -> Result<Extension> {
        // With the guards off, nothing should be approved in the user's place either.
        let enforces = component.contributors().iter().any(|&it| is_guarding(it) || it == Contributor::Approval);
        let shadow = match self.enforcement {
            Enforcement::All => false,
            Enforcement::Paused if enforces => true,
            _ => self.is_in_shadow(&record.name),
        };
        let mut extension = Extension::new(component).source(record.source.id()).grants(record.grants.iter().cloned());
        if record.grants.iter().any(|grant| matches!(grant, Grant::Secret { .. })) {
            let mut secrets = Secrets::load(&self.dirs)?;
            extension = secrets.of(record).iter().fold(extension, |it, (name, value)| it.secret(name, value));
        }
        let mut limits = Limits::default();
        let extension = self.tables(&record.name).fold(extension, |it, (table, _)| table.apply(it, &mut limits));
        Ok(extension.limits(limits).shadow(shadow))
    }
}

/// Whether a contributor's failure denies.
fn is_guarding(contributor: Contributor) -> bool {
    use Contributor::{Guard, OutputRewriter, PromptGuard, Rewriter};
    matches!(contributor, Guard | PromptGuard | Rewriter | OutputRewriter)
}
