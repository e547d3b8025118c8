//! What a line of Qwen Code's transcript says has happened.

use hookwell_host::ItemKind;
use serde_json::Value;

use crate::adapter::{Line, Notes, Transcripts, parse_if, sum};
use crate::json::{items, text_of};

pub(super) const TRANSCRIPTS: Transcripts = Transcripts {
    usage,
    message,
    ..Transcripts::of("projects", |line| line["message"]["parts"].is_array() || line["provenance"].is_string(), recall)
};

fn recall(line: &Value, notes: &mut Notes) -> bool {
    notes.move_to(&line["cwd"]);
    if let Some((ItemKind::UserMessage, parts, _)) = message(line) {
        notes.prompt(text_of(parts));
    }
    for part in items(&line["message"]["parts"]) {
        if let Some(call) = part.get("functionCall") {
            notes.call(&call["id"], call["name"].as_str(), call["args"].clone(), None);
        }
        if let Some(result) = part.get("functionResponse") {
            notes.output(&result["id"], &result["response"], result["response"]["error"].is_null());
        }
    }
    line["type"].is_string()
}

fn message(line: &Value) -> Option<(ItemKind, &Value, &Value)> {
    let kind = match line["type"].as_str()? {
        "assistant" => ItemKind::Message,
        "user" if line["provenance"].as_str().is_none_or(|it| it == "real_user") => ItemKind::UserMessage,
        _ => return None,
    };
    Some((kind, &line["message"]["parts"], &line["uuid"]))
}

fn usage(line: &[u8]) -> Option<Line> {
    let line: Value = parse_if(line, "\"usageMetadata\"")?;
    let used = line.get("usageMetadata")?;
    let keys = ["promptTokenCount", "cachedContentTokenCount", "totalTokenCount", "thoughtsTokenCount"];
    let [input, cached, total, reasoning] = keys.map(|key| sum(used, key));
    // Providers differ in whether the count of the answer has the reasoning in it.
    let counts = [input.saturating_sub(cached), cached, total.saturating_sub(input), reasoning];
    Some(Line::of_response(&line["uuid"], line["timestamp"].as_str()?.into(), &line["model"], counts))
}
