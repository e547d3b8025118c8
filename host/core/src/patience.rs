//! Bounded waits that a stopped process does not use up.
//!
//! When a container or a virtual machine is paused, whoever is waited for stands still too. So a wait
//! counts only the time in which this process ran.

use std::fs::{File, TryLockError};
use std::io;
use std::pin::pin;
use std::time::{Duration, Instant};

/// A waiter looks at least twice as often as this, so a longer step was a stop.
const LONGEST_STEP: Duration = Duration::from_millis(100);

/// What is left of a wait.
pub struct Patience {
    left: Duration,
    last_look: Instant,
}

impl Patience {
    /// Starts to wait for up to this long.
    pub fn new(time: Duration) -> Self {
        Self { left: time, last_look: Instant::now() }
    }

    /// Whether to go on waiting. Ask at least every 50 ms.
    pub fn lasts(&mut self) -> bool {
        let before = std::mem::replace(&mut self.last_look, Instant::now());
        self.left = self.left.saturating_sub((self.last_look - before).min(LONGEST_STEP));
        !self.left.is_zero()
    }
}

/// The result of `work`, unless it takes longer than `time`.
pub async fn within<T>(time: Duration, work: impl Future<Output = T>) -> Option<T> {
    let (mut work, mut patience) = (pin!(work), Patience::new(time));
    loop {
        match tokio::time::timeout(patience.left.min(LONGEST_STEP / 2), work.as_mut()).await {
            Err(_) if patience.lasts() => {}
            done => return done.ok(),
        }
    }
}

/// Locks a file, and blocks this thread for up to `time` while another process holds it.
pub fn lock(file: &File, time: Duration) -> io::Result<()> {
    wait_for(|| file.try_lock(), time)
}

/// The same for a lock that others may hold too.
pub fn lock_shared(file: &File, time: Duration) -> io::Result<()> {
    wait_for(|| file.try_lock_shared(), time)
}

fn wait_for(try_lock: impl Fn() -> Result<(), TryLockError>, time: Duration) -> io::Result<()> {
    let mut patience = Patience::new(time);
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) if patience.lasts() => std::thread::sleep(Duration::from_millis(1)),
            Err(TryLockError::WouldBlock) => {
                return Err(io::Error::new(io::ErrorKind::TimedOut, "another process holds it"));
            }
            locked => return Ok(locked?),
        }
    }
}
