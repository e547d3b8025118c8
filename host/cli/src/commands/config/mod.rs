//! `hookwell config`.

mod edit;
mod get;
mod project;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookwell_host::text::quote;
use hookwell_runtime::{Config, ConfiguredHost, Dirs, HostOptions, Mode, ProjectFile, config};
use serde_json::{Value, json};

use crate::ui::{harmless_json, print_json};

#[derive(clap::Subcommand)]
#[command(
    after_help = "A key is a dotted path in config.toml. EXTENSION.NAME is short for that extension's setting or key.

Examples:
  hookwell config get shell-guard
  hookwell config set shell-guard.git-delete-branch ask
  hookwell config set shell-guard.limits.time-ms 3000
  hookwell config set shell-guard.git-delete-branch deny --project
  hookwell config set mode enforce
  hookwell config edit"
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
        /// In this project's .hookwell.toml, and not in your own config
        #[arg(long)]
        project: bool,
    },
    /// Go back to the default
    Unset {
        /// The key
        key: String,
        /// In this project's .hookwell.toml
        #[arg(long)]
        project: bool,
    },
    /// Open the config in your editor, and save it only if it is right
    Edit {
        /// This project's .hookwell.toml instead
        #[arg(long)]
        project: bool,
    },
    /// Print a JSON Schema of config.toml, for an editor
    Schema {
        /// That of a project's .hookwell.toml instead
        #[arg(long)]
        project: bool,
        /// That of the administrator's policy.toml instead
        #[arg(long, conflicts_with = "project")]
        managed: bool,
    },
}

pub(super) async fn run(dirs: &Dirs, command: Command) -> Result<()> {
    match command {
        Command::Get { key, json } => get::run(dirs, key.as_deref(), json),
        Command::Set { key, value, project } => {
            let done = if project { project::change(dirs, &key, Some(&value)).await } else { set(dirs, &key, &value) };
            done.with_context(|| format!("{key} is not changed"))
        }
        Command::Unset { key, project: true } => project::change(dirs, &key, None).await,
        Command::Unset { key, project: false } => unset(dirs, &key),
        Command::Edit { project } => edit::run(dirs, project).await,
        Command::Schema { managed: true, .. } => Ok(print_json(&schema::<hookwell_runtime::managed::Policy>())?),
        Command::Schema { project: true, .. } => Ok(print_json(&schema::<ProjectFile>())?),
        Command::Schema { .. } => Ok(print_json(&schema::<Config>())?),
    }
}

fn schema<T: schemars::JsonSchema>() -> Value {
    let settings = schemars::generate::SchemaSettings::draft07().with(|it| it.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().into()
}

/// A table as it is when nothing is set. A key with no default is null.
fn defaults(schema: &Value) -> Value {
    let keys = schema["properties"].as_object().filter(|_| schema["default"].is_null());
    keys.map_or(schema["default"].clone(), |keys| keys.iter().map(|(key, it)| (key.clone(), defaults(it))).collect())
}

/// The keys at the top, and those of an extension.
fn all_defaults() -> [Value; 2] {
    let schema = schema::<Config>();
    [defaults(&schema), defaults(&schema["properties"]["extensions"]["additionalProperties"])]
}

/// The config may be broken, and this command the way to fix it.
fn unconfigured(dirs: &Dirs) -> Result<ConfiguredHost> {
    Ok(ConfiguredHost::in_project(dirs, HostOptions { config: Some(""), ..HostOptions::dry_run(None) })?)
}

/// The whole path for a key.
fn path_of<'a>(dirs: &Dirs, key: &'a str) -> Result<Vec<&'a str>> {
    let path: Vec<_> = key.split('.').collect();
    ensure!(!path.contains(&""), "{key:?} is no key; write one such as shell-guard.git-delete-branch");
    let (configured, [top, of_extension]) = (unconfigured(dirs)?, all_defaults());
    let (name, rest) = match &path[..] {
        ["extensions", name, rest @ ..] => (*name, rest),
        [name, _, ..] if super::manage::is_built_in(name) && configured.installed.find(name).is_none() => {
            return Ok([&["extensions"], &path[..]].concat());
        }
        [first, ..] if top.get(first).is_some() => return Ok(path),
        _ => (path[0], &path[1..]),
    };
    let Some(record) = configured.find(name) else {
        if super::manage::is_built_in(name) {
            return Ok(path);
        }
        bail!("{}. The other keys are: {}", configured.installed.not_installed(dirs, name), keys(&top))
    };
    let is_setting = match rest {
        [one] if path[0] != "extensions" && record.component(dirs)?.manifest().settings.contains_key(*one) => true,
        _ => rest.first().is_some_and(|first| of_extension.get(first).is_none()),
    };
    Ok(["extensions", name].into_iter().chain(is_setting.then_some("settings")).chain(rest.iter().copied()).collect())
}

fn keys(table: &Value) -> String {
    table.as_object().into_iter().flat_map(|it| it.keys().map(String::as_str)).collect::<Vec<_>>().join(", ")
}

/// What was typed can be read in several ways. Only the key's type can tell `3` from `"3"`, and a word from a list.
fn readings(typed: &str) -> Vec<Value> {
    let as_toml = typed.parse::<toml::Value>().ok().filter(|it| !it.is_datetime()).map(|it| json!(it));
    let mut readings: Vec<_> = as_toml.clone().into_iter().chain([json!(typed)]).collect();
    let as_list = json!([as_toml.filter(Value::is_string).unwrap_or(json!(typed))]);
    readings.extend((!typed.trim_start().starts_with('[')).then_some(as_list));
    readings
}

fn refuse_commas(typed: &str, value: &Value) -> Result<()> {
    if value.is_array() && !typed.trim_start().starts_with('[') && typed.contains(',') {
        let items: Vec<_> = typed.split(',').map(str::trim).collect();
        let [several, one] = [json!(items), value.clone()].map(|list| quote(&harmless_json(&list.to_string())));
        bail!("that may be a list or one item with a comma; write {several} or {one}");
    }
    Ok(())
}

/// For the log. Free text could be a secret, such as a webhook's address, so only a switch's value is kept.
fn described(path: &[&str], value: &Value) -> String {
    let is_switch = !value.is_string() && !value.is_array() && !value.is_object()
        || ["deny", "ask", "pass", "shadow", "enforce"].iter().any(|word| value == word);
    path.join(".") + &if is_switch { format!(" to {}", value.to_string().trim_matches('"')) } else { String::new() }
}

fn set(dirs: &Dirs, key: &str, typed: &str) -> Result<()> {
    let (path, _lock) = (path_of(dirs, key)?, dirs.lock()?);
    let (last, table) = path.split_last().expect("a key has a part");
    let fits = |value: &Value| {
        let mut text = config::open(&dirs.config_file())?;
        text.set(table, last, value)?;
        let configured =
            ConfiguredHost::load(dirs, HostOptions { config: Some(&text.text()), ..HostOptions::dry_run(None) })?;
        // One that is off was not loaded.
        let extension = path.get(1).filter(|_| path[0] == "extensions").and_then(|name| configured.find(name));
        anyhow::Ok(extension.map_or(Ok(()), |record| configured.check_settings(record))?)
    };
    let (readings, is_list) = (readings(typed), typed.trim_start().starts_with('['));
    let is_bare_list = is_list && !readings[0].is_array();
    let Some(value) = readings.iter().find(|value| fits(value).is_ok()) else {
        // A fault in the value says more than one in its type, which is that of the key's default.
        let usual = get::in_force(&unconfigured(dirs)?)?;
        let usual = std::mem::discriminant(path.iter().fold(&usual, |table, key| &table[key]));
        let best = readings.iter().find(|it| std::mem::discriminant(*it) == usual).unwrap_or(&readings[0]);
        let fault = fits(best).err().unwrap_or_else(|| anyhow!("the config has changed meanwhile"));
        ensure!(!is_bare_list, r#"{fault:#}; quote a list for the shell, as in '["a", "b"]'"#);
        return Err(fault);
    };
    refuse_commas(typed, value)?;
    Config::edit(dirs, |text| text.set(table, last, value))?;
    super::journal::of_subject(dirs, "config set", described(&path, value));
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
    super::journal::of_subject(dirs, "config unset", path.join("."));
    Ok(say!("{} has its default again.", path.join("."))?)
}
