//! Denies a call unless a command succeeds.

use hookwell_guest::{Decision, Guard, Result, ToolCall, exec};

struct Linter;

impl Guard for Linter {
    fn check(_: &ToolCall) -> Result<Decision> {
        Ok(if exec::Command::new("lint").run()?.success() { Decision::Pass } else { Decision::deny("It fails.") })
    }
}

hookwell_guest::export!(Linter: Guard);
