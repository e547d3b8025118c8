//! Judges each use of a path, and keeps the strictest objection.

use std::borrow::Cow;
use std::cell::OnceCell;

use guard_host::{Action, Rule};
use guard_host::{Host, Links, Secrets};
use hookwell_guest::Decision;
use hookwell_guest::call::Place;
use hookwell_shell::spelling::folded;
use hookwell_shell::word::{self, DEEP};
use hookwell_shell::{path, uses};

use crate::kinds;
use crate::settings::Settings;

/// What is done to a path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Read,
    Write,
    /// Written, with each secret in it kept.
    Add,
    /// Deleted, moved or replaced, with all that is inside.
    Remove,
    /// Changed without its content being touched, as by `chmod` or `mkdir`.
    Alter,
}

impl From<uses::Use> for Use {
    fn from(how: uses::Use) -> Self {
        use uses::Use::*;
        match how {
            Read => Self::Read,
            Alter => Self::Alter,
            Edit | Overwrite | CopyInto => Self::Write,
            Replace | Move | Delete | DeleteAll => Self::Remove,
        }
    }
}

pub(crate) struct Judge<'a> {
    pub(crate) place: &'a Place,
    pub(crate) settings: &'a Settings,
    /// Whether the reason is for the user who typed a prompt, and not for the model.
    pub(crate) is_prompt: bool,
    /// The files that the line has made so far, and what they hold.
    pub(crate) made: Vec<(String, Secrets)>,
    links: Links<'a>,
    /// The protected paths, folded.
    protected: OnceCell<Vec<String>>,
    pub(crate) host: &'a dyn Host,
    rule: Rule,
    reason: String,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(place: &'a Place, settings: &'a Settings, host: &'a dyn Host) -> Self {
        let (links, (made, protected, rule, reason)) = (Links::new(host), Default::default());
        Self { place, settings, is_prompt: false, made, links, protected, host, rule, reason }
    }

    pub(crate) fn decision(self) -> Decision {
        self.rule.decide(self.reason, self.host)
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.rule.action == Action::Deny
    }

    pub(crate) fn object(&mut self, rule: Rule, reason: std::fmt::Arguments) {
        if rule.action > self.rule.action {
            (self.rule, self.reason) = (rule, reason.to_string());
        }
    }

    /// The paths that a word of a shell command names: as it is written, and with its links followed.
    pub(crate) fn paths(&mut self, cwd: &str, word: &str, how: Use) -> Vec<String> {
        if word.is_empty() || word.len() > path::MAX_LENGTH {
            return Vec::new();
        }
        let joined = path::join(cwd, word);
        let named = path::normalize(&joined);
        let resolved = if how == Use::Remove { self.links.follow_parent(&joined) } else { self.links.follow(&joined) };
        let resolved = resolved.filter(|resolved| *resolved != named);
        [named].into_iter().chain(resolved).collect()
    }

    pub(crate) fn path(&mut self, path: &str, how: Use) {
        let settings = self.settings;
        let is_harmless = || match how {
            Use::Read => self.stand_in(path).is_none(),
            Use::Add if kinds::is_env_file(path) || self.is_in_workspace(path) => true,
            _ => self.is_dispensable(path),
        };
        if how != Use::Alter && self.is_credential(path) && (self.is_listed(path) || !is_harmless()) {
            let (action, instead) = match how {
                _ if self.is_prompt => {
                    (settings.read_credentials, "Remove the mention, or add the file to `allow-paths`.")
                }
                Use::Read if self.is_listed(path) => {
                    (settings.read_credentials, "Do not read it. Ask the user for what you need.")
                }
                Use::Read => (settings.read_credentials, instead_of_reading(path)),
                _ if kinds::is_env_file(path) && !self.is_listed(path) => (
                    settings.write_credentials,
                    "You may add a line with `>>`. For anything else, tell the user what to put there.",
                ),
                _ => (settings.write_credentials, "Do not change it. Tell the user what to put there."),
            };
            self.object(action, format_args!("`{}` holds credentials. {instead}", word::shown(path)));
        }
        if how == Use::Read {
            return;
        }
        if let Some(protected) = &self.changed_settings(path, how) {
            let reason = "keeps the user's guards in force, so only the user may change it. Tell them what you need.";
            self.object(settings.change_hooks, format_args!("`{}` {reason}", word::shown(protected)));
        } else if !settings.read_only_paths.is_empty() {
            let (action, reason) = match self.is_read_only(path, how) {
                Some(false) => return,
                Some(true) => (
                    Rule { action: Action::Deny, name: "read_only_paths" },
                    "is or holds a path that the user made read-only",
                ),
                None => (
                    Rule { action: Action::Ask, name: "read_only_paths" },
                    "holds too many files to check for those that the user made read-only",
                ),
            };
            self.object(action, format_args!("`{}` {reason}. Tell them what you need.", word::shown(path)));
        }
    }

    /// The protected file that this would change. Those of the workspace count in each of its worktrees. Case does
    /// not count, as a file that does not exist yet has no stored spelling.
    fn changed_settings(&self, path: &str, how: Use) -> Option<String> {
        let Place { protected, workspace, .. } = self.place;
        let all_folded = self.protected.get_or_init(|| protected.iter().map(|it| folded(it).into()).collect());
        let (path, root) = (&*folded(path), folded(workspace));
        let here = all_folded.iter().position(|it| changes(path, how, it, &root)).map(|at| &protected[at]);
        if here.is_some() || !path.contains("/.") {
            return here.cloned();
        }
        let is_hidden = |inside: &&str| inside.starts_with('.');
        let folders = self.host.workspace_folders();
        folders.iter().filter(|folder| path::below(path, &folded(folder)).filter(is_hidden).is_some()).find_map(
            |folder| {
                let names =
                    protected.iter().filter_map(|protected| path::below(protected, workspace).filter(is_hidden));
                names
                    .map(|name| format!("{folder}/{name}"))
                    .find(|protected| changes(path, how, &folded(protected), &folded(folder)))
            },
        )
    }

    fn is_read_only(&self, path: &str, how: Use) -> Option<bool> {
        match how {
            _ if !path.starts_with('/') => Some(self.host.lists_path("read-only-paths", path)),
            Use::Remove => self.host.lists_any("read-only-paths", &(guard_host::glob(path) + "/**")),
            _ if word::is_known(path) => Some(self.host.lists_path("read-only-paths", path)),
            _ => self.host.lists_any("read-only-paths", &guard_host::glob(path)),
        }
    }

    pub(crate) fn is_credential(&self, path: &str) -> bool {
        let (host, shallow) = (self.host, &shallow(path));
        let is_built_in = match word::is_known(shallow) {
            true => host.is_credential(shallow),
            // What is not known may be empty, or a part of the name.
            false => ["", "x"].iter().any(|text| host.is_credential(&with_wildcards(shallow, text))),
        };
        let holds_one = || {
            let is_named = kinds::counts_by_content(path);
            is_named && matches!(self.secrets(path), Secrets::Keys(keys) if !keys.is_empty())
        };
        ((is_built_in || holds_one()) && !self.is_allowed(shallow)) || self.is_listed(path)
    }

    /// Whether the user has put it into `secret-paths`. No use of such a file passes.
    pub(crate) fn is_listed(&self, path: &str) -> bool {
        if self.settings.secret_paths.is_empty() {
            return false;
        }
        let (host, shallow) = (self.host, &*shallow(path));
        // Reading every file of a folder, or searching one, is everyday work.
        let picks = path.contains(word::is_glob) && !path::name(path).chars().all(word::is_mark);
        let is_aimed = picks && path.starts_with('/') && !path.contains(DEEP);
        // `keys/*` makes a secret of the folder too.
        let is_listed = [shallow, &format!("{shallow}/*")].iter().any(|path| host.lists_path("secret-paths", path))
            || (is_aimed && host.lists_any("secret-paths", &guard_host::glob(path)) == Some(true));
        is_listed && !self.is_allowed(shallow)
    }

    pub(crate) fn is_allowed(&self, path: &str) -> bool {
        !self.settings.allow_paths.is_empty() && self.host.lists_path("allow-paths", path)
    }
}

pub(crate) fn instead_of_reading(path: &str) -> &'static str {
    if kinds::is_env_file(path) {
        "Load it unseen with `source FILE && COMMAND`, list its names with `cut -d= -f1 FILE`, or read a harmless key \
         with `grep '^KEY=' FILE`."
    } else {
        "Do not read it. Let a program use it, or ask the user for what you need."
    }
}

/// What `find` finds is taken to lie right where the search starts.
fn shallow(path: &str) -> Cow<'_, str> {
    if path.contains(DEEP) { path::normalize(&path.replace(DEEP, "")).into() } else { path.into() }
}

/// A word as the host's list of credentials takes it, with `unknown` for each part of its name that is not known.
fn with_wildcards(word: &str, unknown: &str) -> String {
    let word = word.replace(word::STAR, "*").replace(word::is_glob, "?");
    let (folder, name) = word.split_at(word.rfind('/').map_or(0, |slash| slash + 1));
    let name = name.replace(word::is_mark, unknown);
    [folder, if name.is_empty() { "x" } else { &name }].concat()
}

fn changes(pattern: &str, how: Use, protected: &str, workspace: &str) -> bool {
    if !pattern.starts_with('/') {
        return false;
    }
    let Some((start, found)) = pattern.split_once(DEEP) else {
        return path::may_be_in(pattern, protected) || (how == Use::Remove && path::may_hold(pattern, protected));
    };
    let Some(inside) = path::below(protected, start) else { return path::may_be_in(start, protected) };
    // A sweep of the whole workspace is everyday work, unless it goes for the file by name.
    let is_sweep = path::may_hold(start, workspace) && !word::is_known(found);
    let is_found = |name| word::matches_hidden(path::name(found), name);
    let is_removed = how == Use::Remove && path::parts(inside).any(is_found);
    inside.is_empty() || (!is_sweep && (is_found(path::name(protected)) || is_removed))
}
