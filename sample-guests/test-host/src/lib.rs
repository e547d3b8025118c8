//! Stands in for the host in the guards' native tests, with the host's own lists and patterns.

use std::collections::BTreeSet;

use guard_host::Secrets;
use hookwell_guest::call::Place;
use hookwell_guest::facts::Status;
use hookwell_paths::credentials;
use hookwell_paths::patterns::{Anchors, Manner, PathList};
use hookwell_shell::path;

/// One extension's settings and place.
pub struct TestHost {
    /// Where the call is.
    pub place: Place,
    /// The workspace's other folders.
    pub others: Vec<String>,
    /// Each link, and its target.
    pub links: Vec<(String, String)>,
    /// Each file that exists, and those of its keys that hold a secret.
    pub files: Vec<(String, Vec<String>)>,
    /// The variables that hold a secret.
    pub variables: Vec<String>,
    declared: toml::Table,
    values: toml::Table,
}

impl TestHost {
    /// A host with the manifest's defaults, under the user's `overrides`.
    pub fn new(manifest: &str, overrides: &str, workspace: &str, home: &str) -> Self {
        let declared = manifest.parse::<toml::Table>().unwrap()["settings"].as_table().unwrap().clone();
        let mut values: toml::Table = declared.iter().map(|(name, it)| (name.clone(), it["default"].clone())).collect();
        values.extend(overrides.parse::<toml::Table>().unwrap());
        let mut place = Place::default();
        (place.workspace, place.home, place.temp) = (workspace.into(), Some(home.into()), vec!["/tmp".into()]);
        let (others, links, files, variables) = Default::default();
        Self { place, others, links, files, variables, declared, values }
    }

    /// The settings, as the extension's type.
    pub fn settings<T: serde::de::DeserializeOwned>(&self) -> T {
        self.values.clone().try_into().unwrap()
    }

    fn list(&self, setting: &str) -> PathList {
        let flag = |name| self.declared[setting].get(name).is_some();
        let (home, roots) = (self.place.home.as_deref().map(AsRef::as_ref), [self.place.workspace.clone().into()]);
        let anchors = Anchors { home, start: self.place.workspace.as_ref(), project: None, roots: &roots };
        let entries = self.values[setting].as_array().unwrap().iter().map(|entry| entry.as_str().unwrap());
        PathList::new(entries, Manner { allows: flag("allows"), anywhere: flag("anywhere") }, anchors)
    }

    fn absolute(&self, path: &str) -> String {
        path::normalize(&if path.starts_with('/') { path.into() } else { format!("{}/{path}", self.place.workspace) })
    }
}

impl guard_host::Host for TestHost {
    fn resolve_path(&self, path: &str) -> Option<String> {
        let path = self.links.iter().fold(path.to_owned(), |path, (link, target)| path.replace(link, target));
        let path = self.links.iter().fold(self.absolute(&path), |path, (link, target)| path.replace(link, target));
        (!path.contains("unresolvable")).then_some(path)
    }

    fn workspace_folders(&self) -> Vec<String> {
        [std::slice::from_ref(&self.place.workspace), &self.others].concat()
    }

    fn is_credential(&self, path: &str) -> bool {
        credentials::is_sure(&self.absolute(path), self.place.home.as_deref().map(AsRef::as_ref))
    }

    fn agent_fact(&self, agent: Option<&str>, key: &str) -> String {
        hookwell_footprints::fact(agent, key)
    }

    fn lists_path(&self, setting: &str, path: &str) -> bool {
        self.list(setting).has(&self.absolute(path))
    }

    fn lists_any(&self, setting: &str, glob: &str) -> Option<bool> {
        self.list(setting).has_any(glob).ok()
    }

    // There is no repository here. What guards make of facts is tested with real ones, in the command's tests.
    fn status(&self, _: &str) -> Option<Status> {
        None
    }

    fn unsaved_below(&self, _: &str) -> Option<Vec<Status>> {
        None
    }

    fn is_branch(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn names_in(&self, folder: &str) -> Option<Vec<String>> {
        let folder = self.resolve_path(folder)?;
        let paths = self.files.iter().map(|file| &file.0).chain(self.links.iter().map(|link| &link.0));
        let names = paths.filter_map(|path| path::parts(path::below(path, &folder)?).next());
        Some(names.map(String::from).collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn secrets_in(&self, path: &str) -> Secrets {
        let Some(path) = self.resolve_path(path) else { return Secrets::Unknown };
        match self.files.iter().find(|(file, _)| path::below(file, &path).is_some()) {
            Some((file, keys)) if *file == path => Secrets::Keys(keys.clone()),
            Some(_) => Secrets::Unknown,
            None => Secrets::NoFile,
        }
    }

    fn secret_variables(&self) -> Vec<String> {
        self.variables.clone()
    }
}
