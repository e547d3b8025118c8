//! `hookwell init`.

use anyhow::Result;
use hookwell_agents::Agent;
use hookwell_runtime::{Dirs, Project, agent_folders};

use super::{setup, trust};
use crate::ui::agent_parser;

#[derive(clap::Args)]
#[command(after_help = crate::ui::examples("  hookwell init\n  hookwell init AGENT"))]
pub(crate) struct Args {
    /// The agents that the team uses [default: those on this machine]
    #[arg(value_parser = agent_parser(|_| true), value_name = "AGENT")]
    agents: Vec<Agent>,
}

pub(super) async fn run(dirs: &Dirs, Args { mut agents }: Args) -> Result<()> {
    let (project, folders) = (Project::here(dirs)?, agent_folders()?);
    let (root, path) = (project.root.clone(), project.path());
    if project.text()?.is_some() {
        say!("Kept {}", path.display())?;
    } else {
        project.require_trusted(dirs)?;
        trust::rewrite(dirs, project, include_str!("init.toml"), None).await?;
        say!("Created {}", path.display())?;
    }
    if agents.is_empty() {
        agents.extend(Agent::ALL.iter().filter(|agent| agent.is_in_use(&folders) && agent.spec().has_project_hooks));
    }
    for &agent in &agents {
        setup::wire(dirs, agent, Some(&root), Some(false)).await?;
    }
    if agents.is_empty() {
        say!(
            "No agent was found here. Name the ones that your team uses, as in `hookwell init {}`.",
            Agent::ALL[0].name()
        )?;
    }
    Ok(say!("\nWrite your rules with {}, and commit these files.", dirs.advice("config edit --project"))?)
}
