//! What a line of Gemini CLI's transcript says has happened. A message comes again whenever it grows.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use hookwell_host::{ItemKind, Tokens};
use serde::Deserialize;
use serde_json::Value;

use crate::adapter::{Line, MAX_SUBAGENTS, Notes, Spent, Transcripts, files_in, parse_if};
use crate::json::{items, text_of};

pub(super) const TRANSCRIPTS: Transcripts = Transcripts {
    folder: "tmp",
    ending: ".jsonl",
    lines: |_| Vec::new(),
    wrote: |line| line["projectHash"].is_string() || line["type"] == "gemini",
    recall,
    usage,
    message,
    subagents,
    workspace,
    unhooked: |_| Vec::new(),
};

/// A transcript is in `chats/` of a folder that names its project.
fn workspace(transcript: &Path) -> Option<PathBuf> {
    let transcript = transcript.canonicalize().ok()?;
    let chats = transcript.ancestors().find(|folder| folder.ends_with("chats"))?;
    Some(std::fs::read_to_string(chats.with_file_name(".project_root")).ok()?.trim().into())
}

fn recall(line: &Value, notes: &mut Notes) -> bool {
    match line["type"].as_str() {
        Some("user") => notes.prompt(text_of(&line["content"])),
        Some("gemini") => {
            for call in items(&line["toolCalls"]) {
                notes.call(&call["id"], call["name"].as_str(), call["args"].clone(), None);
                if let Some(part) = items(&call["result"]).first() {
                    notes.output(&call["id"], &part["functionResponse"]["response"], call["status"] == "success");
                }
            }
        }
        Some(sort) => return matches!(sort, "info" | "warning" | "error"),
        None => return ["projectHash", "$set", "$rewindTo"].iter().any(|key| line.get(key).is_some()),
    }
    true
}

fn message(line: &Value) -> Option<(ItemKind, &Value, &Value)> {
    let kind = match line["type"].as_str()? {
        "gemini" => ItemKind::Message,
        "user" => ItemKind::UserMessage,
        _ => return None,
    };
    // What was typed. The content has each `@file` put in.
    let typed = line.get("displayContent").filter(|it| !it.is_null());
    Some((kind, typed.unwrap_or(&line["content"]), &line["id"]))
}

fn usage(line: &[u8]) -> Option<Line> {
    #[derive(Deserialize)]
    struct Entry {
        id: String,
        #[serde(default)]
        timestamp: String,
        model: Option<String>,
        tokens: Counts,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Counts {
        input: u64,
        cached: u64,
        output: u64,
        thoughts: u64,
        tool: u64,
    }

    let Entry { id, timestamp, model, tokens: Counts { input, cached, output, thoughts, tool } } =
        parse_if(line, "\"tokens\"")?;
    let tokens = Tokens::new(input.saturating_add(tool), cached, output.saturating_add(thoughts), thoughts);
    let mut line = Line { spent: Some(Spent { id, time: timestamp, tokens }), ..Line::default() };
    line.config.model = model;
    Some(line)
}

/// They are in a folder that has the thread's id for its name.
fn subagents(transcript: &Path) -> Vec<PathBuf> {
    let first_line = || {
        let mut lines = BufReader::new(hookwell_host::disk::open(transcript).ok()?.take(4 << 10)).lines();
        serde_json::from_str::<Value>(&lines.next()?.ok()?).ok()
    };
    let id = first_line().and_then(|line| line["sessionId"].as_str().map(String::from));
    let id = id.filter(|id| !id.is_empty() && !id.contains(['/', '.']));
    id.map_or_else(Vec::new, |id| files_in(&transcript.with_file_name(id), 0, MAX_SUBAGENTS))
}
