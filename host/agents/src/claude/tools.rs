//! What Claude Code's tools run, read and write.

use hookwell_host::{Access, Effects, File, Json, ToolKind};

use crate::fields::Fields;
use crate::tools::{edit, search};

pub(super) fn kind(tool: &str) -> ToolKind {
    match tool {
        "Bash" | "PowerShell" | "Monitor" | "ExitWorktree" => ToolKind::Shell,
        "Read" => ToolKind::Read,
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => ToolKind::Write,
        "Grep" | "Glob" => ToolKind::Search,
        "WebFetch" | "WebSearch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

pub(super) fn effects(tool: &str, input: &Fields<'_>) -> Result<Effects, String> {
    // It drops the space around a path.
    let trimmed = |path: String| path.trim().to_owned();
    let path = || input.required("file_path").map(trimmed);
    Ok(match tool {
        // It may watch a socket instead.
        "Monitor" if input.raw("command").is_none() => Effects::default(),
        // Guards judge it as the command that does the same. Unless told to discard, it refuses to lose anything.
        "ExitWorktree" if input.text("action").as_deref() == Some("remove") && is_set(input, "discard_changes") => {
            Effects::shell("command", "git worktree remove --force .")
        }
        "ExitWorktree" => Effects::default(),
        "Bash" | "PowerShell" | "Monitor" => Effects::shell("command", input.required("command")?),
        "Read" => Effects::files([File::new(path()?, Access::Read)]),
        "Write" => Effects::files([File::write(path()?, input.required("content")?)]),
        "Edit" => Effects::files([edit(path()?, input)?]),
        "MultiEdit" => {
            let edits: Vec<Json> = input.get("edits").ok_or("`edits` is missing or not a list")?;
            let files = edits.iter().map(|one| edit(path()?, &Fields::parse(one.as_str())?));
            Effects::files(files.collect::<Result<Vec<_>, _>>()?)
        }
        "NotebookEdit" => Effects::files([File::write(
            input.required("notebook_path").map(trimmed)?,
            input.text("new_source").unwrap_or_default(),
        )]),
        _ => search(input.text("path").map(trimmed), globs(&input.text("glob").unwrap_or_default())),
    })
}

/// It also takes the text `"true"` for a flag.
fn is_set(input: &Fields<'_>, key: &str) -> bool {
    input.get(key) == Some(true) || input.text(key).as_deref() == Some("true")
}

/// Grep splits its `glob` at spaces, and then each piece without braces at commas.
fn globs(list: &str) -> impl Iterator<Item = &str> {
    list.split_whitespace().flat_map(|piece| {
        let has_braces = piece.contains('{') && piece.contains('}');
        piece.split(move |c| c == ',' && !has_braces)
    })
}
