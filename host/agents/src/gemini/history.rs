//! What a line of Gemini CLI's transcript says has happened. A message comes again whenever it grows.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::history::{Notes, items, text_of};

/// A transcript is in `chats/` of a folder that names its project.
pub(super) fn workspace_beside(transcript: &Path) -> Option<PathBuf> {
    let transcript = transcript.canonicalize().ok()?;
    let chats = transcript.ancestors().find(|folder| folder.ends_with("chats"))?;
    Some(std::fs::read_to_string(chats.with_file_name(".project_root")).ok()?.trim().into())
}

pub(super) fn recall(line: &Value, notes: &mut Notes) -> bool {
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
