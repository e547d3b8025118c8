//! Keeps a thread working towards the user's objective. The manual is `docs/extensions/goal.md`.
//!
//! `goal` has the rules and `prompts` the words. Neither talks to the host, so both run in native tests.

mod arguments;
mod commands;
mod goal;
mod prompts;
mod store;
#[cfg(test)]
mod tests;
mod tools;

use hookwell_guest::{
    AbortReason, Context, Fragment, Idle, IdleTurn, Moment, MomentName, Outcome, Proposal, Result, Starter,
    ThreadConfig, ThreadLifecycle, TokenUsage, ToolLifecycle, ToolRun, TurnLifecycle, TurnStart, TurnStop, Usage, call,
};
use no_wasi as _;

use crate::goal::{Goal, Status};

struct Extension;

impl ThreadLifecycle for Extension {
    fn thread_start(_: &ThreadConfig) -> Result<()> {
        // A new thread has used nothing, however many responses its first checkpoint covers.
        store::update(|thread| thread.checkpoint(0, 0))?;
        store::adopt_next()
    }

    fn thread_resume(_: &ThreadConfig) -> Result<()> {
        store::adopt_next()
    }
}

impl TurnLifecycle for Extension {
    fn turn_start(turn: &TurnStart) -> Result<()> {
        store::advance(|goal| match &turn.started_by {
            Starter::Extension(name) if name == "goal" => goal.own_turn_started(),
            Starter::User => goal.user_turn_started(),
            _ => {}
        })
    }

    fn turn_stop(_: &TurnStop) -> Result<()> {
        store::advance(|goal| goal.turn_ended(false))
    }

    fn turn_abort(reason: &AbortReason) -> Result<()> {
        store::advance(|goal| goal.turn_ended(matches!(reason, AbortReason::Interrupted | AbortReason::Replaced)))
    }
}

impl ToolLifecycle for Extension {
    fn tool_finish(run: &ToolRun, outcome: &Outcome) -> Result<()> {
        if !outcome.handler_ran() {
            return Ok(());
        }
        let is_progress = *outcome == Outcome::Completed { success: true } && !tools::is_own(&run.name);
        store::advance(|goal| goal.tool_ran(is_progress))
    }
}

impl TokenUsage for Extension {
    fn token_usage(usage: &Usage) -> Result<()> {
        store::update_and_show(|thread| thread.checkpoint(usage.last.uncached(), usage.total.uncached()))
    }
}

impl Context for Extension {
    fn context(moment: &Moment) -> Result<Vec<Fragment>> {
        // A subagent has a task of its own.
        let Some(goal) = store::goal()?.filter(|_| call::place().subagent_id.is_none()) else { return Ok(Vec::new()) };
        let text = match moment.name {
            // The turn's own prompt has just said it.
            MomentName::TurnStart if goal.in_own_turn => None,
            MomentName::ThreadStart | MomentName::Compaction | MomentName::TurnStart => {
                (goal.status == Status::Active).then(|| prompts::reminder(&goal))
            }
            MomentName::AfterTool => {
                store::update(|thread| thread.goal.as_mut().is_some_and(Goal::halt_once))?.then(|| prompts::HALT.into())
            }
            _ => None,
        };
        Ok(text.into_iter().map(Fragment::user).collect())
    }
}

impl IdleTurn for Extension {
    fn propose(_: &Idle) -> Result<Option<Proposal>> {
        Ok(store::goal()?.as_ref().and_then(prompts::next_turn).map(Proposal::Context))
    }

    fn confirm(proposal: &Proposal) -> Result<bool> {
        let Proposal::Context(prompt) = proposal else { return Ok(false) };
        store::update(|thread| {
            thread.goal.as_mut().filter(|goal| prompts::is_current(prompt, goal)).map(Goal::turn_confirmed).is_some()
        })
    }
}

hookwell_guest::export!(
    Extension: ThreadLifecycle, TurnLifecycle, ToolLifecycle, TokenUsage, Context, IdleTurn, Tools, Commands
);
