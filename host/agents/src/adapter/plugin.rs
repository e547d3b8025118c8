//! Agents that take a plugin, and no command. Each one's `plugin.js` turns its events into the one format here, which
//! `bridge.js` describes. A plugin that an earlier Hookwell wrote may still be loaded, so this format only grows.

use std::time::Duration;

use hookwell_host::{AbortReason, Action, EventKind, EventName, EventType, Json, Response, ToolOutcome};

use super::answer::{Answer, Decoded, Used};
use super::wiring::{Entry, SettingsFile, Wiring, is_ours};
use super::{Folders, Spec, claude_style};
use crate::json::Fields;

const IMPORT: &str = "import { ask } from \"../../adapter/bridge.js\";\n";
const COMMAND: &str = "const COMMAND = ";
const HEADER: &str = "// Hookwell's plugin. `hookwell setup` writes this file, and an upgrade replaces it.\n";

pub(crate) const EVENTS: &[(&str, EventType)] = &[
    ("SessionStart", EventType::SessionStart),
    ("UserPromptSubmit", EventType::Prompt),
    ("PreToolUse", EventType::BeforeTool),
    ("PermissionRequest", EventType::Permission),
    ("PostToolUse", EventType::AfterTool),
    ("Stop", EventType::Stop),
    ("Interrupt", EventType::Abort(AbortReason::Interrupted)),
    ("StopFailure", EventType::Abort(AbortReason::Error)),
    ("PreCompact", EventType::Notice(EventName::BeforeCompaction)),
    ("SubagentStart", EventType::Notice(EventName::SubagentStart)),
    ("SubagentStop", EventType::Notice(EventName::SubagentStop)),
    ("SessionEnd", EventType::SessionEnd),
];

/// The file that holds an agent's plugin, with the bridge in place of its import.
pub(crate) fn file(spec: &Spec, folders: &Folders, wiring: &Wiring, source: &str) -> SettingsFile {
    // An agent may take every export for a plugin.
    let bridge = include_str!("bridge.js").replace("export function", "function");
    let text = with_command(&(HEADER.to_owned() + &source.replace(IMPORT, &bridge)), &wiring.plugin_command(spec));
    let path = folders.hook_file(spec, wiring.project.as_deref());
    SettingsFile { own_folder: Some(path.clone()), ..SettingsFile::new(path, vec![Entry::Plugin(text)]) }
}

/// The hook's command in a plugin's text.
pub(crate) fn command(text: &str) -> Option<String> {
    let literal = text.lines().find_map(|line| line.strip_prefix(COMMAND))?.strip_suffix(';')?;
    serde_json::from_str::<String>(literal).ok().filter(|it| is_ours(it))
}

pub(crate) fn with_command(text: &str, command: &str) -> String {
    let old = text.lines().find(|line| line.starts_with(COMMAND)).expect("the bridge has that line");
    text.replacen(old, &format!("{COMMAND}{};", serde_json::Value::from(command)), 1)
}

pub(crate) fn decode(event_type: EventType, fields: &Fields<'_>) -> Result<Decoded, String> {
    let has_ended = fields.text("hook_event_name").is_some_and(|name| name == "ToolEnded");
    let output = || (fields.raw("tool_response"), fields.get("success") != Some(false));
    let mut decoded = claude_style::decode(if has_ended { EventType::BeforeTool } else { event_type }, fields, output)?;
    if let Some(request) = decoded.event.kind.request().filter(|_| has_ended) {
        decoded.event.kind = EventKind::ToolEnded(request.clone(), ToolOutcome::Blocked);
    }
    decoded.can_ask = fields.get("can_ask") == Some(true);
    (decoded.used, decoded.timeout) =
        (fields.get("usage").map(Used::Since), fields.get("timeout_ms").map(Duration::from_millis));
    Ok(decoded)
}

pub(crate) fn encode(response: &Response, answer: &mut Answer<'_>) {
    let decision = match response.action {
        Action::Pass => None,
        Action::Allow => Some("allow"),
        Action::Ask => Some("ask"),
        Action::Deny | Action::Abort => Some("deny"),
        Action::Continue | Action::Block => Some("continue"),
    };
    if let Some(decision) = decision {
        answer.set("decision", decision);
        answer.set("reason", &response.reason);
    }
    if decision != Some("deny") {
        response.input.iter().for_each(|input| answer.set("input", input));
        if let Some((pieces, parts)) = answer.pieces.zip(response.output.as_ref()) {
            answer.set("output", pieces.with(parts).parse::<Json>().expect("only strings changed"));
        }
    }
    answer.context.take().into_iter().for_each(|context| answer.set("context", context));
    if !response.notices.is_empty() {
        answer.set("notices", &response.notices);
    }
}
