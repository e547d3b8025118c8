//! Judges each use of a path, and keeps the strictest objection.

use hookwell_guest::call::Place;
use hookwell_guest::{Access, Decision};
use shell_walk::path::{self, Links};
use shell_walk::word::{self, DEEP};

use crate::credentials;
use crate::settings::{Action, Settings};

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

pub(crate) struct Judge<'a> {
    pub(crate) place: &'a Place,
    pub(crate) settings: &'a Settings,
    /// Whether the reason is for the user who typed a prompt, and not for the model.
    pub(crate) is_prompt: bool,
    links: Links<'a>,
    allowed: Vec<String>,
    secret: Vec<String>,
    read_only: Vec<String>,
    action: Action,
    reason: String,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(place: &'a Place, settings: &'a Settings, resolve: &'a dyn Fn(&str) -> Option<String>) -> Self {
        let absolute = |setting: &String| path::from_setting(setting, &place.workspace, place.home.as_deref());
        let pattern =
            |setting: &String| word::glob(&if setting.contains('/') { absolute(setting) } else { setting.clone() });
        Self {
            place,
            settings,
            is_prompt: false,
            links: Links::new(resolve),
            allowed: settings.allow_paths.iter().map(pattern).collect(),
            secret: settings.secret_paths.iter().map(pattern).collect(),
            read_only: settings.read_only_paths.iter().map(absolute).collect(),
            action: Action::Pass,
            reason: String::new(),
        }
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
        // A search tool's filter is a glob, perhaps with one list of alternatives.
        if how == Use::Read && named.contains(['*', '?', '[', '{']) {
            let (before, rest) = named.split_once('{').unwrap_or((named, ""));
            let (alternatives, after) = rest.split_once('}').unwrap_or((rest, ""));
            for alternative in alternatives.split(',').take(64) {
                self.path(&word::glob(&[before, alternative, after].concat()), how);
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
        let changes = |protected: &String| changes(path, how, protected, &self.place.workspace);
        if let Some(protected) = self.place.protected.iter().find(|protected| changes(protected)) {
            let reason = "keeps the user's guards in force, so only the user may change it. Tell them what you need.";
            self.object(settings.change_hooks, format_args!("`{}` {reason}", word::shown(protected)));
        } else if self.read_only.iter().any(changes) {
            let reason = "is or holds a path that the user made read-only. Tell them what you need.";
            self.object(Action::Deny, format_args!("`{}` {reason}", word::shown(path)));
        }
    }

    pub(crate) fn is_credential(&self, path: &str) -> bool {
        let is_listed = |patterns: &[String]| {
            patterns.iter().any(|pattern| {
                let mut names = path::parts(path);
                if pattern.starts_with('/') {
                    path::parts(pattern).all(|part| names.next().is_some_and(|name| word::matches_hidden(part, name)))
                } else {
                    let inside = path::below(path, &self.place.workspace).unwrap_or(path::name(path));
                    path::parts(inside)
                        .filter(|name| !name.starts_with(DEEP))
                        .any(|name| word::matches_hidden(pattern, name))
                }
            })
        };
        (credentials::is_credential(path, self.place.home.as_deref()) || is_listed(&self.secret))
            && !is_listed(&self.allowed)
    }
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
