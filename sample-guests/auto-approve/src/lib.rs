//! Approves shell commands that only read the workspace. The manual is `docs/extensions/auto-approve.md`.

use hookwell_guest::{Approval, ApprovalRequest, Claim, Result, call, log, settings};
use no_wasi as _;
use read_only::Settings;

struct AutoApprove;

impl Approval for AutoApprove {
    fn review(request: &ApprovalRequest) -> Result<Claim> {
        // Where paths are not POSIX's, the shell may not be either.
        let Some(cwd) = request.call.cwd.as_ref().filter(|cwd| cwd.starts_with('/')) else { return Ok(Claim::Abstain) };
        let settings = settings::all::<Settings>()?;
        match read_only::check(request.call.command(), cwd, &settings, &call::place(), &guard_host::Real) {
            Ok(()) => Ok(Claim::Allow),
            Err(doubt) => {
                log::debug(&format!("Left to the user: {doubt:?}"));
                Ok(Claim::Abstain)
            }
        }
    }
}

hookwell_guest::export!(AutoApprove: Approval);
