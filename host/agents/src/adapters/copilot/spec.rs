//! GitHub Copilot CLI's events, files and tools.

use hookwell_host::{Capabilities, Contributor, EventName, EventType, ToolKind};

use crate::adapter::{Level, Redaction, Spec, ToolSpec, Tools};

pub(super) const FAILED_TOOL: &str = "postToolUseFailure";

pub(super) static SPEC: Spec = Spec {
    events: &[
        ("sessionStart", EventType::SessionStart),
        ("userPromptSubmitted", EventType::Prompt),
        ("preToolUse", EventType::BeforeTool),
        ("permissionRequest", EventType::Permission),
        ("postToolUse", EventType::AfterTool),
        (FAILED_TOOL, EventType::AfterTool),
        ("agentStop", EventType::Stop),
        ("preCompact", EventType::Notice(EventName::BeforeCompaction)),
        ("notification", EventType::Notice(EventName::Notification)),
        ("subagentStart", EventType::Notice(EventName::SubagentStart)),
        ("subagentStop", EventType::Notice(EventName::SubagentStop)),
        ("sessionEnd", EventType::SessionEnd),
    ],
    tools: Tools { mcp_affixes: ("", "-"), ..Tools::new(TOOLS) },
    capabilities: Capabilities { allow: false, halt: false, continuations: 8, ..Capabilities::ALL },
    lacking: &[Contributor::TokenUsage, Contributor::TurnItem],
    also_runs: &[("claude", Level::Project), ("vscode", Level::User), ("vscode", Level::Project)],
    workspace_variable: Some("COPILOT_PROJECT_DIR"),
    thread_variable: Some("COPILOT_AGENT_SESSION_ID"),
    shell_variables: &["COPILOT_CLI"],
    finds_project_above: true,
    notes: &[(true, "Copilot CLI reads a project's hooks only in a folder that you have told it to trust.")],
    hook_files: [
        &["hooks/hookwell.json", "settings.json"],
        &[".github/hooks/hookwell.json", ".github/copilot/settings.json", ".github/copilot/settings.local.json"],
    ],
    tested_with: &["1.0.102"],
    redaction: Redaction::Most("Unless the tool failed"),
    limits: &[("Approves", "Commands and MCP tools")],
    ..Spec::of("copilot", "Copilot CLI")
};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell("bash powershell", "command"),
    ToolSpec::read("view", "path"),
    ToolSpec::write("create", "path", "file_text"),
    ToolSpec::edit("edit", "path", "old_str", "new_str"),
    ToolSpec::patch("apply_patch", "input"),
    ToolSpec::search("grep rg glob", "paths|path", "glob"),
    ToolSpec::plain("web_fetch web_search", ToolKind::Fetch),
];

/// What it calls its tools in hooks that are written as Claude Code's are.
pub(super) const CLAUDE_NAMES: [(&str, &str); 9] = [
    ("Bash", "bash"),
    ("Read", "view"),
    ("Write", "create"),
    ("Edit", "edit"),
    ("Grep", "grep"),
    ("Glob", "glob"),
    ("Agent", "task"),
    ("WebFetch", "web_fetch"),
    ("WebSearch", "web_search"),
];
