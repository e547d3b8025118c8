//! A host with one extension in it, and scratch folders and state.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use hookwell_host::state::{MemoryStore, Space, Store, Write};
use hookwell_host::{Component, Error, Extension, Gates, Host, HostBuilder, Mode, Place, Report, Scope};
use serde_json::{Map, Value};
use toml::Spanned;

use super::call::Tools;
use super::canned::Outside;
use super::file::{Setup, Source};
use super::lock;
use crate::config::ExtensionConfig;
use crate::dirs::Dirs;

const AGENT: &str = "test";

/// The innermost scope that an event is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Within {
    Nothing,
    Thread,
    Turn,
}

pub(super) struct Stage<'a> {
    pub tools: Tools,
    pub outside: Outside,
    component: &'a Component,
    source: &'a Source,
    config: ExtensionConfig,
    host: Host,
    agent: String,
    store: Arc<MemoryStore>,
    reports: Arc<Mutex<Vec<Report>>>,
    place: Place,
    /// How many there have been, and whether the last has stopped.
    threads: (u32, bool),
}

/// A host that shares compiled code with `add` and `hook`, and whose reports go to `reports`.
pub(super) fn builder(dirs: &Dirs, agent: &str, tools: Tools, reports: Arc<Mutex<Vec<Report>>>) -> HostBuilder {
    Host::builder(agent, tools).pooling(false).cache(dirs.compiled()).observer(move |it| lock(&reports).push(it))
}

impl<'a> Stage<'a> {
    pub(super) async fn set(
        dirs: &Dirs,
        component: &'a Component,
        source: &'a Source,
        (setup, config): (Setup, ExtensionConfig),
        [workspace, home]: [&Path; 2],
    ) -> Result<Self> {
        for (path, text) in &setup.files {
            let file = workspace.join(path.get_ref());
            let written =
                file.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(file, text));
            written.map_err(|error| source.fault(&path.span(), format!("cannot write {path}: {error}")))?;
        }
        let mut place = Place::new(workspace);
        (place.config.model, place.config.mode, place.subagent_id) = (setup.model, setup.mode, setup.subagent);
        let (agent, store) = (setup.agent.unwrap_or(AGENT.into()), Arc::new(MemoryStore::new()));
        let (tools, outside, reports) = (Tools::default(), Outside::default(), Arc::default());
        let host = builder(dirs, &agent, tools.clone(), Arc::clone(&reports));
        let host = outside.serve(host).store(store.clone()).user_home(home).protect(".hookwell.toml").build();

        let threads = (1, false);
        let stage = Self { tools, outside, component, source, config, host, agent, store, reports, place, threads };
        for (&scope, values) in &setup.state {
            for (key, value) in values {
                stage.store.write(&stage.space(scope)?, Write::new(key, Some(value.to_string().as_bytes()))).await?;
            }
        }
        stage.add().await?;
        Ok(stage)
    }

    pub(super) fn name(&self) -> &'a str {
        self.component.manifest().name()
    }

    pub(super) fn gates(&self, within: Within) -> Gates {
        self.host.gates(self.place(within))
    }

    /// Opens a thread after a stop: a new one, or the same again.
    pub(super) fn open_thread(&mut self, new: bool) -> Gates {
        let (count, stopped) = self.threads;
        self.threads = (count + u32::from(new && stopped), false);
        self.gates(Within::Thread)
    }

    pub(super) fn close_thread(&mut self) {
        self.threads.1 = true;
    }

    /// Changes what is given, and keeps the rest.
    pub(super) async fn configure(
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

    /// The calls that were made since this was last asked.
    pub(super) fn take_reports(&self) -> Vec<Report> {
        std::mem::take(&mut lock(&self.reports))
    }

    /// The extension's state, by scope and key. A value that is no JSON is a text.
    pub(super) async fn state(&self) -> Result<Value> {
        let mut scopes = Map::new();
        for &scope in Scope::ALL {
            let (space, mut values) = (self.space(scope)?, Map::new());
            for key in self.store.keys(&space, "").await? {
                let bytes = self.store.get(&space, &key).await?.unwrap_or_default();
                values.insert(
                    key,
                    serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into()),
                );
            }
            scopes.insert(scope.to_string(), values.into());
        }
        Ok(scopes.into())
    }

    /// The text of each of the workspace's files, by its path.
    pub(super) fn files(&self) -> Result<Value> {
        let root = self.place.workspace();
        let mut files = Map::new();
        for path in crate::author::project::walk(root, |_| true)? {
            let text = String::from_utf8_lossy(&std::fs::read(root.join(&path))?).into();
            files.insert(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), text);
        }
        Ok(files.into())
    }

    async fn add(&self) -> Result<()> {
        let extension = Extension::new(self.component.clone()).limits(self.config.limits());
        let settings = self.config.settings.iter();
        let extension = settings.fold(extension, |it, (name, value)| it.setting(name.get_ref(), value.clone()));
        self.host.add(extension.grant_wanted()).await.map_err(|error| {
            let setting = if let Error::Setting { name, .. } = &error { Some(name.as_str()) } else { None };
            match setting.and_then(|name| self.config.settings.get_key_value(name)) {
                Some((name, _)) => self.source.fault(&name.span(), error),
                None => anyhow::Error::new(error).context(self.source.name.clone()),
            }
        })
    }

    fn place(&self, within: Within) -> Place {
        let mut place = self.place.clone();
        place.session_id = (within >= Within::Thread).then(|| "session-1".into());
        place.thread_id = (within >= Within::Thread).then(|| format!("thread-{}", self.threads.0));
        place.turn_id = (within >= Within::Turn).then(|| "turn-1".into());
        place
    }

    fn space(&self, scope: Scope) -> Result<Space> {
        // The owner is a name and a source, which is empty here.
        Space::at(format!("{}@", self.name()), scope, &self.agent, &self.place(Within::Turn)).context("no such scope")
    }
}
