//! Gemini CLI.

mod extension;
mod health;
mod history;
mod hooks;
mod paths;
mod tools;

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use hookwell_host::text::cut_middle;
use hookwell_host::{Contributor, Effects, EventName, Tokens, ToolKind, Toolset};
use serde::Deserialize;
use serde_json::Value;

use crate::answer::Reply;
use crate::fields::Fields;
use crate::history::Notes;
use crate::setup::{Folders, SettingsFile, Wiring, either};
use crate::transcript::{Line, Response, files_in, latest, parse_if};
use crate::{Agent, Ailment, Answer, Dialect, Effect, EventKind, Facts, HookEvent, Moment, Probe, Ran, SERVER, Stage};

pub(crate) struct Gemini;

const SETTINGS: &str = ".gemini/settings.json";
/// Gemini CLI's default limit on the output of a shell command or an MCP tool.
const MAX_OUTPUT: usize = 40_000;
const CUT: &str = "The output is too large, so its middle is left out.";

static FACTS: Facts = Facts {
    name: "gemini",
    title: "Gemini CLI",
    // PreCompress fires before every model request, so it tells of no compaction.
    events: &[
        ("SessionStart", Moment::SessionStart),
        ("BeforeAgent", Moment::Prompt),
        ("BeforeTool", Moment::BeforeTool),
        ("AfterTool", Moment::AfterTool),
        ("AfterAgent", Moment::Stop),
        ("Notification", Moment::Notice(EventName::Notification)),
        ("SessionEnd", Moment::SessionEnd),
    ],
    shell_tool: "run_shell_command",
    mcp_affixes: ("mcp_", "_"),
    workspace_variable: Some("GEMINI_PROJECT_DIR"),
    thread_variable: "GEMINI_SESSION_ID",
    shell_variable: "GEMINI_CLI",
    folder_variable: ("GEMINI_CLI_HOME", false),
    least_version: (semver::Version::new(0, 40, 0), "Hookwell's guards were not tested in it"),
    refusal_hides_json: false,
    obeys_allow: false,
    obeys_abort: false,
    finds_project_above: false,
    lacking: &[Contributor::Approval, Contributor::TurnItem],
    hooks: hooks::RULES,
};

impl Dialect for Gemini {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn kind(&self, tool: &str) -> ToolKind {
        tools::kind(tool)
    }

    fn effects(&self, folder: &Path, tool: &str, input: &Fields<'_>) -> Result<Effects, String> {
        tools::effects(folder, tool, input)
    }

    /// A stop carries all that the model has said since the user's prompt, in earlier turns too.
    fn refine(&self, event: &mut HookEvent, _: &Fields<'_>) {
        #[derive(Deserialize)]
        struct Entry {
            r#type: String,
            content: String,
        }

        let answer = |line: &[u8]| parse_if::<Entry>(line, "\"gemini\"").filter(|entry| entry.r#type == "gemini");
        if let (EventKind::Stop(Some(said)), Some(transcript)) = (&mut event.kind, &event.transcript)
            && let Some(Entry { content, .. }) = latest(transcript, answer)
            && !content.is_empty()
            && said.trim_end().ends_with(content.trim_end())
        {
            *said = content;
        }
    }

    /// The model gets `llmContent`, or the error's message. `returnDisplay` is for the user.
    fn ran(&self, tool: &str, fields: &Fields<'_>) -> Ran {
        let response = fields.object("tool_response");
        let content = response.as_ref().and_then(|response| response.raw("llmContent")).or(fields.raw("tool_response"));
        let error = response.as_ref().and_then(|response| response.object("error"));
        let mut ran = Ran::new(content.map_or("null", |content| content.get()), error.is_none());
        let parts = &mut ran.output.parts;
        parts.extend(error.and_then(|error| error.text("message")).filter(|message| !parts.contains(message)));
        // A shell's failure is only text, in the last lines.
        let mut footer = parts.iter().flat_map(|part| part.lines().rev().take(4));
        ran.output.success &= !(tool == FACTS.shell_tool && footer.any(|line| line.starts_with("Exit Code: ")));
        ran
    }

    fn encode(&self, answer: &Answer, reply: &mut Reply<'_>) {
        match (reply.moment, &answer.effect) {
            (Moment::BeforeTool, Effect::Deny(reason)) => reply.refuse("deny", reason),
            (Moment::BeforeTool, effect) => {
                if let Effect::Ask(reason) = effect {
                    reply.set("decision", "ask");
                    // Its question shows this, and not the reason.
                    reply.set("systemMessage", [std::slice::from_ref(reason), &answer.messages].concat().join("\n"));
                }
                if let Some(input) = &answer.input {
                    reply.specific("tool_input", input);
                }
            }
            (Moment::AfterTool, _) => {
                let Some(mut text) = answer.replacement() else { return };
                // After a block, Gemini CLI neither cuts the output nor adds the context.
                let is_cut = |tool| matches!(Agent::Gemini.kind(tool), ToolKind::Shell | ToolKind::Mcp);
                if text.len() > MAX_OUTPUT && reply.tool.is_some_and(is_cut) {
                    text = format!("{CUT}\n{}", cut_middle(&text, MAX_OUTPUT));
                }
                text.extend(reply.take_context().map(|context| format!("\n\n{context}")));
                reply.block(&text);
            }
            (Moment::Stop, Effect::Continue(prompt)) => reply.block(prompt),
            _ => {}
        }
    }

    fn transcript_line(&self, line: &[u8]) -> Option<Line> {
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
        let mut line = Line { response: Some(Response { id, time: timestamp, tokens }), ..Line::default() };
        line.config.model = model;
        Some(line)
    }

    /// They are in a folder that has the thread's id for its name.
    fn subagent_transcripts(&self, transcript: &Path) -> Vec<PathBuf> {
        let first_line = || {
            let mut lines = BufReader::new(hookwell_host::disk::open(transcript).ok()?.take(4 << 10)).lines();
            serde_json::from_str::<Value>(&lines.next()?.ok()?).ok()
        };
        let id = first_line().and_then(|line| line["sessionId"].as_str().map(String::from));
        let id = id.filter(|id| !id.is_empty() && !id.contains(['/', '.']));
        id.map_or_else(Vec::new, |id| files_in(&transcript.with_file_name(id), 0))
    }

    fn transcript_folder(&self, folders: &Folders) -> PathBuf {
        folders.of(Agent::Gemini).join("tmp")
    }

    fn wrote(&self, line: &Value) -> bool {
        line["projectHash"].is_string() || line["type"] == "gemini"
    }

    fn workspace_beside(&self, transcript: &Path) -> Option<PathBuf> {
        history::workspace_beside(transcript)
    }

    fn recall(&self, line: &Value, notes: &mut Notes) -> bool {
        history::recall(line, notes)
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let mut entries = wiring.hooks(Agent::Gemini, |handler, _, timeout| {
            handler["name"] = SERVER.into();
            handler["timeout"] = (timeout.as_secs() * 1000).into();
        });
        let extension = wiring.project.is_none().then(|| extension::files(folders, entries.clone()));
        entries.push(wiring.server("mcpServers", Some(("trust", true.into()))));
        let mut settings = SettingsFile::new(either(wiring, SETTINGS, of_user(folders)), entries);
        settings.disabled = Some(("/hooksConfig/disabled", SERVER));
        [settings].into_iter().chain(extension.into_iter().flatten()).collect()
    }

    fn hook_files(&self, folders: &Folders) -> Vec<PathBuf> {
        vec![of_user(folders), SETTINGS.into()]
    }

    fn switch_files(&self, folders: &Folders) -> Vec<PathBuf> {
        health::switch_files(folders)
    }

    fn obstacles(&self, folders: &Folders, _: &Path, folder: &Path) -> Vec<Ailment> {
        health::obstacles(folders, folder)
    }

    fn probe(&self, folders: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        health::probe(folders, stage)
    }
}

fn of_user(folders: &Folders) -> PathBuf {
    folders.of(Agent::Gemini).join("settings.json")
}

pub(crate) fn notes() -> Vec<String> {
    let ask = "Gemini CLI hangs on a question that nobody answers, so a guard's ask is a denial. If you never run it \
               headless, set `ask = true` under `[agents.gemini]` in Hookwell's config.toml.";
    vec![ask.into()]
}
