//! Claude Code.

mod health;
mod history;
mod hooks;
mod tools;

use std::path::{Path, PathBuf};

use hookwell_host::{AbortReason, Contributor, Effects, EventName, Json, Tokens, ToolKind};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::answer::{MAX_CONTEXT, Reply};
use crate::fields::Fields;
use crate::history::Notes;
use crate::setup::{Entry, Folders, SettingsFile, Wiring, either};
use crate::transcript::{Line, Response, files_in, parse_if};
use crate::{Agent, Ailment, Answer, Dialect, Effect, Facts, Moment, Probe, Ran, SERVER, Stage};

pub(crate) struct Claude;

/// The first version that can block when a hook times out.
const FAILS_CLOSED: semver::Version = semver::Version::new(2, 1, 295);
const FAILED_TOOL: &str = "PostToolUseFailure";

static FACTS: Facts = Facts {
    name: "claude",
    title: "Claude Code",
    events: &[
        ("SessionStart", Moment::SessionStart),
        ("UserPromptSubmit", Moment::Prompt),
        ("PreToolUse", Moment::BeforeTool),
        ("PermissionRequest", Moment::Permission),
        ("PostToolUse", Moment::AfterTool),
        (FAILED_TOOL, Moment::AfterTool),
        ("Stop", Moment::Stop),
        ("StopFailure", Moment::Abort(AbortReason::Error)),
        ("PostCompact", Moment::Notice(EventName::Compaction)),
        ("Notification", Moment::Notice(EventName::Notification)),
        ("SubagentStart", Moment::Notice(EventName::SubagentStart)),
        ("SubagentStop", Moment::Notice(EventName::SubagentStop)),
        ("SessionEnd", Moment::SessionEnd),
    ],
    shell_tool: "Bash",
    mcp_affixes: ("mcp__", "__"),
    workspace_variable: Some("CLAUDE_PROJECT_DIR"),
    thread_variable: "CLAUDE_CODE_SESSION_ID",
    shell_variable: "CLAUDECODE",
    folder_variable: ("CLAUDE_CONFIG_DIR", true),
    least_version: (FAILS_CLOSED, "it lets a call through if a hook times out"),
    refusal_hides_json: false,
    obeys_allow: true,
    obeys_abort: true,
    finds_project_above: false,
    lacking: &[Contributor::TurnItem],
    hooks: hooks::RULES,
};

impl Dialect for Claude {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn kind(&self, tool: &str) -> ToolKind {
        tools::kind(tool)
    }

    fn effects(&self, _: &Path, tool: &str, input: &Fields<'_>) -> Result<Effects, String> {
        tools::effects(tool, input)
    }

    fn ran(&self, _: &str, fields: &Fields<'_>) -> Ran {
        let failed = fields.text("hook_event_name").is_some_and(|name| name == FAILED_TOOL);
        let response = fields.raw(if failed { "error" } else { "tool_response" });
        let mut ran = Ran::new(response.map_or("null", |response| response.get()), !failed);
        ran.interrupted = fields.get("is_interrupt") == Some(true);
        ran.replaceable = !failed;
        ran
    }

    fn encode(&self, answer: &Answer, reply: &mut Reply<'_>) {
        match (reply.moment, &answer.effect) {
            (Moment::BeforeTool, Effect::Deny(reason)) => reply.permission_decision("deny", reason),
            (Moment::BeforeTool, effect) => {
                match effect {
                    Effect::Ask(reason) => reply.permission_decision("ask", reason),
                    Effect::Allow => reply.specific("permissionDecision", "allow"),
                    _ => {}
                }
                // With no `allow` beside it, the permission check still follows.
                if let Some(input) = &answer.input {
                    reply.specific("updatedInput", input);
                }
            }
            (Moment::Permission, Effect::Allow) => match &answer.input {
                Some(input) => reply.specific("decision", json!({"behavior": "allow", "updatedInput": input})),
                None => reply.specific("decision", json!({"behavior": "allow"})),
            },
            (Moment::Permission, Effect::Deny(reason) | Effect::Abort(reason)) => {
                let interrupt = matches!(answer.effect, Effect::Abort(_));
                reply.specific("decision", json!({"behavior": "deny", "message": reason, "interrupt": interrupt}));
            }
            (Moment::AfterTool, effect) => {
                let withheld = if let Effect::Deny(reason) = effect { Some(reason) } else { None };
                // A block adds its reason, but only a replacement in the tool's own shape hides the output.
                if let Some(parts) = withheld.map(|_| &[][..]).or(answer.output.as_deref())
                    && let Some(pieces) = reply.pieces.filter(|_| reply.name != FAILED_TOOL)
                {
                    reply.specific(
                        "updatedToolOutput",
                        pieces.with(parts).parse::<Json>().expect("only strings changed"),
                    );
                }
                if let Effect::Deny(reason) | Effect::Block(reason) = effect {
                    reply.block(reason);
                    // Exit code 2 would only add the reason to the output, as an error.
                    reply.refusal = None;
                }
            }
            // A block is labelled an error, and the model gets its reason twice, with the hook's command line.
            (Moment::Stop, Effect::Continue(prompt)) if prompt.len() <= MAX_CONTEXT => {
                reply.specific("additionalContext", prompt);
            }
            (Moment::Stop, Effect::Continue(prompt)) => reply.block(prompt),
            _ => {}
        }
    }

    fn transcript_line(&self, line: &[u8]) -> Option<Line> {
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
        let mut line = Line { response: is_own.then_some(Response { id, time: timestamp, tokens }), ..Line::default() };
        // Its own error messages come from the model `<synthetic>`.
        line.config.model = model.filter(|model| !model.starts_with('<'));
        Some(line)
    }

    fn subagent_transcripts(&self, transcript: &Path) -> Vec<PathBuf> {
        files_in(&transcript.with_extension("").join("subagents"), 2)
    }

    fn transcript_folder(&self, folders: &Folders) -> PathBuf {
        folders.of(Agent::Claude).join("projects")
    }

    fn wrote(&self, line: &Value) -> bool {
        line["sessionId"].is_string() && line["type"].is_string()
    }

    fn recall(&self, line: &Value, notes: &mut Notes) -> bool {
        history::recall(line, notes)
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let mut entries = wiring.hooks(Agent::Claude, |handler, moment, timeout| {
            handler["timeout"] = timeout.as_secs().into();
            if matches!(moment, Moment::Prompt | Moment::BeforeTool) && can_fail_closed(wiring) {
                handler["onFailure"] = "block".into();
            }
        });
        entries.push(Entry::Item(["permissions", "allow"], format!("mcp__{SERVER}"), wiring.allow_tools));
        let settings = SettingsFile::new(
            either(wiring, ".claude/settings.json", folders.of(Agent::Claude).join("settings.json")),
            entries,
        );
        let of_user = folders.moved(Agent::Claude).unwrap_or(folders.home.clone()).join(".claude.json");
        vec![settings, SettingsFile::new(either(wiring, ".mcp.json", of_user), vec![wiring.server("mcpServers", None)])]
    }

    fn hook_files(&self, folders: &Folders) -> Vec<PathBuf> {
        let folders = [folders.of(Agent::Claude), ".claude".into()];
        folders
            .iter()
            .flat_map(|folder| ["settings.json", "settings.local.json"].map(|file| folder.join(file)))
            .collect()
    }

    fn switch_files(&self, folders: &Folders) -> Vec<PathBuf> {
        health::switch_files(folders)
    }

    fn obstacles(&self, folders: &Folders, file: &Path, folder: &Path) -> Vec<Ailment> {
        health::obstacles(folders, file, folder)
    }

    fn probe(&self, folders: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        health::probe(folders, stage)
    }
}

/// One that cannot be asked is most likely installed later, and so is new enough.
fn can_fail_closed(wiring: &Wiring) -> bool {
    wiring.version.as_ref().is_none_or(|version| *version >= FAILS_CLOSED)
}

/// `None` if the user has taken the limit away.
pub(crate) fn most_continuations() -> Option<u32> {
    let set = std::env::var("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP").ok().and_then(|most| most.trim().parse().ok());
    Some(set.unwrap_or(8)).filter(|most| *most > 0)
}
