//! Parallel tool calls start many processes at once. One compiles, and the others wait while it shows signs of life.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::{disk, patience};

/// The extensions of an entry's lock files. If the holder of one stands still, the others take turns at the next.
pub(super) const LOCKS: [&str; 2] = ["lock", "spare-lock"];
/// How often the holder changes its lock file's length.
const BEAT: Duration = Duration::from_millis(100);
const SILENCE: Duration = Duration::from_secs(2);
/// How many of those spans to wait for a holder that lives, but does not finish.
const MAX_SPANS: usize = 60;

/// The turn to compile an entry, until it is dropped.
pub(super) struct Turn(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Turn {
    /// `None` if no turn can be had. The caller then compiles without one.
    pub(super) fn wait_for(entry: &Path) -> Option<Self> {
        let lock = LOCKS.iter().find_map(|extension| take(&entry.with_extension(extension)).ok())?;
        let (going, gone) = mpsc::channel();
        let beat = move || {
            let mut beats = 0;
            while gone.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout) {
                beats += 1;
                // Without it, the others only compile too.
                let _ = lock.set_len(beats);
            }
        };
        Some(Self(Some((going, thread::Builder::new().name("hookwell-turn".into()).spawn(beat).ok()?))))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if let Some((going, thread)) = self.0.take() {
            drop(going);
            // It only beats, so it cannot have panicked.
            let _ = thread.join();
        }
    }
}

fn take(path: &Path) -> io::Result<File> {
    let lock = disk::open_with(path, File::options().write(true).create(true))?;
    for _ in 0..MAX_SPANS {
        let beats = lock.metadata()?.len();
        match patience::lock(&lock, SILENCE) {
            Err(error) if error.kind() == ErrorKind::TimedOut && lock.metadata()?.len() != beats => {}
            locked => return locked.map(|()| lock),
        }
    }
    Err(ErrorKind::TimedOut.into())
}
