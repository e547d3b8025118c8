//! Advances the engine's epoch while guests run, which makes them yield.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

use crate::Failure;

const TICK: Duration = Duration::from_millis(2);
/// Ticks without a call before the thread sleeps. Waking it for each call would cost more than the call.
const LINGER: u32 = 100;

pub(super) struct Ticker {
    engine: Engine,
    activity: Arc<Activity>,
    thread: OnceLock<io::Result<Thread>>,
}

#[derive(Default)]
struct Activity {
    calls: AtomicUsize,
    ended: AtomicBool,
}

/// Keeps the ticker going.
pub(super) struct Ticking<'a>(&'a Activity);

impl Ticker {
    pub(super) fn new(engine: &Engine) -> Self {
        Self { engine: engine.clone(), activity: Arc::default(), thread: OnceLock::new() }
    }

    fn thread(&self) -> Result<&Thread, Failure> {
        let spawn = || {
            let (engine, activity) = (self.engine.clone(), self.activity.clone());
            let thread =
                thread::Builder::new().name("hookwell-epoch".into()).spawn(move || tick(&engine, &activity))?;
            Ok(thread.thread().clone())
        };
        self.thread.get_or_init(spawn).as_ref().map_err(|error| Failure::Load(format!("no thread to time it: {error}")))
    }

    pub(super) fn keep_going(&self) -> Result<Ticking<'_>, Failure> {
        let is_first = self.activity.calls.fetch_add(1, SeqCst) == 0;
        let ticking = Ticking(&self.activity);
        let thread = self.thread()?;
        if is_first {
            thread.unpark();
        }
        Ok(ticking)
    }
}

fn tick(engine: &Engine, activity: &Activity) {
    let mut quiet = 0;
    while !activity.ended.load(SeqCst) {
        thread::sleep(TICK);
        engine.increment_epoch();
        quiet = if activity.calls.load(SeqCst) == 0 { quiet + 1 } else { 0 };
        if quiet == LINGER {
            thread::park();
            quiet = 0;
        }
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
        self.thread.get().into_iter().flatten().for_each(Thread::unpark);
    }
}
