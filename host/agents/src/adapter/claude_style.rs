//! The format of Claude Code's hooks, as far as other agents have taken it over. An adapter may start from it.

use std::path::PathBuf;

use hookwell_host::{
    Action, AgentEvent, Event, EventKind, EventName, EventType, Json, Mode, Opening, Response, ToolOutput, ToolRequest,
    ToolResult,
};

use super::answer::{Answer, Decoded};
use super::mentions;
use crate::json::{Fields, Pieces};

pub(crate) const MODES: [(&str, Mode); 3] =
    [("plan", Mode::Plan), ("acceptEdits", Mode::AcceptEdits), ("bypassPermissions", Mode::Unrestricted)];

/// After a tool, `output` gives the JSON of what it gave back, and whether it succeeded.
pub(crate) fn decode<'a>(
    event_type: EventType,
    fields: &Fields<'a>,
    output: impl FnOnce() -> (Option<&'a serde_json::value::RawValue>, bool),
) -> Result<Decoded, String> {
    let (first, mut pieces) = (|keys: &[&str]| keys.iter().find_map(|key| fields.text(key)), None);
    let cwd = fields.text("cwd").map(PathBuf::from);
    let request = || {
        let input = fields.raw("tool_input").map_or_else(|| serde_json::json!({}).into(), Json::from);
        let mut request =
            ToolRequest::new(fields.text("tool_use_id").unwrap_or_default(), fields.required("tool_name")?, input);
        request.cwd.clone_from(&cwd);
        Ok::<_, String>(request)
    };
    let mut event = AgentEvent::from(match event_type {
        EventType::SessionStart => EventKind::SessionStart(match fields.text("source").as_deref() {
            Some("resume") => Opening::Resume,
            Some("fork") => Opening::Fork,
            Some("compact") => Opening::Compaction,
            _ => Opening::Start,
        }),
        EventType::Prompt => {
            EventKind::Prompt(mentions::prompt(fields.required("prompt")?, &cwd.clone().unwrap_or_default()))
        }
        EventType::BeforeTool => EventKind::BeforeTool(request()?),
        EventType::Permission => request().map(|request| EventKind::Permission(request.clone(), question(&request)))?,
        EventType::AfterTool => {
            let (json, success) = output();
            let (shape, parts) = Pieces::of(json.map_or("null", |json| json.get()));
            let mut result = ToolResult::from(ToolOutput::new(parts, success));
            (result.interrupted, pieces) = (fields.get("is_interrupt") == Some(true), Some(shape));
            EventKind::AfterTool(request()?, result)
        }
        EventType::Stop => EventKind::Stop(fields.text("last_assistant_message")),
        EventType::Abort(reason) => EventKind::Abort(reason),
        EventType::Notice(name) => {
            let mut event = Event::new(name);
            event.detail = first(&["trigger", "notification_type", "agent_type"]);
            event.text = first(&["compact_summary", "message", "last_assistant_message"]);
            EventKind::Notice(event)
        }
        EventType::SessionEnd => EventKind::SessionEnd,
        _ => EventKind::Other,
    });
    (event.thread_id, event.turn_id) = (fields.text("session_id"), first(&["prompt_id", "turn_id"]));
    (event.subagent_id, event.cwd, event.config.model) = (fields.text("agent_id"), cwd, fields.text("model"));
    let mode = |word: String| MODES.iter().find(|it| it.0 == word).map_or(Mode::Default, |it| it.1);
    event.config.mode = fields.text("permission_mode").map(mode);
    Ok(Decoded { transcript: fields.text("transcript_path").map(PathBuf::from), pieces, ..event.into() })
}

/// No agent sends the text of its question, so this says the same.
fn question(request: &ToolRequest) -> String {
    let input = Fields::parse(request.input.as_str()).ok();
    let subject = input.and_then(|input| ["command", "file_path", "url"].iter().find_map(|key| input.text(key)));
    format!("Allow {}: {}?", request.name, subject.as_deref().unwrap_or(request.input.as_str()))
}

/// A handler in an agent's settings, with its timeout in seconds.
pub(crate) fn handler(command: String, timeout: u64, _: EventType) -> serde_json::Value {
    serde_json::json!({"type": "command", "command": command, "timeout": timeout})
}

/// Writes a refused prompt, a blocked stop, context, notices and a halt.
pub(crate) fn encode(response: &Response, answer: &mut Answer<'_>) {
    match (answer.event_type, response.action, answer.context.clone()) {
        (EventType::Prompt, Action::Deny, _)
        | (EventType::Stop | EventType::Notice(EventName::SubagentStop), Action::Block, _) => {
            answer.block(&response.reason)
        }
        (_, _, Some(context)) => answer.specific("additionalContext", context),
        _ => {}
    }
    if !response.notices.is_empty() && answer.event_type != EventType::Other {
        answer.set("systemMessage", response.notices.join("\n"));
    }
    if let Some(objection) = &response.halt {
        answer.set("continue", false);
        answer.set("stopReason", objection.to_string());
    }
}

impl Answer<'_> {
    pub(crate) fn block(&mut self, reason: &str) {
        let reason = self.refuse(reason);
        self.set("decision", "block");
        self.set("reason", reason);
    }

    /// Writes a denial or a question before a tool, or else any new input.
    pub(crate) fn decide_call(&mut self, response: &Response) {
        if matches!(response.action, Action::Deny | Action::Ask) {
            let denies = response.action == Action::Deny;
            let reason = if denies { self.refuse(&response.reason) } else { &response.reason };
            self.specific("permissionDecision", if denies { "deny" } else { "ask" });
            self.specific("permissionDecisionReason", reason);
        }
        let input = response.input.iter().filter(|_| response.action != Action::Deny);
        input.for_each(|it| self.specific("updatedInput", it));
    }
}
