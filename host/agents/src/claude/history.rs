//! What a line of Claude Code's transcript says has happened.

use serde_json::Value;

use crate::history::{Notes, items, text_of};

/// The sorts of line that hold no prompt and no call.
const OTHERS: &str = "agent-name ai-title api-request api-request-blob api-request-shape atis-latch attachment \
                      cost-state custom-title file-history-snapshot last-prompt mode permission-mode pr-link progress \
                      queue-operation summary system tag tools-used";

pub(super) fn recall(line: &Value, notes: &mut Notes) -> bool {
    notes.move_to(&line["cwd"]);
    let content = &line["message"]["content"];
    let blocks = |sort: &'static str| items(content).iter().filter(move |block| block["type"] == sort);
    match line["type"].as_str() {
        Some("assistant") => {
            blocks("tool_use").for_each(|it| notes.call(&it["id"], it["name"].as_str(), it["input"].clone(), None));
        }
        Some("user") if blocks("tool_result").next().is_some() => {
            blocks("tool_result")
                .for_each(|it| notes.output(&it["tool_use_id"], &it["content"], it["is_error"] != true));
        }
        Some("user") if line["isMeta"] == true || line["isCompactSummary"] == true => {}
        Some("user") => notes.prompt(text_of(content)),
        sort => return OTHERS.split(' ').any(|known| Some(known) == sort),
    }
    true
}
