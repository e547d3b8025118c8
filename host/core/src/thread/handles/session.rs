//! One run of an agent.

use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use tokio::runtime::Handle;

use super::ledger::Core;
use super::queue::Promised;
use super::{ScopeError, Thread};
use crate::{Host, Opening, Place, ThreadConfig, lock};

/// One run of an agent, from [`Host::start_session`]. Session state lasts as long as it does.
///
/// It ends by [`end`](Self::end), or when its last clone and its last thread are dropped.
#[derive(Clone)]
pub struct Session(Arc<Inner>);

struct Inner {
    host: Host,
    id: String,
    /// `None` once the session has ended.
    threads: Mutex<Option<Threads>>,
    /// Held from the session's end until its last gate has run.
    ending: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Default)]
struct Threads {
    list: Vec<Weak<Core>>,
    /// Where the session ends if it is dropped outside any runtime.
    runtime: Option<Handle>,
}

impl Session {
    pub(crate) fn new(host: Host, id: String) -> Self {
        Self(Arc::new(Inner { host, id, threads: Mutex::new(Some(Threads::default())), ending: Arc::default() }))
    }

    /// Starts a new thread. Its workspace root never changes.
    pub async fn start_thread(
        &self,
        id: impl Into<String>,
        workspace: impl AsRef<Path>,
        config: ThreadConfig,
    ) -> Result<Thread, ScopeError> {
        let (thread, started) = self.open(id.into(), workspace.as_ref(), config, Opening::Start)?;
        started.await;
        Ok(thread)
    }

    /// Goes on with a thread of this or an earlier session. Its state is as it was left.
    pub async fn resume_thread(
        &self,
        id: impl Into<String>,
        workspace: impl AsRef<Path>,
        config: ThreadConfig,
    ) -> Result<Thread, ScopeError> {
        let (thread, resumed) = self.open(id.into(), workspace.as_ref(), config, Opening::Resume)?;
        resumed.await;
        Ok(thread)
    }

    /// Stops the threads that are still open, and ends the session's state.
    /// Await it before the runtime shuts down, or the last gates may not run.
    pub async fn end(self) {
        match self.0.end() {
            Some(ending) => ending.await,
            None => drop(self.0.ending.lock().await),
        }
    }

    fn open(
        &self,
        id: String,
        workspace: &Path,
        config: ThreadConfig,
        opening: Opening,
    ) -> Result<(Thread, Promised), ScopeError> {
        let mut place = Place::new(workspace);
        (place.config, place.session_id, place.thread_id) = (config, Some(self.0.id.clone()), Some(id));
        let mut threads = lock(&self.0.threads);
        let threads = threads.as_mut().ok_or(ScopeError::Ended)?;
        let (core, opened) = Core::open(&self.0.host, place, opening)?;
        if threads.list.len() == threads.list.capacity() {
            threads.list.retain(|thread| thread.strong_count() > 0);
            // Without room to spare, the next opening would sweep again.
            threads.list.reserve(threads.list.len());
        }
        threads.list.push(Arc::downgrade(&core));
        threads.runtime = Some(Handle::current());
        Ok((Thread::new(core, self.clone()), opened))
    }
}

impl Inner {
    /// `None` if it has ended, or never had a thread and so has no state.
    fn end(&self) -> Option<Promised> {
        let (threads, ending) = {
            let mut threads = lock(&self.threads);
            (threads.take()?, self.ending.clone().try_lock_owned())
        };
        let stops: Vec<_> = threads.list.iter().filter_map(Weak::upgrade).map(|thread| thread.stop()).collect();
        let mut place = Place::new("/");
        place.session_id = Some(self.id.clone());
        let host = self.host.clone();
        Some(Promised::new(&threads.runtime?, async move {
            for stop in stops {
                stop.await;
            }
            host.gates(place).session_end().await;
            drop(ending);
        }))
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.end();
    }
}
