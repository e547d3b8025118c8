//! What a line of Droid's transcript says has happened. Its usage is in another file.

use hookwell_host::ItemKind;
use serde_json::Value;

use crate::adapter::{Notes, Transcripts};
use crate::json::text_of;

pub(super) const TRANSCRIPTS: Transcripts =
    Transcripts { message, ..Transcripts::of("sessions", |line| line["type"] == "session_start", recall) };

fn recall(line: &Value, notes: &mut Notes) -> bool {
    notes.move_to(&line["cwd"]);
    if let Some((ItemKind::UserMessage, content, _)) = message(line) {
        notes.prompt(text_of(content));
    }
    notes.parts(&line["message"]["content"]);
    line["type"].is_string()
}

/// What only the model or only the user sees was said by neither.
fn message(line: &Value) -> Option<(ItemKind, &Value, &Value)> {
    let message =
        Some(&line["message"]).filter(|it| it["visibility"].as_str().is_none_or(|it| !it.ends_with("_only")))?;
    let kind = if message["role"].as_str()? == "user" { ItemKind::UserMessage } else { ItemKind::Message };
    Some((kind, &message["content"], &line["id"]))
}
