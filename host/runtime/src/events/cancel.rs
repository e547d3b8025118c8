//! Gives up an event, but never between a scope's start or end and telling extensions of it.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

/// Its signal ends the work that it [`runs`](Self::run).
#[derive(Default)]
pub(crate) struct Cancel {
    pub signal: hookwell_executor::Cancel,
    is_held: AtomicBool,
}

impl Cancel {
    pub(crate) fn by(signal: hookwell_executor::Cancel) -> Self {
        Self { signal, is_held: false.into() }
    }

    /// Only the work itself calls this, so it needs no waking.
    pub(super) fn hold(&self, is_held: bool) {
        self.is_held.store(is_held, Ordering::Relaxed);
    }

    /// `None` if it was given up.
    pub(crate) async fn run<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        if self.signal.is_cancelled() {
            return None;
        }
        let (mut work, mut signal) = (pin!(work), pin!(self.signal.cancelled()));
        poll_fn(|context| match work.as_mut().poll(context) {
            Poll::Ready(value) => Poll::Ready(Some(value)),
            Poll::Pending if self.is_held.load(Ordering::Relaxed) => Poll::Pending,
            Poll::Pending => signal.as_mut().poll(context).map(|()| None),
        })
        .await
    }
}
