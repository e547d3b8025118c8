//! What Claude Code's tools run, read and write.

use hookwell_host::{Access, Effects, File, Json, ToolKind};

use crate::fields::Fields;
use crate::tools::{edit, search};

pub(super) fn kind(tool: &str) -> ToolKind {
    match tool {
        "Bash" | "PowerShell" | "Monitor" => ToolKind::Shell,
        "Read" => ToolKind::Read,
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => ToolKind::Write,
        "Grep" | "Glob" => ToolKind::Search,
        "WebFetch" | "WebSearch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

pub(super) fn effects(tool: &str, input: &Fields<'_>) -> Result<Effects, String> {
    let path = || input.required("file_path");
    Ok(match tool {
        // It may watch a socket instead.
        "Monitor" if input.raw("command").is_none() => Effects::default(),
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
            input.required("notebook_path")?,
            input.text("new_source").unwrap_or_default(),
        )]),
        _ => search(input.text("path"), input.text("glob")),
    })
}
