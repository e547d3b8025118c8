//! `hookwell hook`: one event in, one answer out.
//!
//! Whatever goes wrong, the agent gets an answer that it obeys: a tool call is
//! denied, and a stop never is.

mod expiry;
mod idle;
mod lifecycle;
mod native;
mod outcome;
mod overrule;
mod tools;
mod visit;
mod workspace;

use std::panic::AssertUnwindSafe;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use futures_util::FutureExt;
use hookwell_agents::hooks::Syntax;
use hookwell_agents::setup::{Folders, is_ours};
use hookwell_agents::{Agent, HookEvent, Moment, Unreadable};
use hookwell_host::text::plain;
use hookwell_host::{Contributor, Place};
use outcome::Outcome;

use super::{doctor, say};
use crate::args::agent_parser;
use crate::decision_log::Entry;
use crate::dirs::Dirs;
use crate::embedded::{Embedded, Purpose};

/// With a reason on stderr, every agent takes this as a denial. The commands that `setup` writes ignore it at a stop.
const DENIED: u8 = 2;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The agent that sends the event. Their events are too alike to tell
    #[arg(value_parser = agent_parser())]
    pub agent: Agent,
    /// The hook stands in a project's settings: do nothing if the user's own have one
    #[arg(long)]
    pub project: bool,
}

pub(crate) async fn run(dirs: Result<Dirs>, Args { agent, project }: Args) -> Result<ExitCode> {
    let event = agent.read_event(std::io::stdin().lock());
    if event.as_ref().is_ok_and(|event| event.name == doctor::PROBE) {
        say!("{}", doctor::answer_probe(dirs.as_ref().ok()))?;
        return Ok(ExitCode::SUCCESS);
    }
    if event.as_ref().is_ok_and(|event| event.moment == Moment::Other || (project && user_has_wired(event))) {
        say!("{{}}")?;
        return Ok(ExitCode::SUCCESS);
    }
    let event = match event {
        Ok(event) => event,
        Err(unreadable) => return refuse(dirs.ok(), agent, &unreadable),
    };
    let of_fault = |error: &anyhow::Error| {
        let remove = format!("setup {}{} --remove", agent.name(), if project { " --project" } else { "" });
        let remove = dirs.as_ref().map_or_else(|_| format!("`hookwell {remove}`"), |dirs| dirs.advice(&remove));
        let pause =
            dirs.as_ref().map_or(String::new(), |dirs| format!("{} gets past that for now. ", dirs.advice("pause")));
        Outcome::of_fault(
            unless_paused(dirs.as_ref().ok(), event.moment),
            &format!("{error:#}. {pause}If it cannot be mended, {remove} takes Hookwell out."),
        )
    };
    let outcome = match &dirs {
        Ok(dirs) => {
            let visit = AssertUnwindSafe(visit::visit(dirs, &event)).catch_unwind().await;
            visit.unwrap_or_else(|_| Err(anyhow!("it panicked"))).unwrap_or_else(|error| of_fault(&error))
        }
        Err(error) => of_fault(error),
    };
    say!("{}", outcome.answer.encode(&event))?;
    if let Ok(dirs) = &dirs {
        log(dirs, &event, &outcome);
    }
    Ok(ExitCode::SUCCESS)
}

/// A pause gets the user past a broken config too: the fault is then only told, as at a stop.
fn unless_paused(dirs: Option<&Dirs>, moment: Moment) -> Moment {
    if dirs.and_then(crate::pause::left).is_some() { Moment::Stop } else { moment }
}

/// Whether the agent also runs the user's own hook for this event.
fn user_has_wired(HookEvent { agent, name, .. }: &HookEvent) -> bool {
    let settings = std::env::home_dir().map(|home| agent.user_hook_file(&Folders::new(home)));
    let listing = settings.and_then(|path| agent.list_hooks(&std::fs::read_to_string(path).ok()?, Syntax::Json).ok());
    let listing = listing.filter(|listing| listing.problems.iter().all(|problem| !problem.fatal));
    listing.is_some_and(|listing| {
        listing.hooks.iter().any(|hook| hook.event == *name && is_ours(&hook.command) && hook.always_decides())
    })
}

/// Answers an event that cannot be read.
fn refuse(dirs: Option<Dirs>, agent: Agent, unreadable: &Unreadable) -> Result<ExitCode> {
    let (name, moment) = unreadable.known.as_ref().map(|(name, moment)| (name.as_str(), *moment)).unzip();
    // An output is withheld only if an extension should have seen it first.
    let may_be_rewritten = || {
        let embedded = dirs.as_ref().and_then(|dirs| Embedded::load(dirs, Purpose::dry_run(Some(agent))).ok());
        embedded.is_none_or(|embedded| embedded.host.gates(Place::new("/")).has(Contributor::OutputRewriter))
    };
    let treated_as = match moment {
        Some(Moment::AfterTool) if !may_be_rewritten() => Moment::Other,
        moment => moment.unwrap_or(Moment::BeforeTool),
    };
    let outcome = Outcome::of_fault(unless_paused(dirs.as_ref(), treated_as), &unreadable.to_string());
    if let Some(dirs) = &dirs {
        Entry { agent: Some(agent.name()), event: name, ..outcome.entry() }.append(dirs);
    }
    let Some((name, moment)) = name.zip(moment) else {
        eprintln!("Hookwell denied this, because it {}.", plain(&unreadable.to_string()));
        return Ok(ExitCode::from(DENIED));
    };
    say!("{}", outcome.answer.encode_blindly(agent, name, moment))?;
    Ok(ExitCode::SUCCESS)
}

fn log(dirs: &Dirs, event: &HookEvent, outcome: &Outcome) {
    let entry = outcome.entry();
    if !entry.reports.is_empty() || !entry.hooks.is_empty() || entry.reason.is_some() {
        let (agent, thread) = (Some(event.agent.name()), event.thread_id.as_deref());
        Entry { agent, thread, event: Some(&event.name), ..entry }.append(dirs);
    }
}
