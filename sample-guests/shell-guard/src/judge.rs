//! Keeps the strictest objection of the rules.

use std::cell::OnceCell;

use guard_host::Host;
use guard_host::Links;
use guard_host::{Action, Rule};
use hookwell_guest::Decision;
use hookwell_guest::call::Place;

use crate::settings::Settings;

pub(crate) struct Judge<'a> {
    pub(crate) place: &'a Place,
    pub(crate) settings: &'a Settings,
    pub(crate) links: Links<'a>,
    pub(crate) host: &'a dyn Host,
    folders: OnceCell<Vec<String>>,
    rule: Rule,
    reason: String,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(place: &'a Place, settings: &'a Settings, host: &'a dyn Host) -> Self {
        let (links, folders) = (Links::new(host), OnceCell::new());
        Self { place, settings, links, host, folders, rule: Rule::default(), reason: String::new() }
    }

    pub(crate) fn decision(self) -> Decision {
        self.rule.decide(self.reason, self.host)
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.rule.action == Action::Deny
    }

    /// Every folder that counts as the workspace. Most commands never need them.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &String> {
        self.folders.get_or_init(|| self.host.workspace_folders()).iter()
    }

    /// The reason goes to the model and the log: it says what to do instead, and never quotes a whole command.
    pub(crate) fn object(&mut self, rule: Rule, reason: std::fmt::Arguments) {
        if rule.action > self.rule.action {
            (self.rule, self.reason) = (rule, reason.to_string());
        }
    }
}
