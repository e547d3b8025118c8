//! What a message of Cline's transcript says has happened. The transcript is one JSON document.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::adapter::{Line, Notes, Transcripts, parse_if, sum};
use crate::json::{items, settings, text_of};

const ENDING: &str = ".messages.json";

pub(super) const TRANSCRIPTS: Transcripts = Transcripts {
    ending: ENDING,
    lines: |document| items(&document["messages"]).to_vec(),
    usage,
    workspace,
    ..Transcripts::of("data/sessions", |line| line["ts"].is_number() && line["role"].is_string(), recall)
};

/// A file with the name of the transcript's folder describes the session.
fn workspace(transcript: &Path) -> Option<PathBuf> {
    let folder = transcript.canonicalize().ok()?.parent()?.to_owned();
    settings(&folder.join(folder.file_name()?).with_added_extension("json"))["cwd"].as_str().map(Into::into)
}

fn recall(line: &Value, notes: &mut Notes) -> bool {
    let text = text_of(&line["content"]);
    let typed = text.strip_prefix("<user_input").and_then(|it| it.split_once('>')?.1.rsplit_once("</user_input>"));
    typed.filter(|_| line["role"] == "user").into_iter().for_each(|(prompt, _)| notes.prompt(prompt.into()));
    for part in items(&line["content"]) {
        let nth = |id: &Value, index: usize| Value::from(format!("{}#{index}", id.as_str().unwrap_or_default()));
        if part["type"] == "tool_use" && part["name"] == "run_commands" {
            let commands = items(&part["input"]["commands"]);
            if commands.is_empty() || !commands.iter().all(Value::is_string) {
                notes.partial();
                continue;
            }
            for (index, command) in commands.iter().enumerate() {
                notes.call(&nth(&part["id"], index), part["name"].as_str(), json!({"command": command}), None);
            }
        } else if notes.is_open(&nth(&part["tool_use_id"], 0)) {
            for (index, result) in items(&part["content"]).iter().enumerate() {
                notes.output(&nth(&part["tool_use_id"], index), result, result["success"] != false);
            }
        } else {
            notes.parts(&json!([part]));
        }
    }
    line["role"].is_string()
}

fn usage(line: &[u8]) -> Option<Line> {
    let line: Value = parse_if(line, "\"metrics\"")?;
    let [input, cached, output] =
        ["inputTokens", "cacheReadTokens", "outputTokens"].map(|key| sum(&line["metrics"], key));
    Some(Line::of_response(
        &line["id"],
        String::new(),
        &line["modelInfo"]["id"],
        [input.saturating_sub(cached), cached, output, 0],
    ))
}
