//! What is in force for each extension, from the user's config and the project's file.

use hookwell_bundled::RULES;
use hookwell_host::files::fingerprint;
use hookwell_host::{Component, Contributor, Extension, Grant, Limits, Setting};

use super::{ConfiguredHost, Enforcement};
use crate::Result;
use crate::catalog::installed::Record;
use crate::catalog::project;
use crate::catalog::secrets::Secrets;
use crate::config::{ExtensionConfig, Mode, Origin, Rule};

impl ConfiguredHost {
    /// A misspelt name would leave its settings silently unread.
    pub(super) fn check_names(&self) -> Result<()> {
        let configured = self.config.extensions.iter().filter(|(_, table)| table.enabled != Some(false));
        let mut names = configured.map(|(name, _)| name).chain(&self.config.order);
        let is_known = |name: &str| {
            self.find(name).is_some()
                || [RULES.name, crate::checks::NAME].contains(&name)
                || project::ever_had(&self.dirs, name)
        };
        match names.find(|name| !is_known(name.get_ref())) {
            Some(name) => {
                Err(self.config.origin.fault(name.span(), self.installed.not_installed(&self.dirs, name.get_ref())))
            }
            None => Ok(()),
        }
    }

    /// The user's extension of this name, or else the project's.
    pub fn find(&self, name: &str) -> Option<&Record> {
        self.own(name).or_else(|| self.project.extensions.iter().find(|record| record.name == name))
    }

    /// The user's extension of this name. That of the rules is always the user's, so no project can turn it off.
    pub fn own(&self, name: &str) -> Option<&Record> {
        self.installed.find(name).or(self.rules.as_ref().filter(|record| record.name == name))
    }

    /// Whether it is the one that is on because there are rules.
    pub fn applies_rules(&self, record: &Record) -> bool {
        self.rules.as_ref().is_some_and(|it| it.name == record.name)
    }

    pub(super) fn is_allowed(&self, extension: &str, key: &str) -> bool {
        self.allowed_rules.iter().any(|it| it.extension == extension && it.rule_key == key)
    }

    /// What an allowance knows a rule by. `None` if the user cannot turn it off for a repository.
    pub(crate) fn key_of(&self, extension: &str, rule: &str) -> Option<String> {
        let record = self.find(extension)?;
        if self.applies_rules(record) {
            return self.rule_files().into_iter().flat_map(|it| it.0).find(|it| it.name == rule).map(Rule::key);
        }
        record.component(&self.dirs).ok()?.manifest().settings.get(rule).is_some_and(can_pass).then(|| rule.into())
    }

    /// A digest of all that decides here: the release, both files, the extensions and the allowed rules.
    pub fn policy(&self) -> String {
        let (config, file) = (&self.config.origin.text, &self.project.file.origin.text);
        let mut parts = vec![env!("CARGO_PKG_VERSION"), config, file];
        parts.extend(self.in_order().flat_map(|it| [&*it.name, it.source.summary().map_or("", |it| it.sha256())]));
        parts.extend(self.allowed_rules.iter().map(|it| it.id.as_str()));
        fingerprint(&parts)
    }

    /// The extensions that the config's `order` names, then the user's others, and then the project's.
    pub fn in_order(&self) -> impl Iterator<Item = &Record> {
        let mut records: Vec<_> =
            self.installed.extensions.iter().chain(&self.rules).chain(&self.project.extensions).collect();
        let order = &self.config.order;
        records
            .sort_by_key(|record| order.iter().position(|name| *name.get_ref() == record.name).unwrap_or(usize::MAX));
        records.into_iter()
    }

    /// Those of them that are on.
    pub fn enabled(&self) -> impl Iterator<Item = &Record> {
        self.in_order().filter(|record| self.is_enabled(&record.name))
    }

    pub fn is_enabled(&self, name: &str) -> bool {
        self.tables(name).filter_map(|(table, _)| table.enabled).last().unwrap_or(true)
    }

    pub fn is_in_shadow(&self, name: &str) -> bool {
        let own = self.config.extensions.get(name).and_then(|table| table.mode);
        let own = own.or(self.config.mode.filter(|mode| *mode == Mode::Shadow));
        own.or_else(|| self.tables(name).find_map(|(table, _)| table.mode)) == Some(Mode::Shadow)
    }

    /// What is set for an extension: by the project if it is the project's, and then by the user.
    pub fn tables(&self, name: &str) -> impl Iterator<Item = (&ExtensionConfig, &Origin)> {
        let (project, config) = (&self.project.file, &self.config);
        let of_project = project.extensions.get(name).filter(|_| self.own(name).is_none());
        let of_user = config.extensions.get(name).map(|table| (table, &config.origin));
        of_project.map(|table| (table, &project.origin)).into_iter().chain(of_user)
    }

    pub(super) fn extension(&self, record: &Record, component: Component) -> Result<Extension> {
        // With the guards off, nothing should be approved in the user's place either.
        let enforces = component.contributors().iter().any(|&it| it.is_guarding() || it == Contributor::Approval);
        let shadow = match self.enforcement {
            Enforcement::All => false,
            Enforcement::Paused if enforces => true,
            _ => self.is_in_shadow(&record.name) || self.paused.contains(&record.name),
        };
        let mut over = self.tightening(record, component.manifest())?.settings;
        let allowed =
            component.manifest().settings.iter().filter(|it| can_pass(it.1) && self.is_allowed(&record.name, it.0));
        over.extend(allowed.map(|(name, _)| (name.clone(), "pass".into())));
        let mut extension = Extension::new(component).source(record.source.id()).grants(record.grants.iter().cloned());
        if record.grants.iter().any(|grant| matches!(grant, Grant::Secret { .. })) {
            let mut secrets = Secrets::load(&self.dirs)?;
            extension = secrets.of(record).iter().fold(extension, |it, (name, value)| it.secret(name, value));
        }
        let mut limits = Limits::default();
        for (table, origin) in self.tables(&record.name) {
            extension = table.apply(extension, &mut limits);
            if let Some(folder) = origin.path.parent().filter(|_| origin.path != self.config.origin.path) {
                extension = table.settings.keys().fold(extension, |it, name| it.setting_folder(name.get_ref(), folder));
            }
        }
        extension = over.into_iter().fold(extension, |it, (name, value)| it.setting(name, value));
        extension = if self.applies_rules(record) { self.with_rules(extension) } else { extension };
        Ok(extension.limits(limits).shadow(shadow))
    }
}

fn can_pass(setting: &Setting) -> bool {
    setting.choices.iter().any(|choice| choice == "pass") && setting.check(&"pass".into()).is_ok()
}
