//! Panics with the command as its message, to show that a report needs no WASI.

use hookwell_guest::{Decision, Guard, Result, ToolCall};
use no_wasi as _;

struct Panicker;

impl Guard for Panicker {
    fn check(call: &ToolCall) -> Result<Decision> {
        panic!("{}", call.command())
    }
}

hookwell_guest::export!(Panicker: Guard);
