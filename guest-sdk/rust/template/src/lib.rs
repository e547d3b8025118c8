use hookwell_guest::{Decision, Guard, Result, ToolCall};

struct Extension;

impl Guard for Extension {
    fn check(call: &ToolCall) -> Result<Decision> {
        if call.command().contains("forbidden") {
            return Ok(Decision::deny("Commands that contain `forbidden` are not allowed."));
        }
        Ok(Decision::Pass)
    }
}

hookwell_guest::export!(Extension: Guard);
