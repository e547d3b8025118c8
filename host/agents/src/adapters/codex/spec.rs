//! Codex's events, files and tools.

use hookwell_host::{AbortReason, Capabilities, Effects, EventName, EventType, ToolKind};

use super::{history, hooks};
use crate::adapter::{Redaction, Spec, ToolSpec, Tools, patch};

const REVIEW: &str = "Codex skips new hooks until you review them, and `codex exec` does not say so. Start `codex`, and on \
                      the screen \"Hooks need review\" choose \"Trust all and continue\". Until then nothing is guarded.";

pub(super) static SPEC: Spec = Spec {
    events: &[
        ("SessionStart", EventType::SessionStart),
        ("UserPromptSubmit", EventType::Prompt),
        ("PreToolUse", EventType::BeforeTool),
        ("PermissionRequest", EventType::Permission),
        ("PostToolUse", EventType::AfterTool),
        ("Stop", EventType::Stop),
        ("Interrupt", EventType::Abort(AbortReason::Interrupted)),
        ("PreCompact", EventType::Notice(EventName::BeforeCompaction)),
        ("PostCompact", EventType::Notice(EventName::Compaction)),
        ("SubagentStart", EventType::Notice(EventName::SubagentStart)),
        ("SubagentStop", EventType::Notice(EventName::SubagentStop)),
        ("SessionEnd", EventType::SessionEnd),
    ],
    tools: Tools::new(TOOLS),
    capabilities: Capabilities { ask: false, allow: false, abort: false, ..Capabilities::ALL },
    thread_variable: Some("CODEX_THREAD_ID"),
    shell_variables: &["CODEX_SANDBOX_NETWORK_DISABLED"],
    mcp_thread_key: Some("sessionId"),
    finds_project_above: true,
    trusts_by_position: true,
    notes: &[(false, REVIEW), (true, "Codex reads a project's hooks only if it trusts the project.")],
    hook_files: [&["hooks.json", "config.toml"], &[".codex/hooks.json", ".codex/config.toml"]],
    least_version: (
        [0, 166, 0],
        "it does not tell hooks in which folder a command runs, so the guards can miss what it touches",
    ),
    transcripts: Some(history::TRANSCRIPTS),
    has_native_hooks: true,
    can_allow_tools: true,
    hooks: hooks::RULES,
    tested_with: &["0.169.0"],
    redaction: Redaction::Most("Unless a patch or an MCP call failed"),
    ..Spec::of("codex", "Codex")
};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::custom("Bash", ToolKind::Shell, |_, input| {
        let command = input.required("command")?;
        Ok(Effects::shell("command", &command).and_files(patch::files_in_shell(&command)))
    }),
    ToolSpec::patch("apply_patch", "command"),
    ToolSpec::read("view_image", "path"),
    ToolSpec::plain("web_search", ToolKind::Fetch),
];
