//! How Gemini CLI reads its hooks, and their answers.

use std::collections::BTreeMap;
use std::time::Duration;

use hookwell_host::hooks::{HookAnswer, HookDecision, Occasion};
use hookwell_host::text::quote;
use hookwell_host::{EventType, Json, Place};
use serde_json::{Value, json};

use crate::adapter::{Rules, Said, Spoken, Subject, excerpt, pass_over};

pub(super) const RULES: Rules = Rules {
    events: &[
        ("BeforeTool", Subject::Tool),
        ("AfterTool", Subject::Tool),
        ("SessionStart", Subject::Word(&["startup", "resume", "clear"])),
        ("SessionEnd", Subject::Word(&["exit", "clear", "logout", "prompt_input_exit", "other"])),
        ("PreCompress", Subject::Word(&["manual", "auto"])),
        ("BeforeAgent", Subject::Nothing),
        ("AfterAgent", Subject::Nothing),
        ("BeforeModel", Subject::Nothing),
        ("AfterModel", Subject::Nothing),
        ("BeforeToolSelection", Subject::Nothing),
        ("Notification", Subject::Nothing),
    ],
    timeout_unit: Duration::from_millis(1),
    tools: &[
        "run_shell_command",
        "read_file",
        "read_many_files",
        "write_file",
        "replace",
        "grep_search",
        "glob",
        "web_fetch",
    ],
    settings_keys: &["enabled", "disabled", "notifications"],
    reads_comments: true,
    switch: (&["hooksConfig", "enabled"], false),
    handler_fields: &["name", "env"],
    stays,
    command_line,
    workspace_variables: &["GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"],
    thread_variables: &["GEMINI_SESSION_ID"],
    own_fields,
    read,
    ..Rules::DEFAULTS
};

fn stays(settings: &Value, event: &str, handler: &Value) -> Option<String> {
    let name = handler.get("name").unwrap_or(&handler["command"]);
    let lists = [&settings["hooksConfig"]["disabled"], &settings["hooks"]["disabled"]];
    if lists.iter().any(|list| list.as_array().is_some_and(|names| names.contains(name))) {
        return Some("it is disabled".into());
    }
    let chained = settings["hooks"][event].as_array()?.iter().any(|group| group["sequential"] == true);
    chained.then(|| format!("with `sequential`, the hooks of {event} run one after another"))
}

/// It writes its variables' values into the line, quoted.
fn command_line(line: &str, variables: &BTreeMap<String, String>) -> String {
    let mut pieces = line.split('$');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |line, piece| {
        let filled = variables.iter().find_map(|(name, value)| Some(quote(value) + piece.strip_prefix(name)?));
        line + &filled.unwrap_or_else(|| format!("${piece}"))
    })
}

fn own_fields(payload: &mut Value, _: &Place, occasion: Occasion<'_>) {
    payload["timestamp"] = format!("{:.3}", jiff::Timestamp::now()).into();
    match occasion {
        Occasion::Stop { last_message, .. } => payload["prompt_response"] = last_message.unwrap_or_default().into(),
        Occasion::AfterTool(_, output) => {
            let text = output.parts.join("\n");
            payload["tool_response"] = json!({"llmContent": text, "returnDisplay": text});
            if !output.success {
                payload["tool_response"]["error"] = json!({"message": text});
            }
        }
        _ => {}
    }
}

/// It reads stdout, or else stderr. JSON counts whatever the exit code, and text blocks at any code above 1.
fn read(said: &Said<'_>, answer: &mut HookAnswer) -> Result<(), String> {
    let text = if said.stdout.trim().is_empty() { said.stderr.trim() } else { said.stdout.trim() };
    match (said.spoken(text, answer), said.exit) {
        (Some(spoken), _) => obey(said, &spoken, answer),
        (None, Some(0)) if text.starts_with('{') => return Err(format!("printed broken JSON: {}", excerpt(text))),
        (None, Some(0)) => answer.messages.extend((!text.is_empty()).then(|| text.into())),
        (None, Some(2..)) if said.can_block() && !text.is_empty() => said.block_by_exit(text, answer),
        (None, _) => return Err(said.exit_cause()),
    }
    if let (EventType::AfterTool, HookDecision::Deny(reason)) = (said.event_type, answer.decision.clone()) {
        (answer.output, answer.withholds, answer.decision) = (Some(vec![reason]), true, HookDecision::Pass);
    }
    answer.context.take_if(|_| !said.takes_context);
    Ok(())
}

fn obey(said: &Said<'_>, spoken: &Spoken<'_>, answer: &mut HookAnswer) {
    let Spoken { top, specific, .. } = spoken;
    answer.messages.extend(top.text("systemMessage"));
    answer.context = specific.text("additionalContext");
    answer.halt = spoken.halt().filter(|_| said.can_block());
    answer.decision = match top.text("decision").as_deref() {
        Some("block" | "deny") if said.can_block() => {
            HookDecision::Deny(top.text("stopReason").unwrap_or_else(|| spoken.reason()))
        }
        Some("ask") if said.event_type == EventType::BeforeTool => {
            HookDecision::Ask(answer.messages.pop().unwrap_or_else(|| spoken.reason()))
        }
        _ => HookDecision::Pass,
    };
    answer.input = specific.raw("tool_input").filter(|_| said.event_type == EventType::BeforeTool).map(Json::from);
    let own = if said.event_type == EventType::BeforeTool { "tool_input" } else { "additionalContext" };
    pass_over(specific, &["hookEventName", own], answer);
}
