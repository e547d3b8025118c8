//! Applies the `[[rules]]` of the user's config and of a project's file. The manual is `docs/guides/rules.md`.
//!
//! `object` finds the rules that deny or ask, and reads each one widely. `approve` reads the others narrowly.

mod approve;
mod branch;
mod command;
mod files;
mod object;
mod remote;
mod rule;

use hookwell_guest::{Approval, ApprovalRequest, Claim, Decision, Guard, Result, ToolCall};
use no_wasi as _;

struct Rules;

impl Guard for Rules {
    fn check(call: &ToolCall) -> Result<Decision> {
        Ok(object::decision(call, &rule::all()?))
    }
}

impl Approval for Rules {
    fn review(request: &ApprovalRequest) -> Result<Claim> {
        let (call, rules) = (&request.call, rule::all()?);
        let is_free = || object::decision(call, &rules) == Decision::Pass;
        Ok(match approve::by(call, &rules).filter(|_| is_free()) {
            Some(rule) => {
                hookwell_guest::call::cite(&rule.name);
                Claim::Allow
            }
            None => Claim::Abstain,
        })
    }
}

hookwell_guest::export!(Rules: Guard, Approval);
