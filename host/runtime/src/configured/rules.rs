//! Hands `[[rules]]` to the bundled extension that applies them.

use hookwell_bundled::RULES;
use hookwell_host::{Extension, Grant, ToolKind};

use super::ConfiguredHost;
use crate::catalog::installed::{Record, Source};
use crate::catalog::project::repository;
use crate::config::{About, Origin, Rule};
use crate::{Result, examples};

/// The extension's settings, for the user's rules and the project's.
const SETTINGS: [&str; 2] = ["own", "project"];

/// It has only the grants that these rules need. `None` if there is no rule.
pub(super) fn record<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> Option<Record> {
    let mut rules = rules.into_iter().peekable();
    rules.peek()?;
    let kinds = rules.filter(|rule| rule.action == "approve").flat_map(|rule| match rule.about {
        About::Command => &[ToolKind::Shell][..],
        About::Read => &[ToolKind::Read, ToolKind::Search],
        About::Write => &[ToolKind::Write],
        About::Mcp => &[ToolKind::Mcp],
        About::Fetch => &[ToolKind::Fetch],
    });
    let grants =
        kinds.map(|&kind| Grant::Approve(kind)).chain([Grant::SeeToolInput, Grant::SeeFileStatus, Grant::Deny]);
    Some(Record { name: RULES.name.into(), source: Source::Bundled, grants: grants.collect(), signer: None })
}

impl ConfiguredHost {
    /// The user's rules and then the project's, each with its file.
    pub fn rule_files(&self) -> [(&[Rule], &Origin); 2] {
        [(&self.config.rules, &self.config.origin), (&self.project.file.rules, &self.project.file.origin)]
    }

    /// Whether the user has turned it off in this repository.
    pub fn has_allowed(&self, rule: &Rule) -> bool {
        !self.allowed_rules.is_empty() && self.is_allowed(RULES.name, &rule.key())
    }

    /// Leaves out those that the user has allowed in this repository.
    pub(super) fn with_rules(&self, mut extension: Extension) -> Extension {
        for (setting, (rules, _)) in SETTINGS.into_iter().zip(self.rule_files()) {
            let kept = rules.iter().filter(|rule| !self.has_allowed(rule));
            extension = extension.setting(setting, kept.map(|rule| rule.setting.clone()).collect::<Vec<_>>());
        }
        self.project.file.origin.path.parent().into_iter().fold(extension, |it, at| it.setting_folder(SETTINGS[1], at))
    }

    /// Fails with the first example that its rule gets wrong.
    pub async fn check_examples(&self) -> Result<()> {
        let (here, [(own, config), (of_project, file)]) =
            (std::env::current_dir().unwrap_or_default(), self.rule_files());
        examples::check(&self.host, own, config, repository(&here).unwrap_or(&here)).await?;
        examples::check(&self.host, of_project, file, file.path.parent().unwrap_or(&here)).await
    }
}
