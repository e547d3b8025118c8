//! VS Code's local agent, as its documentation describes it. It has not been run.

use std::path::{Path, PathBuf};

use hookwell_host::{
    Action, Capabilities, Contributor, Effects, EventKind, EventName, EventType, File, Json, Response, ToolKind,
};
use serde_json::json;

use crate::adapter::guess::local;
use crate::adapter::{
    Adapter, Ailment, Answer, Checkup, Decoded, Folders, Layout, Level, Redaction, Refusal, SettingsFile, Spec,
    ToolSpec, Tools, Wiring, claude_style, variable,
};
use crate::json::{Fields, settings};

pub(super) struct VsCode;

static SPEC: Spec = Spec {
    events: &[
        ("SessionStart", EventType::SessionStart),
        ("UserPromptSubmit", EventType::Prompt),
        ("PreToolUse", EventType::BeforeTool),
        ("PostToolUse", EventType::AfterTool),
        ("Stop", EventType::Stop),
        ("SubagentStart", EventType::Notice(EventName::SubagentStart)),
        ("SubagentStop", EventType::Notice(EventName::SubagentStop)),
    ],
    tools: Tools { mcp_affixes: ("mcp_", "_"), clean: |_, path| local(path), ..Tools::new(TOOLS) },
    capabilities: Capabilities { allow: false, abort: false, ..Capabilities::ALL },
    lacking: &[Contributor::Approval, Contributor::TokenUsage, Contributor::TurnItem],
    also_runs: &[
        ("claude", Level::User),
        ("claude", Level::Project),
        ("copilot", Level::User),
        ("copilot", Level::Project),
    ],
    notes: &[(
        false,
        "Hookwell was not tested in VS Code. Ask it to run `git push --force` in a scratch repository to check.",
    )],
    hook_files: [&["hooks/hookwell-vscode.json"], &[".github/hooks/hookwell-vscode.json"]],
    shares_folder: Some(hookwell_footprints::of("copilot")),
    redaction: Redaction::Little("No"),
    ..Spec::of("vscode", "VS Code")
};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell("run_in_terminal runTerminalCommand send_to_terminal", "command"),
    ToolSpec::read("read_file", "filePath"),
    ToolSpec::write("create_file", "filePath", "content"),
    ToolSpec::edit("replace_string_in_file", "filePath", "oldString", "newString"),
    ToolSpec::edit("insert_edit_into_file", "filePath", "", "code"),
    ToolSpec::custom("multi_replace_string_in_file", ToolKind::Write, replacements),
    ToolSpec::patch("apply_patch", "input"),
    ToolSpec::search("grep_search file_search", "", "includePattern"),
    ToolSpec::search("list_dir", "path", ""),
    ToolSpec::plain("fetch_webpage", ToolKind::Fetch),
];

fn replacements(_: &Path, input: &Fields<'_>) -> Result<Effects, String> {
    let edits: Vec<Json> = input.get("replacements").ok_or("`replacements` is missing or not a list")?;
    let file = |edit: &Json| {
        let edit = Fields::parse(edit.as_str())?;
        Ok(File::edit(
            local(&edit.required("filePath")?),
            edit.text("oldString").unwrap_or_default(),
            edit.required("newString")?,
        ))
    };
    Ok(Effects::files(edits.iter().map(file).collect::<Result<Vec<_>, String>>()?))
}

impl Adapter for VsCode {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    /// Claude Code sends no time, and Copilot CLI neither an id for a call nor, but at a stop, a transcript.
    fn detect(&self, fields: &Fields<'_>) -> bool {
        let has = |keys: &[&str]| keys.iter().any(|key| fields.has(key));
        let is_own =
            fields.has("hookEventName") || (fields.has("timestamp") && has(&["tool_use_id", "transcript_path"]));
        // Its own names for its tools settle it, whatever else the event lacks.
        let is_own_tool = |name: String| name != "apply_patch" && SPEC.tools.find(&name).is_some();
        let has_own_tool = fields.text("tool_name").is_some_and(is_own_tool);
        has_own_tool || (is_own && !has(&["permission_mode", "stop_reason", "cursor_version"]))
    }

    fn event_name(&self, fields: &Fields<'_>) -> Option<String> {
        fields.text("hook_event_name").or_else(|| fields.text("hookEventName"))
    }

    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        let fields = fields.renamed(&[("sessionId", "session_id")]);
        let mut decoded = claude_style::decode(event_type, &fields, || (fields.raw("tool_response"), true))?;
        if let EventKind::AfterTool(_, result) = &mut decoded.event.kind {
            result.replaceable = false;
        }
        Ok(decoded)
    }

    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        claude_style::encode(response, answer);
        match (answer.event_type, response.action) {
            (EventType::BeforeTool, _) => answer.decide_call(response),
            (EventType::Prompt, Action::Deny) => {
                answer.set("continue", false);
                answer.set("stopReason", &response.reason);
            }
            (EventType::Stop, Action::Continue | Action::Block) => {
                answer.specific("decision", "block");
                answer.specific("reason", &response.reason);
            }
            _ => {}
        }
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let hooks = SettingsFile::new(
            folders.hook_file(&SPEC, wiring.project.as_deref()),
            wiring.hooks(&SPEC, Refusal::Exit(""), claude_style::handler),
        );
        let servers = wiring.either(".vscode/mcp.json", user_file(folders, "mcp.json"));
        vec![
            SettingsFile { layout: Layout::Flat, ..hooks },
            SettingsFile::new(servers, vec![wiring.server("servers", [("type", json!("stdio"))])]),
        ]
    }
}

fn user_file(folders: &Folders, name: &str) -> PathBuf {
    let config = match variable("XDG_CONFIG_HOME") {
        _ if cfg!(target_os = "macos") => folders.home.join("Library/Application Support"),
        moved => moved.map_or(folders.home.join(".config"), Into::into),
    };
    config.join("Code/User").join(name)
}

impl Checkup for VsCode {
    fn obstacles(&self, folders: &Folders, _: &Path, folder: &Path) -> Vec<Ailment> {
        let files = [folder.join(".vscode/settings.json"), user_file(folders, "settings.json")];
        let set = files.iter().find_map(|path| Some((path, settings(path)["chat.useHooks"].as_bool()?)));
        let off = set.filter(|it| !it.1).map(|it| format!("{} turns chat.useHooks off", it.0.display()));
        off.map(|cause| Ailment::new(format!("{cause}, so hooks do not run"), "Take it out.")).into_iter().collect()
    }
}
