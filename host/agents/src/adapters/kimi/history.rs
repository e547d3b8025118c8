//! What a line of Kimi Code's transcript says has happened.

use std::path::{Path, PathBuf};

use hookwell_host::ItemKind;
use serde_json::Value;

use crate::adapter::{Line, MAX_SUBAGENTS, Notes, Transcripts, files_in, parse_if, sum};
use crate::json::{settings, text_of};

const FOLDER: &str = "sessions";

pub(super) const TRANSCRIPTS: Transcripts = Transcripts {
    ending: "wire.jsonl",
    usage,
    message,
    subagents,
    workspace: |path| {
        settings(&path.canonicalize().ok()?.ancestors().nth(3)?.join("state.json"))["cwd"].as_str().map(Into::into)
    },
    ..Transcripts::of(FOLDER, |line| line["type"] == "metadata" && line["protocol_version"].is_string(), recall)
};

/// No event names the transcript. It is in a folder of the thread's, in one of its workspace's.
pub(super) fn find(own_folder: &Path, thread: &str) -> Option<PathBuf> {
    let workspaces = hookwell_host::files::paths_in(&own_folder.join(FOLDER)).filter(|_| !thread.contains(['/', '.']));
    workspaces.map(|it| it.join(thread).join("agents/main/wire.jsonl")).find(|it| it.is_file())
}

fn subagents(transcript: &Path) -> Vec<PathBuf> {
    let all = transcript.ancestors().nth(2).map(|agents| files_in(agents, 1, MAX_SUBAGENTS));
    all.into_iter().flatten().filter(|it| it != transcript).collect()
}

fn recall(line: &Value, notes: &mut Notes) -> bool {
    let event = &line["event"];
    match (event["type"].as_str(), message(line)) {
        (Some("tool.call"), _) => notes.call(&event["toolCallId"], event["name"].as_str(), event["args"].clone(), None),
        (Some("tool.result"), _) => {
            notes.output(&event["toolCallId"], &event["result"]["output"], event["result"]["isError"] != true)
        }
        (_, Some((ItemKind::UserMessage, parts, _))) => notes.prompt(text_of(parts)),
        _ => {}
    }
    line["type"].is_string()
}

fn message(line: &Value) -> Option<(ItemKind, &Value, &Value)> {
    match (line["type"].as_str()?, &line["event"]) {
        ("turn.prompt", _) if line["origin"]["kind"] == "user" => {
            Some((ItemKind::UserMessage, &line["input"], &line["promptId"]))
        }
        (_, event) if event["type"] == "content.part" => {
            Some((ItemKind::Message, event["part"].get("text")?, &event["uuid"]))
        }
        _ => None,
    }
}

fn usage(line: &[u8]) -> Option<Line> {
    let line = parse_if::<Value>(line, "\"usage.record\"").filter(|it| it["type"] == "usage.record")?;
    let counts =
        ["inputOther inputCacheCreation", "inputCacheRead", "output", ""].map(|keys| sum(&line["usage"], keys));
    let time = jiff::Timestamp::from_millisecond(line["time"].as_i64()?).ok()?;
    Some(Line::of_response(&line["time"], format!("{time:.3}"), &line["model"], counts))
}
