//! The deadline of one call.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Mutex;
use std::task::Poll;
use std::time::{Duration, Instant};

use crate::{Failure, lock};

/// Counts an extension's own time. Time that it waits for the host, or to be
/// polled again, counts only towards the gate's.
pub(crate) struct Clock {
    budget: Duration,
    gate_end: Instant,
    /// `None` while the call waits for the host.
    own_end: Mutex<Option<Instant>>,
}

/// `now + span`, where the span may be absurdly long.
pub(crate) fn after(span: Duration) -> Instant {
    Instant::now() + span.min(Duration::from_secs(u32::MAX.into()))
}

impl Clock {
    pub(crate) fn start(budget: Duration, gate_end: Instant) -> Self {
        Self { budget, gate_end, own_end: Mutex::new(Some(after(budget))) }
    }

    /// Stops the extension's own time while `work` is awaited.
    pub(crate) async fn waiting<T>(&self, work: impl Future<Output = T>) -> T {
        let left = lock(&self.own_end).take().map(|end| end.saturating_duration_since(Instant::now()));
        let _resume = Resume(self, left);
        work.await
    }

    pub(crate) fn gate_time_left(&self) -> Duration {
        self.gate_end.saturating_duration_since(Instant::now())
    }

    /// Fails if time is up.
    pub(crate) fn check(&self) -> Result<(), Failure> {
        let (end, failure) = self.end();
        if Instant::now() >= end { Err(failure) } else { Ok(()) }
    }

    /// Runs `work` until it ends or time is up. This stops a guest that sleeps;
    /// one that spins meets [`check`](Self::check) at every epoch.
    pub(crate) async fn bound<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let mut work = pin!(work);
        // Most calls never wait, and need no timer.
        let mut timer: Option<Pin<Box<tokio::time::Sleep>>> = None;
        poll_fn(|context| {
            self.check()?;
            if let Poll::Ready(result) = work.as_mut().poll(context) {
                return Poll::Ready(result);
            }
            let (end, failure) = self.end();
            let timer = timer.get_or_insert_with(|| Box::pin(tokio::time::sleep_until(end.into())));
            timer.as_mut().reset(end.into());
            timer.as_mut().poll(context).map(|()| Err(failure))
        })
        .await
    }

    fn end(&self) -> (Instant, Failure) {
        match *lock(&self.own_end) {
            Some(end) if end <= self.gate_end => (end, Failure::Time(self.budget)),
            _ => (self.gate_end, Failure::GateTime),
        }
    }
}

/// Starts the clock again, also if the wait is cancelled.
struct Resume<'a>(&'a Clock, Option<Duration>);

impl Drop for Resume<'_> {
    fn drop(&mut self) {
        if let Some(left) = self.1 {
            *lock(&self.0.own_end) = Some(after(left));
        }
    }
}
