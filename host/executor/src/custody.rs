//! Owns every live tree, so that each is ended exactly once, whether or not its future is ever polled again.

use std::io;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::os::{self, Child, Tree};
use crate::{Cancel, Command};

/// How long killed processes get to vanish. One that is stuck in the kernel, or is another user's, never may.
const KILL_PATIENCE: Duration = Duration::from_secs(5);

/// The longest pause between two looks at a tree that is ending.
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { closed: false, live: Vec::new() });

struct Registry {
    closed: bool,
    live: Vec<Arc<Entry>>,
}

struct Entry {
    tree: Mutex<Option<Tree>>,
    grace: Duration,
    /// Set by whoever settles the tree's fate.
    claimed: AtomicBool,
    status: Mutex<Option<io::Result<ExitStatus>>>,
    gone: Cancel,
}

/// Cancels every run of this process, and returns when all their trees are dead and reaped, those of dropped
/// futures too. It is meant for just before the process exits: every later run is cancelled before it starts.
pub async fn shutdown() {
    let live = {
        let mut registry = lock(&REGISTRY);
        registry.closed = true;
        registry.live.clone()
    };
    live.iter().for_each(Entry::end);
    for entry in live {
        entry.gone.cancelled().await;
    }
}

/// A program's whole work, unless `termination` comes first, and then the [`shutdown`]. The work is polled first.
pub async fn until<T, E>(termination: impl Future<Output = E>, work: impl Future<Output = T>) -> Result<T, E> {
    let ended = tokio::select! {
        biased;
        done = work => Ok(done),
        signal = termination => Err(signal),
    };
    // Even work that is done may have dropped runs that are still ending.
    shutdown().await;
    ended
}

/// A run's hold on its tree. Dropping it ends the tree, unless it was released.
pub(crate) struct Custody(Arc<Entry>);

impl Custody {
    /// Starts the command, or gives `None` after a shutdown.
    pub(crate) fn start(command: &Command) -> io::Result<Option<(Self, Child)>> {
        let entry = Arc::new(Entry {
            tree: Mutex::new(None),
            grace: command.grace,
            claimed: AtomicBool::new(false),
            status: Mutex::new(None),
            gone: Cancel::new(),
        });
        // Held across the spawn, so that a shutdown which finds the entry also finds the tree.
        let mut slot = lock(&entry.tree);
        match &mut *lock(&REGISTRY) {
            Registry { closed: true, .. } => return Ok(None),
            Registry { live, .. } => live.push(entry.clone()),
        }
        let (tree, child) = os::spawn(command).inspect_err(|_| entry.forget())?;
        *slot = Some(tree);
        Ok(Some((Self(entry.clone()), child)))
    }

    /// Reaps a process that exited, and leaves its helpers be. Gives `None` if a shutdown came first.
    pub(crate) fn release(&self) -> Option<io::Result<ExitStatus>> {
        let tree = self.0.claim().then(|| lock(&self.0.tree).take())??;
        let status = tree.reap();
        self.0.forget();
        Some(status)
    }

    /// Ends the tree, and gives the status of its first process.
    pub(crate) async fn end(&self) -> io::Result<ExitStatus> {
        self.0.end();
        self.0.gone.cancelled().await;
        lock(&self.0.status).take().unwrap_or_else(|| Err(io::Error::other("the process was already reaped")))
    }
}

impl Drop for Custody {
    fn drop(&mut self) {
        if self.0.claim() {
            // Not left to the thread, as this process may be about to exit.
            if let Some(tree) = &mut *lock(&self.0.tree) {
                tree.ask_to_end();
            }
            self.0.end_on_thread();
        }
    }
}

impl Entry {
    fn claim(&self) -> bool {
        !self.claimed.swap(true, Ordering::AcqRel)
    }

    fn end(self: &Arc<Self>) {
        if self.claim() {
            self.end_on_thread();
        }
    }

    fn end_on_thread(self: &Arc<Self>) {
        let entry = self.clone();
        let thread = std::thread::Builder::new().name("hookwell-reaper".into()).spawn(move || {
            // Waiting out a process that survived SIGKILL still saves a zombie.
            entry.end_here(entry.grace).map(Tree::reap)
        });
        if thread.is_err() {
            // The tree may be what used up the threads, and the caller cannot be held for a grace.
            self.end_here(Duration::ZERO);
        }
    }

    /// Gives the tree back if it would not die.
    fn end_here(&self, grace: Duration) -> Option<Tree> {
        let mut tree = lock(&self.tree).take()?;
        tree.ask_to_end();
        let ended = within(grace, || !tree.is_alive());
        // Sent in any case, for a process that was born too late for the last look.
        tree.kill();
        let ended = ended
            || within(KILL_PATIENCE, || {
                let alive = tree.is_alive();
                tree.kill();
                !alive
            });
        let (status, survivor) = if ended {
            (tree.reap(), None)
        } else {
            tracing::warn!("a process could not be killed");
            (Err(io::Error::other("a process could not be killed")), Some(tree))
        };
        *lock(&self.status) = Some(status);
        self.forget();
        survivor
    }

    fn forget(&self) {
        lock(&REGISTRY).live.retain(|entry| !std::ptr::eq(&**entry, self));
        self.gone.cancel();
    }
}

/// Whether `done` came true in time. It is asked often at first, as most trees end at once.
fn within(limit: Duration, mut done: impl FnMut() -> bool) -> bool {
    let (started, mut pause) = (Instant::now(), Duration::from_millis(1));
    loop {
        std::thread::sleep(pause.min(limit.saturating_sub(started.elapsed())));
        if done() {
            return true;
        }
        if started.elapsed() >= limit {
            return false;
        }
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
