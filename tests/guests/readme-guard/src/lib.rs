use hookwell_guest::{Decision, Guard, Result, ToolCall};

struct NoPublish;

impl Guard for NoPublish {
    fn check(call: &ToolCall) -> Result<Decision> {
        if call.runs()?.iter().any(|run| run.program == "npm" && run.args.iter().any(|arg| arg == "publish")) {
            return Ok(Decision::deny("Releases are made by CI. Push a tag instead."));
        }
        Ok(Decision::Pass)
    }
}

hookwell_guest::export!(NoPublish: Guard);
