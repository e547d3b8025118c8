//! The host: its extensions, and what all calls share.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::extension::Added;
use crate::hooks::{HookAnswer, NativeHooks};
use crate::reach::{Conversation, Exec, FactSource, Network, Notifier, Outside, Runners};
use crate::sandbox::{self, Sandbox};
use crate::setters::setters;
use crate::state::{MemoryStore, Store};
use crate::thread::handles::OpenThreads;
use crate::workspace::Landmarks;
use crate::{Contributor, Error, Extension, Gates, Place, Report, Session, Snapshots, Toolset, lock};

/// Runs extensions at an agent's gates. It is cheap to clone, and clones share everything.
///
/// Its futures need a tokio runtime with the time driver on, and for the network and processes the I/O driver.
#[derive(Clone)]
pub struct Host(pub(crate) Arc<Shared>);

pub(crate) type Extensions = Arc<[Arc<Added>]>;
type Observer = Box<dyn Fn(Report) + Send + Sync>;
type HookObserver = Box<dyn Fn(&Place, HookAnswer) + Send + Sync>;

pub(crate) struct Shared {
    pub agent: String,
    pub landmarks: Landmarks,
    /// `None` for that of this process.
    pub environment: Option<Vec<(String, String)>>,
    pub toolset: Box<dyn Toolset>,
    pub store: Arc<dyn Store>,
    pub observer: Option<Observer>,
    pub hooks: Option<Arc<dyn NativeHooks>>,
    pub hook_observer: Option<HookObserver>,
    pub snapshots: Option<Box<dyn Snapshots>>,
    pub outside: Outside,
    pub gate_time: Duration,
    pub threads: OpenThreads,
    lacking: Vec<Contributor>,
    pub sandbox: Arc<Sandbox>,
    /// Replaced whole, so that a gate under way keeps the list that it started with.
    extensions: Mutex<Extensions>,
}

/// Sets up a [`Host`].
#[must_use]
pub struct HostBuilder {
    host: Shared,
    sandbox: sandbox::Options,
    shared_sandbox: Option<Arc<Sandbox>>,
}

impl HostBuilder {
    setters! {
        self;

        /// Where extensions' state lives. Default: in memory.
        store(store: Arc<dyn Store>) => self.host.store = store;

        /// A folder for compiled code, which the host keeps private to this user.
        /// Default: none, so each component is compiled when it is added.
        cache(folder: impl Into<PathBuf>) => self.sandbox.cache = Some(folder.into());

        /// A folder with files from [`precompile`](crate::precompile), which run unchecked, as the program does.
        #[doc(hidden)]
        shipped_code(folder: PathBuf) => self.sandbox.shipped = Some(folder);

        /// What has a component [precompiled](crate::precompile) elsewhere. Its result runs unchecked too.
        #[doc(hidden)]
        compiler(compile: impl Fn(&[u8]) -> Result<Vec<u8>, String> + Send + Sync + 'static) =>
            self.sandbox.compiler = Some(Arc::new(compile));

        /// Is told of every call, with its answer, failure, log and messages for
        /// the user. It must not block. Default: none.
        observer(observer: impl Fn(Report) + Send + Sync + 'static) => self.host.observer = Some(Box::new(observer));

        /// What runs native hooks. Default: there are none.
        hooks(hooks: Arc<dyn NativeHooks>) => self.host.hooks = Some(hooks);

        /// Is told of every native hook's answer. Show the user its messages and
        /// warnings, or a failed hook goes unnoticed. It must not block. Default: none.
        hook_observer(observer: impl Fn(&Place, HookAnswer) + Send + Sync + 'static) =>
            self.host.hook_observer = Some(Box::new(observer));

        /// What runs the commands that extensions were granted. Default: nothing.
        exec(exec: impl Exec) => self.host.outside.exec = Some(Box::new(exec));

        /// What tells extensions the facts about files and branches. Default: nothing.
        facts(facts: impl FactSource) => self.host.outside.facts = Some(Box::new(facts));

        /// What tells extensions a thread's recent messages. Default: nothing.
        conversation(conversation: impl Conversation) => self.host.outside.conversation = Some(Box::new(conversation));

        /// What extensions are told is the local time, for a test. Default: the real time, in the system's time zone.
        local_time(time: jiff::Timestamp, offset: jiff::tz::Offset) => self.host.outside.time = Some((time, offset));

        /// What saves files before a call can change them. Default: nothing.
        snapshots(snapshots: impl Snapshots) => self.host.snapshots = Some(Box::new(snapshots));

        /// What carries extensions' HTTP requests. Default: with the feature `http`, the real
        /// network, which needs the runtime's I/O driver.
        network(network: impl Network) => self.host.outside.network = Some(Box::new(network));

        /// What shows extensions' notifications. Default: nothing.
        notifier(notifier: impl Notifier) => self.host.outside.notifier = Some(Box::new(notifier));

        /// What asks outside models for extensions. Default: nothing.
        runners(runners: impl Runners) => self.host.outside.runners = Some(Box::new(runners));

        /// In a dry run extensions can read files, and have no other effect outside. Default: off.
        dry_run(dry_run: bool) => self.host.outside.dry_run = dry_run;

        /// The user's home folder, as guests are told of it. Default: this process's.
        user_home(folder: impl Into<PathBuf>) => self.host.landmarks.home = Some(folder.into());

        /// The variables that the agent's commands get, whose secrets are redacted. Default: this process's.
        environment(variables: impl IntoIterator<Item = (String, String)>) =>
            self.host.environment = Some(variables.into_iter().collect());

        /// How long one [`Gates`] may take in all. Unfinished guards deny. Default: 10 minutes.
        gate_time(time: Duration) => self.host.gate_time = time;

        /// Whether to keep a pool of instances' memory. That makes calls faster and
        /// lets them scale across cores, but takes milliseconds to set up, reserves
        /// much address space, and caps each memory at 256 MiB. Where that space
        /// cannot be had, the host does without. Default: on.
        pooling(pooling: bool) => self.sandbox.pooling = pooling;

        /// Whether the host may take the signals of a crash. It then hashes compiled code only after a crash or a failed
        /// call, and loads it without a thread. For a process that lives for one event. Default: off.
        alarm(alarm: bool) => self.sandbox.alarm = alarm;

        /// Uses another host's engine, with its `cache`, `pooling` and `alarm`, and the code that it has loaded. A host
        /// is then cheap enough to be made for each event. Default: an engine of its own.
        sharing_code_with(other: &Host) => self.shared_sandbox = Some(other.0.sandbox.clone());

        /// Adds a file or folder that guards should keep the agent from changing, and that no wildcard grants.
        /// A relative path is taken from each workspace's root, and from the folder in which the agent started.
        /// Default: none.
        protect(path: impl Into<PathBuf>) => self.host.landmarks.protected.push(path.into());

        /// Adds an absolute folder that counts as holding credentials. Default: none.
        hide(folder: impl Into<PathBuf>) => self.host.landmarks.hidden.push(folder.into());

        /// Names a gate that this agent never reaches, so that an extension that
        /// needs it, or would guard or rewrite there, is refused. Default: it reaches all.
        lacking(gate: Contributor) => self.host.lacking.push(gate);
    }

    /// Makes the host. The WebAssembly engine starts only when a component needs it.
    pub fn build(self) -> Host {
        let sandbox = self.shared_sandbox.unwrap_or_else(|| Arc::new(Sandbox::new(self.sandbox)));
        Host(Arc::new(Shared { sandbox, ..self.host }))
    }
}

impl Host {
    /// Starts to set up a host for the agent of this name. Without its toolset
    /// the host could not tell which guards a call needs.
    pub fn builder(agent: impl Into<String>, toolset: impl Toolset) -> HostBuilder {
        let temp = crate::paths::temp_folders();
        let sandbox = || sandbox::Options { pooling: true, ..sandbox::Options::default() };
        let host = Shared {
            agent: agent.into(),
            landmarks: Landmarks { home: std::env::home_dir(), temp, ..Landmarks::default() },
            environment: None,
            toolset: Box::new(toolset),
            store: Arc::new(MemoryStore::new()),
            observer: None,
            hooks: None,
            hook_observer: None,
            snapshots: None,
            outside: Outside {
                #[cfg(all(feature = "http", not(hookwell_small)))]
                network: Some(Box::new(crate::reach::Internet)),
                ..Outside::default()
            },
            threads: OpenThreads::default(),
            gate_time: Duration::from_secs(600),
            lacking: Vec::new(),
            sandbox: Arc::new(Sandbox::new(sandbox())),
            extensions: Mutex::new(Arc::new([])),
        };
        HostBuilder { host, sandbox: sandbox(), shared_sandbox: None }
    }

    /// Compiles and checks an extension, and adds it after the others, or in
    /// the place of its namesake. Calls under way finish on the old one, and
    /// after an error the old one stays.
    pub async fn add(&self, extension: Extension) -> Result<(), Error> {
        let extension = Arc::new(extension.install(&self.0.sandbox, &self.0.lacking)?);
        self.gates(Place::new(".")).try_out(&extension).await.map_err(Error::Start)?;
        self.insert(extension);
        Ok(())
    }

    /// As [`add`](Self::add), but the code is loaded when it is first called,
    /// and a fault in it is then a failure of that call. For a short-lived
    /// process, whose extensions were checked when they were installed.
    pub fn add_lazily(&self, extension: Extension) -> Result<(), Error> {
        self.insert(Arc::new(extension.install(&self.0.sandbox, &self.0.lacking)?));
        Ok(())
    }

    /// Removes an extension, and tells whether it was there. Its state stays.
    pub fn remove(&self, name: &str) -> bool {
        let mut extensions = lock(&self.0.extensions);
        let before = extensions.len();
        *extensions = extensions.iter().filter(|extension| extension.name() != name).cloned().collect();
        extensions.len() < before
    }

    /// Starts one run of the agent, in which threads are opened.
    pub fn start_session(&self, id: impl Into<String>) -> Session {
        Session::new(self.clone(), id.into())
    }

    /// The gates at one place, for an embedder that keeps track of scopes itself.
    pub fn gates(&self, place: impl Into<Arc<Place>>) -> Gates {
        Gates::new(self.0.clone(), self.extensions(), place.into())
    }

    pub(crate) fn extensions(&self) -> Extensions {
        lock(&self.0.extensions).clone()
    }

    fn insert(&self, extension: Arc<Added>) {
        let mut extensions = lock(&self.0.extensions);
        let mut list = extensions.to_vec();
        match list.iter_mut().find(|old| old.name() == extension.name()) {
            Some(old) => *old = extension,
            None => list.push(extension),
        }
        *extensions = list.into();
    }
}
