//! Makes a host from the user's config and extensions, and those of a trusted project.

mod advice;
mod embedder;
mod given;
mod layers;
mod rules;
mod tighten;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use embedder::Embedder;
pub(crate) use given::Given;
use hookwell_agents::hooks::{Hooks, NativeHook, Spill};
use hookwell_agents::{Agent, Executor, Folders, HookEvent, Transcript};
use hookwell_host::state::{MemoryStore, SqliteStore, Store};
use hookwell_host::{Component, Contributor, EventType, Extension, Gates, Grant, Host, Place};

use crate::catalog::installed::{Installed, Record, Source};
use crate::catalog::project::{InForce, Project};
use crate::config::{Check, Config, Mode, Origin};
use crate::managed::Policy;
use crate::services::{Desktop, Detached, ForExtensions, equip};
use crate::undo::Undo;
use crate::{Allowance, Dirs, Error, Result, checks, pause, protected};

/// What the host is for.
#[derive(Clone, Copy)]
pub struct HostOptions<'a> {
    /// `None` outside any agent.
    pub agent: Option<Agent>,
    /// The agent that embeds Hookwell.
    pub embedder: Option<&'a Embedder>,
    /// More files that the agent must not change.
    pub protected: &'a [&'a Path],
    /// An earlier host, whose compiled code and store this one uses.
    pub earlier: Option<&'a ConfiguredHost>,
    /// Whether state is the user's own and extensions can act outside, or neither.
    pub live: bool,
    /// The most that the caller can wait.
    pub gate_time: Duration,
    /// Where the agent is now. A resumed thread keeps its workspace, but obeys the hook settings here.
    pub folder: Option<&'a Path>,
    /// The folder whose project counts. By default the current one.
    pub workspace: Option<&'a Path>,
    /// The event that native hooks are to get. Without one, only those run that are confined to reading, in a dry run.
    pub event: Option<&'a HookEvent>,
    /// The event whose transcript extensions may read, if it is not that one.
    pub transcript_of: Option<&'a HookEvent>,
    pub enforcement: Enforcement,
    /// The config's text, if it is not to be that of the file.
    pub config: Option<&'a str>,
    /// Whether there will be so many calls that a pool of instances pays.
    pub pooling: bool,
    /// Whether the events are of the past, so that the files as they are now say nothing about them.
    pub is_past: bool,
}

/// Whose answers count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enforcement {
    AsConfigured,
    /// No guard's, rewriter's or approver's.
    Paused,
    /// Those of extensions in shadow mode too.
    All,
}

impl HostOptions<'_> {
    pub fn live(agent: Option<Agent>) -> Self {
        let (gate_time, enforcement) = (Duration::MAX, Enforcement::AsConfigured);
        let (embedder, earlier, folder, workspace, event, transcript_of, config, pooling, is_past) = Default::default();
        let live = true;
        Self {
            agent,
            embedder,
            protected: &[],
            earlier,
            live,
            gate_time,
            folder,
            workspace,
            event,
            transcript_of,
            enforcement,
            config,
            pooling,
            is_past,
        }
    }

    pub fn dry_run(agent: Option<Agent>) -> Self {
        Self { live: false, ..Self::live(agent) }
    }
}

pub struct ConfiguredHost {
    pub host: Host,
    pub store: Arc<dyn Store>,
    pub config: Config,
    pub installed: Installed,
    pub project: InForce,
    pub dirs: Dirs,
    /// What the user should hear once, such as why an extension was left out. The project has its own.
    pub notices: Vec<String>,
    enforcement: Enforcement,
    /// The extension that applies `[[rules]]`, if there are any.
    rules: Option<Record>,
    /// The user's extensions that the project has too.
    shared: Vec<String>,
    /// The rules that the user has turned off in this repository.
    allowed_rules: Vec<Allowance>,
    /// The extensions that are paused here.
    paused: Vec<String>,
}

impl ConfiguredHost {
    /// The gates at a place, which keep their reports.
    pub fn gates(&self, place: Place) -> Gates {
        self.host.gates(place).recording()
    }

    /// All that the user should hear once.
    pub fn all_notices(&self) -> impl Iterator<Item = &String> {
        self.project.notices.iter().chain(&self.notices)
    }

    /// The user's native hooks and the project's, each with its place.
    pub fn hooks(&self) -> Result<Vec<NativeHook>> {
        hooks_of(&self.config, &self.project)
    }

    /// The user's checks, and the project's with its folder.
    pub fn checks(&self) -> Vec<(Check, Option<PathBuf>)> {
        let file = &self.project.file;
        let of_project = file.checks.iter().map(|it| (it.get_ref().clone(), file.origin.path.parent().map(Into::into)));
        self.config.checks.iter().map(|it| (it.get_ref().clone(), None)).chain(of_project).collect()
    }

    /// A host with every extension that is on and that the event, if any, concerns. None of their code is loaded yet.
    pub fn load(dirs: &Dirs, options: HostOptions<'_>) -> Result<Self> {
        let mut configured = Self::in_project(dirs, options)?;
        configured.check_names()?;
        let mut notices = std::mem::take(&mut configured.notices);
        let event_type = options.event.map(|event| event.event_type);
        let call_has_run = event_type == Some(EventType::AfterTool);
        let is_repeat = options.event.is_some_and(|event| event.is_repeat);
        let policy = Policy::load()?;
        let approves = |it: &Record| it.grants.iter().any(|grant| matches!(grant, Grant::Approve(_)));
        // Most of such an event's work would be to read the guards' manifests.
        let is_idle = |it: &Record| {
            event_type.is_some_and(|event| it.is_idle_at(event))
                || (call_has_run && configured.applies_rules(it) && !approves(it))
        };
        for record in configured.enabled().filter(|it| !(is_repeat || is_idle(it))) {
            if let Some(Err(refusal)) = policy.as_ref().map(|it| it.admit(record)) {
                notices.push(format!("{} is off: {refusal}.", record.name));
                continue;
            }
            let component = record.component(dirs).map_err(|error| configured.unusable(record, error))?;
            let guards = component.contributors().iter().any(|&contributor| contributor.is_guarding());
            notices.extend(configured.tightening(record, component.manifest())?.notice(&record.name));
            let has_all = component.manifest().grants.iter().all(|grant| grant.is_covered_by(&record.grants));
            if !has_all && !configured.applies_rules(record) {
                let verb = if configured.installed.find(&record.name).is_some() { "update" } else { "trust" };
                notices.push(format!("{} now asks for more than you granted; see {}.", record.name, dirs.advice(verb)));
            }
            // The bundled guard that needs the count of tokens has nothing to deny without it.
            let can_be_off =
                |gate| !guards || (gate == Contributor::TokenUsage && matches!(record.source, Source::Bundled));
            let extension =
                configured.extension(record, component).map_err(|error| configured.unusable(record, error))?;
            match configured.host.add_lazily(extension) {
                Err(error @ hookwell_host::Error::MissingGate(gate)) if can_be_off(gate) => {
                    notices.push(format!("{} is off: {error}.", record.name))
                }
                added => added.map_err(|error| configured.explain(record, error))?,
            }
        }
        if !is_repeat {
            configured.add_checks(options.live)?;
        }
        Ok(Self { notices, ..configured })
    }

    fn add_checks(&self, is_live: bool) -> Result<()> {
        let is_paused = self.enforcement == Enforcement::Paused || self.paused.iter().any(|it| it == checks::NAME);
        let own = self.config.extensions.get(checks::NAME);
        if is_paused || own.is_some_and(|table| table.enabled == Some(false)) {
            return Ok(());
        }
        let is_shadow = own.and_then(|table| table.mode).or(self.config.mode) == Some(Mode::Shadow);
        let mut all = self.checks();
        all.retain(|(check, _)| (is_live && !is_shadow) || check.confinement().is_some_and(|it| it.only_reads()));
        let extension = checks::extension(all, self.dirs.all().map(Into::into).into())?;
        let is_shadow = is_shadow && self.enforcement != Enforcement::All;
        Ok(extension.map_or(Ok(()), |it| self.host.add_lazily(it.shadow(is_shadow)))?)
    }

    /// A host with no extensions, which knows those of the project.
    pub fn in_project(dirs: &Dirs, options: HostOptions<'_>) -> Result<Self> {
        let here = options.workspace.map_or_else(std::env::current_dir, |folder| Ok(folder.into()));
        let way_out = |error: Error| {
            error.advise(format!("to go on without the project's own, run {}", dirs.advice("trust --revoke")))
        };
        Self::with(dirs, options, Project::in_force_at(dirs, &here.unwrap_or_default()).map_err(way_out)?)
    }

    /// A host with no extensions, outside any project.
    pub fn empty(dirs: &Dirs, options: HostOptions<'_>) -> Result<Self> {
        Self::with(dirs, options, InForce::default())
    }

    /// A host with no extensions, which knows those of this project.
    pub fn with(dirs: &Dirs, mut options: HostOptions<'_>, mut project: InForce) -> Result<Self> {
        let given = |text: &str| Config::parse(Origin { path: dirs.config_file(), text: text.into() });
        let (config, installed) = (options.config.map_or_else(|| Config::load(dirs), given)?, Installed::load(dirs)?);
        for rule in &mut project.file.rules {
            while config.rules.iter().any(|own| own.name == rule.name) {
                rule.rename(format!("{} (project)", rule.name));
            }
        }
        let rules = rules::record(config.rules.iter().chain(&project.file.rules));
        let has_checks = !(config.checks.is_empty() && project.file.checks.is_empty());
        let taken: Vec<_> = rules.iter().map(|it| it.name.as_str()).chain(has_checks.then_some(checks::NAME)).collect();
        if let Some(name) = taken.iter().find(|name| installed.find(name).is_some()) {
            let advice = format!("run {}, and add it under another name", dirs.advice(&format!("remove {name}")));
            return Err(Error::NameTaken((*name).into()).advise(advice));
        }
        let (mut notices, mut shared) = (Vec::new(), Vec::new());
        for record in
            project.extensions.extract_if(.., |it| installed.find(&it.name).is_some() || taken.contains(&&*it.name))
        {
            match installed.find(&record.name) {
                Some(own) if own.source.id() == record.source.id() => shared.push(record.name),
                _ => notices
                    .push(format!("The project's {} is off, as you have an extension of that name.", record.name)),
            }
        }
        let here = || options.workspace.map_or_else(|| std::env::current_dir().unwrap_or_default(), Into::into);
        let (allowed_rules, mut paused) = (Allowance::of_rules(dirs, here), Vec::new());
        for pause in pause::partial(dirs, here) {
            notices.push(pause.notice(dirs));
            match pause.extension {
                Some(name) => paused.extend(options.live.then_some(name)),
                None if options.live => options.enforcement = Enforcement::Paused,
                None => {}
            }
        }
        let store: Arc<dyn Store> = match options.earlier {
            Some(earlier) => earlier.store.clone(),
            None if options.live => Arc::new(SqliteStore::new(dirs.state_file())),
            None => Arc::new(MemoryStore::new()),
        };
        let built = Self::build(dirs, options, (config, installed, project), store)?;
        Ok(Self { notices, rules, shared, allowed_rules, paused, ..built })
    }

    fn build(
        dirs: &Dirs,
        options: HostOptions<'_>,
        files: (Config, Installed, InForce),
        store: Arc<dyn Store>,
    ) -> Result<Self> {
        let (HostOptions { agent, folder, enforcement, .. }, (config, installed, project)) = (options, files);
        let builder = match options.embedder {
            Some(embedder) => embedder.host(),
            // Outside any agent no tool call is judged, so any toolset will do.
            None => Host::builder(agent.map_or("hookwell", Agent::name), agent.unwrap_or(Agent::ALL[0])),
        };
        let builder = equip(builder, dirs);
        let mut builder =
            (options.earlier.iter().fold(builder, |builder, earlier| builder.sharing_code_with(&earlier.host)))
                .pooling(options.pooling)
                .cache(dirs.compiled())
                .store(store.clone())
                .gate_time(config.gate_time(options.gate_time))
                .dry_run(!options.live)
                .alarm(options.event.is_some())
                .exec(Executor::default().hiding(dirs.all()))
                .notifier(Desktop)
                .runners(ForExtensions { config: config.review.clone(), dirs: dirs.clone() });
        if !options.is_past {
            let asks = enforcement != Enforcement::Paused && config.mode != Some(Mode::Shadow);
            builder = Undo { dirs: dirs.clone(), config: config.undo, is_dry: !options.live, asks }.serve(builder);
        }
        let (folders, mut hooks) = (Folders::find(), hooks_of(&config, &project)?);
        if let Some(event) = options.transcript_of.or(options.event) {
            builder = builder.conversation(Transcript::of(event));
        }
        if let Some(event) = options.event {
            let settings = folders.iter().flat_map(|folders| folders.hook_files(event.hook_of.spec()));
            let settings = settings.map(|path| folder.unwrap_or("".as_ref()).join(path)).collect();
            hooks.retain(|_| !(enforcement == Enforcement::Paused && event.event_type.can_block()));
            let hooks = Hooks::new(hooks, Spill::new(dirs.spill()))?.hiding(dirs.all()).answering(event, settings);
            builder = builder.hooks(Arc::new(hooks.background(Detached { dirs: dirs.clone(), agent: event.hook_of })));
        } else if !options.live {
            hooks.retain(|hook| Some(hook.agent) == agent && hook.only_reads());
            builder = builder.hooks(Arc::new(Hooks::new(hooks, Spill::new(dirs.spill()))?.hiding(dirs.all())));
        }
        let builder =
            agent.iter().flat_map(|it| it.spec().lacking).fold(builder, |builder, &gate| builder.lacking(gate));
        let host = protected::files(dirs, &project, folders, folder)
            .chain(options.protected.iter().map(PathBuf::from))
            .fold(builder.hide(dirs.snapshots()), |builder, path| builder.protect(path))
            .build();
        let (dirs, (notices, rules, shared, allowed_rules, paused)) = (dirs.clone(), Default::default());
        Ok(Self {
            host,
            store,
            config,
            installed,
            project,
            dirs,
            notices,
            enforcement,
            rules,
            shared,
            allowed_rules,
            paused,
        })
    }

    /// Compiles and starts an extension, with what is set for it. A fault in that gets its line.
    pub async fn check(&self, record: &Record, component: Component) -> Result<()> {
        self.start(record, self.extension(record, component)?).await
    }

    /// The same for one that is not installed yet, which therefore runs no command.
    pub async fn check_candidate(&self, record: &Record, component: Component) -> Result<()> {
        self.start(record, self.extension(record, component)?.candidate(true)).await
    }

    async fn start(&self, record: &Record, extension: Extension) -> Result<()> {
        Policy::load()?.map_or(Ok(()), |policy| policy.admit(record))?;
        let added = self.host.add(extension).await;
        added.map_err(|error| self.config_fault(&record.name, &error).unwrap_or_else(|| error.into()))
    }

    /// Fails if what is set for an extension does not fit its manifest. Nothing is compiled.
    pub fn check_settings(&self, record: &Record) -> Result<()> {
        let added = self.host.add_lazily(self.extension(record, record.component(&self.dirs)?)?);
        added.map_err(|error| self.explain(record, error))
    }

    /// Compiles what is not in the cache, so that no gate has to. Returns what is wrong with any extension.
    pub async fn warm_up(&self) -> Vec<Error> {
        let mut faults = Vec::new();
        for record in self.enabled() {
            if let Ok(component) = record.component(&self.dirs)
                && let Err(error) = self.check(record, component).await
                && !matches!(
                    error,
                    Error::Host(hookwell_host::Error::MissingGate(_))
                        | Error::SourceRefused { .. }
                        | Error::SignerRefused(_)
                )
            {
                faults.push(self.unusable(record, error));
            }
        }
        faults.extend(self.check_examples().await.err());
        faults
    }
}

fn hooks_of(config: &Config, project: &InForce) -> Result<Vec<NativeHook>> {
    let mut of_project = project.file.origin.hooks(&project.file.hooks)?;
    of_project.iter_mut().for_each(|hook| hook.is_projects = true);
    Ok([config.origin.hooks(&config.hooks)?, of_project].concat())
}
