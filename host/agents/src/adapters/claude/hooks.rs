//! How Claude Code reads its hooks, and their answers.

use std::time::Duration;

use hookwell_host::hooks::{HookAnswer, HookDecision, Occasion};
use hookwell_host::{EventName, EventType, Json, Place};
use serde_json::{Value, json};

use crate::adapter::{COMMON_FIELDS, Matching, Rules, Said, Spoken, Subject, pass_over};
use crate::json::Pieces;

pub(super) const FAILED_TOOL: &str = "PostToolUseFailure";

pub(super) const RULES: Rules = Rules {
    events: &[
        ("PreToolUse", Subject::Tool),
        ("PostToolUse", Subject::Tool),
        ("PostToolUseFailure", Subject::Tool),
        ("PermissionRequest", Subject::Tool),
        ("PermissionDenied", Subject::Tool),
        ("SessionStart", Subject::Word(&["startup", "resume", "clear", "compact", "fork"])),
        ("PreCompact", Subject::Word(&["manual", "auto"])),
        ("PostCompact", Subject::Word(&["manual", "auto"])),
        ("UserPromptSubmit", Subject::Nothing),
        ("Stop", Subject::Nothing),
        ("TeammateIdle", Subject::Nothing),
        ("TaskCreated", Subject::Nothing),
        ("TaskCompleted", Subject::Nothing),
        ("SessionEnd", Subject::Text),
        ("StopFailure", Subject::Text),
        ("Notification", Subject::Text),
        ("SubagentStart", Subject::Text),
        ("SubagentStop", Subject::Text),
        ("Setup", Subject::Text),
        ("PostToolBatch", Subject::Text),
        ("UserPromptExpansion", Subject::Text),
        ("PreModelSwitch", Subject::Text),
        ("PostModelSwitch", Subject::Text),
        ("Elicitation", Subject::Text),
        ("ElicitationResult", Subject::Text),
        ("ConfigChange", Subject::Text),
        ("WorktreeCreate", Subject::Text),
        ("WorktreeRemove", Subject::Text),
        ("InstructionsLoaded", Subject::Text),
        ("CwdChanged", Subject::Text),
        ("FileChanged", Subject::Text),
        ("DirectoryAdded", Subject::Text),
        ("MessageDisplay", Subject::Text),
    ],
    default_timeout: |event| match event {
        "UserPromptSubmit" => Duration::from_secs(30),
        "SessionEnd" => Duration::from_millis(1500),
        _ => Duration::from_secs(600),
    },
    matching: Matching::Names(&['|', ',']),
    tools: &["Bash", "Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Grep", "Glob", "WebFetch", "WebSearch"],
    other_handlers: &["http", "mcp_tool", "prompt", "agent"],
    has_args: true,
    reads_byte_order_mark: true,
    cwd_moves: true,
    path_variables: &["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"],
    unset_variables: &["GEMINI_PROJECT_DIR"],
    switch: (&["disableAllHooks"], true),
    handler_fields: &["args", "async", "onFailure"],
    shell: "/bin/sh",
    workspace_variables: &["CLAUDE_PROJECT_DIR"],
    thread_variables: &["CLAUDE_CODE_SESSION_ID"],
    own_fields,
    read,
    ..Rules::DEFAULTS
};

fn own_fields(payload: &mut Value, place: &Place, occasion: Occasion<'_>) {
    place.turn_id.iter().for_each(|id| payload["prompt_id"] = json!(id));
    let Occasion::AfterTool(request, output) = occasion else { return };
    let text = output.parts.join("\n");
    if !output.success {
        payload["error"] = text.into();
    } else if request.name == "Bash" {
        payload["tool_response"] = json!({"stdout": text, "stderr": "", "interrupted": false, "isImage": false});
    } else {
        payload["tool_response"] = text.into();
    }
}

/// JSON counts whatever the exit code, and exit 2 blocks whatever the JSON.
fn read(said: &Said<'_>, answer: &mut HookAnswer) -> Result<(), String> {
    let read = match said.spoken(said.stdout, answer) {
        Some(spoken) => validate(said, &spoken).map(|()| obey(said, &spoken, answer)),
        None => said.plain_text(answer),
    };
    if said.exit != Some(2) || matches!(answer.decision, HookDecision::Deny(_)) {
        return read;
    }
    if !said.can_block() {
        return Err(said.exit_cause());
    }
    said.block_by_exit(said.stderr, answer);
    Ok(())
}

fn validate(said: &Said<'_>, Spoken { top, specific, .. }: &Spoken<'_>) -> Result<(), String> {
    let is_one_of = |word: Option<String>, words: &[&str]| word.is_some_and(|word| words.contains(&word.as_str()));
    let cause = if let Some(key) = COMMON_FIELDS.iter().find(|key| top.has(key) && top.raw(key).is_none()) {
        format!("`{key}` is null")
    } else if top.has("decision") && !is_one_of(top.text("decision"), &["approve", "block"]) {
        "`decision` is neither \"approve\" nor \"block\"".into()
    } else if top.has("hookSpecificOutput") && !is_one_of(specific.text("hookEventName"), &[said.event]) {
        format!("`hookSpecificOutput` needs \"hookEventName\": \"{}\"", said.event)
    } else if specific.has("permissionDecision")
        && !is_one_of(specific.text("permissionDecision"), &["allow", "deny", "ask", "defer"])
    {
        "`permissionDecision` is not \"allow\", \"deny\" or \"ask\"".into()
    } else {
        return Ok(());
    };
    Err(format!("gave an answer that Claude Code ignores: {cause}"))
}

fn obey(said: &Said<'_>, spoken: &Spoken<'_>, answer: &mut HookAnswer) {
    let Spoken { top, specific, noisy } = spoken;
    answer.messages.extend(top.text("systemMessage"));
    answer.context = specific.text("additionalContext");
    answer.halt = spoken.halt().filter(|_| said.event_type != EventType::SessionStart);
    answer.decision = match top.text("decision").as_deref() {
        Some("block") if said.can_block() => HookDecision::Deny(spoken.reason()),
        Some("approve") if said.event_type == EventType::BeforeTool && !noisy => HookDecision::Allow,
        _ => HookDecision::Pass,
    };
    let own: &[&str] = match said.event_type {
        EventType::BeforeTool => {
            let reason = specific.text("permissionDecisionReason").unwrap_or_else(|| spoken.reason());
            match specific.text("permissionDecision").as_deref() {
                Some("deny") => answer.decision = HookDecision::Deny(reason),
                Some("ask") => answer.decision = HookDecision::Ask(reason),
                Some("allow") if !noisy => answer.decision = HookDecision::Allow,
                _ => {}
            }
            answer.input = specific.raw("updatedInput").map(Json::from);
            &["permissionDecision", "permissionDecisionReason", "updatedInput"]
        }
        EventType::Permission => {
            spoken.permission(answer);
            &["decision"]
        }
        EventType::AfterTool if said.event != FAILED_TOOL => {
            replace_output(said, spoken, answer);
            &["updatedToolOutput", "updatedMCPToolOutput"]
        }
        // Context keeps the model going too.
        EventType::Stop | EventType::Notice(EventName::SubagentStop) => {
            answer.decision = match (std::mem::take(&mut answer.decision), answer.context.take()) {
                (HookDecision::Deny(reason), Some(context)) => HookDecision::Deny(format!("{reason}\n{context}")),
                (decision, context) => context.map_or(decision, HookDecision::Deny),
            };
            &[]
        }
        _ => &[],
    };
    pass_over(specific, &[own, &["hookEventName", "additionalContext"]].concat(), answer);
}

/// Claude Code ignores a replacement that is not in the tool's shape, and with it what output rewriters did.
fn replace_output(said: &Said<'_>, spoken: &Spoken<'_>, answer: &mut HookAnswer) {
    let is_mcp = said.payload.text("tool_name").is_some_and(|name| name.starts_with("mcp__"));
    let for_mcp = || spoken.specific.get("updatedMCPToolOutput").filter(|_| is_mcp);
    let Some(new): Option<Value> = spoken.specific.get("updatedToolOutput").or_else(for_mcp) else { return };
    let mut response: Value = said.payload.get("tool_response").unwrap_or_default();
    if is_mcp && (new.is_array() || new.is_string()) {
        response = new;
    } else if !overlay(&mut response, new) {
        return answer
            .warnings
            .push("gave a new output that is not in the tool's own shape, so it has no effect".into());
    }
    answer.output = Some(Pieces::of(&response.to_string()).1);
    answer.response = Some(response.into());
}

/// Takes over the values that have the old one's type, and tells whether `new` itself has it.
fn overlay(old: &mut Value, new: Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => new.into_iter().for_each(|(key, value)| {
            old.get_mut(&key).map(|old| overlay(old, value));
        }),
        (old, new) if std::mem::discriminant(old) == std::mem::discriminant(&new) => *old = new,
        _ => return false,
    }
    true
}
