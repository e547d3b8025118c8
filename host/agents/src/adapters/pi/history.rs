//! What a line of pi's transcript says has happened.

use hookwell_host::ItemKind;
use serde_json::Value;

use crate::adapter::{Line, Notes, Transcripts, parse_if, sum};
use crate::json::{items, text_of};

pub(super) const TRANSCRIPTS: Transcripts = Transcripts {
    usage,
    message,
    ..Transcripts::of("sessions", |line| line["type"] == "session" && line["cwd"].is_string(), recall)
};

fn recall(line: &Value, notes: &mut Notes) -> bool {
    let message = &line["message"];
    notes.move_to(&line["cwd"]);
    match message["role"].as_str() {
        Some("user") => notes.prompt(text_of(&message["content"])),
        Some("assistant") => {
            for call in items(&message["content"]).iter().filter(|part| part["type"] == "toolCall") {
                notes.call(&call["id"], call["name"].as_str(), call["arguments"].clone(), None);
            }
        }
        Some("toolResult") => notes.output(&message["toolCallId"], &message["content"], message["isError"] != true),
        _ => {}
    }
    line["type"].is_string()
}

fn message(line: &Value) -> Option<(ItemKind, &Value, &Value)> {
    let kind = match line["message"]["role"].as_str()? {
        "assistant" => ItemKind::Message,
        "user" => ItemKind::UserMessage,
        _ => return None,
    };
    Some((kind, &line["message"]["content"], &line["id"]))
}

fn usage(line: &[u8]) -> Option<Line> {
    let line: Value = parse_if(line, "\"usage\"")?;
    let used = line["message"].get("usage").filter(|_| line["message"]["role"] == "assistant")?;
    let counts = ["input cacheWrite", "cacheRead", "output", "reasoning"].map(|keys| sum(used, keys));
    Some(Line::of_response(&line["id"], line["timestamp"].as_str()?.into(), &line["message"]["model"], counts))
}
