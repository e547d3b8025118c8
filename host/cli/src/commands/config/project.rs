//! `hookwell config set --project` and `unset --project`.

use anyhow::{Context, Result, ensure};
use hookwell_runtime::{ConfiguredHost, Dirs, HostOptions, Project, config};

use super::super::trust;
use super::{path_of, readings, refuse_commas};
use crate::ui::harmless_json;

/// Sets a key of an extension's table, or with no value takes it out. The result is trusted.
pub(super) async fn change(dirs: &Dirs, key: &str, typed: Option<&str>) -> Result<()> {
    let (path, project) = (path_of(dirs, key)?, Project::here(dirs)?);
    let ["extensions", name, _, ..] = path[..] else {
        anyhow::bail!(
            "a project sets only keys of extensions; for its rules, run {}",
            dirs.advice("config edit --project")
        )
    };
    ensure!(!super::super::manage::is_built_in(name), "only each user can turn {name} off; leave --project out");
    project.require_trusted(dirs)?;
    let (file, (last, table)) = (project.path(), path.split_last().expect("a key has a part"));
    let is_there = !config::open(&file)?.value()?["extensions"][name].is_null();
    let is_default = hookwell_bundled::DEFAULTS.iter().any(|it| it.0 == name);
    ensure!(is_there || is_default, "the project has no {name}; add it with `hookwell add --project` first");
    let Some(typed) = typed else {
        let mut text = config::open(&file)?;
        ensure!(text.remove(table, last), "{} is not set in {}", path.join("."), file.display());
        trust::rewrite(dirs, project, &text.text(), None).await?;
        return Ok(say!("{} no longer sets {}.", file.display(), path.join("."))?);
    };
    let mut faults = Vec::new();
    for value in readings(typed) {
        let mut text = config::open(&file)?;
        text.set(table, last, &value)?;
        let checked = trust::check(dirs, &project, &text.text()).await;
        let Ok(then) = checked.map_err(|fault| faults.push(fault)) else { continue };
        // A question may be stricter for a teammate, though it is not for this user.
        if let Some(own) = then.own(name).filter(|_| is_default && value != "ask") {
            let left_out = then.tightening(own, own.component(dirs)?.manifest())?.left_out;
            ensure!(
                !left_out.iter().any(|key| path[2..].contains(&key.as_str())),
                "a project can only make a guard stricter"
            );
        }
        refuse_commas(typed, &value)?;
        trust::rewrite(dirs, project, &text.text(), None).await?;
        say!("{} = {} in {}", path.join("."), harmless_json(&value.to_string()), file.display())?;
        let loaded = ConfiguredHost::load(dirs, HostOptions::dry_run(None))?;
        loaded.all_notices().for_each(|notice| eprintln!("note: {notice}"));
        return Ok(());
    }
    Err(faults.into_iter().next().context("it has no value")?)
}
