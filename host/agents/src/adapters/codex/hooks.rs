//! How Codex reads its hooks, and their answers.

use std::time::Duration;

use hookwell_host::hooks::{HookAnswer, HookDecision, Occasion};
use hookwell_host::{EventType, Json, Place};
use serde_json::{Value, json};

use crate::adapter::{COMMON_FIELDS, Matching, Rules, Said, Spoken, Subject, excerpt};

pub(super) const RULES: Rules = Rules {
    events: &[
        ("PreToolUse", Subject::Tool),
        ("PostToolUse", Subject::Tool),
        ("PermissionRequest", Subject::Tool),
        ("SessionStart", Subject::Word(&["startup", "resume", "clear", "compact", "fork"])),
        ("PreCompact", Subject::Word(&["manual", "auto"])),
        ("PostCompact", Subject::Word(&["manual", "auto"])),
        ("UserPromptSubmit", Subject::Nothing),
        ("Stop", Subject::Nothing),
        ("SessionEnd", Subject::Text),
        ("SubagentStart", Subject::Text),
        ("SubagentStop", Subject::Text),
        ("Interrupt", Subject::Text),
    ],
    default_timeout: |event| Duration::from_secs(if event == "SessionEnd" { 1 } else { 600 }),
    matching: Matching::Names(&['|']),
    tools: &["Bash", "apply_patch", "Edit", "Write", "view_image"],
    other_handlers: &["mcp_tool", "prompt", "agent"],
    settings_keys: &["state"],
    only_top_keys: Some(&["hooks", "description"]),
    runs_duplicates: true,
    cwd_moves: true,
    path_variables: &["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    unset_variables: &["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CODEX_PROJECT_DIR"],
    switch: (&["features", "hooks"], false),
    handler_fields: &["async", "additionalContextLimit"],
    aliases: &[("apply_patch", "Edit"), ("apply_patch", "Write")],
    has_javascript_regex: false,
    own_fields,
    read,
    ..Rules::DEFAULTS
};

fn own_fields(payload: &mut Value, place: &Place, occasion: Occasion<'_>) {
    place.turn_id.iter().for_each(|id| payload["turn_id"] = json!(id));
    if let Occasion::AfterTool(_, output) = occasion {
        payload["tool_response"] = output.parts.join("\n").into();
    }
}

/// JSON counts only at exit 0, and exit 2 blocks only with a reason.
fn read(said: &Said<'_>, answer: &mut HookAnswer) -> Result<(), String> {
    match said.exit {
        Some(2) if said.event_type.can_block() && !said.stderr.trim().is_empty() => {
            said.block_by_exit(said.stderr, answer)
        }
        Some(0) => match said.spoken(said.stdout, answer) {
            Some(spoken) => {
                obey(said, &spoken, answer).map_err(|cause| format!("gave an answer that Codex ignores: {cause}"))?
            }
            None => said.plain_text(answer)?,
        },
        _ => return Err(said.exit_cause()),
    }
    // After a tool, a block or a halt only takes the output's place.
    if said.event_type == EventType::AfterTool {
        let blocked =
            if let HookDecision::Deny(reason) = std::mem::take(&mut answer.decision) { Some(reason) } else { None };
        answer.output = answer.halt.take().or(blocked).map(|text| vec![text]);
        answer.withholds = answer.output.is_some();
    }
    Ok(())
}

fn obey(said: &Said<'_>, spoken: &Spoken<'_>, answer: &mut HookAnswer) -> Result<(), String> {
    let Spoken { top, specific, .. } = spoken;
    let own: &[&str] = match said.event_type {
        EventType::BeforeTool => {
            &["permissionDecision", "permissionDecisionReason", "updatedInput", "additionalContext"]
        }
        EventType::Permission => &["decision"],
        _ if said.takes_context => &["additionalContext"],
        _ => &[],
    };
    let unknown = top.keys().find(|key| !COMMON_FIELDS.contains(key));
    if let Some(key) = unknown.or(specific.keys().find(|key| *key != "hookEventName" && !own.contains(key))) {
        return Err(format!("it does not know `{}` at {}", excerpt(key), said.event));
    }
    if top.raw("hookSpecificOutput").is_some() && specific.text("hookEventName").is_none() {
        return Err("`hookSpecificOutput` needs `hookEventName`".into());
    }
    let about_a_call = matches!(said.event_type, EventType::BeforeTool | EventType::Permission);
    if about_a_call && (spoken.halt().is_some() || top.get("suppressOutput") == Some(true)) {
        return Err(format!("it takes no `continue` or `suppressOutput` at {}", said.event));
    }
    let denial = |reason: Option<String>| reason.map(HookDecision::Deny).ok_or("a denial needs a reason");
    answer.input = specific.raw("updatedInput").map(Json::from);
    answer.decision = match (specific.text("permissionDecision").as_deref(), top.text("decision").as_deref()) {
        (Some("deny"), None | Some("block")) => denial(specific.text("permissionDecisionReason"))?,
        // It only carries a rewrite, and skips no approval.
        (Some("allow"), None) => HookDecision::Pass,
        (None, _) if answer.input.is_some() => {
            return Err("`updatedInput` needs \"permissionDecision\": \"allow\"".into());
        }
        (None, Some("block")) if said.can_block() => denial(top.text("reason"))?,
        (None, None) => HookDecision::Pass,
        (Some(word), _) | (None, Some(word)) => {
            return Err(format!("it takes no {:?} at {}", excerpt(word), said.event));
        }
    };
    answer.messages.extend(top.text("systemMessage"));
    (answer.context, answer.halt) = (specific.text("additionalContext"), spoken.halt());
    if said.event_type == EventType::Permission {
        spoken.permission(answer);
        if answer.input.is_some() || answer.halt.is_some() {
            return Err("it takes no `updatedInput` or `interrupt` at PermissionRequest".into());
        }
    }
    Ok(())
}
