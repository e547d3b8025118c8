//! Approves shell commands that only read the workspace. The manual is `docs/extensions/auto-approve.md`.
//!
//! Every check lists what is allowed, so what nobody thought of goes to the user.
//! Only this file talks to the host, so the rest runs in native tests.

mod bounds;
mod doubt;
mod judge;
mod literal;
#[cfg(test)]
mod tests;

use hookwell_guest::{Approval, ApprovalRequest, Claim, Result, log, settings};
use no_wasi as _;

use crate::bounds::Bounds;
use crate::judge::Settings;

struct AutoApprove;

impl Approval for AutoApprove {
    fn review(request: &ApprovalRequest) -> Result<Claim> {
        // Where paths are not POSIX's, the shell may not be either.
        let Some(cwd) = request.call.cwd.as_ref().filter(|cwd| cwd.starts_with('/')) else { return Ok(Claim::Abstain) };
        let (settings, bounds) = (settings::all::<Settings>()?, Bounds::new(cwd, &guard_host::Real));
        match judge::check(request.call.command(), &settings, bounds) {
            Ok(()) => Ok(Claim::Allow),
            Err(doubt) => {
                log::debug(&format!("Left to the user: {doubt:?}"));
                Ok(Claim::Abstain)
            }
        }
    }
}

hookwell_guest::export!(AutoApprove: Approval);
