//! Gemini CLI's events, files and tools.

use std::path::Path;

use hookwell_host::{Access, Capabilities, Contributor, Effects, EventName, EventType, File, ToolKind};

use super::{history, hooks, paths};
use crate::adapter::{Spec, ToolSpec, Tools, search};
use crate::json::Fields;

pub(super) const SETTINGS: &str = ".gemini/settings.json";
const ASK: &str = "Gemini CLI hangs on a question that nobody answers, so a guard's ask is a denial. If you never run it \
                   headless, set `ask = true` under `[agents.gemini]` in Hookwell's config.toml.";
const BASE: Spec = Spec::of("gemini", "Gemini CLI");

pub(super) static SPEC: Spec = Spec {
    // PreCompress fires before every model request, so it tells of no compaction.
    events: &[
        ("SessionStart", EventType::SessionStart),
        ("BeforeAgent", EventType::Prompt),
        ("BeforeTool", EventType::BeforeTool),
        ("AfterTool", EventType::AfterTool),
        ("AfterAgent", EventType::Stop),
        ("Notification", EventType::Notice(EventName::Notification)),
        ("SessionEnd", EventType::SessionEnd),
    ],
    tools: Tools { list: TOOLS, mcp_affixes: ("mcp_", "_"), clean: paths::cleaned },
    capabilities: Capabilities { rewrite: true, halt: true, ..BASE.capabilities },
    asks_if_allowed: true,
    lacking: &[Contributor::Approval, Contributor::TurnItem],
    workspace_variable: Some("GEMINI_PROJECT_DIR"),
    thread_variable: Some("GEMINI_SESSION_ID"),
    shell_variables: &["GEMINI_CLI"],
    notes: &[(false, ASK)],
    hook_files: [&["settings.json"], &[SETTINGS]],
    least_version: ([0, 40, 0], "Hookwell's guards were not tested in it"),
    quick_start: Some("GEMINI_CLI_NO_RELAUNCH"),
    transcripts: Some(history::TRANSCRIPTS),
    has_native_hooks: true,
    can_allow_tools: true,
    hooks: hooks::RULES,
    tested_with: &["0.61.0"],
    ..BASE
};

const TOOLS: &[ToolSpec] = &[
    ToolSpec::shell_in("run_shell_command", "command", "dir_path"),
    ToolSpec::read("read_file", "file_path"),
    ToolSpec::custom("read_many_files", ToolKind::Read, |_, input| {
        let patterns: Vec<String> = input.get("include").ok_or("`include` is missing or not a list of strings")?;
        Ok(Effects::files(patterns.into_iter().map(|pattern| File::new(pattern, Access::Read))))
    }),
    ToolSpec::write("write_file", "file_path", "content"),
    ToolSpec::custom("replace", ToolKind::Write, replace),
    ToolSpec::custom("grep_search search_file_content glob list_directory", ToolKind::Search, |_, input| {
        Ok(search(input.text("dir_path").map(paths::decoded).into_iter().collect(), input.texts("include_pattern")))
    }),
    ToolSpec::plain("web_fetch google_web_search", ToolKind::Fetch),
];

fn replace(folder: &Path, input: &Fields<'_>) -> Result<Effects, String> {
    let paths = paths::corrected(folder, &input.required("file_path")?);
    let (old_text, text) = (input.text("old_string").unwrap_or_default(), input.required("new_string")?);
    Ok(Effects::files(paths.iter().map(|path| File::edit(path, &old_text, &text))))
}
