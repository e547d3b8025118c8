//! Has another family of model review what a turn changed. The manual is `docs/extensions/second-opinion.md`.
//!
//! `thread` has the rules and `prompts` the words. Neither talks to the host, so both run in native tests.

mod prompts;
#[cfg(test)]
mod tests;
mod thread;

use std::time::SystemTime;

use hookwell_guest::runner::{Request, Status};
use hookwell_guest::state::Scope;
use hookwell_guest::{
    Idle, IdleTurn, Proposal, Result, Starter, ThreadLifecycle, ToolKind, ToolLifecycle, ToolRun, TurnLifecycle,
    TurnStart, call, settings,
};

use crate::thread::Thread;

const THREAD: &str = "thread";

struct Extension;

/// Calls may run in parallel processes.
fn update<R>(change: impl FnMut(&mut Thread) -> R) -> Result<R> {
    Scope::Thread.update(THREAD, change)
}

fn waiting() -> Result<Option<Proposal>> {
    Ok(Scope::Thread.get::<Thread>(THREAD)?.and_then(|thread| thread.waiting).map(Proposal::Context))
}

impl TurnLifecycle for Extension {
    fn turn_start(turn: &TurnStart) -> Result<()> {
        let now = SystemTime::now();
        update(|thread| match &turn.started_by {
            Starter::Extension(name) if name == "second-opinion" => thread.own_turn_started(now),
            starter => thread.other_turn_started(now, *starter == Starter::User),
        })
    }
}

impl ToolLifecycle for Extension {
    fn tool_start(run: &ToolRun) -> Result<()> {
        match run.kind {
            ToolKind::Read | ToolKind::Search | ToolKind::Fetch => Ok(()),
            _ => update(Thread::tool_may_write),
        }
    }
}

impl ThreadLifecycle for Extension {
    fn thread_idle() -> Result<()> {
        let rounds = settings::get("rounds")?;
        let Some(since) = update(|thread| thread.take_due(rounds))? else { return Ok(()) };
        let (code, cause) = match Request::review().other_family().changed_since(since).run() {
            Ok(review) if review.reason.as_deref() == Some("no_changes") => return Ok(()),
            Ok(review) if review.status == Status::Completed => {
                let reviewer = review.model.unwrap_or(review.runner);
                call::show(&prompts::report(&reviewer, &review.findings));
                return update(|thread| thread.reviewed(prompts::next_turn(&review.findings)));
            }
            Ok(review) => (review.reason.unwrap_or_default(), review.detail.unwrap_or_default()),
            Err(error) => (error.code().into(), error.to_string()),
        };
        // Silence would pass for a clean review, and the same words at every turn would be noise.
        if update(|thread| thread.is_new_trouble(&code))? {
            call::show(&format!("The changes were not reviewed: {cause}"));
        }
        Ok(())
    }
}

impl IdleTurn for Extension {
    fn propose(_: &Idle) -> Result<Option<Proposal>> {
        waiting()
    }

    fn confirm(proposal: &Proposal) -> Result<bool> {
        Ok(waiting()?.as_ref() == Some(proposal))
    }
}

hookwell_guest::export!(Extension: ThreadLifecycle, TurnLifecycle, ToolLifecycle, IdleTurn);
