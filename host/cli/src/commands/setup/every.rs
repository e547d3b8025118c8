//! `hookwell setup` with no agent named.

use std::path::Path;

use anyhow::{Result, ensure};
use hookwell_agents::{Agent, install};
use hookwell_host::text::one_line;
use hookwell_runtime::doctor::{Finding, check_agents};
use hookwell_runtime::{Dirs, agent_folders};

use super::launcher::wiring;
use super::{remove, wire_quietly};
use crate::ui::{consent, painted};

/// Sets up each agent that is installed, and tells whether all are now guarded.
pub(super) async fn run(dirs: &Dirs, project: Option<&Path>, yes: bool) -> Result<bool> {
    let folders = agent_folders()?;
    let (found, names): (Vec<_>, Vec<_>) = (
        Agent::ALL.iter().filter(|it| it.is_in_use(&folders)).collect(),
        Agent::ALL.iter().map(|it| it.name()).collect(),
    );
    ensure!(!found.is_empty(), "no agent was found here; name the one that you use: {}", names.join(", "));
    // One agent's broken file must not leave the others unguarded.
    let (mut agents, mut left) = (Vec::new(), Vec::new());
    for &agent in found {
        if project.is_some() && !agent.spec().has_project_hooks {
            say!(
                "{agent} reads no hooks from a project. For your own, run {}.",
                dirs.advice(&format!("setup {}", agent.name()))
            )?;
            continue;
        }
        let mut wiring = wiring(dirs, &folders, agent, project)?;
        (wiring.version, wiring.allow_tools) = (agent.version().await, yes || !agent.spec().can_allow_tools);
        match agent
            .settings(&folders, &wiring)
            .into_iter()
            .map(|file| install::add(agent, file))
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(plans) => {
                let changes: Vec<_> =
                    plans.iter().filter_map(|it| Some(format!("\n  {} {}", it.verb()?, it.path.display()))).collect();
                say!("{agent}:{}", if changes.is_empty() { " set up already".into() } else { changes.concat() })?;
                agents.push((agent, !changes.is_empty()));
            }
            Err(error) => left.push(format!("{agent} is not set up: {error}. Fix that, and run this again.")),
        }
    }
    if agents.iter().any(|it| it.1) {
        consent::require(yes, "\nMake these changes?", "nothing was changed")?;
    }
    let may_ask = !yes && agents.iter().any(|(agent, is_new)| *is_new && agent.spec().can_allow_tools);
    let question = "Let agents run extensions' own tools, such as goal's, without asking you each time?";
    let allow_tools = yes || (may_ask && consent::ask(question)? == Some(true));
    say!("")?;
    let (mut wired, mut notes) = (Vec::new(), Vec::new());
    for (agent, _) in agents {
        match wire_quietly(dirs, agent, project, Some(allow_tools)).await {
            Ok(done) => {
                wired.push(agent);
                notes.extend(done.notes);
            }
            Err(error) => left.push(format!("{agent} is not set up: {error:#}.")),
        }
    }
    let (findings, mut is_guarded) = (check_agents(dirs, &wired).await?, left.is_empty());
    say!("")?;
    for agent in wired {
        let own: Vec<_> = findings.iter().filter(|it| it.check == agent.name()).collect();
        let status = ["problem", "warning"].into_iter().find(|status| own.iter().any(|it| it.status == *status));
        let last = own.iter().rfind(|it| it.status == status.unwrap_or("ok")).map_or("", |it| &it.message);
        say!("{}  {:10}  {}", painted(&format!("{:7}", status.unwrap_or("ok"))), agent.name(), one_line(last))?;
        let step =
            |it: &&Finding| Some(format!("{}. {}", it.message, it.fix.as_ref().filter(|fix| *fix != "See above.")?));
        left.extend(own.iter().filter_map(step));
        is_guarded &= status != Some("problem");
    }
    let mut seen = std::collections::BTreeSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    notes.iter().try_for_each(|note| say!("\n{note}"))?;
    say!("\nLeft for you to do:")?;
    left.push("Start a new session of each agent. One that is open is not guarded.".into());
    left.iter().try_for_each(|step| say!("  - {}", one_line(step)))?;
    Ok(is_guarded)
}

pub(super) fn remove(dirs: &Dirs, project: Option<&Path>) -> Result<()> {
    let folders = agent_folders()?;
    let agents: Vec<_> = Agent::ALL.iter().filter(|it| it.is_set_up(&folders, project)).collect();
    if agents.is_empty() {
        say!("Hookwell was not set up in any agent.")?;
    }
    // One broken file must not keep the other agents wired.
    let results: Vec<_> =
        agents.into_iter().map(|&agent| remove::unwire(dirs, &folders, agent, project, &[])).collect();
    results.into_iter().collect()
}
