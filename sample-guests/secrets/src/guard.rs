//! Judges a tool call by what it would write or print.

use std::collections::BTreeSet;

use hookwell_guest::{Decision, Value};

use guard_host::Host;

use crate::settings::Settings;
use crate::{marker, scan, shell, shown};

/// The agents' own tools that only carry words to the user, a plan or a subagent.
const TALKING_TOOLS: [&str; 14] = [
    "Agent",
    "AskUserQuestion",
    "ExitPlanMode",
    "SendMessage",
    "Task",
    "TaskCreate",
    "TaskUpdate",
    "TodoWrite",
    "ask_user",
    "request_user_input",
    "send_input",
    "spawn_agent",
    "update_plan",
    "write_todos",
];

/// What a tool call does, as far as this extension cares.
pub(crate) enum Action<'a> {
    Edits(Vec<Edit<'a>>),
    /// A line, and the folder that it starts in.
    Shell(&'a str, &'a str),
    /// Any other tool, with its input as JSON.
    Tool {
        name: &'a str,
        input: &'a str,
    },
}

pub(crate) struct Edit<'a> {
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
    pub(crate) old: Option<&'a str>,
}

pub(crate) fn judge(action: &Action, host: &dyn Host, settings: &Settings) -> Decision {
    let key = written_key(action, host, settings).map(|kind| (settings.write_key, key_reason(kind)));
    let marker = written_marker(action).map(|kind| (settings.write_marker, marker_reason(kind)));
    let shown = match action {
        Action::Shell(command, _) if settings.print_secret.action != guard_host::Action::Pass => {
            shown::reason(command, host)
        }
        _ => None,
    };
    let shown = shown.map(|reason| (settings.print_secret, reason));
    let strictest = shown.into_iter().chain(key).chain(marker).max_by_key(|(rule, _)| rule.action);
    strictest.map_or(Decision::Pass, |(rule, reason)| rule.decide(reason, host))
}

fn written_key(action: &Action, host: &dyn Host, settings: &Settings) -> Option<&'static str> {
    // A key belongs in an env file that git does not take.
    let is_for_keys = |path: &str| {
        let is_private = || host.status(path).is_some_and(|it| it.ignored && !it.tracked);
        hookwell_shell::path::name(path).starts_with(".env") && host.is_credential(path) && is_private()
    };
    match action {
        Action::Edits(edits) => (edits.iter())
            .filter(|edit| !host.lists_path("allow-paths", edit.path) && !is_for_keys(edit.path))
            .find_map(|edit| new_key(edit.text, edit.old.unwrap_or_default(), settings)),
        Action::Shell(command, cwd) => shell::written(command, cwd, is_for_keys, |text| new_key(text, "", settings)),
        Action::Tool { name, input } if writes_files(name) => {
            let (mut new, mut old) = (String::new(), String::new());
            match input.parse() {
                Ok(input) => collect_strings(&input, &mut new, &mut old),
                Err(_) => new.push_str(input),
            }
            new_key(&new, &old, settings)
        }
        Action::Tool { .. } => None,
    }
}

/// A marker in the old text excuses nothing: an agent that matches edits
/// loosely would find the line with the real key, and replace it.
fn written_marker(action: &Action) -> Option<&'static str> {
    match action {
        Action::Edits(edits) => edits.iter().find_map(|edit| marker::find(edit.text)),
        Action::Shell(command, cwd) => shell::written(&marker::unbracketed(command), cwd, |_| false, marker::find),
        Action::Tool { name, .. } if TALKING_TOOLS.contains(name) => None,
        Action::Tool { input, .. } => marker::find(input),
    }
}

/// The kind of the first key in `text` that is not in `old` too.
fn new_key(text: &str, old: &str, settings: &Settings) -> Option<&'static str> {
    let known: BTreeSet<_> = scan::keys(old, settings).into_iter().map(|key| &old[key.span]).collect();
    scan::keys(text, settings).into_iter().find(|key| !known.contains(&text[key.span.clone()])).map(|key| key.kind)
}

/// Nothing but its name says what an MCP tool does. Most that take a key only use it.
fn writes_files(tool: &str) -> bool {
    let name = tool.rsplit("__").next().unwrap_or(tool).to_ascii_lowercase();
    let has = |words: &[&str]| name.split(['_', '-', '.']).any(|part| words.iter().any(|word| part.starts_with(word)));
    !TALKING_TOOLS.contains(&tool)
        && (has(&["write", "edit", "multiedit", "notebookedit", "patch", "replace"])
            || has(&["file"]) && has(&["append", "create", "push", "put", "save", "update", "upload"]))
}

/// Sorts the strings of an input into those under a field such as `oldText`, and the rest.
fn collect_strings(value: &Value, new: &mut String, old: &mut String) {
    match value {
        Value::String(text) => new.extend([text, "\n"]),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, new, old)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match field.as_str() {
                    Some(text) if name.starts_with("old") => old.extend([text, "\n"]),
                    _ => collect_strings(field, new, old),
                }
            }
        }
        _ => {}
    }
}

fn key_reason(kind: &str) -> String {
    format!(
        "This would write a key ({kind}) into a file. Have the code read it from an environment variable or a secret \
         store, and ask the user to put it there. For a test or an example, use a placeholder with EXAMPLE in it."
    )
}

fn marker_reason(kind: &str) -> String {
    format!(
        "This would write a redaction marker, which stands for a real key ({kind}) that was hidden from you. The key \
         is still in its place, and the marker would destroy it. Make a smaller edit that leaves the key's lines \
         out, or ask the user to make the change."
    )
}
