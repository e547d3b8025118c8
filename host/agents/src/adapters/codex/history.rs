//! What a line of Codex's transcript says has happened.
//!
//! A direct call is there as the model made it. One from a script in code mode is there only as a
//! completed item, with any rewrite made, and not at all if it was denied.

use std::path::Path;

use hookwell_host::{ItemKind, Mode, Tokens, ToolOutput, ToolRequest};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::adapter::{Line, Notes, Spent, Transcripts, latest, parse_if, since};
use crate::json::{items, text_of};

pub(super) const TRANSCRIPTS: Transcripts = Transcripts {
    folder: "sessions",
    ending: ".jsonl",
    lines: |_| Vec::new(),
    wrote: |line| line["type"].is_string() && line["payload"].is_object(),
    recall,
    usage,
    message,
    subagents: |_| Vec::new(),
    workspace: |_| None,
    unhooked,
};

/// The tool that runs a script. Hooks see only the calls that the script makes.
const SCRIPT: &str = "exec";
const FROM_SCRIPT: &str = "exec-";

fn recall(line: &Value, notes: &mut Notes) -> bool {
    let payload = &line["payload"];
    match line["type"].as_str() {
        Some("session_meta" | "turn_context") => notes.move_to(&payload["cwd"]),
        Some("response_item") => response_item(payload, notes),
        Some("event_msg") if payload["type"] == "item_completed" => completed(&payload["item"], notes),
        sort => return matches!(sort, Some("event_msg" | "compacted" | "token_usage_record" | "world_state")),
    }
    true
}

fn response_item(item: &Value, notes: &mut Notes) {
    let (id, name) = (&item["call_id"], item["name"].as_str());
    match item["type"].as_str() {
        Some("function_call") => {
            let input: Value = item["arguments"].as_str().and_then(|text| text.parse().ok()).unwrap_or_default();
            let server = item["namespace"].as_str().filter(|it| it.starts_with("mcp__"));
            match (name, server) {
                (Some(name), Some(server)) => {
                    notes.call(id, Some(&format!("{}__{name}", server.trim_end_matches('_'))), input, None);
                }
                (Some("exec_command" | "shell_command" | "shell"), _) => {
                    shell(id, input.get("cmd").unwrap_or(&input["command"]), input["workdir"].as_str(), notes);
                }
                _ => notes.call(id, name, input, None),
            }
        }
        Some("custom_tool_call") if name != Some(SCRIPT) => notes.call(id, name, command(item["input"].as_str()), None),
        Some("function_call_output" | "custom_tool_call_output") => {
            if !notes.is_open(id) && text_of(&item["output"]).starts_with("Script failed") {
                notes.partial();
            }
            notes.output(id, &item["output"], true);
        }
        _ => {}
    }
}

fn completed(item: &Value, notes: &mut Notes) {
    let id = &item["id"];
    let is_from_script = id.as_str().is_some_and(|id| id.starts_with(FROM_SCRIPT));
    match item["type"].as_str() {
        Some("UserMessage") => notes.prompt(text_of(&item["content"])),
        Some("CommandExecution") => {
            if is_from_script {
                shell(id, &item["command"], item["cwd"].as_str().map(|it| it.trim_start_matches("file://")), notes);
            }
            notes.output(id, &item["aggregated_output"], item["exit_code"] == 0);
        }
        Some("FileChange") if is_from_script => {
            notes.call(id, Some("apply_patch"), command(patch(&item["changes"]).as_deref()), None);
            notes.output(id, &item["stdout"], true);
        }
        Some("McpToolCall") if is_from_script => {
            let name = item["server"].as_str().zip(item["tool"].as_str());
            let name = name.map(|(server, tool)| format!("mcp__{server}__{tool}"));
            notes.call(id, name.as_deref(), item["arguments"].clone(), None);
            notes.output(id, &item["result"], item["result"]["isError"] != true);
        }
        _ => {}
    }
}

/// `line` is a command line, or an argv that gives one to a shell.
fn shell(id: &Value, line: &Value, folder: Option<&str>, notes: &mut Notes) {
    let line = match items(line) {
        [_, option, line] if option == "-lc" || option == "-c" => line,
        _ => line,
    };
    notes.call(id, Some("Bash"), command(line.as_str()), folder);
}

fn command(text: Option<&str>) -> Value {
    text.map_or(Value::Null, |text| json!({"command": text}))
}

/// A patch that makes the same changes.
fn patch(changes: &Value) -> Option<String> {
    let section = |(path, change): (&String, &Value)| match change["type"].as_str()? {
        "add" => {
            let lines = change["content"].as_str()?.lines().flat_map(|line| ["+", line, "\n"]);
            Some(format!("*** Add File: {path}\n{}", lines.collect::<String>()))
        }
        "update" => {
            let moved = change["move_path"].as_str().map_or(String::new(), |to| format!("*** Move to: {to}\n"));
            Some(format!("*** Update File: {path}\n{moved}{}\n", change["unified_diff"].as_str()?.trim_end()))
        }
        "delete" => Some(format!("*** Delete File: {path}\n")),
        _ => None,
    };
    let sections: Option<String> = changes.as_object()?.iter().map(section).collect();
    Some(format!("*** Begin Patch\n{}*** End Patch", sections?))
}

fn message(line: &Value) -> Option<(ItemKind, &Value, &Value)> {
    let item = &line["payload"]["item"];
    let kind = match item["type"].as_str().filter(|_| line["payload"]["type"] == "item_completed")? {
        "AgentMessage" => ItemKind::Message,
        "UserMessage" => ItemKind::UserMessage,
        _ => return None,
    };
    Some((kind, &item["content"], &item["id"]))
}

fn usage(line: &[u8]) -> Option<Line> {
    #[derive(Deserialize)]
    struct Entry<T> {
        #[serde(default)]
        timestamp: String,
        payload: T,
    }
    #[derive(Deserialize)]
    struct Record {
        response_id: String,
        usage: Counts,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Counts {
        input_tokens: u64,
        cached_input_tokens: u64,
        output_tokens: u64,
        reasoning_output_tokens: u64,
    }
    #[derive(Deserialize)]
    struct Task {
        collaboration_mode_kind: String,
        model_context_window: Option<u64>,
    }

    if let Some(Entry { timestamp, payload: Record { response_id, usage } }) = parse_if(line, "\"token_usage_record\"")
    {
        let Counts { input_tokens, cached_input_tokens, output_tokens, reasoning_output_tokens } = usage;
        let tokens = Tokens::new(input_tokens, cached_input_tokens, output_tokens, reasoning_output_tokens);
        return Some(Line { spent: Some(Spent { id: response_id, time: timestamp, tokens }), ..Line::default() });
    }
    let task: Task = parse_if::<Entry<_>>(line, "\"collaboration_mode_kind\"")?.payload;
    let mut line = Line { context_window: task.model_context_window, ..Line::default() };
    line.config.mode = Some(if task.collaboration_mode_kind == "plan" { Mode::Plan } else { Mode::Default });
    Some(line)
}

/// Only a command that has ended is sure to have had its hook. Any other output that had one is redacted already.
fn unhooked(transcript: &Path) -> Vec<(ToolRequest, ToolOutput)> {
    const MOST: usize = 64;
    let (turn, mut calls, mut found) = (since(transcript, "\"task_started\""), Vec::new(), Vec::new());
    for line in turn.split(|&byte| byte == b'\n').filter_map(|line| parse_if::<Value>(line, "\"response_item\"")) {
        let (item, text) = (&line["payload"], text_of(&line["payload"]["output"]));
        let Some(id) = item["call_id"].as_str() else { continue };
        if let Some(input) = item["arguments"].as_str().or(item["input"].as_str()) {
            calls.push(ToolRequest::new(id, "Bash", command(Some(input))));
        } else if let Some(at) = calls.iter().position(|call| call.id == id) {
            let (call, has_ended) = (calls.remove(at), text.lines().take(4).any(|it| it.starts_with("Process exited")));
            found.extend((!has_ended && !text.is_empty()).then(|| (call, ToolOutput::new([text], true))));
        }
    }
    found.split_off(found.len().saturating_sub(MOST))
}

pub(super) fn exit_code(transcript: &Path, call_id: &str) -> Option<i64> {
    #[derive(Deserialize)]
    struct Entry {
        payload: Completed,
    }
    #[derive(Deserialize)]
    struct Completed {
        item: Execution,
    }
    #[derive(Deserialize)]
    struct Execution {
        id: String,
        exit_code: i64,
    }

    latest(transcript, |line| {
        let Execution { id, exit_code } = parse_if::<Entry>(line, call_id)?.payload.item;
        (id == call_id).then_some(exit_code)
    })
}
