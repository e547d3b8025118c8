//! `hookwell setup`.

mod entries;
mod launcher;
mod receipts;
pub(super) mod remove;

use std::path::Path;

use anyhow::Result;
use hookwell_agents::Agent;
use launcher::{on_path, wiring};

use super::say;
use crate::args::agent_parser;
use crate::config::{Config, Mode};
use crate::consent;
use crate::dirs::Dirs;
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
        return remove::unwire(dirs, args.agent, project.as_deref());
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
    let (folders, mut wiring) = wiring(dirs, agent, project)?;
    // Wiring a hook that denies every call would lock the user out.
    let embedded = Embedded::load(dirs, Purpose::dry_run(Some(agent)))?;
    eprintln!("Compiling the extensions...");
    embedded.warm_up().await.into_iter().next().map_or(Ok(()), Err)?;
    wiring.version = agent.version_for_setup().await;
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
