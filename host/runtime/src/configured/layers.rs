//! What is in force for each extension, from the user's config and the project's file.

use hookwell_host::{Component, Contributor, Extension, Grant, Limits};

use super::{ConfiguredHost, Enforcement};
use crate::Result;
use crate::catalog::installed::Record;
use crate::catalog::project;
use crate::catalog::secrets::Secrets;
use crate::config::{ExtensionConfig, Mode, Origin};

impl ConfiguredHost {
    /// A misspelt name would leave its settings silently unread.
    pub(super) fn check_names(&self) -> Result<()> {
        let configured = self.config.extensions.iter().filter(|(_, table)| table.enabled != Some(false));
        let mut names = configured.map(|(name, _)| name).chain(&self.config.order);
        match names.find(|name| self.find(name.get_ref()).is_none() && !project::ever_had(&self.dirs, name.get_ref())) {
            Some(name) => {
                Err(self.config.origin.fault(name.span(), self.installed.not_installed(&self.dirs, name.get_ref())))
            }
            None => Ok(()),
        }
    }

    /// The user's extension of this name, or else the project's.
    pub fn find(&self, name: &str) -> Option<&Record> {
        self.installed.find(name).or_else(|| self.project.extensions.iter().find(|record| record.name == name))
    }

    /// The extensions that the config's `order` names, then the user's others, and then the project's.
    pub fn in_order(&self) -> impl Iterator<Item = &Record> {
        let mut records: Vec<_> = self.installed.extensions.iter().chain(&self.project.extensions).collect();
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
        let of_project = project.extensions.get(name).filter(|_| self.installed.find(name).is_none());
        let of_user = config.extensions.get(name).map(|table| (table, &config.origin));
        of_project.map(|table| (table, &project.origin)).into_iter().chain(of_user)
    }

    pub(super) fn extension(&self, record: &Record, component: Component) -> Result<Extension> {
        // With the guards off, nothing should be approved in the user's place either.
        let enforces = component.contributors().iter().any(|&it| it.is_guarding() || it == Contributor::Approval);
        let shadow = match self.enforcement {
            Enforcement::All => false,
            Enforcement::Paused if enforces => true,
            _ => self.is_in_shadow(&record.name),
        };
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
        Ok(extension.limits(limits).shadow(shadow))
    }
}
