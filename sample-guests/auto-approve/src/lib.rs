//! Approves shell commands that only read the workspace. The manual is `docs/extensions/auto-approve.md`.
//!
//! Every check lists what is allowed, so what nobody thought of goes to the user.
//! Only this file talks to the host, so the rest runs in native tests.
//!
//! `parse` and `words` read a line into a `tree`. `judge` follows its control flow, `expand` and `glob` give words
//! their values, and `simple` checks each command, with `names` and `find` for those that run another. `bounds` knows
//! what may be read.

mod bounds;
mod doubt;
mod expand;
mod find;
mod glob;
mod judge;
mod names;
mod parse;
mod simple;
#[cfg(test)]
mod tests;
mod tree;
mod words;

use hookwell_guest::{Approval, ApprovalRequest, Claim, Result, call, log, settings};
use no_wasi as _;

use crate::judge::Settings;

struct AutoApprove;

impl Approval for AutoApprove {
    fn review(request: &ApprovalRequest) -> Result<Claim> {
        // Where paths are not POSIX's, the shell may not be either.
        let Some(cwd) = request.call.cwd.as_ref().filter(|cwd| cwd.starts_with('/')) else { return Ok(Claim::Abstain) };
        let settings = settings::all::<Settings>()?;
        match judge::check(request.call.command(), cwd, &settings, &call::place(), &guard_host::Real) {
            Ok(()) => Ok(Claim::Allow),
            Err(doubt) => {
                log::debug(&format!("Left to the user: {doubt:?}"));
                Ok(Claim::Abstain)
            }
        }
    }
}

hookwell_guest::export!(AutoApprove: Approval);
