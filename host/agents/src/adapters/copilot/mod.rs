//! GitHub Copilot CLI. It has a format of its own, and one like Claude Code's for hooks whose events are spelt so.
//! It obeys its own answers in both.

mod health;
mod spec;

use hookwell_host::{Action, EventKind, EventType, Response, ToolKind, ToolRequest, Toolset};
use serde_json::{Value, json};

use self::spec::{CLAUDE_NAMES, FAILED_TOOL, SPEC};
use crate::adapter::{
    Adapter, Answer, Decoded, Folders, Layout, Refusal, SettingsFile, Spec, Wiring, claude_style, replacement,
};
use crate::json::Fields;

pub(super) struct Copilot;

const FIELDS: &[(&str, &str)] = &[
    ("sessionId", "session_id"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("toolInput", "tool_input"),
    ("toolResult", "tool_result"),
    ("agentId", "agent_id"),
    ("agentType", "agent_type"),
    ("parentAgentId", "parent_agent_id"),
    ("response", "last_assistant_message"),
];

/// Most events do not carry their name. The first of these fields that one has tells it.
const NAMES: [(&str, &str); 10] = [
    ("toolResult", "postToolUse"),
    ("error", FAILED_TOOL),
    ("toolName", "preToolUse"),
    ("prompt", "userPromptSubmitted"),
    ("source", "sessionStart"),
    ("response", "subagentStop"),
    ("stopReason", "agentStop"),
    ("agentName", "subagentStart"),
    ("reason", "sessionEnd"),
    ("trigger", "preCompact"),
];

impl Adapter for Copilot {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    /// Claude Code sends no time. VS Code does, with an id for each call and a transcript.
    fn detect(&self, fields: &Fields<'_>) -> bool {
        let has = |keys: &[&str]| keys.iter().any(|key| fields.has(key));
        let is_anothers = has(&["permission_mode", "tool_use_id", "hookEventName", "cursor_version"])
            || (fields.has("transcript_path") && !has(&["stop_reason", "custom_instructions"]));
        fields.has("timestamp") && !is_anothers
    }

    fn event_name(&self, fields: &Fields<'_>) -> Option<String> {
        let Some(name) = fields.text("hookName").or_else(|| fields.text("hook_event_name")) else {
            let is_its =
                |&&(key, name): &&(&str, &str)| fields.has(key) && (name != FAILED_TOOL || fields.has("toolName"));
            return NAMES
                .iter()
                .find(is_its)
                .map(|it| it.1)
                .or(fields.has("error").then_some("errorOccurred"))
                .map(Into::into);
        };
        Some(match name.as_str() {
            "UserPromptSubmit" => "userPromptSubmitted".into(),
            "Stop" => "agentStop".into(),
            _ => SPEC.events.iter().find(|it| it.0.eq_ignore_ascii_case(&name)).map_or(name, |it| it.0.into()),
        })
    }

    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        let fields = fields.renamed(FIELDS);
        let result = fields.object("tool_result").map(|it| it.renamed(&[("textResultForLlm", "text_result_for_llm")]));
        let text = result.as_ref().and_then(|it| it.raw("text_result_for_llm"));
        let mut decoded =
            claude_style::decode(event_type, &fields, || (text.or(fields.raw("error")), result.is_some()))?;
        let event = &mut decoded.event;
        // A subagent has a session id of its own.
        event.thread_id = fields.text("parent_agent_id").or(event.thread_id.take());
        match &mut event.kind {
            EventKind::BeforeTool(request) => normalise(request),
            EventKind::AfterTool(request, ran) => {
                normalise(request);
                // A command that fails counts as a success, with its exit code in the text.
                let end = ran.output.parts.last().and_then(|text| text.trim_end().rsplit_once(" with exit code "));
                ran.output.success &= !(request.name == "bash" && end.is_some_and(|(_, code)| code != "0>"));
                ran.replaceable = result.is_some();
            }
            EventKind::Permission(request, _) => {
                request.name = request.name.replace('/', "-");
                // A request about files names neither the call's tool nor its arguments, so it is left to the user.
                if !matches!(SPEC.tools.kind(&request.name), ToolKind::Shell | ToolKind::Mcp) {
                    event.kind = EventKind::Other;
                }
            }
            _ => {}
        }
        Ok(decoded)
    }

    /// It never refuses by the exit code, after which the model would not be told why.
    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        let Response { action, reason, notices, .. } = response;
        let mut unshown = notices.clone();
        match (answer.event_type, action) {
            (EventType::Prompt, Action::Deny) => {
                answer.block(&[vec![reason.clone()], std::mem::take(&mut unshown)].concat().join("\n"))
            }
            (EventType::BeforeTool, Action::Deny | Action::Ask) => {
                answer.set("permissionDecision", if *action == Action::Deny { "deny" } else { "ask" });
                answer.set("permissionDecisionReason", reason);
            }
            (EventType::Permission, Action::Allow) => answer.set("behavior", "allow"),
            (EventType::Permission, Action::Deny | Action::Abort) => {
                answer.set("behavior", "deny");
                answer.set("message", reason);
                answer.set("interrupt", *action == Action::Abort);
            }
            (EventType::AfterTool, _) => {
                replacement(response).iter().for_each(|text| answer.set("modifiedResult", result(text)));
                if *action == Action::Block {
                    answer.context = Some(answer.context.take().map_or(reason.clone(), |it| format!("{reason}\n{it}")));
                }
            }
            (_, Action::Continue | Action::Block) => answer.block(reason),
            _ => {}
        }
        match response.input.as_ref().filter(|_| answer.event_type == EventType::BeforeTool && *action != Action::Deny)
        {
            Some(input) if answer.tool == "apply_patch" => {
                answer.set("modifiedArgs", &input.parse::<Value>().unwrap_or_default()["input"])
            }
            Some(input) => answer.set("modifiedArgs", input),
            None => {}
        }
        answer.context.take().into_iter().for_each(|context| answer.set("additionalContext", context));
        // It shows the user only a line of progress, and takes that for no answer.
        if answer.top.is_empty() && !unshown.is_empty() {
            answer.set("type", "progress");
            answer.set("message", std::mem::take(&mut unshown).join("\n"));
        }
        (answer.printed.refusal, answer.printed.unshown) = (None, unshown);
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        // VS Code runs this hook too, and reads other fields.
        let refusal = Refusal::Print(|event, reason| match event {
            EventType::Prompt => json!({"decision": "block", "reason": reason, "continue": false}),
            EventType::BeforeTool => {
                let mut denial = json!({"permissionDecision": "deny", "permissionDecisionReason": reason});
                denial["hookSpecificOutput"] = denial.clone();
                denial
            }
            _ => json!({"modifiedResult": result(reason)}),
        });
        let hooks = wiring.hooks(
            &SPEC,
            refusal,
            |bash, timeout, _| json!({"type": "command", "bash": bash, "timeoutSec": timeout}),
        );
        let hooks = SettingsFile {
            layout: Layout::Flat,
            ..SettingsFile::new(folders.hook_file(&SPEC, wiring.project.as_deref()), hooks)
        };
        let server = wiring.server("mcpServers", [("type", json!("local")), ("tools", json!(["*"]))]);
        vec![
            hooks,
            SettingsFile::new(
                wiring.either(".github/mcp.json", folders.of(&SPEC).join("mcp-config.json")),
                vec![server],
            ),
        ]
    }
}

fn result(text: &str) -> Value {
    json!({"resultType": "success", "textResultForLlm": text})
}

/// Gives a call its own name, and its arguments as an object. A patch comes as bare text.
fn normalise(request: &mut ToolRequest) {
    if let Some((_, own)) = CLAUDE_NAMES.iter().find(|it| it.0 == request.name) {
        request.name = (*own).into();
    }
    match request.input.parse::<String>() {
        Ok(text) if Fields::parse(&text).is_ok() => request.input = text.parse().unwrap_or(request.input.clone()),
        Ok(text) if matches!(&*request.name, "edit" | "apply_patch") => {
            (request.name, request.input) = ("apply_patch".into(), json!({"input": text}).into());
        }
        _ => {}
    }
}
