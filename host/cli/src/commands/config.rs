//! `hookwell config`.

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookwell_agents::setup::quote;
use serde_json::{Value, json};

use super::output::{harmless_json, one_line, print_json, say};
use crate::config::{self, Config, Mode, defaults};
use crate::dirs::Dirs;
use crate::embedded::{Embedded, Purpose};

const TOP_KEYS: [&str; 10] = [
    "version",
    "mode",
    "order",
    "gate-time-ms",
    "compile-time-ms",
    "keep-threads-days",
    "agents",
    "review",
    "extensions",
    "hooks",
];
const EXTENSION_KEYS: [&str; 8] = ["enabled", "mode", "on-failure", "revoke", "only", "pass-env", "limits", "settings"];

#[derive(clap::Subcommand)]
#[command(
    after_help = "A key is a dotted path in config.toml. EXTENSION.NAME is short for that extension's setting or key.

Examples:
  hookwell config get shell-guard
  hookwell config set shell-guard.git-delete-branch ask
  hookwell config set shell-guard.limits.time-ms 3000
  hookwell config set mode enforce"
)]
pub(crate) enum Command {
    /// Show a value as it is in force, or all below a key
    Get {
        /// The key [default: all]
        key: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Change a value, if the config is then still right
    Set {
        /// The key
        key: String,
        /// Plain text, or TOML such as true, 3 or '["a", "b"]'
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Go back to the default
    Unset {
        /// The key
        key: String,
    },
}

pub(super) fn run(dirs: &Dirs, command: Command) -> Result<()> {
    match command {
        Command::Get { key, json } => get(dirs, key.as_deref(), json),
        Command::Set { key, value } => set(dirs, &key, &value).with_context(|| format!("{key} is not changed")),
        Command::Unset { key } => unset(dirs, &key),
    }
}

/// The whole path for a key.
fn path_of<'a>(dirs: &Dirs, key: &'a str) -> Result<Vec<&'a str>> {
    let path: Vec<_> = key.split('.').collect();
    ensure!(!path.contains(&""), "{key:?} is no key; write one such as shell-guard.git-delete-branch");
    // The config may be broken, and this the way to mend it.
    let embedded = Embedded::in_project(dirs, Purpose { config: Some(""), ..Purpose::dry_run(None) })?;
    let (name, rest) = match &path[..] {
        ["extensions", name, rest @ ..] => (*name, rest),
        [top, ..] if TOP_KEYS.contains(top) => return Ok(path),
        _ => (path[0], &path[1..]),
    };
    let Some(record) = embedded.find(name) else {
        bail!("{}. The other keys are: {}", embedded.installed.not_installed(dirs, name), TOP_KEYS.join(", "))
    };
    let is_setting = match rest {
        [one] if path[0] != "extensions" && record.component(dirs)?.manifest().settings.contains_key(*one) => true,
        _ => rest.first().is_some_and(|first| !EXTENSION_KEYS.contains(first)),
    };
    Ok(["extensions", name].into_iter().chain(is_setting.then_some("settings")).chain(rest.iter().copied()).collect())
}

fn get(dirs: &Dirs, key: Option<&str>, json: bool) -> Result<()> {
    let path = key.map_or(Ok(Vec::new()), |key| path_of(dirs, key))?;
    let embedded = Embedded::in_project(dirs, Purpose::dry_run(None))?;
    let mut all = defaults::top();
    overlay(&mut all, embedded.config.origin.parse()?);
    all["gate-time-ms"] = json!(embedded.config.gate_time(hookwell_agents::Moment::BeforeTool.gate_time()).as_millis());
    for record in embedded.in_order() {
        let Ok(component) = record.component(dirs) else { continue };
        let mut table = defaults::extension(component.manifest());
        for (_, origin) in embedded.tables(&record.name) {
            overlay(&mut table, origin.parse::<Value>()?["extensions"][&record.name].take());
        }
        table["mode"] = if embedded.is_in_shadow(&record.name) { "shadow" } else { "enforce" }.into();
        all["extensions"][&record.name] = table;
    }
    let value = path.iter().try_fold(&all, |table, key| {
        let known = || table.as_object().into_iter().flat_map(|it| it.keys().map(String::as_str)).collect::<Vec<_>>();
        table
            .get(key)
            .ok_or_else(|| anyhow!("{} is not set; beside it there are: {}", path.join("."), known().join(", ")))
    })?;
    match value {
        _ if json => print_json(value)?,
        Value::Object(_) => print_below(&path.join("."), value)?,
        Value::String(text) => say!("{}", one_line(text))?,
        Value::Null => eprintln!("{} is not set.", path.join(".")),
        _ => say!("{}", harmless_json(&value.to_string()))?,
    }
    Ok(())
}

fn overlay(below: &mut Value, above: Value) {
    match above {
        Value::Object(table) if below.is_object() => {
            table.into_iter().for_each(|(key, it)| overlay(&mut below[key], it))
        }
        _ => *below = above,
    }
}

fn print_below(key: &str, value: &Value) -> std::io::Result<()> {
    match value {
        Value::Object(table) => {
            table.iter().try_for_each(|(name, it)| print_below(format!("{key}.{name}").trim_start_matches('.'), it))
        }
        Value::Null => say!("# {} is not set", one_line(key)),
        _ => say!("{} = {}", one_line(key), harmless_json(&value.to_string())),
    }
}

fn set(dirs: &Dirs, key: &str, typed: &str) -> Result<()> {
    let (path, _lock) = (path_of(dirs, key)?, dirs.lock()?);
    let (last, table) = path.split_last().expect("a key has a part");
    let fits = |value: &Value| {
        let mut text = config::open(&dirs.config_file())?;
        text.set(table, last, value)?;
        let embedded = Embedded::load(dirs, Purpose { config: Some(&text.text()), ..Purpose::dry_run(None) })?;
        // One that is off was not loaded.
        let extension = path.get(1).filter(|_| path[0] == "extensions").and_then(|name| embedded.find(name));
        extension.map_or(Ok(()), |record| embedded.check_settings(record))
    };
    // Only the key's type can tell `3` from `"3"`, and a word from a list of one.
    let as_toml = typed.parse::<toml::Value>().ok().filter(|it| !it.is_datetime()).map(|it| json!(it));
    let is_list = typed.trim_start().starts_with('[');
    let is_bare_list = is_list && as_toml.is_none();
    let mut readings: Vec<_> = as_toml.clone().into_iter().chain([json!(typed)]).collect();
    readings.extend((!is_list).then(|| json!([as_toml.filter(Value::is_string).unwrap_or(json!(typed))])));
    let Some(value) = readings.iter().find(|value| fits(value).is_ok()) else {
        let faults: Vec<_> = readings.iter().filter_map(|value| fits(value).err()).collect();
        // A fault in the value says more than one in its type.
        let is_of_type = |fault: &anyhow::Error| {
            ["invalid type", "expected a list"].iter().any(|it| format!("{fault:#}").contains(it))
        };
        let best = faults.iter().position(|fault| !is_of_type(fault)).unwrap_or(0);
        let fault = faults.into_iter().nth(best).unwrap_or_else(|| anyhow!("the config has changed meanwhile"));
        return Err(if is_bare_list {
            anyhow!(r#"{fault:#}; quote a list for the shell, as in '["a", "b"]'"#)
        } else {
            fault
        });
    };
    if value.is_array() && !is_list && typed.contains(',') {
        let items: Vec<_> = typed.split(',').map(str::trim).collect();
        let [several, one] = [json!(items), value.clone()].map(|list| quote(&harmless_json(&list.to_string())));
        bail!("that may be a list or one item with a comma; write {several} or {one}");
    }
    Config::edit(dirs, |text| text.set(table, last, value))?;
    say!("{} = {}", path.join("."), harmless_json(&value.to_string()))?;
    if path == ["mode"] && Config::load(dirs)?.mode == Some(Mode::Shadow) {
        say!("Nothing is enforced now. `hookwell log` shows what would be.")?;
    }
    Ok(())
}

fn unset(dirs: &Dirs, key: &str) -> Result<()> {
    // What is wrong with the config may be just that it names an extension which is not there.
    let (path, _lock) = (path_of(dirs, key).unwrap_or_else(|_| key.split('.').collect()), dirs.lock()?);
    let (last, table) = path.split_last().expect("a key has a part");
    let mut was_set = false;
    Config::edit(dirs, |text| {
        was_set = text.remove(table, last);
        Ok(())
    })?;
    ensure!(was_set, "{} is not set in {}", path.join("."), dirs.config_file().display());
    Ok(say!("{} has its default again.", path.join("."))?)
}
