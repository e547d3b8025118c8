//! `hookwell setup`.

mod entries;
mod launcher;
mod receipts;
pub(super) mod remove;

use std::path::Path;

use anyhow::Result;
use hookwell_agents::Agent;
use hookwell_agents::setup::Level;
pub(super) use launcher::on_path;
use launcher::wiring;

use super::say;
use crate::args::agent_parser;
use crate::config::{Config, Mode};
use crate::consent;
use crate::dirs::{Dirs, agent_folders};
use crate::embedded::{Embedded, Purpose};
use crate::files::Care;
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

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let project = args.project.then(|| Project::root_here(dirs)).transpose()?;
    if args.remove {
        return remove::unwire(dirs, &agent_folders()?, args.agent, project.as_deref(), &[]);
    }
    wire(dirs, args.agent, project.as_deref(), args.yes.then_some(true)).await?;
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

/// Wires the user's settings, or this project's. Without `allow_tools`, the user is asked about that.
pub(super) async fn wire(dirs: &Dirs, agent: Agent, project: Option<&Path>, allow_tools: Option<bool>) -> Result<()> {
    let folders = agent_folders()?;
    let mut wiring = wiring(dirs, &folders, agent, project)?;
    // Wiring a hook that denies every call would lock the user out.
    let embedded = Embedded::load(dirs, Purpose::dry_run(Some(agent)))?;
    eprintln!("Compiling the extensions...");
    embedded.warm_up().await.into_iter().next().map_or(Ok(()), Err)?;
    wiring.version = agent.version().await;
    let question = format!("Let {agent} run extensions' own tools, such as goal's, without asking you each time?");
    wiring.allow_tools = allow_tools.map_or_else(|| consent::ask(&question), |it| Ok(Some(it)))? == Some(true);

    let _lock = dirs.lock()?;
    // Every file is read before any is written, so that a fault in one changes none.
    let plans = agent
        .settings(&folders, &wiring)
        .into_iter()
        .map(|file| entries::add(agent, file))
        .collect::<Result<Vec<_>>>()?;
    receipts::Receipts::keep(dirs, &plans)?;
    project.map_or_else(|| launcher::write_script(dirs), |_| Ok(()))?;
    entries::carry_out(&plans, if project.is_some() { Care::Shared } else { Care::Private })?;
    let here = std::env::current_dir().unwrap_or_default();
    for ailment in agent.obstacles(&folders, &plans[0].path, &here) {
        eprintln!("warning: {}. {}", ailment.cause, ailment.fix.unwrap_or_default());
    }

    let on: Vec<_> = embedded.enabled().map(|record| record.name.as_str()).collect();
    say!(
        "Hookwell is wired into {agent}'s new sessions. On: {}.",
        if on.is_empty() { "nothing".into() } else { on.join(", ") }
    )?;
    let tools = "To let extensions' own tools run without a question, run this again with --yes.".to_owned();
    let tools = (!wiring.allow_tools && !plans.iter().any(|plan| plan.was_wired)).then_some(tools);
    let path = (project.is_some() && on_path().is_empty())
        .then(|| "This `hookwell` is not on your PATH, where the project's hooks look for it.".into());
    let only_at_root = (project.is_some() && is_open_below_root(agent)?).then(|| only_at_root(dirs, agent));
    let too_old = wiring.version.as_ref().and_then(|version| agent.too_old(version));
    let too_old = too_old.map(|it| format!("{}. {}", it.cause, it.fix.unwrap_or_default()));
    for note in tools.into_iter().chain(path).chain(only_at_root).chain(too_old).chain(agent.notes_after_setup(&wiring))
    {
        say!("\n{note}")?;
    }
    Ok(())
}

/// Whether a project's hooks alone leave the agent unguarded when it starts in one of the project's folders.
fn is_open_below_root(agent: Agent) -> Result<bool> {
    Ok(!agent.finds_project_above() && agent.wired_in(&agent.user_hook_file(&agent_folders()?)).is_none())
}

pub(super) fn only_at_root(dirs: &Dirs, agent: Agent) -> String {
    let setup = dirs.advice(&format!("setup {}", agent.name()));
    format!(
        "{agent} reads this project's hooks only when it starts at the root. To be guarded in every folder, run {setup}."
    )
}

/// Offers the user's own setup for each agent that a project's hooks do not cover everywhere.
pub(super) async fn offer_own(dirs: &Dirs, project: &Path, yes: bool) -> Result<()> {
    let folders = agent_folders()?;
    for &agent in Agent::ALL {
        let Ok(wiring) = wiring(dirs, &folders, agent, Some(project)) else { continue };
        if agent.wired_in(&agent.settings(&folders, &wiring)[0].path) != Some(Level::Project)
            || !is_open_below_root(agent)?
        {
            continue;
        }
        say!("\n{}", only_at_root(dirs, agent))?;
        if agent.is_in_use(&folders) && (yes || consent::ask("Do that now?")? == Some(true)) {
            wire(dirs, agent, None, yes.then_some(false)).await?;
        }
    }
    Ok(())
}
