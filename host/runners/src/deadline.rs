//! One deadline and one cancellation for all that a run does.

use std::time::{Duration, Instant};

use hookwell_executor::{Cancel, Command, Finished, Outcome};

use crate::fault::{Fault, Reason, Result};

pub(crate) struct Deadline {
    started: Instant,
    timeout: Duration,
    cancel: Cancel,
}

impl Deadline {
    pub(crate) fn new(timeout: Duration, cancel: &Cancel) -> Self {
        Self { started: Instant::now(), timeout, cancel: cancel.clone() }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub(crate) fn left(&self) -> Duration {
        self.timeout.saturating_sub(self.elapsed())
    }

    /// For work that ends when it is dropped.
    pub(crate) async fn bound<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(cancelled()),
            done = tokio::time::timeout(self.left(), work) => done.map_err(|_| self.passed()),
        }
    }

    /// A process is not dropped, so that its tree is dead when this returns. If it takes `most`, that is no error.
    pub(crate) async fn run(&self, command: Command, most: Duration) -> Result<Finished> {
        let left = self.left();
        let finished = command.timeout(left.min(most)).cancel_on(&self.cancel).run().await;
        let fault = match finished.outcome {
            Outcome::Cancelled => cancelled(),
            Outcome::Timeout if left <= most => self.passed(),
            _ => return Ok(finished),
        };
        Err(finished.error.map_or(fault.clone(), |error| fault.reason.because(format!("{fault}, and {error}"))))
    }

    fn passed(&self) -> Fault {
        let seconds = (self.timeout.as_secs_f64() * 10.0).round() / 10.0;
        Reason::Timeout.because(format!("there was no answer within {seconds} s"))
    }
}

fn cancelled() -> Fault {
    Reason::Cancelled.because("the review was cancelled")
}
