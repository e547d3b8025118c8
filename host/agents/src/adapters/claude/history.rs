//! What a line of Claude Code's transcript says has happened.

use hookwell_host::{ItemKind, Tokens};
use serde::Deserialize;
use serde_json::Value;

use crate::adapter::{Line, MAX_SUBAGENTS, Notes, Spent, Transcripts, files_in, parse_if};
use crate::json::{items, text_of};

pub(super) const TRANSCRIPTS: Transcripts = Transcripts {
    folder: "projects",
    ending: ".jsonl",
    lines: |_| Vec::new(),
    // Qwen Code's lines have the first two as well.
    wrote: |line| line["sessionId"].is_string() && line["type"].is_string() && line["provenance"].is_null(),
    recall,
    usage,
    message,
    subagents: |transcript| files_in(&transcript.with_extension("").join("subagents"), 2, MAX_SUBAGENTS),
    workspace: |_| None,
    unhooked: |_| Vec::new(),
};

/// The sorts of line that hold no prompt and no call.
const OTHERS: &str = "agent-name ai-title api-request api-request-blob api-request-shape atis-latch attachment \
                      cost-state custom-title file-history-snapshot last-prompt mode permission-mode pr-link progress \
                      queue-operation summary system tag tools-used";

/// How the lines start that it stores as the user's, though they hold a command or its output.
const NOT_TYPED: [&str; 3] = ["<bash-", "<local-command-", "<task-notification"];

fn recall(line: &Value, notes: &mut Notes) -> bool {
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

fn message(line: &Value) -> Option<(ItemKind, &Value, &Value)> {
    let kind = match line["type"].as_str()? {
        "assistant" if line["message"]["model"] != "<synthetic>" => ItemKind::Message,
        "user" if line["isMeta"] != true && line["isCompactSummary"] != true => ItemKind::UserMessage,
        _ => return None,
    };
    let content = &line["message"]["content"];
    let is_output = items(content).iter().any(|block| block["type"] == "tool_result")
        || (kind == ItemKind::UserMessage && NOT_TYPED.iter().any(|tag| text_of(content).starts_with(tag)));
    (!is_output).then_some((kind, content, &line["uuid"]))
}

fn usage(line: &[u8]) -> Option<Line> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Entry {
        #[serde(default)]
        timestamp: String,
        session_id: Option<String>,
        request_session_id: Option<String>,
        message: Message,
    }
    #[derive(Deserialize)]
    struct Message {
        id: String,
        model: Option<String>,
        usage: Counts,
    }
    #[derive(Deserialize)]
    struct Counts {
        input_tokens: Option<u64>,
        cache_creation_input_tokens: Option<u64>,
        cache_read_input_tokens: Option<u64>,
        output_tokens: Option<u64>,
        output_tokens_details: Option<Details>,
    }
    #[derive(Deserialize)]
    struct Details {
        thinking_tokens: Option<u64>,
    }

    let Entry { timestamp, session_id, request_session_id, message } = parse_if(line, "\"usage\"")?;
    let Message { id, model, usage } = message;
    // A fork's transcript starts with a copy of its parent's.
    let is_own = request_session_id.is_none() || request_session_id == session_id;
    let inputs = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
    let tokens = Tokens::new(
        inputs.into_iter().flatten().fold(0, u64::saturating_add),
        usage.cache_read_input_tokens.unwrap_or(0),
        usage.output_tokens.unwrap_or(0),
        usage.output_tokens_details.and_then(|details| details.thinking_tokens).unwrap_or(0),
    );
    let mut line = Line { spent: is_own.then_some(Spent { id, time: timestamp, tokens }), ..Line::default() };
    // Its own error messages come from the model `<synthetic>`.
    line.config.model = model.filter(|model| !model.starts_with('<'));
    Some(line)
}
