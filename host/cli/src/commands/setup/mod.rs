//! `hookwell setup`.

mod every;
mod launcher;
mod managed;
mod receipts;
pub(super) mod remove;

use std::path::Path;

use anyhow::Result;
use hookwell_agents::install::{self, Plan};
use hookwell_agents::{Agent, on_path};
use hookwell_host::files::Care;
use hookwell_runtime::{Config, ConfiguredHost, Dirs, HostOptions, Mode, Project, agent_folders};
use launcher::wiring;

use crate::ui::{agent_parser, consent};

#[derive(clap::Args)]
#[command(after_help = crate::ui::examples("  hookwell setup\n  hookwell setup AGENT\n  hookwell setup AGENT --project --yes\n  hookwell setup AGENT --remove"))]
pub(crate) struct Args {
    /// The agent to guard [default: each one that is installed]
    #[arg(value_parser = agent_parser(|_| true))]
    agent: Option<Agent>,
    /// Use this project's shared settings, and not your own
    #[arg(long)]
    project: bool,
    /// Use the machine's managed settings, which apply the administrator's policy for every user
    #[arg(long, requires = "agent", conflicts_with_all = ["project", "shadow"])]
    managed: bool,
    /// Take out what `setup` put in, and put imported hooks back
    #[arg(long)]
    remove: bool,
    /// Log what the extensions decide, and enforce none of it, in any agent
    #[arg(long, conflicts_with_all = ["remove", "project"])]
    shadow: bool,
    /// Ask nothing, and let the agent run extensions' own tools without asking you each time
    #[arg(long, short)]
    yes: bool,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    if let Some(agent) = args.agent.filter(|_| args.managed) {
        return managed::run(agent, args.remove).await;
    }
    let project = args.project.then(|| Project::root_here(dirs)).transpose()?;
    let mut is_proved = true;
    match (args.agent, args.remove) {
        (Some(agent), true) => return remove::unwire(dirs, &agent_folders()?, agent, project.as_deref(), &[]),
        (None, true) => return every::remove(dirs, project.as_deref()),
        (Some(agent), false) => wire(dirs, agent, project.as_deref(), args.yes.then_some(true)).await?,
        (None, false) => is_proved = every::run(dirs, project.as_deref(), args.yes).await?,
    }
    if args.shadow {
        let _lock = dirs.lock()?;
        Config::edit(dirs, |config| config.set(&[], "mode", "shadow"))?;
    }
    if Config::load(dirs)?.mode == Some(Mode::Shadow) {
        let enforce = dirs.advice("config set mode enforce");
        let way_out = format!("`hookwell log` shows what would be, and {enforce} ends it.");
        say!("\nIn shadow mode nothing is enforced, in any agent. {way_out}")?;
    }
    anyhow::ensure!(is_proved, "not every agent is guarded yet; do the above, and run {}", dirs.advice("doctor"));
    Ok(())
}

/// Wires the user's settings, or this project's. Without `allow_tools`, the user is asked about that.
pub(super) async fn wire(dirs: &Dirs, agent: Agent, project: Option<&Path>, allow_tools: Option<bool>) -> Result<()> {
    eprintln!("Compiling the extensions...");
    let Wired { summary, notes } = wire_quietly(dirs, agent, project, allow_tools).await?;
    say!("{summary}")?;
    Ok(notes.iter().try_for_each(|note| say!("\n{note}"))?)
}

/// What to tell the user of an agent that was set up.
struct Wired {
    summary: String,
    notes: Vec<String>,
}

async fn wire_quietly(dirs: &Dirs, agent: Agent, project: Option<&Path>, allow_tools: Option<bool>) -> Result<Wired> {
    let folders = agent_folders()?;
    let own_setup = dirs.advice(&format!("setup {}", agent.name()));
    anyhow::ensure!(
        project.is_none() || agent.spec().has_project_hooks,
        "{agent} reads no hooks from a project; run {own_setup}"
    );
    let mut wiring = wiring(dirs, &folders, agent, project)?;
    // Wiring a hook that denies every call would lock the user out.
    let configured = ConfiguredHost::load(dirs, HostOptions::dry_run(Some(agent)))?;
    configured.warm_up().await.into_iter().next().map_or(Ok(()), Err)?;
    wiring.version = agent.version().await;
    let question = format!("Let {agent} run extensions' own tools, such as goal's, without asking you each time?");
    let allow_tools = if agent.spec().can_allow_tools { allow_tools } else { Some(true) };
    wiring.allow_tools = allow_tools.map_or_else(|| consent::ask(&question), |it| Ok(Some(it)))? == Some(true);

    let _lock = dirs.lock()?;
    // Every file is read before any is written, so that a fault in one changes none.
    let plans = agent.settings(&folders, &wiring).into_iter().map(|file| install::add(agent, file));
    let plans = plans.collect::<Result<Vec<_>, _>>()?;
    receipts::Receipts::keep(dirs, &plans)?;
    project.map_or_else(|| launcher::write_script(dirs), |_| Ok(()))?;
    carry_out(&plans, if project.is_some() { Care::Shared } else { Care::Private })?;
    let here = std::env::current_dir().unwrap_or_default();
    let obstacles = agent.obstacles(&folders, &plans[0].path, &here);
    obstacles.iter().for_each(|it| eprintln!("warning: {}. {}", it.cause, it.fix.as_deref().unwrap_or_default()));
    let is_held_up = !obstacles.is_empty() || plans.iter().any(|plan| !plan.warnings.is_empty());

    let on: Vec<_> = configured.enabled().map(|record| record.name.as_str()).collect();
    let on = if on.is_empty() { "nothing".into() } else { on.join(", ") };
    let but = if is_held_up { ", but see the warning above" } else { "" };
    let summary = format!("Hookwell is set up for {agent}'s new sessions{but}. On: {on}.");
    let again = format!("setup {}{} --yes", agent.name(), if project.is_some() { " --project" } else { "" });
    let tools = format!("To let extensions' own tools run without a question, run {}.", dirs.advice(&again));
    let tools = (!wiring.allow_tools && !plans.iter().any(|plan| plan.was_wired)).then_some(tools);
    let path = (project.is_some() && on_path("hookwell").is_empty())
        .then(|| "This `hookwell` is not on your PATH, where the project's hooks look for it.".into());
    let only_at_root = (project.is_some() && is_open_below_root(agent)?).then(|| only_at_root(dirs, agent));
    let too_old = wiring.version.as_ref().and_then(|version| agent.too_old(version));
    let too_old = too_old.map(|it| format!("{}. {}", it.cause, it.fix.unwrap_or_default()));
    let own = agent.spec().notes.iter().filter(|it| !it.0 || project.is_some()).map(|it| it.1.into());
    Ok(Wired { summary, notes: tools.into_iter().chain(path).chain(only_at_root).chain(too_old).chain(own).collect() })
}

fn carry_out(plans: &[Plan], care: Care) -> Result<()> {
    install::carry_out(plans, care)?.iter().try_for_each(|(verb, path)| say!("{verb} {}", path.display()))?;
    plans.iter().flat_map(|plan| &plan.warnings).for_each(|warning| eprintln!("warning: {warning}"));
    Ok(())
}

/// Whether a project's hooks alone leave the agent unguarded when it starts in one of the project's folders.
fn is_open_below_root(agent: Agent) -> Result<bool> {
    Ok(!agent.spec().finds_project_above && !agent.is_set_up(&agent_folders()?, None))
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
        if !agent.is_set_up(&folders, Some(project)) || !is_open_below_root(agent)? {
            continue;
        }
        say!("\n{}", only_at_root(dirs, agent))?;
        if agent.is_in_use(&folders) && (yes || consent::ask("Do that now?")? == Some(true)) {
            wire(dirs, agent, None, yes.then_some(false)).await?;
        }
    }
    Ok(())
}
