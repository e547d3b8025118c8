//! A component in a host: its code, and for a script the memory that each call starts from.

use std::sync::Arc;

use super::cache::Entry;
use super::engine::Sandbox;
use super::instance::{Compiled, Fresh};
use super::snapshot::Snapshot;
use crate::call::Call;
use crate::{Component, Contributor, Failure};

pub(crate) struct Guest {
    component: Component,
    compiled: Compiled,
    /// For one that runs on an interpreter.
    snapshot: Option<Snapshot>,
}

impl Guest {
    pub(crate) fn new(sandbox: &Arc<Sandbox>, component: Component) -> Arc<Self> {
        let snapshot = Snapshot::of(sandbox, &component);
        Arc::new(Self { compiled: Compiled::new(sandbox, component.code()), snapshot, component })
    }

    pub(crate) fn exports(&self, contributor: Contributor) -> bool {
        self.component.contributors().contains(&contributor)
    }

    /// Starts an instance and checks every export's type, which wasmtime can do only then.
    pub(crate) async fn try_out(&self, call: &Call) -> Result<(), Failure> {
        self.instantiate(call, 0).await?.check_types()
    }

    /// After a failure, which damaged code could have caused, has the next process check that code.
    pub(crate) fn doubt_code(&self) {
        let heap = self.snapshot.as_ref().map(|snapshot| Entry::heap(&snapshot.key));
        let entries = [Entry::code(&self.compiled.code.key)].into_iter().chain(heap);
        entries.for_each(|entry| self.compiled.sandbox.doubt(entry));
    }

    pub(super) async fn instantiate(&self, call: &Call, input_size: usize) -> Result<Fresh<'_>, Failure> {
        let Some(snapshot) = &self.snapshot else { return self.compiled.instantiate(call, input_size).await };
        Box::pin(async {
            let heap = snapshot.heap(&self.component, call).await?;
            let mut fresh = self.compiled.instantiate(call, input_size).await?;
            fresh.restore(heap).await.map(|()| fresh)
        })
        .await
    }
}
