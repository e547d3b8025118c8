//! The engine that all of a host's guests share.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use tokio::sync::Semaphore;
use wasmtime::component::Component;
use wasmtime::{Enabled, Engine, PoolingAllocationConfig};

use super::cache::{Cache, Check, Entry};
use super::compiler::{self, Compiler, SMALL_MEMORY, config};
use super::limiter::{MAX_INSTANCES, MAX_MEMORIES, MAX_TABLE_ELEMENTS, MAX_TABLES};
use super::linker::Linkers;
use super::ticker::Ticker;
use crate::blob::Blob;
use crate::{Contributor, Failure};

/// WebAssembly to compile.
#[derive(Clone)]
pub(crate) struct Code {
    pub wasm: Blob,
    /// A SHA-256 that only the same code has.
    pub key: String,
    /// The contributors that may be called.
    pub exports: BTreeSet<Contributor>,
}

type Key = (String, BTreeSet<Contributor>);

/// Calls at once. Tools, commands and extensions that wait for the outside have slots of their
/// own, so that they hold up no other gate.
const GATE_SLOTS: u32 = 96;
const LONG_SLOTS: u32 = 32;

/// What a host needs to run guests. The engine starts when the first guest needs it.
pub(crate) struct Sandbox {
    options: Options,
    running: OnceLock<Result<Arc<Running>, Failure>>,
    /// The code and the heaps that are in use, by their digests and the contributors that are called.
    loaded: Mutex<BTreeMap<Key, Weak<dyn Any + Send + Sync>>>,
}

/// See `HostBuilder`.
#[derive(Default)]
pub(crate) struct Options {
    pub cache: Option<PathBuf>,
    pub shipped: Option<PathBuf>,
    pub compiler: Option<Compiler>,
    pub pooling: bool,
    pub alarm: bool,
}

pub(super) struct Running {
    pub engine: Engine,
    pub linkers: Linkers,
    pub ticker: Ticker,
    pub gate_slots: Semaphore,
    pub long_slots: Semaphore,
    pub cache: Option<Cache>,
    shipped: Option<PathBuf>,
    compiler: Option<Compiler>,
}

impl Sandbox {
    pub(crate) fn new(options: Options) -> Self {
        Self { options, running: OnceLock::new(), loaded: Mutex::default() }
    }

    pub(super) fn running(&self) -> Result<&Arc<Running>, Failure> {
        let start = || self.start().map(Arc::new).map_err(|error| Failure::Load(format!("no engine: {error:#}")));
        self.running.get_or_init(start).as_ref().map_err(Clone::clone)
    }

    /// What is in use under this key, or else a new one.
    pub(super) fn shared<T: Default + Send + Sync + 'static>(&self, key: Key) -> Arc<T> {
        let mut all = crate::lock(&self.loaded);
        all.retain(|_, loaded| loaded.strong_count() > 0);
        let shared: Arc<T> = all.get(&key).and_then(|loaded| loaded.upgrade()?.downcast().ok()).unwrap_or_default();
        all.insert(key, Arc::downgrade(&shared) as _);
        shared
    }

    /// See [`Cache::doubt`].
    pub(super) fn doubt(&self, entry: Entry<'_>) {
        if let Some(Ok(running)) = self.running.get()
            && let Some(cache) = &running.cache
        {
            cache.doubt(entry);
        }
    }

    fn start(&self) -> wasmtime::Result<Running> {
        // Before the engine, which passes on the signals that are not a guest's traps.
        let check = if self.options.alarm { Check::after_crashes() } else { Check::Always };
        let config = config();
        let pooled = self.options.pooling.then(|| Engine::new(config.clone().allocation_strategy(pool())));
        let pooled = pooled.and_then(|it| it.inspect_err(|error| tracing::warn!(%error, "no room for a pool")).ok());
        let engine = pooled.map_or_else(|| Engine::new(&config), Ok)?;
        Ok(Running {
            cache: self.options.cache.clone().map(|folder| Cache::new(folder, &engine, check)),
            shipped: self.options.shipped.clone(),
            compiler: self.options.compiler.clone(),
            ticker: Ticker::new(&engine),
            gate_slots: Semaphore::new(GATE_SLOTS as usize),
            long_slots: Semaphore::new(LONG_SLOTS as usize),
            linkers: Linkers::default(),
            engine,
        })
    }
}

/// A pool that the slots cannot exhaust.
fn pool() -> PoolingAllocationConfig {
    let slots = GATE_SLOTS + LONG_SLOTS;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(slots)
        .total_stacks(slots)
        .total_core_instances(slots * MAX_INSTANCES)
        .total_memories(slots * MAX_MEMORIES)
        .total_tables(slots * MAX_TABLES)
        .max_memories_per_module(MAX_MEMORIES)
        .max_tables_per_module(MAX_TABLES)
        .max_component_instance_size(16 << 20)
        .max_core_instance_size(16 << 20)
        .max_memory_size(SMALL_MEMORY)
        .table_elements(MAX_TABLE_ELEMENTS)
        .linear_memory_keep_resident(2 << 20)
        .table_keep_resident(64 << 10)
        .pagemap_scan(Enabled::Auto);
    pool
}

impl Running {
    /// The machine code: the package's, or the cache's, or else compiled.
    pub(super) async fn code(self: &Arc<Self>, code: &Code) -> Result<Component, Failure> {
        // A process that lives for one event has no other work to hold up, and a thread would slow it down.
        let at_once = self.cache.as_ref().filter(|cache| cache.check == Check::IfInDoubt);
        if let Some(code) = at_once.and_then(|cache| self.shipped(code).or_else(|| cache.load(&self.engine, &code.key)))
        {
            return Ok(code);
        }
        let (running, code) = (self.clone(), code.clone());
        match tokio::task::spawn_blocking(move || running.shipped(&code).map_or_else(|| running.compile(&code), Ok))
            .await
        {
            Ok(compiled) => compiled.map_err(|error| Failure::Load(format!("{error:#}"))),
            Err(panic) => Err(Failure::Load(panic.to_string())),
        }
    }

    fn shipped(&self, code: &Code) -> Option<Component> {
        compiler::shipped(&self.engine, self.shipped.as_ref()?, &code.key)
    }

    fn compile(&self, code: &Code) -> wasmtime::Result<Component> {
        let compile = || compiler::compile(&self.engine, self.compiler.as_ref(), &code.wasm.bytes()?);
        match &self.cache {
            Some(cache) => cache.fill(&self.engine, &code.key, compile),
            None => Ok(compile()?.0),
        }
    }
}
