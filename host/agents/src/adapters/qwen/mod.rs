//! Qwen Code. Its events are like Claude Code's, and its tools like Gemini CLI's.

mod history;

use std::path::{Path, PathBuf};

use hookwell_executor::Shell;
use hookwell_host::{
    AbortReason, Action, Capabilities, EventKind, EventName, EventType, Mode, Response, ToolKind, ToolOutcome,
    ToolOutput, ToolRequest, ToolResult,
};
use serde_json::{Value, json};

use crate::adapter::{
    Adapter, Ailment, Answer, Checkup, Decoded, Folders, Probe, Redaction, Refusal, SettingsFile, Spec, Stage,
    ToolSpec, Tools, Wiring, claude_style, replacement,
};
use crate::json::{Fields, Pieces, is_on, items, settings};

pub(super) struct Qwen;

const FAILED_TOOL: &str = "PostToolUseFailure";
/// The only event at which a failed call's output can be replaced, and only that of the last call.
const BATCH: &str = "PostToolBatch";
const SWITCHES: [&str; 2] = ["QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"];
const MANAGED: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/QwenCode" } else { "/etc/qwen-code" };

static SPEC: Spec = Spec {
    events: &[
        ("SessionStart", EventType::SessionStart),
        ("UserPromptSubmit", EventType::Prompt),
        ("PreToolUse", EventType::BeforeTool),
        ("PermissionRequest", EventType::Permission),
        ("PostToolUse", EventType::AfterTool),
        (FAILED_TOOL, EventType::AfterTool),
        (BATCH, EventType::AfterTool),
        ("Stop", EventType::Stop),
        ("StopFailure", EventType::Abort(AbortReason::Error)),
        ("PreCompact", EventType::Notice(EventName::BeforeCompaction)),
        ("PostCompact", EventType::Notice(EventName::Compaction)),
        ("Notification", EventType::Notice(EventName::Notification)),
        ("SubagentStart", EventType::Notice(EventName::SubagentStart)),
        ("SubagentStop", EventType::Notice(EventName::SubagentStop)),
        ("SessionEnd", EventType::SessionEnd),
    ],
    tools: Tools::new(TOOLS),
    // With nobody there, it denies a call that a guard asks about.
    capabilities: Capabilities { ask: true, abort: true, continuations: 8, ..Capabilities::DENIAL },
    tested_with: &["0.24.4"],
    redaction: Redaction::Most("Unless the call failed beside a later one"),
    limits: &[("Asks", "If you are there")],
    workspace_variable: Some("QWEN_PROJECT_DIR"),
    thread_variable: Some("QWEN_CODE_SESSION_ID"),
    shell_variables: &["QWEN_CODE"],
    can_allow_tools: true,
    hook_files: [&["settings.json"], &[".qwen/settings.json"]],
    transcripts: Some(history::TRANSCRIPTS),
    ..Spec::of("qwen", "Qwen Code")
};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell_in("run_shell_command monitor", "command", "directory"),
    ToolSpec::read("read_file", "file_path"),
    ToolSpec::write("write_file", "file_path", "content"),
    ToolSpec::edit("edit", "file_path", "old_string", "new_string"),
    ToolSpec::touch("notebook_edit", "notebook_path"),
    ToolSpec::search("grep_search glob list_directory", "path", "glob"),
    ToolSpec::plain("web_fetch web_search", ToolKind::Fetch),
    // Each call that these make comes by itself.
    ToolSpec::plain("exec tool_call", ToolKind::Other),
];

/// The outputs of the calls that failed, as that of the last of them.
fn failures(fields: &Fields<'_>) -> EventKind {
    let calls: Value = fields.get("tool_calls").unwrap_or_default();
    let failed: Vec<_> = items(&calls).iter().filter(|call| call["status"] != "success").collect();
    let Some(last) = failed.last() else { return EventKind::Other };
    let text = |key: &str| last[key].as_str().unwrap_or_default();
    let request = ToolRequest::new(text("tool_call_id"), text("tool_name"), last["tool_input"].clone());
    let responses = failed.iter().flat_map(|call| items(&call["tool_response"]["response_parts"]));
    let parts = responses.flat_map(|part| Pieces::of(&part["functionResponse"]["response"].to_string()).1);
    let mut result = ToolResult::from(ToolOutput::new(parts, false));
    result.replaceable = failed.len() == 1 && items(&calls).last() == Some(last);
    EventKind::AfterTool(request, result)
}

impl Adapter for Qwen {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String> {
        let name = self.event_name(&fields).unwrap_or_default();
        let response = fields.object("tool_response").and_then(|it| it.raw("llmContent"));
        let read_as = if name == BATCH { EventType::Other } else { event_type };
        let mut decoded = claude_style::decode(read_as, &fields, || (response.or(fields.raw("tool_response")), true))?;
        let event = &mut decoded.event;
        if let EventKind::BeforeTool(request) | EventKind::AfterTool(request, _) = &mut event.kind {
            // A batch has only this id.
            request.id = fields.text("tool_call_id").unwrap_or(request.id.clone());
        }
        match &event.kind {
            _ if name == BATCH => event.kind = failures(&fields),
            EventKind::AfterTool(request, result) if name == FAILED_TOOL && !result.interrupted => {
                event.kind = EventKind::ToolEnded(request.clone(), ToolOutcome::Completed { success: false });
            }
            // It submits each tool's result as an empty prompt.
            EventKind::Prompt(prompt) if prompt.text.is_empty() => event.kind = EventKind::Other,
            _ => {}
        }
        match fields.text("permission_mode").as_deref() {
            Some("yolo") => event.config.mode = Some(Mode::Unrestricted),
            Some("auto_edit" | "auto-edit") => event.config.mode = Some(Mode::AcceptEdits),
            _ => {}
        }
        Ok(decoded)
    }

    fn encode(&self, response: &Response, answer: &mut Answer<'_>) {
        let Response { action, reason, notices, .. } = response;
        let mut unshown = notices.clone();
        match (answer.event_type, action) {
            (EventType::Prompt, Action::Deny) => {
                answer.block(&[vec![reason.clone()], std::mem::take(&mut unshown)].concat().join("\n"))
            }
            (EventType::BeforeTool, _) => answer.decide_call(response),
            (EventType::Permission, Action::Allow) => answer.specific("decision", json!({"behavior": "allow"})),
            (EventType::Permission, Action::Deny | Action::Abort) => {
                let interrupt = *action == Action::Abort;
                answer.specific("decision", json!({"behavior": "deny", "message": reason, "interrupt": interrupt}));
            }
            // Here this ends no turn: the model gets the reason in place of the output.
            (EventType::AfterTool, _) if let Some(text) = replacement(response) => {
                let text = [text].into_iter().chain(answer.context.take()).collect::<Vec<_>>().join("\n");
                answer.set("continue", false);
                answer.set("stopReason", if text.is_empty() { "(empty)" } else { &text });
            }
            (EventType::Stop, Action::Continue) => answer.block(reason),
            _ => {}
        }
        answer.context.take().into_iter().for_each(|context| answer.specific("additionalContext", context));
        if answer.event_type == EventType::Stop && !unshown.is_empty() {
            answer.set("systemMessage", std::mem::take(&mut unshown).join("\n"));
        }
        answer.printed.unshown = unshown;
    }

    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        let refusal = Refusal::Print(|event, reason| match event {
            EventType::Prompt => json!({"decision": "block", "reason": reason}),
            EventType::BeforeTool => {
                json!({"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": reason}})
            }
            _ => json!({"continue": false, "stopReason": reason}),
        });
        let mut entries = wiring.hooks(&SPEC, refusal, claude_style::handler);
        entries.push(wiring.server("mcpServers", wiring.allow_tools.then(|| ("trust", json!(true)))));
        vec![SettingsFile::new(folders.hook_file(&SPEC, wiring.project.as_deref()), entries)]
    }
}

impl Checkup for Qwen {
    /// It takes its own variables from a `.env` file too.
    fn switch_files(&self, folders: &Folders) -> Vec<PathBuf> {
        vec![MANAGED.into(), folders.of(&SPEC).join(".env"), ".qwen/.env".into()]
    }

    fn obstacles(&self, folders: &Folders, _: &Path, folder: &Path) -> Vec<Ailment> {
        let files =
            || folders.hook_files_in(&SPEC, folder).into_iter().chain([Path::new(MANAGED).join("settings.json")]);
        let in_sandbox = files()
            .filter(|path| !matches!(settings(path)["tools"]["executionSandbox"], Value::Null | Value::Bool(false)));
        let in_sandbox = in_sandbox.map(|path| {
            Ailment::new(format!("{} has tools.executionSandbox, so hooks do not run", path.display()), "Take it out.")
        });
        let off = [Ailment::switched_off(files(), "/disableAllHooks"), Ailment::switched_off_by(&SWITCHES)];
        let env_files = folder.ancestors().flat_map(|it| [it.join(".qwen/.env"), it.join(".env")]);
        let by_file = env_files.chain([folders.of(&SPEC).join(".env")]).find_map(|path| {
            let text = hookwell_host::disk::read_to_string(&path).ok()?;
            let pairs = text.lines().filter_map(|line| line.trim().trim_start_matches("export ").split_once('='));
            let is_switch = |(name, value): &(&str, &str)| {
                SWITCHES.contains(&name.trim()) && is_on(&value.trim().trim_matches(['"', '\'']).into())
            };
            let cause =
                format!("{} sets {}, so hooks do not run", path.display(), pairs.into_iter().find(is_switch)?.0);
            Some(Ailment::new(cause, "Take that line out."))
        });
        off.concat().into_iter().chain(in_sandbox).chain(by_file).collect()
    }

    fn probe(&self, _: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        let own = json!({
            "hooks": stage.our_hooks(),
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": false},
            "privacy": {"usageStatisticsEnabled": false},
        });
        stage.write(".qwen/settings.json", own)?;
        let variables =
            [("OPENAI_BASE_URL", &*format!("{}/v1", stage.url)), ("OPENAI_API_KEY", "none"), ("OPENAI_MODEL", "none")];
        stage.apart(&SPEC, r#"exec "$0" -o text"#, &variables)
    }

    fn shell_start(&self) -> (Shell, &'static str, &'static str) {
        (Shell::new("bash", ["-c"]), ":", "the file that `BASH_ENV` names")
    }
}
