//! Cursor, as its documentation describes it. It has not been run.

use std::path::{Path, PathBuf};

use hookwell_host::{
    AbortReason, Action, Capabilities, Contributor, Effects, EventKind, EventName, EventType, Json, Response, ToolKind,
    Toolset,
};
use serde_json::{Value, json};

use crate::adapter::{
    Adapter, Answer, Checkup, Decoded, Folders, Layout, Level, Redaction, Refusal, SettingsFile, Spec, ToolSpec, Tools,
    Wiring, claude_style, replacement,
};
use crate::json::{Fields, Pieces, items};

pub(super) struct Cursor;

static SPEC: Spec = Spec {
    events: &[
        ("sessionStart", EventType::SessionStart),
        ("beforeSubmitPrompt", EventType::Prompt),
        ("preToolUse", EventType::BeforeTool),
        ("postToolUse", EventType::AfterTool),
        ("postToolUseFailure", EventType::AfterTool),
        ("stop", EventType::Stop),
        ("subagentStart", EventType::Notice(EventName::SubagentStart)),
        ("subagentStop", EventType::Notice(EventName::SubagentStop)),
        ("sessionEnd", EventType::SessionEnd),
    ],
    tools: Tools { mcp_affixes: ("MCP:", ""), ..Tools::new(TOOLS) },
    capabilities: Capabilities { rewrite: true, continuations: 5, ..Capabilities::DENIAL },
    lacking: &[Contributor::Approval, Contributor::TokenUsage, Contributor::TurnItem],
    also_runs: &[("claude", Level::User), ("claude", Level::Project)],
    shell_variables: &["CURSOR_AGENT"],
    notes: &[(
        false,
        "Hookwell was not tested in Cursor. Ask it to run `git push --force` in a scratch repository to check.",
    )],
    hook_files: [&["hooks.json"], &[".cursor/hooks.json"]],
    redaction: Redaction::Little("Only for MCP tools"),
    ..Spec::of("cursor", "Cursor")
};

/// The arguments of its file tools are not documented, so each has several names.
const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell_in("Shell", "command", "working_directory|cwd"),
    ToolSpec::read("Read", PATH),
    ToolSpec::delete("Delete", PATH),
    ToolSpec::custom("Write", ToolKind::Write, write),
    ToolSpec::search("Grep", PATH, "glob"),
    ToolSpec::plain("WebFetch WebSearch", ToolKind::Fetch),
];
const PATH: &str = "file_path|path|target_file";

fn write(at: &Path, input: &Fields<'_>) -> Result<Effects, String> {
    let tool = match ["content", "contents"].into_iter().find(|key| input.raw(key).is_some()) {
        Some(text) => ToolSpec::write("", PATH, text),
        None if input.has("new_string") => ToolSpec::edit("", PATH, "old_string", "new_string"),
        None => ToolSpec::touch("", PATH),
    };
    tool.effects(input, at, SPEC.tools.clean)
}

impl Adapter for Cursor {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn detect(&self, fields: &Fields<'_>) -> bool {
        ["cursor_version", "conversation_id", "workspace_roots"].iter().any(|key| fields.has(key))
    }

    /// `setup` does not ask for its narrower events before a tool, but they must not pass unjudged.
    fn event_name(&self, fields: &Fields<'_>) -> Option<String> {
        let name = fields.text("hook_event_name")?;
        Some(match name.as_str() {
            "beforeShellExecution" | "beforeReadFile" | "beforeMCPExecution" => "preToolUse".into(),
            "UserPromptSubmit" => "beforeSubmitPrompt".into(),
            _ => SPEC.events.iter().find(|it| it.0.eq_ignore_ascii_case(&name)).map_or(name, |it| it.0.into()),
        })
    }

    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        let mut fields = fields.renamed(&[
            ("conversation_id", "session_id"),
            ("generation_id", "turn_id"),
            ("subagent_type", "agent_type"),
            ("summary", "last_assistant_message"),
        ]);
        let narrower = match fields.text("hook_event_name").as_deref() {
            Some("beforeShellExecution") => Some(("Shell".into(), json!({"command": fields.text("command")}))),
            Some("beforeReadFile") => Some(("Read".into(), json!({"file_path": fields.text("file_path")}))),
            Some("beforeMCPExecution") => {
                let input = fields.text("tool_input").and_then(|text| text.parse().ok()).or(fields.get("tool_input"));
                Some((format!("MCP:{}", fields.required("tool_name")?), input.unwrap_or_default()))
            }
            _ => None,
        };
        fields = fields.renamed(if narrower.is_some() { &[("hook_event_name", "tool_name")] } else { &[] });
        let output = fields.raw("tool_output");
        let mut decoded =
            claude_style::decode(event_type, &fields, || (output.or(fields.raw("error_message")), output.is_some()))?;
        let event = &mut decoded.event;
        let roots = fields.texts("workspace_roots").into_iter().map(PathBuf::from);
        event.workspace = roots
            .clone()
            .find(|root| event.cwd.as_ref().is_some_and(|cwd| cwd.starts_with(root)))
            .or(roots.clone().next());
        match (&mut event.kind, fields.text("status").as_deref()) {
            (EventKind::BeforeTool(request), _) => {
                narrower.into_iter().for_each(|it| (request.name, request.input) = (it.0, it.1.into()))
            }
            (EventKind::Prompt(prompt), _) => {
                let (text, attached) = (prompt.text.clone(), fields.get::<Value>("attachments").unwrap_or_default());
                let mentioned = crate::adapter::mentions::prompt(text, &event.workspace.clone().unwrap_or_default());
                *prompt = items(&attached)
                    .iter()
                    .filter_map(|it| it["file_path"].as_str())
                    .fold(mentioned, |it, path| it.attach(path));
            }
            (EventKind::AfterTool(request, result), _) => {
                // The output is JSON in a string.
                if let Some(inner) = fields.text("tool_output").and_then(|text| text.parse::<Json>().ok()) {
                    let (pieces, parts) = Pieces::of(inner.as_str());
                    let code = inner.parse::<Value>().ok().and_then(|inner| inner["exitCode"].as_i64());
                    (decoded.pieces, result.output.parts, result.output.success) =
                        (Some(pieces), parts, code.is_none_or(|it| it == 0));
                }
                result.replaceable = output.is_some() && SPEC.tools.kind(&request.name) == ToolKind::Mcp;
            }
            (EventKind::Stop(_), Some("aborted")) => event.kind = EventKind::Abort(AbortReason::Interrupted),
            (EventKind::Stop(_), Some("error")) => event.kind = EventKind::Abort(AbortReason::Error),
            _ => {}
        }
        Ok(decoded)
    }

    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        let Response { action, reason, notices, .. } = response;
        match (answer.event_type, action) {
            (EventType::Prompt | EventType::BeforeTool, Action::Deny) => {
                let reason = answer.refuse(reason);
                answer.set("user_message", [&[reason.into()], &notices[..]].concat().join("\n"));
                if answer.event_type == EventType::Prompt {
                    return answer.set("continue", false);
                }
                answer.set("permission", "deny");
                answer.set("agent_message", reason);
            }
            (EventType::BeforeTool, _) => response.input.iter().for_each(|input| answer.set("updated_input", input)),
            (EventType::AfterTool, _) => {
                let parts = if *action == Action::Deny {
                    replacement(response).map(|it| vec![it])
                } else {
                    response.output.clone()
                };
                let output =
                    answer.pieces.zip(parts).and_then(|(pieces, parts)| pieces.with(&parts).parse::<Json>().ok());
                output.iter().for_each(|output| answer.set("updated_mcp_tool_output", output));
            }
            (_, Action::Continue | Action::Block) => answer.set("followup_message", reason),
            _ => {}
        }
        let context = answer
            .context
            .take()
            .filter(|_| matches!(answer.event_type, EventType::SessionStart | EventType::AfterTool));
        context.iter().for_each(|context| answer.set("additional_context", context));
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let hooks = wiring.hooks(
            &SPEC,
            Refusal::Exit(""),
            |command, timeout, _| json!({"command": command, "timeout": timeout}),
        );
        let file = folders.hook_file(&SPEC, wiring.project.as_deref());
        let servers = SettingsFile::new(file.with_file_name("mcp.json"), vec![wiring.server("mcpServers", [])]);
        vec![SettingsFile { layout: Layout::Flat, ..SettingsFile::new(file, hooks) }, servers]
    }
}

const MANAGED: &str = if cfg!(target_os = "macos") { "/Library/Application Support/Cursor" } else { "/etc/cursor" };

impl Checkup for Cursor {
    fn managed_hooks(&self) -> Option<PathBuf> {
        Some(PathBuf::from(MANAGED).join("hooks.json"))
    }

    fn switch_files(&self, _: &Folders) -> Vec<PathBuf> {
        vec![MANAGED.into()]
    }
}
