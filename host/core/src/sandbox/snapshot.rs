//! Where a guest on an interpreter gets its heap: from the run that found its gates, from the cache, or from a new run.

use std::sync::Arc;

use tokio::sync::OnceCell;

use super::engine::Sandbox;
use super::heap::Heap;
use super::interpreter::Program;
use crate::call::Call;
use crate::{Component, Failure, Host, blob};

pub(super) struct Snapshot {
    /// A SHA-256 of all that the heap follows from.
    pub key: String,
    heap: Arc<OnceCell<Arc<Heap>>>,
}

impl Snapshot {
    /// `None` for a component that has code of its own.
    pub(super) fn of(sandbox: &Sandbox, component: &Component) -> Option<Self> {
        let ((interpreter, _), summary) = (component.interpreted.as_ref()?, component.summary());
        let parts = (interpreter.sha256(), summary.sha256(), summary.script(), summary.contributors());
        let key = blob::sha256(serde_json::json!(parts).to_string().as_bytes());
        Some(Self { heap: sandbox.shared((key.clone(), Default::default())), key })
    }

    pub(super) async fn heap(&self, component: &Component, call: &Call) -> Result<&Heap, Failure> {
        match self.heap.get() {
            Some(heap) => Ok(heap),
            None => Ok(call.0.clock.waiting(self.heap.get_or_try_init(|| self.load(component, call))).await?),
        }
    }

    async fn load(&self, component: &Component, call: &Call) -> Result<Arc<Heap>, Failure> {
        let (interpreter, at_hand) = component.interpreted.as_ref().expect("only such a component has a snapshot");
        let cache = call.0.host.sandbox.running()?.cache.as_ref();
        let heap = match (at_hand, component.summary().script()) {
            (Some(heap), None) => return Ok(heap.clone()),
            (Some(heap), _) => heap.clone(),
            (None, _) if let Some(heap) = cache.and_then(|cache| cache.load_heap(&self.key)) => {
                return Ok(Arc::new(Heap(heap)));
            }
            (None, file) => {
                let failure = |error: crate::Error| Failure::Load(error.to_string());
                let files = vec![(file.unwrap_or_default().into(), component.bytes().map_err(failure)?.into())];
                let (host, program) = (Host(call.0.host.clone()), Program { files, folders: Vec::new() });
                let started = Box::pin(host.run_top_level(interpreter, &program)).await.map_err(failure)?;
                if started.contributors != *component.contributors() {
                    return Err(Failure::Load("it now defines other contributors than when it was added".into()));
                }
                Arc::new(started.heap)
            }
        };
        cache.inspect(|cache| cache.keep_heap(&self.key, &heap.0));
        Ok(heap)
    }
}
