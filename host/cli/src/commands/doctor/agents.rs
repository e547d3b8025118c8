//! Checks each agent: is it wired, will it run the hook, does that answer, and do events arrive.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use hookwell_agents::{Agent, Health};
use hookwell_executor::{Command, Environment, Shell};
use serde_json::{Value, json};

use super::Finding;
use crate::commands::log::Reader;
use crate::commands::output::ago;
use crate::dirs::{self, Dirs};
use crate::embedded::{Embedded, Purpose};
use crate::threads;

/// An event that no agent sends.
pub(crate) const PROBE: &str = "HookwellDoctor";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A transcript may grow this long after the last event, as while the model writes.
const LAG: Duration = Duration::from_mins(30);

/// What `hookwell hook` answers to the probe.
pub(crate) fn answer_probe(dirs: Option<&Dirs>) -> Value {
    json!({"version": VERSION, "config": dirs.map(|dirs| dirs.config_file().to_string_lossy().into_owned())})
}

pub(super) async fn check(dirs: &Dirs) -> Result<Vec<Finding>> {
    let (folders, here) = (dirs::agent_folders()?, std::env::current_dir()?);
    let (last_events, mut findings, mut any) = (last_events(dirs), Vec::new(), false);
    for &agent in Agent::ALL {
        let name = agent.name();
        let Some(health) = agent.health(&folders, &here) else {
            findings.push(match agent.user_hook_file(&folders).parent().is_some_and(Path::exists) {
                true => Finding::warning(name, format!("{agent} is not wired"), setup(dirs, agent, false)),
                false => Finding::ok(name, format!("{agent} is not in use")),
            });
            continue;
        };
        any = true;
        let again = setup(dirs, agent, health.file != agent.user_hook_file(&folders));
        let ailments =
            health.ailments.iter().map(|it| Finding::problem(name, &it.cause, it.fix.as_ref().unwrap_or(&again)));
        findings.extend(ailments);
        // An extension may need a gate that only this agent lacks. Any other fault is told under `config`.
        let load = |agent| Embedded::load(dirs, Purpose::dry_run(agent));
        if let (Err(error), Ok(_)) = (load(Some(agent)), load(None)) {
            findings.push(Finding::problem(
                name,
                format!("{error:#}"),
                format!("Until then {agent}'s calls are denied."),
            ));
        }
        findings.push(probe(dirs, agent, &health, &again).await);

        let wired = health.file.metadata().and_then(|it| it.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
        let (last, worked) =
            (last_events.get(name).copied(), agent.transcripts(&folders).first().map(|(time, _)| *time));
        // A project's hooks hear nothing of the agent's work elsewhere.
        let is_deaf = health.file == agent.user_hook_file(&folders)
            && worked.is_some_and(|worked| worked > last.unwrap_or(wired).max(wired) + LAG);
        let when = |time: SystemTime| ago(time.elapsed().unwrap_or_default());
        let heard =
            last.map_or("No event has arrived yet".into(), |last| format!("Its last event arrived {}", when(last)));
        let restart = format!("Start a new session of {agent}, send a prompt, and run this again.");
        findings.push(match worked.filter(|_| is_deaf) {
            Some(worked) => Finding::warning(name, format!("{heard}, though it was at work {}", when(worked)), restart),
            None if last.is_none() => Finding::warning(name, heard, restart),
            None => Finding::ok(name, heard),
        });
    }
    if !any {
        let fix = format!("Run {}, or the same for codex or gemini.", dirs.advice("setup claude"));
        findings.push(Finding::problem("agents", "No agent is wired, so nothing is guarded", fix));
    }
    Ok(findings)
}

fn setup(dirs: &Dirs, agent: Agent, project: bool) -> String {
    format!("Run {}.", dirs.advice(&format!("setup {}{}", agent.name(), if project { " --project" } else { "" })))
}

/// Runs the command in the agent's settings, as the agent would.
async fn probe(dirs: &Dirs, agent: Agent, Health { file, command, .. }: &Health, again: &str) -> Finding {
    let (name, file) = (agent.name(), file.display());
    let Some(command) = command else {
        return Finding::warning(
            name,
            format!("The hook in {file} is not as `setup` writes it, so it was not tried"),
            again,
        );
    };
    let event = json!({"hook_event_name": PROBE}).to_string().into_bytes();
    let command = Command::shell(&Shell::sh(), command).stdin(event).environment(Environment::inherit());
    let finished = command.timeout(Duration::from_secs(20)).run().await;
    let (answer, own) = (finished.stdout.text().parse::<Value>().unwrap_or_default(), answer_probe(Some(dirs)));
    if !answer["version"].is_string() {
        let cause = finished.stderr.text().lines().next().unwrap_or("it prints nothing").to_owned();
        Finding::problem(name, format!("The hook in {file} does not answer: {cause}"), again)
    } else if answer != own {
        let other = format!("Hookwell {} with {}", answer["version"].as_str().unwrap_or_default(), answer["config"]);
        Finding::warning(name, format!("The hook in {file} runs {other}, and not this one"), again)
    } else {
        Finding::ok(name, format!("Wired in {file}, and the hook answers"))
    }
}

/// A thread's record changes at prompts and stops, and the log has the events between.
fn last_events(dirs: &Dirs) -> HashMap<String, SystemTime> {
    let mut last = HashMap::new();
    let mut note = |agent: &str, time: SystemTime| {
        last.entry(agent.to_owned()).and_modify(|last: &mut SystemTime| *last = time.max(*last)).or_insert(time);
    };
    threads::recent(dirs).for_each(|(age, record)| note(record.agent.name(), SystemTime::now() - age));
    let mut log = Reader::new(dirs).ok();
    while let Some(entry) = log.as_mut().and_then(|log| log.next().ok().flatten()) {
        let is_agents = !matches!(entry.event.as_deref(), Some("run" | "mcp"));
        let time = entry.time.parse::<jiff::Timestamp>().and_then(SystemTime::try_from);
        if let (Some(agent), Ok(time), true) = (entry.agent, time, is_agents) {
            note(&agent, time);
        }
    }
    last
}
