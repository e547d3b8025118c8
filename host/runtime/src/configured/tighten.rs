//! What a project's table may do to an extension that the user has too: make a default guard stricter, and no more.

use std::path::Path;

use hookwell_host::{Manifest, Setting};
use serde_json::Value;

use super::ConfiguredHost;
use crate::Result;
use crate::catalog::installed::Record;
use crate::catalog::project::repository;

/// From the mildest.
const DECISIONS: [&str; 3] = ["pass", "ask", "deny"];

#[derive(Default)]
pub struct Tightening {
    /// The values that take the place of the user's.
    pub settings: Vec<(String, Value)>,
    /// The project's keys that have no effect.
    pub left_out: Vec<String>,
}

impl Tightening {
    pub fn notice(&self, name: &str) -> Option<String> {
        let keys: Vec<_> = self.left_out.iter().map(|key| format!("`{key}`")).collect();
        let cause = "A project can only make your guards stricter. Copy what you want to your own config.";
        (!keys.is_empty()).then(|| format!("The project's {} for {name} is left out. {cause}", keys.join(", ")))
    }
}

impl ConfiguredHost {
    /// Empty unless the user has this extension, and the project has a table for the same one.
    pub fn tightening(&self, record: &Record, manifest: &Manifest) -> Result<Tightening> {
        let (file, name, mut found) = (&self.project.file, record.name.as_str(), Tightening::default());
        let Some(table) = file.extensions.get(name).filter(|_| self.shared.iter().any(|it| it == name)) else {
            return Ok(found);
        };
        let keys = file.origin.parse::<Value>()?["extensions"][name].take();
        let is_neutral = |(key, value): &(&String, &Value)| match key.as_str() {
            "enabled" => **value == true && self.is_enabled(name),
            "mode" => **value == "enforce" && !self.is_in_shadow(name),
            key => matches!(key, "source" | "sha256" | "signed-by" | "settings"),
        };
        found
            .left_out
            .extend(keys.as_object().into_iter().flatten().filter(|it| !is_neutral(it)).map(|it| it.0.clone()));
        let folder = file.origin.path.parent().unwrap_or("".as_ref());
        for (key, wanted) in table.settings.iter().map(|(key, value)| (key.get_ref(), value)) {
            let declared = manifest.settings.get(key).filter(|it| it.check(wanted).is_ok());
            let own = self.config.extensions.get(name).and_then(|table| table.settings.get(key.as_str()));
            let own = own.or(declared.and_then(|it| it.default.as_ref())).unwrap_or_default();
            let new = declared
                .filter(|_| record.is_default_guard())
                .and_then(|declared| stricter(declared, own, wanted, folder));
            let has_exception = |it: &Value| it.as_str().is_some_and(|entry| entry.starts_with('!'));
            let is_whole = new.is_some() && !wanted.as_array().is_some_and(|it| it.iter().any(has_exception));
            found.left_out.extend((!is_whole && wanted != own).then(|| key.clone()));
            found.settings.extend(new.map(|new| (key.clone(), new)));
        }
        Ok(found)
    }

    /// Fails if the project's table for one of the user's own extensions has a setting that does not fit it.
    pub fn check_tightening(&self, name: &str, manifest: &Manifest) -> Result<()> {
        let file = &self.project.file;
        for (key, value) in file.extensions.get(name).into_iter().flat_map(|table| &table.settings) {
            let checked = manifest.settings_with([(key.get_ref().clone(), value.clone())].into_iter().collect());
            checked.map_err(|error| file.origin.fault(key.span(), format!("{name}'s {error}")))?;
        }
        Ok(())
    }
}

fn stricter(declared: &Setting, own: &Value, wanted: &Value, folder: &Path) -> Option<Value> {
    let rank = |value: &Value| DECISIONS.iter().position(|it| value == it);
    if declared.protects_paths() {
        let entries = wanted.as_array()?.iter().filter_map(Value::as_str).filter(|entry| !entry.starts_with('!'));
        return Some(own.as_array()?.iter().cloned().chain(entries.map(|it| anchored(it, folder).into())).collect());
    }
    // The one switch among the default guards' settings is `redact-output`.
    (*wanted == true || rank(wanted)? >= rank(own)?).then(|| wanted.clone())
}

/// The user's paths start at the root of the repository, and a project may be further down.
fn anchored(entry: &str, folder: &Path) -> String {
    let is_relative = entry.trim_end_matches('/').contains('/') && !entry.starts_with(['/', '~', '$']);
    let start = repository(folder).and_then(|root| folder.strip_prefix(root).ok()).unwrap_or(folder);
    if is_relative { start.join(entry).to_string_lossy().into() } else { entry.into() }
}
