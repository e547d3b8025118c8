//! Compiled code: loaded once, and instantiated afresh for every call.

use std::collections::BTreeSet;
use std::sync::Arc;

use tokio::sync::{OnceCell, SemaphorePermit};
use wasmtime::component::{Instance, InstancePre};
use wasmtime::error::Context;
use wasmtime::{Store, Trap, UpdateDeadline};

use super::bindings::exported;
use super::engine::{Code, Running, Sandbox};
use super::imports::Data;
use super::limiter::MAX_HANDLES;
use super::ticker::Ticking;
use crate::call::Call;
use crate::native::each_contributor;
use crate::{Contributor, Failure};

/// Code that is compiled, or taken from the cache, when it is first needed.
pub(super) struct Compiled {
    pub sandbox: Arc<Sandbox>,
    pub code: Code,
    loaded: Arc<OnceCell<Loaded>>,
}

pub(super) struct Loaded {
    running: Arc<Running>,
    pre: InstancePre<Data>,
    pub exports: Exports,
}

/// One instance, for one call.
pub(super) struct Fresh<'a> {
    // Dropped in this order: the instance must be back in the pool before its slot is free.
    pub store: Store<Data>,
    pub instance: Instance,
    pub loaded: &'a Loaded,
    _slot: SemaphorePermit<'a>,
    _ticking: Ticking<'a>,
}

impl Fresh<'_> {
    /// Fails with the first export whose type does not fit.
    pub(super) fn check_types(&mut self) -> Result<(), Failure> {
        self.loaded.exports.check_types(&mut self.store, &self.instance).map_err(load_failure)
    }
}

macro_rules! exports {
    ($($field:ident $name:ident,)+) => {
        /// Where each exported contributor's functions are.
        pub(super) struct Exports {
            $(pub $field: Option<exported::$field::GuestIndices>,)+
        }

        impl Exports {
            fn find(exports: &BTreeSet<Contributor>, pre: &InstancePre<Data>) -> wasmtime::Result<Self> {
                Ok(Self {
                    $($field: exports
                        .contains(&Contributor::$name)
                        .then(|| exported::$field::GuestIndices::new(pre).with_context(|| misfit(Contributor::$name)))
                        .transpose()?,)+
                })
            }

            fn check_types(&self, store: &mut Store<Data>, instance: &Instance) -> wasmtime::Result<()> {
                $(if let Some(indices) = &self.$field {
                    indices.load(&mut *store, instance).with_context(|| misfit(Contributor::$name))?;
                })+
                Ok(())
            }
        }
    };
}
each_contributor!(exports);

fn misfit(contributor: Contributor) -> String {
    format!("its `{contributor}` does not fit the contract")
}

impl Compiled {
    /// Code that any host of this sandbox still has is not loaded again.
    pub(super) fn new(sandbox: &Arc<Sandbox>, code: Code) -> Self {
        Self { sandbox: sandbox.clone(), loaded: sandbox.shared((code.key.clone(), code.exports.clone())), code }
    }

    pub(super) async fn instantiate(&self, call: &Call, input_size: usize) -> Result<Fresh<'_>, Failure> {
        let clock = &call.0.clock;
        let loaded = match self.loaded.get() {
            Some(loaded) => loaded,
            None => Box::pin(clock.waiting(self.loaded.get_or_try_init(|| self.load()))).await?,
        };
        let running = &loaded.running;
        let is_long = call.0.manner.long || call.extension().permits.may_wait();
        let slots = if is_long { &running.long_slots } else { &running.gate_slots };
        let slot = match slots.try_acquire() {
            Ok(slot) => slot,
            Err(_) => clock.waiting(slots.acquire()).await.map_err(|closed| Failure::Load(closed.to_string()))?,
        };

        let mut store = Store::new(&running.engine, Data::new(call));
        store.limiter(|data| &mut data.limiter);
        store.set_hostcall_fuel(input_size.saturating_add(call.extension().limits.result));
        store.set_max_component_handles(MAX_HANDLES);
        store.set_epoch_deadline(1);
        let ticking = running.ticker.keep_going()?;
        store.epoch_deadline_callback(|store| Ok(give_way(store.data().call.clone())));
        let instance = loaded.pre.instantiate_async(&mut store).await.map_err(|error| trap_failure(error, call))?;
        Ok(Fresh { store, instance, loaded, _slot: slot, _ticking: ticking })
    }

    pub(super) async fn load(&self) -> Result<Loaded, Failure> {
        let running = self.sandbox.running()?.clone();
        let code = running.code(&self.code).await?;
        let pre = running.linkers.link(&code).map_err(load_failure)?;
        Ok(Loaded { exports: Exports::find(&self.code.exports, &pre).map_err(load_failure)?, pre, running })
    }
}

/// At an epoch a guest gives way to the runtime's other work, and to its clock, which may stop it.
fn give_way(call: Call) -> UpdateDeadline {
    // tokio's own yield lets its timers and I/O run too.
    UpdateDeadline::YieldCustom(1, Box::pin(async move { call.0.clock.waiting(tokio::task::yield_now()).await }))
}

fn load_failure(error: wasmtime::Error) -> Failure {
    Failure::Load(format!("{error:#}"))
}

/// Says why a guest stopped.
pub(super) fn trap_failure(error: wasmtime::Error, call: &Call) -> Failure {
    if let Some(failure) = error.downcast_ref::<Failure>() {
        return failure.clone();
    }
    let cause = error.root_cause().to_string();
    match error.downcast_ref::<Trap>() {
        // A panic or an exception arrives like this, and its message is in the log.
        Some(Trap::UnreachableCodeReached) => Failure::Crash("it panicked or aborted".into()),
        // wasmtime does not export this error's type.
        None if cause.contains("fuel allocated for hostcalls") => Failure::ResultSize(call.extension().limits.result),
        _ => Failure::Crash(cause),
    }
}
