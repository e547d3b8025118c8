//! `thread-lifecycle`: all run.

use super::Gates;
use super::dispatch::Gate;
use crate::native::{Call, async_trait};
use crate::state::Space;
use crate::{Contributor, Failure, Scope};

/// Follows a thread. Its configuration is in [`Call::place`]. Each function does nothing by default.
#[async_trait]
pub trait ThreadLifecycle: Send + Sync {
    /// A new thread begins.
    async fn thread_start(&self, _call: &Call) -> Result<(), Failure> {
        Ok(())
    }

    /// An earlier thread goes on.
    async fn thread_resume(&self, _call: &Call) -> Result<(), Failure> {
        Ok(())
    }

    /// No turn runs and no user work waits.
    async fn thread_idle(&self, _call: &Call) -> Result<(), Failure> {
        Ok(())
    }

    /// The thread leaves this session.
    async fn thread_stop(&self, _call: &Call) -> Result<(), Failure> {
        Ok(())
    }
}

fn gate(function: &'static str) -> Gate<'static> {
    Gate::new(Contributor::ThreadLifecycle, function)
}

impl Gates {
    /// A new thread begins.
    pub async fn thread_start(&self) {
        self.tell(gate("start"), |call| async move { call.thread_lifecycle().thread_start(&call).await }).await;
    }

    /// An earlier thread goes on. Its state counts as new again for expiry.
    pub async fn thread_resume(&self) {
        if let Some(id) = Space::id(Scope::Thread, &self.host.agent, &self.place)
            && let Err(error) = self.in_time(self.host.store.touch(Scope::Thread, &id)).await
        {
            tracing::warn!(%error, "cannot mark a thread's state as used");
        }
        self.tell(gate("resume"), |call| async move { call.thread_lifecycle().thread_resume(&call).await }).await;
    }

    /// No turn runs and no user work waits.
    pub async fn thread_idle(&self) {
        self.tell(gate("idle"), |call| async move { call.thread_lifecycle().thread_idle(&call).await }).await;
    }

    /// The thread leaves this session. Its state stays, for a resume.
    pub async fn thread_stop(&self) {
        self.tell(gate("stop"), |call| async move { call.thread_lifecycle().thread_stop(&call).await }).await;
    }
}
