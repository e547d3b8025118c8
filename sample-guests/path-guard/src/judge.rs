//! Judges each use of a path, and keeps the strictest objection.

use guard_host::{Host, Links};
use hookwell_guest::call::Place;
use hookwell_guest::{Access, Decision};
use hookwell_shell::word::{self, DEEP};
use hookwell_shell::{path, uses};

use crate::settings::{Action, Settings};

/// A search's filter is expanded to this many globs at most.
const MAX_ALTERNATIVES: usize = 256;

/// What is done to a path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Read,
    Write,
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
    links: Links<'a>,
    pub(crate) host: &'a dyn Host,
    action: Action,
    reason: String,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(place: &'a Place, settings: &'a Settings, host: &'a dyn Host) -> Self {
        let (links, reason) = (Links::new(host), String::new());
        Self { place, settings, is_prompt: false, links, host, action: Action::Pass, reason }
    }

    pub(crate) fn decision(self) -> Decision {
        match self.action {
            Action::Pass => Decision::Pass,
            Action::Ask => Decision::Ask(self.reason),
            Action::Deny => Decision::Deny(self.reason),
        }
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.action == Action::Deny
    }

    pub(crate) fn object(&mut self, action: Action, reason: std::fmt::Arguments) {
        if action > self.action {
            (self.action, self.reason) = (action, reason.to_string());
        }
    }

    /// A file of a file tool, a patch or a prompt, whose links the host has followed.
    pub(crate) fn tool_file(&mut self, named: &str, resolved: &str, access: &Access) {
        let how = match access {
            Access::Read => Use::Read,
            Access::Delete => Use::Remove,
            _ => Use::Write,
        };
        for path in [named, resolved] {
            self.path(path, how);
        }
        // A search tool's filter is a glob, perhaps with lists of alternatives.
        if how == Use::Read && named.contains(['*', '?', '[', '{']) {
            let mut open = vec![named.to_owned()];
            for _ in 0..MAX_ALTERNATIVES {
                let Some(glob) = open.pop() else { break };
                match glob.split_once('}').and_then(|(start, after)| Some((start.rsplit_once('{')?, after))) {
                    Some(((before, list), after)) => {
                        open.extend(list.split(',').map(|it| [before, it, after].concat()))
                    }
                    None => self.path(&word::glob(&glob), how),
                }
            }
        }
    }

    /// A word of a shell command that names a file.
    pub(crate) fn shell_word(&mut self, cwd: &str, word: &str, how: Use) {
        if word.is_empty() || word.len() > path::MAX_LENGTH {
            return;
        }
        let joined = path::join(cwd, word);
        let named = path::normalize(&joined);
        self.path(&named, how);
        let resolved = if how == Use::Remove { self.links.follow_parent(&joined) } else { self.links.follow(&joined) };
        if let Some(resolved) = resolved.filter(|resolved| *resolved != named) {
            self.path(&resolved, how);
        }
    }

    fn path(&mut self, path: &str, how: Use) {
        let settings = self.settings;
        if how != Use::Alter && self.is_credential(path) {
            let (action, instead) = match how {
                _ if self.is_prompt => {
                    (settings.read_credentials, "Remove the mention, or add the file to `allow-paths`.")
                }
                Use::Read => (
                    settings.read_credentials,
                    "Do not read it. Use an example file such as .env.example, or ask the user for what you need.",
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
                Some(true) => (Action::Deny, "is or holds a path that the user made read-only"),
                None => (Action::Ask, "holds too many files to check for those that the user made read-only"),
            };
            self.object(action, format_args!("`{}` {reason}. Tell them what you need.", word::shown(path)));
        }
    }

    /// The protected file that this would change. Those of the workspace count in each of its worktrees.
    fn changed_settings(&self, path: &str, how: Use) -> Option<String> {
        let Place { protected, workspace, .. } = self.place;
        let here = protected.iter().find(|protected| changes(path, how, protected, workspace));
        if here.is_some() || !path.contains("/.") {
            return here.cloned();
        }
        let is_hidden = |inside: &&str| inside.starts_with('.');
        let folders = self.host.workspace_folders();
        folders.iter().filter(|folder| path::below(path, folder).filter(is_hidden).is_some()).find_map(|folder| {
            let names = protected.iter().filter_map(|protected| path::below(protected, workspace).filter(is_hidden));
            names.map(|name| format!("{folder}/{name}")).find(|protected| changes(path, how, protected, folder))
        })
    }

    fn is_read_only(&self, path: &str, how: Use) -> Option<bool> {
        match how {
            _ if !path.starts_with('/') => Some(self.host.lists_path("read-only-paths", path)),
            Use::Remove => self.host.lists_any("read-only-paths", &(guard_host::glob(path) + "/**")),
            _ if word::is_known(path) => Some(self.host.lists_path("read-only-paths", path)),
            _ => self.host.lists_any("read-only-paths", &guard_host::glob(path)),
        }
    }

    /// Whether nothing else keeps the agent from writing to a path.
    pub(crate) fn is_only_credential(&self, path: &str) -> bool {
        let path = self.host.resolve_path(path).unwrap_or_else(|| path::normalize(path));
        self.changed_settings(&path, Use::Write).is_none()
            && !self.host.lists_path("secret-paths", &path)
            && self.is_read_only(&path, Use::Write) == Some(false)
    }

    pub(crate) fn is_credential(&self, path: &str) -> bool {
        let (settings, host) = (self.settings, self.host);
        let shallow = if path.contains(DEEP) { &path::normalize(&path.replace(DEEP, "")) } else { path };
        let is_built_in = match word::is_known(shallow) {
            true => host.is_credential(shallow),
            // What is not known may be empty, or a part of the name.
            false => ["", "x"].iter().any(|text| host.is_credential(&with_wildcards(shallow, text))),
        };
        // Reading every file of a folder, or searching one, is everyday work.
        let is_aimed = || {
            let picks = path.contains(word::is_glob) && !path::name(path).chars().all(word::is_mark);
            picks && path.starts_with('/') && !path.contains(DEEP)
        };
        let is_listed = || {
            // `keys/*` makes a secret of the folder too.
            [shallow, &format!("{shallow}/*")].iter().any(|path| host.lists_path("secret-paths", path))
                || (is_aimed() && host.lists_any("secret-paths", &guard_host::glob(path)) == Some(true))
        };
        (is_built_in || (!settings.secret_paths.is_empty() && is_listed()))
            && (settings.allow_paths.is_empty() || !host.lists_path("allow-paths", shallow))
    }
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
