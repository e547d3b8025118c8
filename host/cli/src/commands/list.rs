//! `hookwell list`.

use std::collections::BTreeSet;

use anyhow::Result;
use hookwell_agents::hooks::NativeHook;
use hookwell_host::text::{one_line, plain};
use hookwell_host::{Component, Contributor, Grant};
use serde::Serialize;
use serde_json::json;

use crate::ui::print_json;
use hookwell_bundled as bundled;
use hookwell_runtime::config::When;
use hookwell_runtime::managed::Policy;
use hookwell_runtime::{ConfiguredHost, Dirs, HostOptions, Mode, Record, Source, pause};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Row {
    name: String,
    version: String,
    description: String,
    source: String,
    sha256: String,
    enabled: bool,
    shadow: bool,
    /// Whether it is the project's, and not the user's own.
    project: bool,
    signer: Option<hookwell_runtime::Signer>,
    contributors: BTreeSet<Contributor>,
    /// For one that is installed, those that it has; else those that it would ask for.
    grants: BTreeSet<Grant>,
}

impl Row {
    fn new(component: &Component, source: &Source) -> Self {
        let manifest = component.manifest();
        Self {
            name: manifest.name().into(),
            version: manifest.version.clone(),
            description: manifest.description.clone(),
            source: source.id(),
            sha256: component.summary().sha256().into(),
            contributors: component.contributors().clone(),
            grants: manifest.grants.clone(),
            ..Self::default()
        }
    }

    fn installed(configured: &ConfiguredHost, record: &Record) -> Self {
        let row = record.component(&configured.dirs).map_or_else(
            |error| Self { description: format!("Unusable: {error:#}"), source: record.source.id(), ..Self::default() },
            |component| Self::new(&component, &record.source),
        );
        let is_kept = |grant: &&Grant| configured.tables(&record.name).all(|(table, _)| !table.takes(grant));
        Self {
            name: record.name.clone(),
            enabled: configured.is_enabled(&record.name),
            shadow: configured.is_in_shadow(&record.name),
            project: configured.own(&record.name).is_none(),
            grants: record.grants.iter().filter(is_kept).cloned().collect(),
            signer: record.signer.clone(),
            ..row
        }
    }
}

pub(crate) fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let configured = ConfiguredHost::in_project(dirs, HostOptions::dry_run(None))?;
    let extensions: Vec<_> = configured.in_order().map(|record| Row::installed(&configured, record)).collect();
    let available = bundled::ALL.iter().filter(|bundled| configured.find(bundled.name).is_none());
    let available =
        available.map(|bundled| Ok(Row::new(&bundled.component()?, &Source::Bundled))).collect::<Result<Vec<_>>>()?;

    let hooks = configured.hooks()?;
    let policy = Policy::load()?.unwrap_or_default();
    let required = policy.extensions.iter().filter(|(_, table)| table.enabled != Some(false)).map(|(name, table)| {
        let mode = if table.mode == Some(Mode::Shadow) { "shadow" } else { "enforce" };
        json!({"name": name.get_ref(), "mode": mode, "source": policy.origin.place(&name.span())})
    });
    let required: Vec<_> = required.collect();
    let rules =
        configured.rule_files().into_iter().chain([(&policy.rules[..], &policy.origin)]).flat_map(|(rules, origin)| {
            rules
                .iter()
                .map(|rule| json!({"name": rule.name, "action": if origin.path != policy.origin.path && configured.has_allowed(rule) { "off" } else { rule.action }, "source": origin.place(&rule.span)}))
        });
    let (config, project) = (&configured.config, &configured.project.file);
    let checks =
        [(&config.checks, &config.origin), (&project.checks, &project.origin)].into_iter().flat_map(|(all, origin)| {
            all.iter().map(|it| {
                let when = if it.get_ref().when == When::Edit { "edit" } else { "stop" };
                json!({"run": it.get_ref().title(), "when": when, "source": origin.place(&it.span())})
            })
        });
    let (rules, checks): (Vec<_>, Vec<_>) = (rules.collect(), checks.collect());

    if args.json {
        let hook = |hook: &NativeHook| {
            let NativeHook { agent, event, matcher, command, source, enabled, .. } = hook;
            json!({"agent": agent, "event": event, "matcher": matcher, "command": command, "source": source, "enabled": *enabled != Some(false)})
        };
        let hooks: Vec<_> = hooks.iter().map(hook).collect();
        print_json(
            &json!({"extensions": extensions, "required": required, "rules": rules, "checks": checks, "hooks": hooks, "available": available}),
        )?;
    } else {
        let width = |column: fn(&Row) -> &str| extensions.iter().chain(&available).map(|row| column(row).len()).max();
        let (name, version) = (width(|row| &row.name).unwrap_or(0), width(|row| &row.version).unwrap_or(0));
        for row in &extensions {
            let state = if row.enabled { "on" } else { "off" };
            let marks =
                [(row.project, "(project) "), (row.shadow, "(shadow) ")].map(|(is, mark)| if is { mark } else { "" });
            say!("{:name$}  {:version$}  {state:3}  {}{}", row.name, row.version, marks.concat(), row.description)?;
        }
        for (heading, all, keys) in [
            ("Required by your administrator", &required, ["mode", "name"]),
            ("Rules", &rules, ["action", "name"]),
            ("Checks", &checks, ["when", "run"]),
        ] {
            for (index, row) in all.iter().enumerate() {
                let head = if index == 0 { format!("\n{heading}:\n") } else { String::new() };
                let [sort, what, source] =
                    [keys[0], keys[1], "source"].map(|key| one_line(row[key].as_str().unwrap_or_default()));
                say!("{head}{sort:7}  {what}  ({source})")?;
            }
        }
        for (index, hook) in hooks.iter().enumerate() {
            let head = if index == 0 { "\nNative hooks:\n" } else { "" };
            let (state, title) = (if hook.enabled == Some(false) { "off" } else { "on" }, hook.title());
            let (agent, event) = (hook.agent.name(), plain(&hook.event));
            say!("{head}{state:3}  {agent} {event}: {}", title.trim_start_matches("the hook "))?;
        }
        if !available.is_empty() {
            say!("\nAlso bundled; install one with `hookwell add NAME`:")?;
        }
        for row in &available {
            say!("{:name$}  {:version$}       {}", row.name, row.version, row.description)?;
        }
    }
    // A list that says "on" while every call is denied would mislead.
    let paused = pause::left(dirs).map(|left| pause::notice(dirs, left));
    let loaded = ConfiguredHost::load(dirs, HostOptions::dry_run(None))?;
    loaded.all_notices().chain(&paused).for_each(|notice| eprintln!("note: {notice}"));
    Ok(())
}
