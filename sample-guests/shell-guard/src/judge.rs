//! Shows each command to each rule, and keeps the strictest objection.

use std::cell::OnceCell;

use hookwell_guest::Decision;
use hookwell_guest::call::Place;
use shell_walk::host::Host;
use shell_walk::path::Links;
use shell_walk::{Problem, Start};

use crate::settings::{Action, Settings};
use crate::{delete, disk, download, git, interactive};

pub(crate) struct Judge<'a> {
    pub(crate) place: &'a Place,
    pub(crate) settings: &'a Settings,
    pub(crate) links: Links<'a>,
    pub(crate) host: &'a dyn Host,
    folders: OnceCell<Vec<String>>,
    action: Action,
    reason: String,
}

impl Judge<'_> {
    /// Every folder that counts as the workspace. Most commands never need them.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &String> {
        self.folders.get_or_init(|| self.host.workspace_folders()).iter()
    }

    /// The reason goes to the model and the log: it says what to do instead, and never quotes a whole command.
    pub(crate) fn object(&mut self, action: Action, reason: std::fmt::Arguments) {
        if action > self.action {
            (self.action, self.reason) = (action, reason.to_string());
        }
    }
}

pub(crate) fn command_line(
    source: &str,
    cwd: Option<&str>,
    place: &Place,
    settings: &Settings,
    host: &dyn Host,
) -> Decision {
    let (links, folders) = (Links::new(host), OnceCell::new());
    let mut judge = Judge { place, settings, links, host, folders, action: Action::Pass, reason: String::new() };
    let start = Start {
        cwd: cwd.unwrap_or(&place.workspace),
        workspace: &place.workspace,
        home: place.home.as_deref(),
        temp: place.temp.first().map(String::as_str),
        variables: &[],
    };
    let summary = shell_walk::walk(source, &start, &mut |command| {
        if judge.action == Action::Deny {
            return;
        }
        interactive::check(command, &mut judge);
        if !command.is_wrapper {
            git::check(command, &mut judge);
            delete::check(command, &mut judge);
            disk::check(command, &mut judge);
            download::check(command, &mut judge);
        }
    });
    if let Some(problem) = summary.problem {
        let reason = match problem {
            Problem::Syntax => "is not valid Bash, so it cannot be checked. Look for an unclosed quote or bracket.",
            Problem::TooComplex => "is too complex to check. Split it into several smaller commands.",
        };
        judge.object(settings.unreadable_command, format_args!("The command {reason}"));
    }
    match judge.action {
        Action::Pass => Decision::Pass,
        Action::Ask => Decision::Ask(judge.reason),
        Action::Deny => Decision::Deny(judge.reason),
    }
}
