//! One run, from its start to its result.

use std::io;
use std::pin::{Pin, pin};
use std::process::ExitStatus;
use std::time::{Duration, Instant, SystemTime};

use tokio::time::{Sleep, sleep};
use tracing::Instrument;
use tracing::field::Empty;

use crate::capture::Capture;
use crate::custody::Custody;
use crate::os::{self, Child};
use crate::{Command, Finished, Outcome};

/// How long the pipes may stay open after the process has exited: enough for a `tee` to finish, and little to lose
/// to a helper that never closes them.
const DRAIN: Duration = Duration::from_millis(200);

struct Ending {
    outcome: Outcome,
    status: Option<ExitStatus>,
    error: Option<io::Error>,
}

impl Ending {
    fn new(outcome: Outcome) -> Self {
        Self { outcome, status: None, error: None }
    }

    fn failed(outcome: Outcome, error: io::Error) -> Self {
        Self { outcome, status: None, error: Some(error) }
    }

    fn with(self, status: io::Result<ExitStatus>) -> Self {
        match status {
            Ok(status) => Self { status: Some(status), ..self },
            Err(error) if self.outcome == Outcome::Completed => Self::failed(Outcome::WaitError, error),
            Err(error) => Self { error: self.error.or(Some(error)), ..self },
        }
    }
}

/// Records the outcome on every way out, which for a dropped future is a cancellation.
struct Report(tracing::Span, Outcome);

impl Drop for Report {
    fn drop(&mut self) {
        self.0.record("outcome", self.1.as_str());
    }
}

pub(crate) async fn run(command: Command) -> Finished {
    let labels = &command.labels;
    let span = tracing::info_span!(
        "process",
        event = labels.event,
        handler_type = labels.handler_type,
        mode = labels.mode,
        scope = labels.scope,
        source = labels.source,
        order = labels.order,
        timeout_ms = u64::try_from(command.timeout.as_millis()).unwrap_or(u64::MAX),
        outcome = Empty,
    );
    let mut report = Report(span.clone(), Outcome::Cancelled);
    let (started, clock) = (SystemTime::now(), Instant::now());
    let (mut stdout, mut stderr) = (Capture::new(command.output_limit), Capture::new(command.output_limit));
    stdout.file.clone_from(&command.stdout_file);
    let Ending { outcome, status, error } = supervise(&command, &mut stdout, &mut stderr).instrument(span).await;
    let duration = clock.elapsed();
    let (exit_code, signal) = (status.and_then(|status| status.code()), status.and_then(os::signal));
    report.1 = outcome;
    tracing::debug!(parent: &report.0, exit_code, signal, ?duration, "finished");
    let (stdout, stderr) = (stdout.finish(), stderr.finish());
    Finished { outcome, exit_code, signal, started, ended: started + duration, duration, stdout, stderr, error }
}

async fn supervise(command: &Command, stdout: &mut Capture, stderr: &mut Capture) -> Ending {
    let deadline = pin!(sleep(command.timeout));
    if command.cancel.is_cancelled() {
        return Ending::new(Outcome::Cancelled);
    }
    if command.timeout.is_zero() {
        return Ending::new(Outcome::Timeout);
    }
    if let Some(why) = command.confinement.as_ref().and_then(|_| crate::why_not_confining()) {
        let cause = format!("it must be confined, and {why}");
        return Ending::failed(Outcome::SpawnError, io::Error::new(io::ErrorKind::Unsupported, cause));
    }
    let (custody, child) = match Custody::start(command) {
        Ok(Some(started)) => started,
        Ok(None) => return Ending::new(Outcome::Cancelled),
        Err(error) => return Ending::failed(Outcome::SpawnError, command.explain(error)),
    };
    #[cfg(target_os = "linux")]
    if let Some(warden) = child.warden.clone() {
        return tokio::select! {
            biased;
            ending = watch(command, (custody, child), deadline, [stdout, stderr]) => ending,
            never = warden.serve() => match never {},
        };
    }
    watch(command, (custody, child), deadline, [stdout, stderr]).await
}

async fn watch(
    command: &Command,
    (custody, Child { exit, input, mut output, mut errors, .. }): (Custody, Child),
    mut deadline: Pin<&mut Sleep>,
    [stdout, stderr]: [&mut Capture; 2],
) -> Ending {
    let ending = {
        let mut cancelled = pin!(command.cancel.cancelled());
        let mut exited = pin!(exit.wait());
        // It outlives the grace, so that a process that is being ended does not take half its input for the whole.
        let mut writing = pin!(input.write_and_close(command.stdin.clone()));
        let mut reading = pin!(async { tokio::try_join!(output.read_all(stdout), errors.read_all(stderr)) });
        let (mut written, mut read) = (false, false);

        // The pipes come last, so that endless output cannot starve the deadline.
        let ending = loop {
            tokio::select! {
                biased;
                result = &mut exited => match result {
                    Ok(()) => break Ending::new(Outcome::Completed),
                    Err(error) => break Ending::failed(Outcome::WaitError, error),
                },
                () = &mut cancelled => break Ending::new(Outcome::Cancelled),
                () = &mut deadline => break Ending::new(Outcome::Timeout),
                result = &mut writing, if !written => match result {
                    Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                        break Ending::failed(Outcome::StdinError, error);
                    }
                    _ => written = true,
                },
                result = &mut reading, if !read => {
                    read = true;
                    if let Err(error) = result {
                        break Ending::failed(Outcome::WaitError, error);
                    }
                }
            }
        };

        let completed = ending.outcome == Outcome::Completed;
        if let Some(status) = completed.then(|| custody.release()).flatten() {
            if !read {
                tokio::select! {
                    biased;
                    () = sleep(DRAIN) => {}
                    () = cancelled => {}
                    () = deadline => {}
                    _ = reading => {}
                }
            }
            ending.with(status)
        } else {
            // Reading goes on, or a process that says why it ends could block on a full pipe.
            let mut ended = pin!(custody.end());
            let status = tokio::select! {
                biased;
                status = &mut ended => status,
                _ = reading, if !read => ended.await,
            };
            if completed { Ending::new(Outcome::Cancelled) } else { ending }.with(status)
        }
    };
    // On a busy machine a timer can win against output that is already in the pipe.
    output.read_rest(stdout).await;
    errors.read_rest(stderr).await;
    ending
}
