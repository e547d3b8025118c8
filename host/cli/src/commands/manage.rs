//! `hookwell remove`, `enable` and `disable`.

use anyhow::{Result, bail};
use hookwell_runtime::{Config, Dirs, Installed, Secrets, project};

/// The extension's secrets go. Its state stays, for the day that it is added again from the same source.
pub(super) fn remove(dirs: &Dirs, name: &str) -> Result<()> {
    let _lock = dirs.lock()?;
    let mut installed = Installed::load(dirs)?;
    if installed.find(name).is_none() && is_a_projects(dirs, name) {
        bail!("{name} is a project's; take it out of {} and run `hookwell trust`, or disable it", project::FILE)
    }
    // The config goes first: one that names an extension which is not installed is broken.
    let mut configured = false;
    Config::edit(dirs, |config| {
        configured = config.remove(&["extensions"], name) | config.remove_from_list("order", name);
        Ok(())
    })?;
    match installed.extensions.iter().position(|record| record.name == name) {
        Some(index) => {
            let record = installed.extensions.remove(index);
            installed.save(dirs)?;
            hookwell_runtime::discard_unused(dirs);
            if let Ok(mut secrets) = Secrets::load(dirs)
                && !std::mem::take(secrets.of(&record)).is_empty()
            {
                secrets.save(dirs)?;
            }
        }
        None if configured => {}
        None => bail!(installed.not_installed(dirs, name)),
    }
    super::journal::of_extension(dirs, "remove", name);
    Ok(say!("Removed {name}{}.", if configured { " and its settings" } else { "" })?)
}

pub(super) fn switch(dirs: &Dirs, name: &str, on: bool) -> Result<()> {
    let _lock = dirs.lock()?;
    let installed = Installed::load(dirs)?;
    if installed.find(name).is_none() && !is_built_in(name) && !project::ever_had(dirs, name) {
        bail!(installed.not_installed(dirs, name));
    }
    match installed.find(name) {
        Some(_) => set_enabled(dirs, name, on)?,
        // The project's own table may say otherwise.
        None => Config::edit(dirs, |config| config.set(&["extensions", name], "enabled", on))?,
    }
    super::journal::of_extension(dirs, if on { "enable" } else { "disable" }, name);
    Ok(say!("{name} is {}.", if on { "on" } else { "off" })?)
}

/// Whether it stands for all `[[rules]]` or all `[[checks]]`.
pub(super) fn is_built_in(name: &str) -> bool {
    [hookwell_bundled::RULES.name, hookwell_runtime::checks::NAME].contains(&name)
}

fn is_a_projects(dirs: &Dirs, name: &str) -> bool {
    let all = project::all_trusted(dirs).unwrap_or_default();
    all.iter().filter_map(|(_, copies)| copies.last()).flat_map(|copy| &copy.extensions).any(|it| it.name == name)
}

/// On is the default, so it is written only over an `enabled` that is there.
pub(super) fn set_enabled(dirs: &Dirs, name: &str, on: bool) -> Result<()> {
    Ok(Config::edit(dirs, |config| match on && config.value()?["extensions"][name]["enabled"].is_null() {
        true => Ok(()),
        false => config.set(&["extensions", name], "enabled", on),
    })?)
}
