//! The deadlines of one call.
//!
//! The gate's end is a moment, since an agent's own timeout follows it. An extension's own time is
//! what it computes and sleeps, so neither a busy machine nor a stopped process uses it up.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use futures_util::task::AtomicWaker;

use crate::{Failure, lock};

/// How often a sleeping extension is looked at. One that has woken since is charged no more than this,
/// however late its turn comes.
const LOOK_EVERY: Duration = Duration::from_millis(5);
/// The most that is charged at once. To a paused virtual machine, the pause can look like computing.
const LONGEST_STEP: Duration = Duration::from_millis(250);
/// What waits for the outside leaves this much of a gate's time, or a fifth of it, so that guards still get to run.
const LEFT_FOR_GUARDS: Duration = Duration::from_secs(5);

pub(crate) struct Clock {
    budget: Duration,
    gate_end: Instant,
    waits: Mutex<Waits>,
}

/// A call's waits for the host.
#[derive(Default)]
struct Waits {
    under_way: usize,
    /// What the host has worked on them in the current poll.
    worked: Duration,
}

/// `now + span`, where the span may be absurdly long.
pub(crate) fn after(span: Duration) -> Instant {
    Instant::now() + span.min(Duration::from_secs(u32::MAX.into()))
}

/// How long a native hook, a command or a request may take at a gate that ends then.
pub(crate) fn time_for_outside(gate_end: Instant) -> Duration {
    let left = gate_end.saturating_duration_since(Instant::now());
    left - LEFT_FOR_GUARDS.min(left / 5)
}

impl Clock {
    pub(crate) fn start(budget: Duration, gate_end: Instant) -> Self {
        Self { budget, gate_end, waits: Mutex::default() }
    }

    /// Awaits the host's work, which is none of the extension's own time.
    pub(crate) async fn waiting<T>(&self, work: impl Future<Output = T>) -> T {
        let (mut work, _wait) = (pin!(work), Wait::start(self));
        poll_fn(|context| {
            let started = Instant::now();
            let polled = work.as_mut().poll(context);
            lock(&self.waits).worked += started.elapsed();
            polled
        })
        .await
    }

    pub(crate) fn gate_time_left(&self) -> Duration {
        self.gate_end.saturating_duration_since(Instant::now())
    }

    /// See [`time_for_outside`].
    pub(crate) fn time_for_outside(&self) -> Duration {
        time_for_outside(self.gate_end)
    }

    /// Runs `work` until it ends or time is up. A guest that spins comes by here too, as it yields at every epoch.
    pub(crate) async fn bound<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let (mut work, bell) = (pin!(work), Arc::new(Bell::default()));
        let waker = Waker::from(bell.clone());
        // Most calls never wait, and need no timer.
        let mut timer: Option<Pin<Box<tokio::time::Sleep>>> = None;
        let (mut used, mut asleep_since) = (Duration::ZERO, None::<Instant>);
        poll_fn(|context| {
            loop {
                bell.task.register(context.waker());
                let most = if bell.has_rung.swap(false, SeqCst) { LOOK_EVERY } else { LONGEST_STEP };
                used += asleep_since.map_or(Duration::ZERO, |since| since.elapsed().min(most));
                self.check(used)?;

                let started = thread_time();
                if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
                    return Poll::Ready(result);
                }
                let (is_asleep, by_host) = {
                    let mut waits = lock(&self.waits);
                    (waits.under_way == 0, std::mem::take(&mut waits.worked))
                };
                used += thread_time().saturating_sub(started + by_host).min(LONGEST_STEP);
                self.check(used)?;

                asleep_since = is_asleep.then(Instant::now);
                let next = asleep_since.map_or(self.gate_end, |now| self.gate_end.min(now + LOOK_EVERY));
                let timer = timer.get_or_insert_with(|| Box::pin(tokio::time::sleep_until(next.into())));
                timer.as_mut().reset(next.into());
                std::task::ready!(timer.as_mut().poll(context));
            }
        })
        .await
    }

    fn check(&self, used: Duration) -> Result<(), Failure> {
        match () {
            () if used >= self.budget => Err(Failure::Time(self.budget)),
            () if Instant::now() >= self.gate_end => Err(Failure::GateTime),
            () => Ok(()),
        }
    }
}

/// One wait for the host, which also ends if it is cancelled.
struct Wait<'a>(&'a Clock);

impl<'a> Wait<'a> {
    fn start(clock: &'a Clock) -> Self {
        lock(&clock.waits).under_way += 1;
        Self(clock)
    }
}

impl Drop for Wait<'_> {
    fn drop(&mut self) {
        lock(&self.0.waits).under_way -= 1;
    }
}

/// Wakes the task, and remembers that the extension's sleep is over.
#[derive(Default)]
struct Bell {
    has_rung: AtomicBool,
    task: AtomicWaker,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.has_rung.store(true, SeqCst);
        self.task.wake();
    }
}

/// How long this thread has computed. One poll runs on one thread, with nothing else in between.
#[cfg(unix)]
fn thread_time() -> Duration {
    nix::time::ClockId::CLOCK_THREAD_CPUTIME_ID.now().expect("every thread has a CPU clock").into()
}

/// Time on the wall stands in for it.
#[cfg(not(unix))]
fn thread_time() -> Duration {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed()
}
