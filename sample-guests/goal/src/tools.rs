//! What the model can do: read the goal, and end it. Nothing here makes a goal active.

use hookwell_guest::{Reply, Result, Tool, Tools, Value, call, json};

use crate::goal::Goal;
use crate::{Extension, prompts, store};

/// In characters. A note is for a status line, and the model's answer is the place for the rest.
const LONGEST_NOTE: usize = 500;

impl Tools for Extension {
    fn tools() -> Result<Vec<Tool>> {
        let status = "Shows the goal that the user set for this thread: its objective, status and token budget.";
        let complete = "Marks the user's goal as complete. Call it only when every part of the objective is done and \
            you have checked it, never because you are stuck or short of tokens.";
        let block = "Stops work on the user's goal until they resume it. Call it when you cannot go on without them: \
            for a decision, a permission or access that you lack. Hard or slow work is not blocked.";
        let summary = json!({"type": "string", "description": "What was done and how you checked it, in brief"});
        let reason = json!({"type": "string", "description": "What is in the way, and what the user must do"});
        Ok(vec![
            Tool::new("status", status, json!({"type": "object", "properties": {}})).read_only(),
            Tool::new("complete", complete, json!({"type": "object", "properties": {"summary": summary}})),
            Tool::new(
                "block",
                block,
                json!({"type": "object", "properties": {"reason": reason}, "required": ["reason"]}),
            ),
        ])
    }

    fn run_tool(name: &str, input: Value) -> Result<Reply> {
        let place = call::place();
        match (name, note(&input["reason"])) {
            _ if place.thread_id.is_none() => Ok(Reply::failure("This call is outside any thread, so it has no goal.")),
            ("status", _) => Ok(Reply::success(store::goal()?.as_ref().map_or(store::NO_GOAL.into(), prompts::report))),
            _ if place.subagent_id.is_some() => Ok(Reply::failure("Only the main agent ends the goal. Report to it.")),
            ("complete", _) => end(|goal| goal.complete(&note(&input["summary"]))),
            ("block", reason) if reason.is_empty() => Ok(Reply::failure("Give a `reason`: what must the user do?")),
            ("block", reason) => end(|goal| goal.block(&reason)),
            _ => Ok(Reply::failure(format!("There is no tool `{name}`."))),
        }
    }
}

/// Whether a call only served the goal's bookkeeping, by the name that any agent gives it.
pub(crate) fn is_own(tool: &str) -> bool {
    let name = ["mcp__hookwell__", "mcp_hookwell_"].iter().find_map(|prefix| tool.strip_prefix(prefix)).unwrap_or(tool);
    // An agent may have to load an MCP tool with ToolSearch before it can call it.
    matches!(name, "goal_status" | "goal_complete" | "goal_block" | "ToolSearch")
}

fn end(change: impl Fn(&mut Goal) -> Result<(), String>) -> Result<Reply> {
    store::update_and_show(|thread| store::request(thread, &change))
}

fn note(value: &Value) -> String {
    let words: Vec<_> = value.as_str().unwrap_or_default().split_whitespace().collect();
    words.join(" ").chars().take(LONGEST_NOTE).collect()
}
