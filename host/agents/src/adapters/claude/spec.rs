//! Claude Code's events, files and tools.

use std::path::Path;

use hookwell_host::{AbortReason, Capabilities, Effects, EventName, EventType, File, Json, ToolKind};

use super::{history, hooks};
use crate::adapter::{Redaction, Spec, ToolSpec, Tools, search};
use crate::json::Fields;

/// The first version that can block when a hook times out.
pub(super) const FAILS_CLOSED: [u64; 3] = [2, 1, 295];

pub(super) static SPEC: Spec = Spec {
    events: &[
        ("SessionStart", EventType::SessionStart),
        ("UserPromptSubmit", EventType::Prompt),
        ("PreToolUse", EventType::BeforeTool),
        ("PermissionRequest", EventType::Permission),
        ("PostToolUse", EventType::AfterTool),
        (hooks::FAILED_TOOL, EventType::AfterTool),
        ("Stop", EventType::Stop),
        ("StopFailure", EventType::Abort(AbortReason::Error)),
        ("PreCompact", EventType::Notice(EventName::BeforeCompaction)),
        ("PostCompact", EventType::Notice(EventName::Compaction)),
        ("Notification", EventType::Notice(EventName::Notification)),
        ("SubagentStart", EventType::Notice(EventName::SubagentStart)),
        ("SubagentStop", EventType::Notice(EventName::SubagentStop)),
        ("SessionEnd", EventType::SessionEnd),
    ],
    tools: Tools { clean: |_, path| path.trim().into(), ..Tools::new(TOOLS) },
    capabilities: Capabilities { continuations: 8, ..Capabilities::ALL },
    workspace_variable: Some("CLAUDE_PROJECT_DIR"),
    thread_variable: Some("CLAUDE_CODE_SESSION_ID"),
    shell_variables: &["CLAUDECODE"],
    mcp_call_key: Some("claudecode/toolUseId"),
    probes_projects: true,
    hook_files: [&["settings.json", "settings.local.json"], &[".claude/settings.json", ".claude/settings.local.json"]],
    least_version: (FAILS_CLOSED, "it lets a call through if a hook times out"),
    transcripts: Some(history::TRANSCRIPTS),
    has_native_hooks: true,
    can_allow_tools: true,
    hooks: hooks::RULES,
    tested_with: &["2.1.328"],
    redaction: Redaction::Most("Unless the call failed"),
    limits: &[("Asks", "If you are there")],
    ..Spec::of("claude", "Claude Code")
};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell("Bash PowerShell", "command"),
    // It may watch a socket instead.
    ToolSpec::custom("Monitor", ToolKind::Shell, |_, input| match input.raw("command") {
        Some(_) => Ok(Effects::shell("command", input.required("command")?)),
        None => Ok(Effects::default()),
    }),
    ToolSpec::custom("ExitWorktree", ToolKind::Shell, exit_worktree),
    ToolSpec::read("Read", "file_path"),
    ToolSpec::write("Write", "file_path", "content"),
    ToolSpec::edit("Edit", "file_path", "old_string", "new_string"),
    ToolSpec::custom("MultiEdit", ToolKind::Write, multi_edit),
    ToolSpec::custom("NotebookEdit", ToolKind::Write, |_, input| {
        let (path, text) = (input.required("notebook_path")?, input.text("new_source").unwrap_or_default());
        Ok(Effects::files([File::write(path.trim(), text)]))
    }),
    ToolSpec::custom("Grep Glob", ToolKind::Search, grep),
    ToolSpec::plain("WebFetch WebSearch", ToolKind::Fetch),
    // Their `command` and `script` are not for a shell.
    ToolSpec::plain("SlashCommand Skill Workflow", ToolKind::Other),
];

/// Guards judge it as the command that does the same. Unless told to discard, it refuses to lose anything.
fn exit_worktree(_: &Path, input: &Fields<'_>) -> Result<Effects, String> {
    // It also takes the text `"true"` for a flag.
    let discards =
        input.get("discard_changes") == Some(true) || input.text("discard_changes").as_deref() == Some("true");
    let removes = discards && input.text("action").as_deref() == Some("remove");
    Ok(if removes { Effects::shell("command", "git worktree remove --force .") } else { Effects::default() })
}

fn multi_edit(_: &Path, input: &Fields<'_>) -> Result<Effects, String> {
    let edits: Vec<Json> = input.get("edits").ok_or("`edits` is missing or not a list")?;
    let file = |edit: &Json| {
        let (edit, path) = (Fields::parse(edit.as_str())?, input.required("file_path")?);
        Ok(File::edit(path.trim(), edit.text("old_string").unwrap_or_default(), edit.required("new_string")?))
    };
    Ok(Effects::files(edits.iter().map(file).collect::<Result<Vec<_>, String>>()?))
}

/// It splits its `glob` at spaces, and then each piece without braces at commas.
fn grep(_: &Path, input: &Fields<'_>) -> Result<Effects, String> {
    let (folder, list) = (input.text("path").map(|path| path.trim().into()), input.text("glob").unwrap_or_default());
    let globs = list.split_whitespace().flat_map(|piece| {
        let has_braces = piece.contains('{') && piece.contains('}');
        piece.split(move |c| c == ',' && !has_braces)
    });
    Ok(search(folder.into_iter().collect(), globs.map(Into::into).collect()))
}
