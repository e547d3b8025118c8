//! The one place where Hookwell starts a process. It knows no WebAssembly.
//!
//! A run has one deadline and bounded output. At a timeout, a cancellation, a drop or [`shutdown`], every process
//! that it started is asked to end, and is killed after a grace. Runs need a tokio runtime with I/O and time.
//!
//! ```
//! use std::time::Duration;
//!
//! use hookwell_executor::{Command, Outcome, Shell};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! let finished = Command::shell(&Shell::platform(), "echo hello").timeout(Duration::from_secs(30)).run().await;
//! assert_eq!((finished.outcome, finished.exit_code), (Outcome::Completed, Some(0)));
//! assert_eq!(finished.stdout.text().trim(), "hello");
//! # }
//! ```

mod capture;
mod command;
mod confinement;
mod custody;
mod environment;
mod finished;
mod run;
mod shell;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use capture::Captured;
pub use command::{Command, Labels};
pub use confinement::{Confinement, why_not_confining};
pub use custody::{shutdown, until};
pub use environment::Environment;
pub use finished::{Finished, Outcome};
pub use shell::Shell;
/// Cancels the runs that were given it. Clones share one flag, which is never cleared.
pub use tokio_util::sync::CancellationToken as Cancel;
#[cfg(unix)]
use unix as os;
#[cfg(windows)]
use windows as os;

/// Resolves when this process gets SIGTERM, SIGINT or SIGHUP, with the signal's number. On Windows, Ctrl-C and
/// Ctrl-Break give 2, and a closed console gives 1.
///
/// The first poll installs the handlers, for good: from then on these signals no longer end the process, so the
/// caller should await [`shutdown`] and exit. Nothing else in this crate installs a handler.
pub async fn termination() -> i32 {
    match os::termination().await {
        Ok(signal) => signal,
        Err(error) => {
            tracing::warn!(%error, "cannot listen for signals");
            std::future::pending().await
        }
    }
}
