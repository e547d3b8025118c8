//! Judges the files of a file tool, a search, a patch or a prompt. The host has followed their links.

use guard_host::Secrets;
use hookwell_guest::{Access, Value};
use hookwell_shell::word::{self, is_in};
use hookwell_shell::{leaks, path, uses};

use crate::judge::{Judge, Use};
use crate::kinds::has_keys;

/// Tools that only list names.
const LISTERS: &str = "Glob glob file_search list_directory";

/// One file of a call.
pub(crate) struct File<'a> {
    pub(crate) named: &'a str,
    pub(crate) resolved: &'a str,
    pub(crate) access: &'a Access,
    /// What an edit replaces, and with what.
    pub(crate) edit: Option<(&'a str, &'a str)>,
}

pub(crate) fn check(file: &File, judge: &mut Judge) {
    for path in [file.named, file.resolved] {
        let how = match (file.access, file.edit) {
            (Access::Read, _) => Use::Read,
            (Access::Delete, _) => Use::Remove,
            (_, Some((old, new))) if has_keys(path) && keeps_secrets(old, new, &judge.secrets(path)) => Use::Add,
            _ => Use::Write,
        };
        judge.path(path, how);
    }
    // Some tools, and mentions in a prompt, take a glob.
    if *file.access == Access::Read && file.named.contains(['*', '?', '[', '{']) {
        uses::aims([file.named].into_iter()).iter().for_each(|glob| judge.path(glob, Use::Read));
    }
}

/// The model has not seen a secret, so it can reach one only by its key.
fn keeps_secrets(old: &str, new: &str, secrets: &Secrets) -> bool {
    let Secrets::Keys(keys) = secrets else { return false };
    let names_one = |line: &str| {
        line.split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| !word.is_empty() && keys.iter().any(|key| key.rsplit(' ').next() == Some(word)))
    };
    // An edit with nothing to replace may stand for the whole file, and one of a sign or two for every line.
    old.chars().filter(|c| c.is_alphanumeric()).count() > 1
        && old.lines().all(|line| !names_one(line) || new.lines().any(|kept| kept == line))
}

/// A search has its folders among its files, each followed by the filters in it.
pub(crate) fn check_search(tool: &str, input: &Value, files: &[File], judge: &mut Judge) {
    let (mut paths, mut filters, mut folder) = (Vec::new(), Vec::new(), "");
    for file in files {
        if !folder.is_empty() && path::below(file.named, folder).is_some() {
            filters.push(file.named);
        } else {
            folder = file.named;
            paths.extend([file.named, file.resolved].map(String::from));
        }
    }
    let by_default = || is_in("searches-for-names", &judge.host.agent_fact(Some(&judge.place.agent), "traits"));
    let lists_names = is_in(tool, LISTERS)
        || input["output_mode"].as_str().map_or_else(by_default, |it| is_in(it, "files_with_matches count"));
    let has_context =
        ["-A", "-B", "-C", "context", "before", "after", "multiline"].iter().any(|key| !input[key].is_null());
    let pattern = input["pattern"].as_str().filter(|_| !has_context);
    for path in paths.into_iter().chain(uses::aims(filters.into_iter())) {
        let shows = |text: String| pattern.is_none_or(|pattern| leaks::may_show(pattern, &text));
        if judge.is_listed(&path)
            || (!lists_names && judge.is_credential(&path) && judge.stand_in(&path).is_some_and(shows))
        {
            judge.path(&path, Use::Read);
        }
    }
}

/// No hook can redact a file that a prompt attaches. Returns what to tell the user of one that is let through.
pub(crate) fn check_attached(file: &File, judge: &mut Judge) -> Option<String> {
    check(file, judge);
    let (host, path) = (judge.host, file.resolved);
    if judge.is_allowed(path)
        || judge.is_credential(path)
        || !matches!(host.secrets_in(path), Secrets::Keys(keys) if !keys.is_empty())
    {
        return None;
    }
    let (name, instead) =
        (word::shown(path::name(path)), "Name it without the `@`, and the agent reads it with its secrets redacted.");
    // What is committed is mostly a test's or an example's.
    if host.status(path).is_some_and(|it| it.tracked && !it.changed) {
        return Some(format!("`{name}` seems to hold a secret, and reaches the model as it is. {instead}"));
    }
    judge.object(judge.settings.read_credentials, format_args!("`{name}` holds a secret. {instead}"));
    None
}
