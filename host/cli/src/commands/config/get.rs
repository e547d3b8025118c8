//! `hookwell config get`: each value as it is in force, and where it comes from.

use anyhow::{Result, anyhow};
use hookwell_host::text::one_line;
use hookwell_runtime::managed::Policy;
use hookwell_runtime::{ConfiguredHost, Dirs, HostOptions, Origin};
use serde_json::{Value, json};

use super::{all_defaults, keys, path_of};
use crate::ui::{harmless_json, print_json};

/// Every value as it is in force.
pub(super) fn in_force(configured: &ConfiguredHost) -> Result<Value> {
    let [mut all, mut of_extension] = all_defaults();
    for table in [&mut all, &mut of_extension].into_iter().filter_map(Value::as_object_mut) {
        table.retain(|key, _| {
            !matches!(&**key, "version" | "hooks" | "rules" | "checks" | "source" | "sha256" | "signed-by")
        });
    }
    for agent in hookwell_agents::Agent::ALL.iter().filter(|agent| agent.spec().asks_if_allowed) {
        all["agents"][agent.name()]["ask"] = false.into();
    }
    let most = std::time::Duration::from_millis(all["gate-time-ms"].as_u64().unwrap_or_default());
    overlay(&mut all, configured.config.origin.parse()?);
    all["gate-time-ms"] = json!(configured.config.gate_time(most).as_millis());
    for record in configured.in_order() {
        let (Ok(component), mut table) = (record.component(&configured.dirs), of_extension.clone()) else { continue };
        table["settings"] =
            component.manifest().settings.iter().map(|(name, it)| (name.clone(), json!(it.default))).collect();
        for (_, origin) in configured.tables(&record.name) {
            overlay(&mut table, origin.parse::<Value>()?["extensions"][&record.name].take());
        }
        for (name, value) in configured.tightening(record, component.manifest())?.settings {
            table["settings"][name] = value;
        }
        table["mode"] = if configured.is_in_shadow(&record.name) { "shadow" } else { "enforce" }.into();
        all["extensions"][&record.name] = table;
    }
    Ok(all)
}

pub(super) fn run(dirs: &Dirs, key: Option<&str>, json: bool) -> Result<()> {
    let path = key.map_or(Ok(Vec::new()), |key| path_of(dirs, key))?;
    let configured = ConfiguredHost::in_project(dirs, HostOptions::dry_run(None))?;
    let (all, policy) = (in_force(&configured)?, Policy::load()?.unwrap_or_default());
    let read = |origin: &Origin| anyhow::Ok((origin.parse()?, origin.path.display().to_string()));
    let files = Files {
        own: [read(&configured.config.origin)?, read(&configured.project.file.origin)?],
        policy: read(&policy.origin)?,
    };
    let value = path.iter().try_fold(&all, |table, key| {
        table.get(key).ok_or_else(|| anyhow!("{} is not set; beside it there are: {}", path.join("."), keys(table)))
    })?;
    match value {
        _ if json => print_json(value)?,
        Value::Object(_) => print_below(&path, value, &files)?,
        Value::String(text) => say!("{}", one_line(text))?,
        Value::Null => eprintln!("{} is not set.", path.join(".")),
        _ => say!("{}", harmless_json(&value.to_string()))?,
    }
    if let Some(source) = files.source(&path, value).filter(|_| !json && !value.is_object()) {
        eprintln!("note: {source}");
    }
    Ok(())
}

/// What each file sets, and its path.
struct Files {
    /// The user's and the project's.
    own: [(Value, String); 2],
    policy: (Value, String),
}

impl Files {
    /// `None` for a default.
    fn source(&self, path: &[&str], value: &Value) -> Option<String> {
        let at = |(table, _): &'_ (Value, String)| path.iter().fold(table, |it, key| &it[key]).clone();
        let is_part =
            |set: Value| set == *value || (set.is_array() && value.as_array().is_some_and(|it| !it.is_empty()));
        let own: Vec<_> =
            self.own.iter().filter(|it| !value.is_null() && is_part(at(it))).map(|it| it.1.as_str()).collect();
        let own = (!own.is_empty()).then(|| format!("from {}", own.join(" and ")));
        let required = Some(at(&self.policy)).filter(|it| !it.is_null() && path.first() == Some(&"extensions"));
        let required = required.map(|it| format!("{} also applies {}", self.policy.1, harmless_json(&it.to_string())));
        own.into_iter().chain(required).reduce(|own, required| format!("{own}; {required}"))
    }
}

fn overlay(below: &mut Value, above: Value) {
    match above {
        Value::Object(table) if below.is_object() => {
            table.into_iter().for_each(|(key, it)| overlay(&mut below[key], it))
        }
        _ => *below = above,
    }
}

fn print_below(path: &[&str], value: &Value, files: &Files) -> std::io::Result<()> {
    let key = one_line(&path.join("."));
    let source = || files.source(path, value).map_or(String::new(), |it| format!("  # {}", one_line(&it)));
    match value {
        Value::Object(table) => {
            table.iter().try_for_each(|(name, it)| print_below(&[path, &[name]].concat(), it, files))
        }
        Value::Null => say!("# {key} is not set{}", source()),
        _ => say!("{key} = {}{}", harmless_json(&value.to_string()), source()),
    }
}
