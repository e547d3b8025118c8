//! Lifecycle gates that run to their end, in order, whatever becomes of the caller.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tracing::Instrument;

/// Work that has been promised. It starts in the task that awaits it, and moves
/// to a task of its own if it has to wait or is dropped. So later work never
/// depends on a future that the embedder has stopped polling. The default has no work.
#[derive(Default)]
pub(super) struct Promised(Option<Stage>);

enum Stage {
    New(BoxFuture<'static, ()>, Handle),
    Spawned(JoinHandle<()>),
}

impl Promised {
    pub(super) fn new(runtime: &Handle, work: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(Some(Stage::New(Box::pin(work), runtime.clone())))
    }
}

impl Future for Promised {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        // It is out of `self` while it runs, so that work that panics is not started again.
        let mut task = match self.0.take() {
            Some(Stage::New(mut work, _)) => match work.as_mut().poll(context) {
                Poll::Ready(()) => return Poll::Ready(()),
                Poll::Pending => tokio::spawn(work.in_current_span()),
            },
            Some(Stage::Spawned(task)) => task,
            None => return Poll::Ready(()),
        };
        match Pin::new(&mut task).poll(context) {
            Poll::Ready(Err(error)) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            Poll::Ready(_) => Poll::Ready(()),
            Poll::Pending => {
                self.0 = Some(Stage::Spawned(task));
                Poll::Pending
            }
        }
    }
}

impl Drop for Promised {
    fn drop(&mut self) {
        if let Some(Stage::New(work, runtime)) = self.0.take() {
            runtime.spawn(work);
        }
    }
}

/// Runs work in the order in which it was pushed. The place in the line is
/// taken at once, so `drop` can take one too.
pub(super) struct Queue {
    runtime: Handle,
    /// Closes when the last work has ended.
    last: Option<oneshot::Receiver<()>>,
}

impl Queue {
    pub(super) fn new() -> Self {
        Self { runtime: Handle::current(), last: None }
    }

    pub(super) fn push(&mut self, work: impl Future<Output = ()> + Send + 'static) -> Promised {
        let (running, ended) = oneshot::channel();
        let before = self.last.replace(ended);
        Promised::new(&self.runtime, async move {
            let _running = running;
            if let Some(before) = before {
                let _closed = before.await;
            }
            work.await;
        })
    }
}
