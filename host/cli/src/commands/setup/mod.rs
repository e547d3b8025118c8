//! `hookwell setup`.

mod entries;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hookwell_agents::Agent;
use hookwell_agents::hooks::Syntax;
use hookwell_agents::setup::{Folders, Wiring, is_ours};
use hookwell_host::text::plain;
use serde::{Deserialize, Serialize};

use super::{hooks, say};
use crate::args::agent_parser;
use crate::config::{Config, Mode};
use crate::consent;
use crate::dirs::Dirs;
use crate::embedded::{Embedded, Purpose};
use crate::files::{self, Care};
use crate::project::Project;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell setup claude
  hookwell setup codex --yes
  hookwell setup gemini --remove")]
pub(crate) struct Args {
    /// The agent to wire
    #[arg(value_parser = agent_parser())]
    agent: Agent,
    /// Use this project's shared settings, and not your own
    #[arg(long)]
    project: bool,
    /// Take out what `setup` put in, and put imported hooks back
    #[arg(long)]
    remove: bool,
    /// Log what the extensions decide, and enforce none of it, in any agent
    #[arg(long, conflicts_with_all = ["remove", "project"])]
    shadow: bool,
    /// Let the agent run extensions' own tools without asking you each time
    #[arg(long, short)]
    yes: bool,
}

const FORMAT: u32 = 1;

/// `setup.json`: a receipt for each file that was set up.
#[derive(Default, Serialize, Deserialize)]
struct Receipts {
    #[serde(default)]
    files: BTreeMap<PathBuf, entries::Receipt>,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let project = args.project.then(|| Project::root_here(dirs)).transpose()?;
    if args.remove {
        return unwire(dirs, args.agent, project.as_deref());
    }
    wire(dirs, args.agent, project.as_deref(), args.yes).await?;
    if args.shadow {
        let _lock = dirs.lock()?;
        Config::edit(dirs, |config| config.set(&[], "mode", "shadow"))?;
    }
    if Config::load(dirs)?.mode == Some(Mode::Shadow) {
        let enforce = dirs.advice("config set mode enforce");
        say!(
            "\nIn shadow mode nothing is enforced, in any agent. `hookwell log` shows what would be, and {enforce} ends it."
        )?;
    }
    Ok(())
}

fn wiring(dirs: &Dirs, agent: Agent, project: Option<&Path>) -> Result<(Folders, Wiring)> {
    ensure!(cfg!(unix), "the hooks that `setup` writes need a POSIX shell; on Windows, use WSL");
    let folders = crate::dirs::agent_folders()?;
    let mut wiring = Wiring::new(if project.is_some() { vec!["hookwell".into()] } else { launcher(dirs)? });
    wiring.project = project.map(Into::into);
    let is_own = agent.settings(&folders, &wiring)[0].path == agent.user_hook_file(&folders);
    ensure!(project.is_none() || !is_own, "here the project's settings are your own; run this in a project's folder");
    Ok((folders, wiring))
}

/// Wires the user's settings, or this project's.
pub(super) async fn wire(dirs: &Dirs, agent: Agent, project: Option<&Path>, yes: bool) -> Result<()> {
    let (folders, mut wiring) = wiring(dirs, agent, project)?;
    // Wiring a hook that denies every call would lock the user out.
    let embedded = Embedded::load(dirs, Purpose::dry_run(Some(agent)))?;
    eprintln!("Compiling the extensions...");
    embedded.warm_up().await.into_iter().next().map_or(Ok(()), Err)?;
    wiring.version = agent.version_for_setup().await;
    let question = format!("Let {agent} run extensions' own tools, such as goal's, without asking you each time?");
    wiring.allow_tools = yes || consent::ask(&question)? == Some(true);

    let _lock = dirs.lock()?;
    // Without its receipt, `--remove` only takes a few empty containers too many.
    let mut receipts: Receipts = match files::read_stored(&dirs.setup_file(), FORMAT) {
        Err(error) if files::is_damage(&error) => Receipts::default(),
        stored => stored?.unwrap_or_default(),
    };
    // Every file is read before any is written, so that a fault in one changes none.
    let plans = agent
        .settings(&folders, &wiring)
        .into_iter()
        .map(|file| entries::add(agent, file))
        .collect::<Result<Vec<_>>>()?;
    for plan in plans.iter().filter(|plan| !plan.was_wired) {
        receipts.files.insert(plan.path.clone(), plan.receipt.clone());
    }
    files::write_stored(&dirs.setup_file(), FORMAT, &receipts, Care::Private)?;
    entries::carry_out(&plans, if project.is_some() { Care::Shared } else { Care::Private })?;

    let on: Vec<_> = embedded.enabled().map(|record| record.name.as_str()).collect();
    say!(
        "Hookwell is wired into {agent}'s new sessions. On: {}.",
        if on.is_empty() { "nothing".into() } else { on.join(", ") }
    )?;
    let tools = "To let extensions' own tools run without a question, run this again with --yes.".to_owned();
    let tools = (!wiring.allow_tools && !plans.iter().any(|plan| plan.was_wired)).then_some(tools);
    let path = (project.is_some() && on_path().is_none())
        .then(|| "This `hookwell` is not on your PATH, where the project's hooks look for it.".into());
    for note in tools.into_iter().chain(path).chain(agent.notes_after_setup(&wiring)) {
        say!("\n{note}")?;
    }
    Ok(())
}

/// Takes Hookwell out of the user's settings, or this project's, and puts imported hooks back.
pub(super) fn unwire(dirs: &Dirs, agent: Agent, project: Option<&Path>) -> Result<()> {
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
    let receipts: Receipts = files::read_stored(&dirs.setup_file(), FORMAT).ok().flatten().unwrap_or_default();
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
pub(super) fn wired_projects(dirs: &Dirs, agent: Agent) -> Vec<PathBuf> {
    let receipts: Receipts = files::read_stored(&dirs.setup_file(), FORMAT).ok().flatten().unwrap_or_default();
    let root_of = |file: &PathBuf| {
        let root = file.parent()?.parent().filter(|_| file.exists())?;
        let (folders, wiring) = wiring(dirs, agent, Some(root)).ok()?;
        (agent.settings(&folders, &wiring)[0].path == *file).then(|| root.into())
    };
    receipts.files.keys().filter_map(root_of).collect()
}

/// A file that `setup` once wrote and that still has a hook of Hookwell's.
pub(super) fn still_wired(dirs: &Dirs) -> Option<PathBuf> {
    let receipts: Receipts = files::read_stored(&dirs.setup_file(), FORMAT).ok()??;
    let has_hook = |path: &PathBuf, text: String| {
        let listings = Agent::ALL.iter().filter_map(|agent| agent.list_hooks(&text, Syntax::of(path)).ok());
        listings.flat_map(|listing| listing.hooks).any(|hook| is_ours(&hook.command))
    };
    receipts.files.into_keys().find(|path| std::fs::read_to_string(path).is_ok_and(|text| has_hook(path, text)))
}

/// This program, with the options that pin its folders.
fn launcher(dirs: &Dirs) -> Result<Vec<String>> {
    let program = on_path().map_or_else(std::env::current_exe, Ok).context("cannot find Hookwell's own program")?;
    let (flag, folders) = dirs.pin();
    let text =
        |path: &Path| path.to_str().map(String::from).with_context(|| format!("{} is not UTF-8", path.display()));
    [Path::new(&program), Path::new(flag)].into_iter().chain(folders).map(text).collect()
}

/// This program's name on the PATH. If that is a link, it will follow an upgrade where its target would not.
fn on_path() -> Option<PathBuf> {
    let own = std::env::current_exe().ok()?.canonicalize().ok()?;
    let folders = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join("hookwell"));
    candidates.find(|path| path.is_absolute() && path.canonicalize().is_ok_and(|path| path == own))
}
