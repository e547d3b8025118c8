//! Codex.

mod health;
mod history;
mod hooks;
mod patch;
mod tools;
mod trust;

use std::path::{Path, PathBuf};

use hookwell_host::{AbortReason, Contributor, Effects, EventName, Mode, Source, Tokens, ToolKind};
use serde::Deserialize;
use serde_json::{Value, json};
pub(crate) use {health::shell, trust::hook_states};

use crate::answer::Reply;
use crate::fields::Fields;
use crate::history::Notes;
use crate::setup::{Folders, SettingsFile, Wiring, either};
use crate::transcript::{Line, Response, latest, parse_if};
use crate::{Agent, Ailment, Answer, Dialect, Effect, EventKind, Facts, HookEvent, Moment, Probe, Ran, Stage};

pub(crate) struct Codex;

static FACTS: Facts = Facts {
    name: "codex",
    title: "Codex",
    events: &[
        ("SessionStart", Moment::SessionStart),
        ("UserPromptSubmit", Moment::Prompt),
        ("PreToolUse", Moment::BeforeTool),
        ("PermissionRequest", Moment::Permission),
        ("PostToolUse", Moment::AfterTool),
        ("Stop", Moment::Stop),
        ("Interrupt", Moment::Abort(AbortReason::Interrupted)),
        ("PostCompact", Moment::Notice(EventName::Compaction)),
        ("SubagentStart", Moment::Notice(EventName::SubagentStart)),
        ("SubagentStop", Moment::Notice(EventName::SubagentStop)),
        ("SessionEnd", Moment::SessionEnd),
    ],
    shell_tool: "Bash",
    mcp_affixes: ("mcp__", "__"),
    workspace_variable: None,
    thread_variable: "CODEX_THREAD_ID",
    shell_variable: "CODEX_SANDBOX_NETWORK_DISABLED",
    folder_variable: ("CODEX_HOME", true),
    least_version: (
        semver::Version::new(0, 166, 0),
        "it does not tell hooks in which folder a command runs, so the guards can miss what it touches",
    ),
    refusal_hides_json: true,
    obeys_allow: false,
    obeys_abort: false,
    finds_project_above: true,
    lacking: &[Contributor::TurnItem],
    hooks: hooks::RULES,
};

impl Dialect for Codex {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn kind(&self, tool: &str) -> ToolKind {
        tools::kind(tool)
    }

    fn effects(&self, _: &Path, tool: &str, input: &Fields<'_>) -> Result<Effects, String> {
        tools::effects(tool, input)
    }

    fn refine(&self, event: &mut HookEvent, _: &Fields<'_>) {
        // `exec` reports `bypassPermissions` even in a read-only sandbox, and plan mode is only in the transcript.
        event.config.mode = None;
        if let EventKind::BeforeTool(request) | EventKind::AfterTool(request, _) = &mut event.kind
            && request.id.starts_with("exec-")
        {
            request.source = Source::Code;
        }
        if let (EventKind::AfterTool(request, ran), Some(transcript)) = (&mut event.kind, &event.transcript)
            && request.name == FACTS.shell_tool
        {
            ran.output.success &= exit_code(transcript, &request.id).is_none_or(|code| code == 0);
        }
    }

    /// A shell's exit code is only in the transcript, and a failed patch or MCP call fires no event.
    fn ran(&self, _: &str, fields: &Fields<'_>) -> Ran {
        let failed = fields.object("tool_response").and_then(|response| response.get("isError")) == Some(true);
        Ran::new(fields.raw("tool_response").map_or("null", |response| response.get()), !failed)
    }

    fn encode(&self, answer: &Answer, reply: &mut Reply<'_>) {
        match (reply.moment, &answer.effect) {
            (Moment::BeforeTool, Effect::Deny(reason) | Effect::Ask(reason)) => {
                reply.permission_decision("deny", reason)
            }
            (Moment::BeforeTool, _) => {
                // Codex takes a rewrite only with `allow`, which here skips no approval.
                if let Some(input) = &answer.input {
                    reply.specific("permissionDecision", "allow");
                    reply.specific("updatedInput", input);
                }
            }
            (Moment::Permission, Effect::Allow) => reply.specific("decision", json!({"behavior": "allow"})),
            (Moment::Permission, Effect::Deny(reason) | Effect::Abort(reason)) => {
                reply.specific("decision", json!({"behavior": "deny", "message": reason}));
            }
            (Moment::AfterTool, _) => answer.replacement().into_iter().for_each(|text| reply.block(&text)),
            (Moment::Stop, Effect::Continue(prompt)) => reply.block(prompt),
            _ => {}
        }
    }

    fn transcript_line(&self, line: &[u8]) -> Option<Line> {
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

        if let Some(Entry { timestamp, payload: Record { response_id, usage } }) =
            parse_if(line, "\"token_usage_record\"")
        {
            let Counts { input_tokens, cached_input_tokens, output_tokens, reasoning_output_tokens } = usage;
            let tokens = Tokens::new(input_tokens, cached_input_tokens, output_tokens, reasoning_output_tokens);
            return Some(Line {
                response: Some(Response { id: response_id, time: timestamp, tokens }),
                ..Line::default()
            });
        }
        let task: Task = parse_if::<Entry<_>>(line, "\"collaboration_mode_kind\"")?.payload;
        let mut line = Line { context_window: task.model_context_window, ..Line::default() };
        line.config.mode = Some(if task.collaboration_mode_kind == "plan" { Mode::Plan } else { Mode::Default });
        Some(line)
    }

    fn transcript_folder(&self, folders: &Folders) -> PathBuf {
        folders.of(Agent::Codex).join("sessions")
    }

    fn wrote(&self, line: &Value) -> bool {
        line["type"].is_string() && line["payload"].is_object()
    }

    fn recall(&self, line: &Value, notes: &mut Notes) -> bool {
        history::recall(line, notes)
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let folder = either(wiring, ".codex", folders.of(Agent::Codex));
        let hooks = wiring.hooks(Agent::Codex, |handler, _, timeout| handler["timeout"] = timeout.as_secs().into());
        let server = wiring.server("mcp_servers", Some(("default_tools_approval_mode", "approve".into())));
        let config = SettingsFile::new(folder.join("config.toml"), vec![server]);
        vec![SettingsFile::new(folder.join("hooks.json"), hooks), config]
    }

    fn hook_files(&self, folders: &Folders) -> Vec<PathBuf> {
        let folders = [folders.of(Agent::Codex), ".codex".into()];
        folders.iter().flat_map(|folder| ["hooks.json", "config.toml"].map(|file| folder.join(file))).collect()
    }

    fn switch_files(&self, _: &Folders) -> Vec<PathBuf> {
        vec![health::MANAGED.into()]
    }

    fn obstacles(&self, folders: &Folders, _: &Path, _: &Path) -> Vec<Ailment> {
        health::obstacles(folders)
    }

    fn probe(&self, folders: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        health::probe(folders, stage)
    }
}

fn exit_code(transcript: &Path, call_id: &str) -> Option<i64> {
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

pub(crate) fn notes(wiring: &Wiring) -> Vec<String> {
    let review = "Codex skips new hooks until you review them, and `codex exec` does not say so. Start `codex`, and on \
                  the screen \"Hooks need review\" choose \"Trust all and continue\". Until then nothing is guarded.";
    let project = wiring.project.as_ref().map(|_| "Codex reads a project's hooks only if it trusts the project.");
    [review].into_iter().chain(project).map(String::from).collect()
}
