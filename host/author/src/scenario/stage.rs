//! A host with one extension in it, and scratch folders and state.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use hookwell_host::state::{MemoryStore, Space, Store, Write};
use hookwell_host::{Component, Error, Extension, Gates, Grant, Host, HostBuilder, Mode, Place, Report, Scope, lock};
use hookwell_runtime::config::UndoConfig;
use hookwell_runtime::undo::Undo;
use hookwell_runtime::{Dirs, ExtensionConfig, Origin};
use jiff::fmt::temporal::Pieces;
use serde_json::{Map, Value};
use toml::Spanned;

use super::call::Tools;
use super::canned::{Messages, Outside};
use super::changed::Changed;
use super::file::Setup;
use super::git::{self, Git};

const AGENT: &str = "test";

/// The innermost scope that an event is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Within {
    Nothing,
    /// A thread that is about to start.
    Thread,
    Session,
    Turn,
}

pub(crate) struct Stage<'a> {
    pub tools: Tools,
    pub outside: Outside,
    pub changed: Changed,
    component: &'a Component,
    source: &'a Origin,
    config: ExtensionConfig,
    host: Host,
    agent: String,
    store: Arc<MemoryStore>,
    pub reports: Arc<Mutex<Vec<Report>>>,
    place: Place,
    /// How many there have been, and whether the last has stopped.
    pub threads: (u32, bool),
}

/// A host that shares compiled code with `add` and `hook`.
pub(crate) fn builder(dirs: &Dirs, agent: &str, tools: Tools) -> HostBuilder {
    hookwell_runtime::services::equip(Host::builder(agent, tools), dirs).pooling(false).cache(dirs.compiled())
}

impl<'a> Stage<'a> {
    pub(crate) async fn set(
        dirs: &Dirs,
        component: &'a Component,
        source: &'a Origin,
        (setup, config): (Setup, ExtensionConfig),
        [workspace, home]: [&Path; 2],
    ) -> Result<Self> {
        if let Some(git) = &setup.git {
            Git::make(git, workspace, source).await?;
        }
        git::write(&setup.files, workspace, source)?;
        // Its one snapshot tells the user's work from the agent's.
        let own = Dirs::find(Some(home.with_file_name("hookwell")), None)?;
        let undo = Undo { dirs: own, config: UndoConfig::default().unhurried(), is_dry: false, asks: false };
        let mut place = Place::new(workspace);
        (place.config.model, place.config.mode, place.subagent_id) = (setup.model, setup.mode, setup.subagent);
        let (agent, store) = (setup.agent.unwrap_or(AGENT.into()), Arc::new(MemoryStore::new()));
        let is_real = setup.real_exec.is_some_and(Spanned::into_inner);
        let outside = Outside::new(is_real.then(|| hookwell_agents::Executor::default().hiding(dirs.all())));
        let (tools, reports) = (Tools::default(), Arc::<Mutex<Vec<_>>>::default());
        let (heard, changed) = (reports.clone(), Changed::default());
        let host = builder(dirs, &agent, tools.clone()).observer(move |report| lock(&heard).push(report));
        let host = match &setup.now {
            Some(now) => {
                let offset = Pieces::parse(now.get_ref()).ok().and_then(|pieces| pieces.to_numeric_offset());
                let wrong =
                    || source.fault(now.span(), r#"write a time with its zone, as "2027-01-01T17:30:00+01:00""#);
                let (time, offset) = now.get_ref().parse().ok().zip(offset).ok_or_else(wrong)?;
                host.local_time(time, offset)
            }
            None => host,
        };
        let host = outside
            .serve(host)
            .conversation(Messages(setup.messages))
            .facts(undo.clone())
            .snapshots(changed.clone())
            .store(store.clone())
            .user_home(home)
            .environment(setup.environment)
            .protect(".hookwell.toml")
            .build();

        let threads = (1, false);
        let stage =
            Self { tools, outside, changed, component, source, config, host, agent, store, reports, place, threads };
        if let Some(git) = &setup.git {
            undo.mark_start(&stage.gates(Within::Turn).site()).await?;
            git::write(&git.get_ref().this_turn, workspace, source)?;
        }
        for (&scope, values) in &setup.state {
            for (key, value) in values {
                stage.store.write(&stage.space(scope)?, Write::new(key, Some(value.to_string().as_bytes()))).await?;
            }
        }
        stage.add().await?;
        Ok(stage)
    }

    pub(crate) fn name(&self) -> &'a str {
        self.component.manifest().name()
    }

    pub(crate) fn gates(&self, within: Within) -> Gates {
        self.host.gates(self.place(within))
    }

    /// Changes what is given, and keeps the rest.
    pub(crate) async fn configure(
        &mut self,
        model: Option<String>,
        mode: Option<Mode>,
        settings: BTreeMap<Spanned<String>, Value>,
    ) -> Result<()> {
        let config = &mut self.place.config;
        (config.model, config.mode) = (model.or(config.model.take()), mode.or(config.mode));
        // The key has the line, so it is replaced too.
        self.config.settings.retain(|name, _| !settings.contains_key(name));
        self.config.settings.extend(settings);
        self.add().await
    }

    /// The extension's state, by scope and key. A value that is no JSON is a text.
    pub(crate) async fn state(&self) -> Result<Value> {
        let mut scopes = Map::new();
        for &scope in Scope::ALL {
            let (space, mut values) = (self.space(scope)?, Map::new());
            for key in self.store.keys(&space, "").await? {
                let bytes = self.store.get(&space, &key).await?.unwrap_or_default();
                let value = serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
                values.insert(key, value);
            }
            scopes.insert(scope.to_string(), values.into());
        }
        Ok(scopes.into())
    }

    /// The text of each of the workspace's files, by its path.
    pub(crate) fn files(&self) -> Result<Value> {
        let root = self.place.workspace();
        let mut files = Map::new();
        for path in crate::project::walk(root, |path| !path.ends_with(".git"))? {
            let text = String::from_utf8_lossy(&std::fs::read(root.join(&path))?).into();
            files.insert(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), text);
        }
        Ok(files.into())
    }

    async fn add(&self) -> Result<()> {
        let mut limits = hookwell_host::Limits::default();
        // `--real-exec` is the author's consent, also where a command cannot be confined.
        let grants = self.component.manifest().grants.iter().map(Grant::unconfined);
        let extension = self.config.apply(Extension::new(self.component.clone()).grants(grants), &mut limits);
        self.host.add(extension.limits(limits)).await.map_err(|error| {
            let setting = if let Error::Setting { name, .. } = &error { Some(name.as_str()) } else { None };
            match setting.and_then(|name| self.config.settings.get_key_value(name)) {
                Some((name, _)) => self.source.fault(name.span(), error).into(),
                None => anyhow::Error::new(error).context(self.source.path.display().to_string()),
            }
        })
    }

    fn place(&self, within: Within) -> Place {
        let mut place = self.place.clone();
        place.session_id = (within >= Within::Session).then(|| "session-1".into());
        place.thread_id = (within >= Within::Thread).then(|| format!("thread-{}", self.threads.0));
        place.turn_id = (within >= Within::Turn).then(|| "turn-1".into());
        place
    }

    fn space(&self, scope: Scope) -> Result<Space> {
        // The owner is a name and a source, which is empty here.
        Space::at(format!("{}@", self.name()), scope, &self.agent, &self.place(Within::Turn)).context("no such scope")
    }
}
