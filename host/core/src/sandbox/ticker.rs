//! Advances the engine's epoch while guests run, which makes them yield. Between ticks its thread runs short errands.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(2);
/// Ticks without a call before the thread sleeps. Waking it for each call would cost more than the call.
const LINGER: u32 = 100;

pub(super) struct Ticker {
    activity: Arc<Activity>,
    thread: thread::Thread,
    errands: Sender<Box<dyn FnOnce() + Send>>,
}

#[derive(Default)]
struct Activity {
    calls: AtomicUsize,
    ended: AtomicBool,
}

/// Keeps the ticker going.
pub(super) struct Ticking<'a>(&'a Activity);

impl Ticker {
    pub(super) fn start(engine: &Engine) -> std::io::Result<Self> {
        let activity = Arc::new(Activity::default());
        let (engine, shared) = (engine.clone(), activity.clone());
        let (errands, waiting) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        let tick = move || {
            let mut quiet = 0;
            while !shared.ended.load(SeqCst) {
                let due = Instant::now() + TICK;
                while let Some(Ok(errand)) =
                    due.checked_duration_since(Instant::now()).map(|left| waiting.recv_timeout(left))
                {
                    // Without its ticks no guest that spins could be stopped.
                    let _ = catch_unwind(AssertUnwindSafe(errand));
                }
                engine.increment_epoch();
                quiet = if shared.calls.load(SeqCst) == 0 { quiet + 1 } else { 0 };
                if quiet == LINGER {
                    thread::park();
                    quiet = 0;
                }
            }
        };
        let thread = thread::Builder::new().name("hookwell-epoch".into()).spawn(tick)?;
        Ok(Self { activity, thread: thread.thread().clone(), errands })
    }

    /// Has the thread do something that takes a few milliseconds at most, once it is awake.
    pub(super) fn meanwhile(&self, errand: impl FnOnce() + Send + 'static) {
        // The thread lives for as long as this does.
        let _ = self.errands.send(Box::new(errand));
    }

    pub(super) fn keep_going(&self) -> Ticking<'_> {
        if self.activity.calls.fetch_add(1, SeqCst) == 0 {
            self.thread.unpark();
        }
        Ticking(&self.activity)
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.calls.fetch_sub(1, SeqCst);
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.activity.ended.store(true, SeqCst);
        self.thread.unpark();
    }
}
