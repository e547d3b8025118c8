//! Takes Hookwell out of agents' settings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hookwell_agents::{Agent, Folders, Level, install};
use hookwell_host::files::Care;
use hookwell_runtime::Dirs;

use super::launcher::wiring;
use super::receipts::Receipts;
use crate::commands::imported;

/// Takes Hookwell out of the user's settings, or this project's, and puts imported hooks back.
/// The files in `kept` are not changed.
pub(crate) fn unwire(
    dirs: &Dirs,
    folders: &Folders,
    agent: Agent,
    project: Option<&Path>,
    kept: &[PathBuf],
) -> Result<()> {
    let mut files = agent.settings(folders, &wiring(dirs, folders, agent, project)?);
    // The way out must work whatever has become of Hookwell's own files.
    let _lock = dirs.is_in_use().then(|| dirs.lock().ok());
    let both_ends = project.map(|root| [files[0].path.clone(), root.join(hookwell_runtime::project::FILE)]);
    if !both_ends.iter().flatten().any(|path| kept.contains(path))
        && let Err(error) = imported::restore(dirs, folders, agent, project)
    {
        let again = dirs.advice(&format!("hooks restore {}", agent.name()));
        eprintln!("warning: any imported hooks are not put back: {error:#}. Once that is fixed, run {again}.");
    }
    if kept.contains(&files[0].path) {
        return Ok(());
    }
    files.retain(|file| !kept.contains(&file.path));
    let receipts = Receipts::load(dirs);
    let plan = |file: hookwell_agents::SettingsFile| {
        let receipt = receipts.files.get(&file.path).cloned().unwrap_or_default();
        install::remove(file, &receipt)
    };
    let plans = files.into_iter().map(plan).collect::<Result<Vec<_>, _>>()?;
    let there = project.map_or(String::new(), |root| format!(" in {}", root.display()));
    if !plans.iter().any(|plan| plan.was_wired) {
        return Ok(say!("Hookwell was not set up in {agent}{there}.")?);
    }
    super::carry_out(&plans, Care::Private)?;
    say!("Hookwell is out of {agent}'s new sessions{there}.")?;
    if agent.spec().trusts_by_position && plans.iter().any(|plan| plan.moved_other_hooks) {
        say!("\nHooks that stood after Hookwell's have moved up. {agent} skips them until you review them again.")?;
    }
    Ok(())
}

/// The files in which `setup` has put this agent's hooks, and that still have them.
fn wired_files(dirs: &Dirs, agent: Agent, level: Level) -> impl Iterator<Item = PathBuf> + use<> {
    Receipts::load(dirs).files.into_keys().filter(move |file| agent.wired_in(file) == Some(level))
}

/// The projects in which `setup --project` has wired this agent, each with all the files that this writes.
pub(crate) fn wired_projects(dirs: &Dirs, folders: &Folders, agent: Agent) -> Vec<(PathBuf, Vec<PathBuf>)> {
    let project_of = |file: PathBuf| {
        let root = file.ancestors().find(|root| folders.hook_file(agent.spec(), Some(root)) == file)?;
        let files = agent.settings(folders, &wiring(dirs, folders, agent, Some(root)).ok()?);
        let files: Vec<_> =
            files.into_iter().map(|it| it.path).chain([root.join(hookwell_runtime::project::FILE)]).collect();
        Some((root.into(), files))
    };
    wired_files(dirs, agent, Level::Project).filter_map(project_of).collect()
}

/// The user's other profiles of this agent that `setup` has wired, under another value of its variable.
pub(crate) fn other_profiles(dirs: &Dirs, folders: &Folders, agent: Agent) -> Vec<Folders> {
    let receipts = Receipts::load(dirs);
    let was_set_up = |profile: &Folders| {
        let files =
            wiring(dirs, profile, agent, None).map(|wiring| agent.settings(profile, &wiring)).unwrap_or_default();
        files.iter().all(|file| file.own_folder.is_some() || receipts.files.contains_key(&file.path))
    };
    let files = wired_files(dirs, agent, Level::User).filter(|file| *file != folders.hook_file(agent.spec(), None));
    files.flat_map(|file| agent.profiles_with(folders, &file)).filter(was_set_up).collect()
}

/// A file of the user's own that `setup` once wrote and that still has a hook of Hookwell's.
pub(crate) fn still_wired(dirs: &Dirs) -> Option<PathBuf> {
    Agent::ALL.iter().find_map(|&agent| wired_files(dirs, agent, Level::User).next())
}
