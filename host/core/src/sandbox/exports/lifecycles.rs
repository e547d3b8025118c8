//! `thread-lifecycle`, `turn-lifecycle` and `tool-lifecycle`.

use super::{call_export, no_extra, thread_config};
use crate::native::{Call, ThreadLifecycle, ToolLifecycle, TurnLifecycle, async_trait};
use crate::sandbox::Guest;
use crate::sandbox::bindings::exported::{thread_lifecycle, tool_lifecycle, turn_lifecycle};
use crate::{AbortReason, Failure, Starter, ToolOutcome, ToolRun};

fn opening(call: &Call) -> thread_lifecycle::Opening {
    thread_lifecycle::Opening { config: thread_config(&call.place().config), extra: no_extra() }
}

#[async_trait]
impl ThreadLifecycle for Guest {
    async fn thread_start(&self, call: &Call) -> Result<(), Failure> {
        call_export!(self, call, 0, thread_lifecycle.call_start(opening(call)))
    }

    async fn thread_resume(&self, call: &Call) -> Result<(), Failure> {
        call_export!(self, call, 0, thread_lifecycle.call_resume(opening(call)))
    }

    async fn thread_idle(&self, call: &Call) -> Result<(), Failure> {
        call_export!(self, call, 0, thread_lifecycle.call_idle(thread_lifecycle::Notice { extra: no_extra() }))
    }

    async fn thread_stop(&self, call: &Call) -> Result<(), Failure> {
        call_export!(self, call, 0, thread_lifecycle.call_stop(thread_lifecycle::Notice { extra: no_extra() }))
    }
}

#[async_trait]
impl TurnLifecycle for Guest {
    async fn turn_start(&self, call: &Call, starter: &Starter, prompt: Option<&str>) -> Result<(), Failure> {
        let (started_by, extension) = match starter {
            Starter::User => ("user".into(), None),
            Starter::Extension(name) => ("extension".into(), Some(name.clone())),
        };
        let turn =
            turn_lifecycle::TurnStart { started_by, extension, prompt: prompt.map(Into::into), extra: no_extra() };
        call_export!(self, call, prompt.map_or(0, str::len), turn_lifecycle.call_start(turn))
    }

    async fn turn_stop(&self, call: &Call, last_message: Option<&str>) -> Result<(), Failure> {
        let turn = turn_lifecycle::TurnStop { last_message: last_message.map(Into::into), extra: no_extra() };
        call_export!(self, call, last_message.map_or(0, str::len), turn_lifecycle.call_stop(turn))
    }

    async fn turn_abort(&self, call: &Call, reason: AbortReason) -> Result<(), Failure> {
        let turn = turn_lifecycle::TurnAbort { reason: reason.to_string(), extra: no_extra() };
        call_export!(self, call, 0, turn_lifecycle.call_abort(turn))
    }
}

fn tool_run(run: &ToolRun) -> tool_lifecycle::ToolRun {
    let ToolRun { id, name, kind, source } = run.clone();
    tool_lifecycle::ToolRun { id, name, kind: kind.to_string(), source: source.to_string(), extra: no_extra() }
}

#[async_trait]
impl ToolLifecycle for Guest {
    async fn tool_start(&self, call: &Call, run: &ToolRun) -> Result<(), Failure> {
        call_export!(self, call, 0, tool_lifecycle.call_start(tool_run(run)))
    }

    async fn tool_finish(&self, call: &Call, run: &ToolRun, outcome: ToolOutcome) -> Result<(), Failure> {
        let (status, success, handler_ran) = match outcome {
            ToolOutcome::Completed { success } => ("completed", success, true),
            ToolOutcome::Blocked => ("blocked", false, false),
            ToolOutcome::Failed { handler_ran } => ("failed", false, handler_ran),
            ToolOutcome::Aborted => ("aborted", false, false),
        };
        let outcome = tool_lifecycle::Outcome { status: status.into(), success, handler_ran, extra: no_extra() };
        call_export!(self, call, 0, tool_lifecycle.call_finish(tool_run(run), outcome))
    }
}
