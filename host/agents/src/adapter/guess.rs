//! What a tool that no adapter describes seems to do, by the names of its arguments.

use hookwell_host::text::quote;
use hookwell_host::{Access, Effects, File, Json, ToolKind};

use super::patch;
use crate::json::Fields;

/// How far below the top of an input its arguments are looked for, as in `{"files": [{"path": …}]}`.
const DEPTH: usize = 2;
const PATHS: &str =
    "path paths file files filepath filepaths filename targetfile absolutepath notebookpath targetnotebook";

pub(super) fn effects(tool: &str, input: &str) -> Option<(ToolKind, Effects)> {
    let mut found = Vec::new();
    collect("", input, 0, &mut found);
    let under = |keys: &str| -> Vec<_> {
        found.iter().filter(|it| keys.split(' ').any(|key| key == it.0)).map(|it| it.1.clone()).collect()
    };
    let content = under("content contents filetext newstring newstr newtext").concat().pop();
    // A name's words are told apart by case or by signs.
    let spaced: String = tool.chars().flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain([c])).collect();
    let is_named = |words: &str| {
        spaced.to_lowercase().split([' ', '_', '-', '.']).any(|it| words.split(' ').any(|word| word == it))
    };
    let (is_written, text) = (content.is_some(), content.or(under("text code").concat().pop()));
    let access = match () {
        () if is_named("delete remove") => Access::Delete,
        () if is_written || is_named("write edit create replace insert patch move rename") => Access::Write,
        () => Access::Read,
    };
    let uris = under("uri uris").concat().into_iter().filter(|uri| uri.starts_with("file:"));
    let files = under(PATHS).concat().into_iter().chain(uris).map(|path| match &text {
        Some(text) if access == Access::Write => File::edit(local(&path), "", text),
        _ => File::new(local(&path), access),
    });
    let patches = found.iter().flat_map(|it| &it.1).filter(|it| it.trim_start().starts_with("*** Begin Patch"));
    let files: Vec<_> = files.chain(patches.flat_map(|it| patch::files(it))).collect();
    // A list under `command` is a program and its arguments.
    let line = |words: Vec<String>| match &words[..] {
        [line] => line.clone(),
        _ => words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "),
    };
    let typed = under("input script").concat().into_iter().filter(|_| is_named("bash shell terminal script"));
    let arguments: String = under("args argv").concat().iter().map(|word| format!(" {}", quote(word))).collect();
    let lines =
        under("command cmd commandline").into_iter().map(|it| line(it) + &arguments).chain(under("commands").concat());
    match lines.chain(typed).collect::<Vec<_>>().join("\n") {
        line if !line.is_empty() => {
            let folder = under("cwd workdir workingdirectory dirpath directory").concat().pop().unwrap_or_default();
            Some((ToolKind::Shell, Effects::shell("command", line).in_folder(folder).and_files(files)))
        }
        _ if files.is_empty() => None,
        _ if files.iter().all(|file| file.access == Access::Read) => Some((ToolKind::Read, Effects::files(files))),
        _ => Some((ToolKind::Write, Effects::files(files))),
    }
}

/// Each string or list of strings, with its key in lower case and without underscores.
fn collect(key: &str, json: &str, depth: usize, found: &mut Vec<(String, Vec<String>)>) {
    match serde_json::from_str(json).map(|text| vec![text]).or_else(|_| serde_json::from_str(json)) {
        Ok(texts) => found.push((key.to_lowercase().replace('_', ""), texts)),
        Err(_) if depth <= DEPTH => {
            let (fields, items) = (Fields::parse(json).unwrap_or_default(), serde_json::from_str::<Vec<Json>>(json));
            fields.iter().for_each(|(key, value)| collect(key, value, depth + 1, found));
            items.iter().flatten().for_each(|item| collect(key, item.as_str(), depth + 1, found));
        }
        Err(_) => {}
    }
}

/// A path, which may be written as a `file:` URI.
pub(crate) fn local(path: &str) -> String {
    let named = url::Url::parse(path).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    named.map_or(path.into(), |path| path.to_string_lossy().into())
}
