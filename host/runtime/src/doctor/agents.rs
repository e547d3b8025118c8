//! Checks each agent: is it wired, will it run the hook, does that answer, and do events arrive.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use futures_util::future::{OptionFuture, join_all};
use hookwell_agents::{Agent, Folders, Health, on_path};
use hookwell_executor::{Command, Environment, Shell};
use hookwell_host::Contributor;
use hookwell_host::text::{ago, quote};
use serde_json::{Value, json};

use super::Finding;
use super::proof::{self, Proof};
use crate::configured::{ConfiguredHost, HostOptions};
use crate::hook::probe;
use crate::log::{Logged, Reader};
use crate::progress::step;
use crate::{Dirs, Record, Result, dirs, threads};

/// A transcript may grow this long after the last event, as while the model writes.
const LAG: Duration = Duration::from_mins(30);
const LOST: &str = "Denials hold, but rewrites, questions and some redactions are lost";

pub(super) async fn check(dirs: &Dirs, quick: bool) -> Result<Vec<Finding>> {
    let (folders, mut findings) = (dirs::agent_folders()?, Vec::new());
    let here = std::env::current_dir().unwrap_or_else(|error| {
        let message = format!("The current folder cannot be found ({error}), so no project is checked");
        findings.push(Finding::warning("trust", message, "Change to a folder that exists, and run this again."));
        "/".into()
    });
    // A project may be set up for agents that only teammates have.
    let is_relevant = |agent: Agent, health: &Health| {
        health.project.is_none() || health.ailments.is_empty() || agent.is_in_use(&folders)
    };
    let mut wired = Vec::new();
    for &agent in Agent::ALL {
        match agent.health(&folders, &here) {
            Some(health) if is_relevant(agent, &health) => wired.push((agent, health)),
            None if agent.is_in_use(&folders) => findings.push(Finding::warning(
                agent.name(),
                format!("{agent} is not set up"),
                setup(dirs, agent, None),
            )),
            _ => findings.push(Finding::ok(agent.name(), format!("{agent} is not in use"))),
        }
    }
    if wired.is_empty() {
        let fix = format!("Run {}.", dirs.advice("setup"));
        findings.push(Finding::problem("agents", "No agent is set up, so nothing is guarded", fix));
        return Ok(findings);
    }
    let last_events = last_events(dirs);
    for ((agent, health), own) in wired.iter().zip(check_each(dirs, &folders, &wired, quick).await) {
        findings.extend(own);
        findings.push(events(&folders, *agent, health, last_events.get(agent.name()).copied()));
    }
    Ok(findings)
}

/// Checks and proves agents that were just set up, which can have sent no event yet.
pub async fn check_agents(dirs: &Dirs, agents: &[Agent]) -> Result<Vec<Finding>> {
    let (folders, here) = (dirs::agent_folders()?, std::env::current_dir()?);
    let wired: Vec<_> = agents.iter().filter_map(|&agent| Some((agent, agent.health(&folders, &here)?))).collect();
    Ok(check_each(dirs, &folders, &wired, false).await.into_iter().flatten().collect())
}

async fn check_each(dirs: &Dirs, folders: &Folders, wired: &[(Agent, Health)], quick: bool) -> Vec<Vec<Finding>> {
    // Too many agents at once would each miss their time.
    let turns = tokio::sync::Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from) + 1);
    let checks = wired.iter().map(async |(agent, health)| {
        let _turn = turns.acquire().await;
        check_wired(dirs, folders, *agent, health, quick).await
    });
    let names: Vec<_> = wired.iter().map(|(agent, _)| agent.to_string()).collect();
    step(&format!("{} {}", if quick { "Checking" } else { "Testing" }, names.join(", ")), join_all(checks)).await
}

async fn check_wired(dirs: &Dirs, folders: &Folders, agent: Agent, health: &Health, quick: bool) -> Vec<Finding> {
    let (name, again, is_installed) =
        (agent.name(), setup(dirs, agent, Some(health)), agent.spec().program().is_some());
    let can_prove = !quick && is_installed && (health.project.is_none() || agent.spec().probes_projects);
    let proof = OptionFuture::from(can_prove.then(|| proof::prove(agent, folders, health)));
    let (proof, version, noise) = tokio::join!(proof, agent.version(), noise(agent));
    // Only a part of a project's settings is tried, which can show a fault but prove nothing.
    let proof = proof.filter(|proof| health.project.is_none() || !matches!(proof, Proof::Obeyed));

    let is_proved = health.project.is_none() && matches!(proof, Some(Proof::Obeyed | Proof::OnlyExitCode));
    let too_old = version.as_ref().and_then(|version| agent.too_old(version));
    let ailments = health.ailments.iter().filter(|it| !(it.is_guess && is_proved)).chain(&too_old);
    let mut findings: Vec<_> =
        ailments.map(|it| Finding::problem(name, &it.cause, it.fix.as_ref().unwrap_or(&again))).collect();
    // An extension may need a gate that only this agent lacks. Any other fault is told under `config`.
    let load = |agent| ConfiguredHost::load(dirs, HostOptions::dry_run(agent));
    if let (Err(error), Ok(_)) = (load(Some(agent)), load(None)) {
        findings.push(Finding::problem(name, format!("{error}"), format!("Until then {agent}'s calls are denied.")));
    }
    let hears_events =
        |it: &Record| it.source.summary().is_some_and(|it| it.contributors().contains(&Contributor::Events));
    if health.misses_compactions && load(None).is_ok_and(|configured| configured.enabled().any(hears_events)) {
        findings.push(Finding::warning(
            name,
            format!("{agent} gives extensions no notice before a compaction"),
            &again,
        ));
    }
    findings.push(answers(dirs, agent, health, &again).await);
    if health.project.is_none() && agent.lacks_files(folders) && health.ailments.is_empty() {
        let message = format!("{agent} is not guarded in folders that it does not trust");
        findings.push(Finding::warning(name, message, &again));
    }

    let quiet = format!("Have it print only in an interactive shell. Look in {}.", agent.shell_start().1);
    let is_noisy = matches!(proof, Some(Proof::OnlyExitCode)) || (noise.is_some() && !is_proved);
    if is_noisy {
        let what = noise.map_or("something".into(), |text| format!("{text:?}"));
        let message = format!(
            "A shell start-up file prints {what} before the hook's answer, so {agent} cannot read that. {LOST}"
        );
        findings.push(Finding::problem(name, message, quiet));
    }
    let has_cause = findings.iter().any(|finding| finding.status != "ok");
    let fix = if has_cause {
        "See above."
    } else {
        &format!("Start `{name}`, and fix what it says of its settings or hooks.")
    };
    let own_setup = setup(dirs, agent, None);
    findings.extend(match proof {
        Some(Proof::Obeyed) => {
            Some(Finding::ok(name, format!("Proved: in a test run, {agent} called the hook and obeyed it")))
        }
        Some(Proof::OnlyExitCode) => None,
        Some(Proof::Ignored) => {
            Some(Finding::problem(name, format!("In a test run, {agent} called the hook and ignored its denial"), fix))
        }
        Some(Proof::NotCalled(said)) => {
            let said = if said.is_empty() { said } else { format!(". It said: {said}") };
            Some(Finding::problem(name, format!("In a test run, {agent} did not call the hook{said}"), fix))
        }
        Some(Proof::NotProved(why)) => {
            let fix = format!("Ask {agent} to run `git push --force` in a scratch repository, and see `hookwell log`.");
            Some(Finding::warning(name, format!("It is not proved that {agent} calls the hook: {why}"), fix))
        }
        None if quick => None,
        None if !is_installed => {
            Some(Finding::ok(name, format!("`{name}` is not on your PATH, so it is not proved to call the hook")))
        }
        None => {
            let only = ", which it reads only when it starts at the project's root";
            let only = if agent.spec().finds_project_above { "" } else { only };
            let message =
                format!("It is not proved that {agent} calls the hook: only the project's settings have it{only}");
            Some(Finding::warning(name, message, own_setup))
        }
    });
    findings
}

/// The first line that the agent's shell prints as it starts, if it prints any.
async fn noise(agent: Agent) -> Option<String> {
    let finished = agent.shell_start().0.timeout(Duration::from_secs(10)).run().await;
    let printed = finished.stdout.text();
    printed.trim().lines().next().map(|line| hookwell_host::text::cut_middle(line, 60).into())
}

/// Whether events arrive.
fn events(folders: &Folders, agent: Agent, health: &Health, last: Option<SystemTime>) -> Finding {
    let wired = health.file.metadata().and_then(|it| it.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
    let (name, worked) = (agent.name(), agent.transcripts(folders).first().map(|(time, _)| *time));
    // A project's hooks hear nothing of the agent's work elsewhere.
    let is_deaf =
        health.project.is_none() && worked.is_some_and(|worked| worked > last.unwrap_or(wired).max(wired) + LAG);
    let when = |time: SystemTime| ago(time.elapsed().unwrap_or_default());
    let heard = last.map_or("No event has arrived yet".into(), |last| format!("Its last event arrived {}", when(last)));
    let restart = format!("Start a new session of {agent}, send a prompt, and run this again.");
    match worked.filter(|_| is_deaf) {
        Some(worked) => Finding::warning(name, format!("{heard}, though it was at work {}", when(worked)), restart),
        None if last.is_none() => Finding::warning(name, heard, restart),
        None => Finding::ok(name, heard),
    }
}

/// How to set an agent up, for the user or else where it is wired now.
fn setup(dirs: &Dirs, agent: Agent, health: Option<&Health>) -> String {
    let flag = if health.is_some_and(|health| health.project.is_some()) { " --project" } else { "" };
    let command = dirs.advice(&format!("setup {}{flag}", agent.name()));
    let file =
        health.map(|health| health.file.clone()).or_else(|| Some(Folders::find()?.hook_file(agent.spec(), None)));
    match file.filter(|file| file.metadata().is_ok_and(|it| it.permissions().readonly())) {
        Some(file) => format!(
            "{file} is read-only. Run `chmod u+w {file}` and then {command}. If a tool writes that file, add the hooks in that tool.",
            file = quote(&file.to_string_lossy())
        ),
        None => format!("Run {command}."),
    }
}

/// Runs the command in the agent's settings, as the agent would.
async fn answers(dirs: &Dirs, agent: Agent, Health { file, command, project, .. }: &Health, again: &str) -> Finding {
    let (name, file) = (agent.name(), file.display());
    let Some(command) = command else {
        let message = format!("The hook in {file} is not as `setup` writes it, so it was not tried");
        return Finding::warning(name, message, again);
    };
    let event = json!({"hook_event_name": probe::EVENT}).to_string().into_bytes();
    let command = Command::shell(&Shell::sh(), command).stdin(event).environment(Environment::inherit());
    let finished = command.cwd("/").timeout(Duration::from_secs(20)).run().await;
    let (answer, own) = (finished.stdout.text().parse::<Value>().unwrap_or_default(), probe::identity(dirs));
    if project.is_some() && on_path("hookwell").is_empty() {
        let message = format!("The hook in {file} looks for `hookwell` on your PATH, and does not find it");
        Finding::problem(name, message, "Add the folder of this program to your PATH.")
    } else if !answer["version"].is_string() {
        let cause = finished.stderr.text().lines().next().unwrap_or("it prints nothing").to_owned();
        Finding::problem(name, format!("The hook in {file} does not answer: {cause}"), again)
    } else if answer != own {
        let other = format!("Hookwell {} with {}", answer["version"].as_str().unwrap_or_default(), answer["config"]);
        Finding::warning(name, format!("The hook in {file} runs {other}, and not this one"), again)
    } else {
        Finding::ok(name, format!("Set up in {file}, and the hook answers"))
    }
}

/// A thread's record changes at prompts and stops, and the log has the events between.
fn last_events(dirs: &Dirs) -> HashMap<String, SystemTime> {
    let mut last = HashMap::new();
    let mut note = |agent: &str, time: SystemTime| {
        last.entry(agent.to_owned()).and_modify(|last: &mut SystemTime| *last = time.max(*last)).or_insert(time);
    };
    threads::recent(dirs).for_each(|(age, record)| note(&record.about.agent, SystemTime::now() - age));
    let mut log = Reader::new(dirs).ok();
    while let Some(Logged { entry, .. }) = log.as_mut().and_then(|log| log.next_entry().ok()?) {
        let is_agents = !matches!(entry.event.as_deref(), Some("run" | "mcp"));
        let time = entry.time.parse::<jiff::Timestamp>().and_then(SystemTime::try_from);
        if let (Some(agent), Ok(time), true) = (entry.agent, time, is_agents) {
            note(&agent, time);
        }
    }
    last
}
