use hookwell_guest::{Decision, Guard, Result, ToolCall};

struct Extension;

impl Guard for Extension {
    fn check(call: &ToolCall) -> Result<Decision> {
        if call.runs()?.iter().any(|run| run.program == "forbidden") {
            return Ok(Decision::deny("Running `forbidden` is not allowed."));
        }
        Ok(Decision::Pass)
    }
}

hookwell_guest::export!(Extension: Guard);
