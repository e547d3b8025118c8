//! What every call to an extension has in common: its grants, deadline, span and report.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tracing::Instrument;

use super::Gates;
use crate::call::{Call, Inner, Manner};
use crate::clock::{self, Clock};
use crate::extension::Added;
use crate::{Contributor, Failure, Grant, Report, ToolKind, lock, text};

/// Which function is called, and about what.
#[derive(Clone, Copy)]
pub(super) struct Gate<'a> {
    pub contributor: Contributor,
    pub function: &'static str,
    pub tool: Option<(&'a str, ToolKind)>,
    pub manner: Manner,
}

impl<'a> Gate<'a> {
    pub(super) fn new(contributor: Contributor, function: &'static str) -> Self {
        Self { contributor, function, tool: None, manner: Manner::default() }
    }

    pub(super) fn about(self, tool: &'a str, kind: ToolKind) -> Self {
        Self { tool: Some((tool, kind)), ..self }
    }

    pub(super) fn manner(self, manner: Manner) -> Self {
        Self { manner, ..self }
    }
}

/// Why a call changes nothing.
#[derive(PartialEq, Eq)]
pub(super) enum NoAnswer {
    Failed(Failure),
    /// The extension is in shadow mode, or it needed an effect that a dry run does not allow.
    SetAside,
}

/// An answer as a [`Report`] gives it: one word, and a reason.
pub(super) type Digest<'a> = (&'static str, Option<&'a str>);

/// The digest of a rewriter's answer, which is the new value if there is one.
pub(super) fn rewritten<T>(new: &Option<T>) -> Digest<'_> {
    (if new.is_some() { "rewrite" } else { "keep" }, None)
}

impl Gates {
    /// The extensions to call at a gate, in order.
    pub(super) fn each(&self, gate: Gate<'_>) -> impl Iterator<Item = &Arc<Added>> + use<'_> {
        self.wanting(gate.contributor, gate.tool.map(|(_, kind)| kind))
    }

    /// Calls every extension at a gate whose answers change nothing.
    pub(super) async fn tell<'a, F>(&'a self, gate: Gate<'a>, run: impl Fn(Call) -> F + Send + Sync)
    where
        F: Future<Output = Result<(), Failure>> + Send + 'a,
    {
        for extension in self.each(gate) {
            // A failure is in the report.
            let _ = self.call(extension, gate, |()| ("ok", None), &run).await;
        }
    }

    /// Calls one extension. The future is boxed, so that a gate that nobody wants stays small and cheap.
    pub(super) fn call<'a, T, F>(
        &'a self,
        extension: &'a Arc<Added>,
        gate: Gate<'a>,
        digest: fn(&T) -> Digest<'_>,
        run: impl FnOnce(Call) -> F,
    ) -> BoxFuture<'a, Result<T, NoAnswer>>
    where
        T: Send + 'a,
        F: Future<Output = Result<T, Failure>> + Send + 'a,
    {
        let started = Instant::now();
        let call = self.start_call(extension, gate.manner);
        let work = run(call.clone());
        let span = tracing::info_span!(
            "extension",
            name = extension.name(),
            contributor = gate.contributor.as_str(),
            function = gate.function,
            thread = self.place.thread_id.as_deref(),
            answer = tracing::field::Empty,
            failure = tracing::field::Empty,
        );
        Box::pin(async move {
            let granted = Grant::needed_by(gate.contributor).iter().try_for_each(|grant| extension.require(grant));
            let result = match granted {
                Ok(()) => contained(&call, work).instrument(span.clone()).await,
                Err(failure) => Err(failure),
            };
            // The user runs a command, so its answer steers nothing.
            let steers = gate.contributor != Contributor::Commands;
            let shadow = extension.shadow && steers;
            let withheld = lock(&call.0.withheld).filter(|it| steers && (it.may_change_answer() || result.is_err()));
            let unknown = withheld.map(|it| it.reason(self.host.outside.dry_run));
            let (failure, (answer, reason)) = match (&unknown, &result) {
                (Some(reason), _) => (None, (Report::NOT_EVALUATED, Some(reason.as_str()))),
                (None, Ok(answer)) => (None, digest(answer)),
                (None, Err(failure)) => (Some(failure), ("failed", None)),
            };
            span.record("answer", answer).record("failure", failure.map(Failure::kind));
            if self.host.observer.is_some() || self.recorded.is_some() {
                let (rule, (log, messages, refusals)) = (call.take_rule(), call.take_notes());
                let report = Report {
                    extension: extension.name().into(),
                    contributor: gate.contributor,
                    function: gate.function,
                    place: self.place.clone(),
                    tool: gate.tool.map(|(name, _)| text::reason(name)),
                    answer,
                    reason: reason.map(text::reason).or(failure.map(Failure::to_string)),
                    rule: rule.filter(|_| failure.is_none()),
                    failure: failure.cloned(),
                    duration: started.elapsed(),
                    log,
                    messages,
                    refusals,
                    shadow,
                };
                self.recorded.iter().for_each(|recorded| lock(recorded).0.push(report.clone()));
                self.host.observer.iter().zip([report]).for_each(|(observer, report)| observer(report));
            }
            if shadow || unknown.is_some() { Err(NoAnswer::SetAside) } else { result.map_err(NoAnswer::Failed) }
        })
    }

    /// Loads and starts an extension, and calls none of its contributors.
    pub(crate) async fn try_out(&self, extension: &Arc<Added>) -> Result<(), Failure> {
        let Some(guest) = &extension.guest else { return Ok(()) };
        self.unhurried(extension, |call| async move { guest.try_out(&call).await }).await.0
    }

    /// Does work within an extension's limits. This is no gate, so compiling may take as long as it must.
    pub(crate) async fn unhurried<T, F: Future<Output = Result<T, Failure>>>(
        &self,
        extension: &Arc<Added>,
        work: impl FnOnce(Call) -> F,
    ) -> (Result<T, Failure>, Call) {
        let unhurried = Self { end: clock::after(Duration::MAX), ..self.clone() };
        let call = unhurried.start_call(extension, Manner { long: false, read_only: true });
        (contained(&call, work(call.clone())).await, call)
    }

    fn start_call(&self, extension: &Arc<Added>, manner: Manner) -> Call {
        let budget = if manner.long { extension.limits.tool_time } else { extension.limits.time };
        let (host, place, extension) = (self.host.clone(), self.place.clone(), extension.clone());
        let (clock, (notes, state_operations, waits, written, withheld)) =
            (Clock::start(budget, self.end), Default::default());
        Call(Inner { host, place, extension, manner, clock, notes, state_operations, waits, written, withheld }.into())
    }
}

/// Runs `work` within the call's time. A panic is caught, since guests have
/// been known to reach panics in the host.
async fn contained<T>(call: &Call, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let result = AssertUnwindSafe(call.0.clock.bound(work)).catch_unwind().await.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Failure::Crash(format!("a panic in the host: {}", message.unwrap_or("no message"))))
    });
    if let (Err(_), Some(guest)) = (&result, &call.extension().guest) {
        guest.doubt_code();
    }
    result.map_err(|failure| match failure {
        Failure::Error { code, message } => {
            // It is shown inside the host's own sentences, so it must start no line.
            let [code, message] = [code, message].map(|it| it.replace(['\n', '\u{2028}', '\u{2029}'], " "));
            Failure::Error { code: text::cut_middle(&text::plain(&code), 40).into(), message: text::reason(&message) }
        }
        Failure::Crash(cause) => Failure::Crash(text::reason(&cause)),
        Failure::BadResult(cause) => Failure::BadResult(text::reason(&cause)),
        Failure::Load(cause) => Failure::Load(text::reason(&cause)),
        other => other,
    })
}
