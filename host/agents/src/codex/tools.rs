//! What Codex's tools run, read and write.

use hookwell_host::{Access, Effects, File, ToolKind};

use super::patch;
use crate::fields::Fields;

pub(super) fn kind(tool: &str) -> ToolKind {
    match tool {
        "Bash" => ToolKind::Shell,
        "apply_patch" => ToolKind::Write,
        "view_image" => ToolKind::Read,
        "web_search" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

pub(super) fn effects(tool: &str, input: &Fields<'_>) -> Result<Effects, String> {
    if tool == "view_image" {
        return Ok(Effects::files([File::new(input.required("path")?, Access::Read)]));
    }
    let command = input.required("command")?;
    if tool == "apply_patch" {
        return Ok(Effects::files(patch::files(&command)));
    }
    let patched = patch::files_in_shell(&command);
    Ok(Effects::shell("command", command).and_files(patched))
}
