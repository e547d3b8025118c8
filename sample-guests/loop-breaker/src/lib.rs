//! Stops an agent that runs one command again and again, to the same effect. It warns the model first, and denies
//! only once, so a command that is meant to poll can go on.

use std::hash::{DefaultHasher, Hash, Hasher};

use hookwell_guest::state::Scope;
use hookwell_guest::{Context, Decision, Fragment, Guard, Moment, Result, ToolCall, ToolKind, call, settings};
use serde::{Deserialize, Serialize};

struct LoopBreaker;

/// The last calls, which were all alike. Digests keep commands and output out of the state.
#[derive(Default, Serialize, Deserialize)]
struct Streak {
    command: u64,
    output: u64,
    length: u32,
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Each subagent has a streak of its own.
fn key() -> String {
    call::place().subagent_id.unwrap_or("main".into())
}

impl Guard for LoopBreaker {
    fn check(call: &ToolCall) -> Result<Decision> {
        let (repeats, command): (u32, _) = (settings::get("repeats")?, digest((call.command(), &call.cwd)));
        let is_stuck = Scope::Turn.update(&key(), |streak: &mut Streak| {
            let is_stuck = streak.command == command && streak.length >= repeats;
            // Any other call, such as an edit, may change what the command does.
            if is_stuck || streak.command != command {
                *streak = Streak::default();
            }
            is_stuck
        })?;
        Ok(if is_stuck {
            Decision::deny(format!("This command gave the same output {repeats} times in a row. Try another way."))
        } else {
            Decision::Pass
        })
    }
}

impl Context for LoopBreaker {
    fn context(moment: &Moment) -> Result<Vec<Fragment>> {
        let (Some(call @ ToolCall { kind: ToolKind::Shell, .. }), Some(output)) = (&moment.call, &moment.output) else {
            return Ok(Vec::new());
        };
        let (command, output) = (digest((call.command(), &call.cwd)), digest(&output.parts));
        let length = Scope::Turn.update(&key(), |streak: &mut Streak| {
            let before = if (streak.command, streak.output) == (command, output) { streak.length } else { 0 };
            *streak = Streak { command, output, length: before + 1 };
            streak.length
        })?;
        let warning = || Fragment::user(format!("That is the same output {length} times in a row."));
        Ok(Vec::from_iter((length >= settings::get("repeats")?).then(warning)))
    }
}

hookwell_guest::export!(LoopBreaker: Guard, Context);
