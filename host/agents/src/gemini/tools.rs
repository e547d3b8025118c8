//! What Gemini CLI's tools run, read and write.

use std::path::Path;

use hookwell_host::{Access, Effects, File, ToolKind};

use super::paths;
use crate::fields::Fields;
use crate::tools::{edit, search};

pub(super) fn kind(tool: &str) -> ToolKind {
    match tool {
        "run_shell_command" => ToolKind::Shell,
        "read_file" | "read_many_files" => ToolKind::Read,
        "write_file" | "replace" => ToolKind::Write,
        "grep_search" | "search_file_content" | "glob" | "list_directory" => ToolKind::Search,
        "web_fetch" | "google_web_search" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

pub(super) fn effects(folder: &Path, tool: &str, input: &Fields<'_>) -> Result<Effects, String> {
    let path = || input.required("file_path").map(|path| paths::cleaned(folder, &path));
    Ok(match tool {
        "run_shell_command" => {
            Effects::shell("command", input.required("command")?).in_folder(input.text("dir_path").unwrap_or_default())
        }
        "read_file" => Effects::files([File::new(path()?, Access::Read)]),
        "read_many_files" => {
            let patterns: Vec<String> = input.get("include").ok_or("`include` is missing or not a list of strings")?;
            Effects::files(patterns.into_iter().map(|pattern| File::new(pattern, Access::Read)))
        }
        "write_file" => Effects::files([File::write(path()?, input.required("content")?)]),
        "replace" => {
            let files = paths::corrected(folder, &input.required("file_path")?).into_iter().map(|it| edit(it, input));
            Effects::files(files.collect::<Result<Vec<_>, _>>()?)
        }
        _ => search(input.text("dir_path").map(paths::decoded), input.text("include_pattern").as_deref()),
    })
}
