//! Takes Hookwell out of agents' settings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hookwell_agents::Agent;
use hookwell_agents::hooks::Syntax;
use hookwell_agents::setup::is_ours;
use hookwell_host::text::plain;

use super::entries;
use super::launcher::wiring;
use super::receipts::Receipts;
use crate::commands::hooks;
use crate::commands::output::say;
use crate::dirs::Dirs;
use crate::files::Care;

/// Takes Hookwell out of the user's settings, or this project's, and puts imported hooks back.
pub(crate) fn unwire(dirs: &Dirs, agent: Agent, project: Option<&Path>) -> Result<()> {
    let (folders, wiring) = &wiring(dirs, agent, project)?;
    // The way out must work whatever has become of Hookwell's own files.
    let _lock = dirs.is_in_use().then(|| dirs.lock().ok());
    if let Err(error) = hooks::restore(dirs, agent, project) {
        let again = dirs.advice(&format!("hooks restore {}", agent.name()));
        eprintln!(
            "warning: any imported hooks are not put back: {}. Once that is mended, run {again}.",
            plain(&format!("{error:#}"))
        );
    }
    let receipts = Receipts::load(dirs);
    let plan = |file: hookwell_agents::setup::SettingsFile| {
        let receipt = receipts.files.get(&file.path).cloned().unwrap_or_default();
        entries::remove(file, &receipt)
    };
    let plans = agent.settings(folders, wiring).into_iter().map(plan).collect::<Result<Vec<_>>>()?;
    let there = project.map_or(String::new(), |root| format!(" in {}", root.display()));
    if !plans.iter().any(|plan| plan.was_wired) {
        return Ok(say!("Hookwell was not wired into {agent}{there}.")?);
    }
    entries::carry_out(&plans, Care::Private)?;
    say!("Hookwell is out of {agent}'s new sessions{there}.")?;
    if agent.trusts_by_position() && plans.iter().any(|plan| plan.moved_other_hooks) {
        say!("\nHooks that stood after Hookwell's have moved up. {agent} skips them until you review them again.")?;
    }
    Ok(())
}

/// The projects that still exist in which `setup --project` has wired this agent.
pub(crate) fn wired_projects(dirs: &Dirs, agent: Agent) -> Vec<PathBuf> {
    let receipts = Receipts::load(dirs);
    let root_of = |file: &PathBuf| {
        let root = file.parent()?.parent().filter(|_| file.exists())?;
        let (folders, wiring) = wiring(dirs, agent, Some(root)).ok()?;
        (agent.settings(&folders, &wiring)[0].path == *file).then(|| root.into())
    };
    receipts.files.keys().filter_map(root_of).collect()
}

/// A file that `setup` once wrote and that still has a hook of Hookwell's.
pub(crate) fn still_wired(dirs: &Dirs) -> Option<PathBuf> {
    let receipts = Receipts::load(dirs);
    let has_hook = |path: &PathBuf, text: String| {
        let listings = Agent::ALL.iter().filter_map(|agent| agent.list_hooks(&text, Syntax::of(path)).ok());
        listings.flat_map(|listing| listing.hooks).any(|hook| is_ours(&hook.command))
    };
    receipts.files.into_keys().find(|path| std::fs::read_to_string(path).is_ok_and(|text| has_hook(path, text)))
}
