use hookwell_guest::state::Scope;
use hookwell_guest::{Context, Decision, Fragment, Guard, Moment, Result, ToolCall, settings, workspace};

struct Released;

impl Guard for Released {
    fn check(call: &ToolCall) -> Result<Decision> {
        Scope::Thread.set("word", &settings::get::<String>("word")?)?;
        Ok(if call.command() == "publish" { Decision::deny("Not publish.") } else { Decision::Pass })
    }
}

impl Context for Released {
    fn context(_: &Moment) -> Result<Vec<Fragment>> {
        Ok(vec![Fragment::user(workspace::read_to_string("note.txt")?)])
    }
}

hookwell_guest::export!(Released: Guard, Context);
