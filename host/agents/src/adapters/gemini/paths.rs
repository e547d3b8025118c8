//! Settles which file a tool means, as Gemini CLI does after the hook has answered.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

/// It searches 50 folders, without those that git ignores. Many more are searched here, since these are not left out.
const MAX_FOLDERS: usize = 5_000;

/// It drops NULs and the `@` of a mention, and decodes `%2e` as in a URL.
pub(super) fn cleaned(folder: &Path, path: &str) -> String {
    decoded(without_mention(folder, path))
}

/// The files that an edit may change. One that is not where it was named is searched for by the end of its path.
pub(super) fn corrected(folder: &Path, path: &str) -> Vec<String> {
    let named = without_mention(folder, path);
    let is_settled = Path::new(&named).is_absolute() || folder.join(&named).exists();
    let found = if is_settled { Vec::new() } else { search(folder, &named) };
    if found.is_empty() { vec![decoded(named)] } else { found }
}

fn without_mention(folder: &Path, path: &str) -> String {
    let path = path.replace('\0', "");
    let bare = path.strip_prefix('@').unwrap_or_default().trim_start_matches(['/', '\\']);
    let first = path.split(['/', '\\']).next().unwrap_or_default();
    let is_literal = folder.join(&path).exists() || (first != "@" && folder.join(first).exists());
    if bare.is_empty() || is_literal { path } else { bare.into() }
}

pub(super) fn decoded(path: String) -> String {
    let is_escape = |after: &str| after.get(..2).is_some_and(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let decoded = percent_encoding::percent_decode_str(&path).decode_utf8().ok();
    decoded.filter(|_| path.split('%').skip(1).all(is_escape)).map_or_else(|| path.clone(), Into::into)
}

fn search(folder: &Path, named: &str) -> Vec<String> {
    let (name, end) = (Path::new(named).file_name(), named.replace('\\', "/"));
    let (mut open, mut found) = (VecDeque::from([folder.to_owned()]), Vec::new());
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = open.pop_front() else { break };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                open.extend((entry.file_name() != ".git").then(|| entry.path()));
            } else if name == Some(&entry.file_name()) {
                found.extend(entry.path().to_str().filter(|path| path.ends_with(&end)).map(|it| decoded(it.into())));
            }
        }
    }
    found
}
