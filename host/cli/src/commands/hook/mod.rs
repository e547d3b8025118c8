//! `hookwell hook`: one event in, one answer out.
//!
//! Whatever goes wrong, the agent gets an answer that it obeys: a tool call is
//! denied, and a stop never is.

mod idle;
mod input;
mod lifecycle;
mod native;
mod outcome;
mod overrule;
mod tools;
mod twins;
mod visit;
mod workspace;

use std::panic::AssertUnwindSafe;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use futures_util::FutureExt;
use hookwell_agents::{Agent, EventKind, HookEvent, Moment, Printed, Unreadable};
use hookwell_host::text::plain;
use hookwell_host::{Contributor, Place};
use outcome::Outcome;

use super::output::print_verbatim;
use crate::args::agent_parser;
use crate::decision_log::Entry;
use crate::dirs::Dirs;
use crate::embedded::{Embedded, Purpose};
use crate::{probe, threads};

/// With a reason on stderr, every agent takes this as a denial. The commands that `setup` writes ignore it at a stop.
const DENIED: u8 = 2;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The agent that sends the event. Their events are too alike to tell
    #[arg(value_parser = agent_parser())]
    pub agent: Agent,
    /// The hook stands in a project's settings, so the user's own may get the same event
    #[arg(long)]
    pub project: bool,
}

pub(crate) async fn run(dirs: Result<Dirs>, Args { agent, project }: Args) -> Result<ExitCode> {
    let event = match agent.read_event(input::Input) {
        Ok(event) => event,
        Err(unreadable) => return refuse(dirs.ok(), agent, &unreadable),
    };
    if event.name == probe::EVENT {
        print_verbatim(&format!("{}\n", probe::identity(dirs.as_ref().ok())))?;
        return Ok(ExitCode::SUCCESS);
    }
    if event.moment == Moment::Other {
        return print(None);
    }
    if let Some(printed) = probe::answer(&event) {
        return print(Some(&printed));
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if event.moment == Moment::BeforeTool {
        crate::heap::prepare();
    }
    let place = workspace::place(&event);
    let claim = match dirs.as_ref().map(|dirs| twins::take_turn(dirs, &event, place.workspace(), project)) {
        Ok(twins::Turn::Repeat(printed)) => return print(printed.as_ref()),
        Ok(twins::Turn::Judge(claim)) => claim,
        Err(_) => None,
    };
    let of_fault = |error: &anyhow::Error| {
        let remove = format!("setup {}{} --remove", agent.name(), if project { " --project" } else { "" });
        let remove = dirs.as_ref().map_or_else(|_| format!("`hookwell {remove}`"), |dirs| dirs.advice(&remove));
        let pause =
            dirs.as_ref().map_or(String::new(), |dirs| format!("{} gets past that for now. ", dirs.advice("pause")));
        Outcome::of_fault(
            unless_paused(dirs.as_ref().ok(), event.moment),
            &format!("{error:#}. {pause}If it cannot be fixed, {remove} takes Hookwell out."),
        )
    };
    let mut outcome = match &dirs {
        Ok(dirs) => {
            let visit = AssertUnwindSafe(visit::visit(dirs, &event, place)).catch_unwind().await;
            visit.unwrap_or_else(|_| Err(anyhow!("it panicked"))).unwrap_or_else(|error| of_fault(&error))
        }
        Err(error) => of_fault(error),
    };
    outcome.fit(&event);
    let printed = outcome.answer.encode(&event);
    let code = print(Some(&printed))?;
    if let Some(claim) = claim {
        claim.leave(outcome.decides(event.moment).then(|| printed.clone()));
    }
    if let Ok(dirs) = &dirs {
        log(dirs, &event, &outcome);
        show_later(dirs, &event, &printed.unshown);
    }
    Ok(code)
}

/// With no answer, the agent does as it would without Hookwell.
fn print(answer: Option<&Printed>) -> Result<ExitCode> {
    print_verbatim(&format!("{}\n", answer.map_or("{}", |answer| &answer.json)))?;
    let Some(reason) = answer.and_then(|answer| answer.refusal.as_ref()) else { return Ok(ExitCode::SUCCESS) };
    // The exit code refuses even if this fails.
    let _ = std::io::Write::write_all(&mut std::io::stderr(), reason.as_bytes());
    Ok(ExitCode::from(DENIED))
}

fn show_later(dirs: &Dirs, event: &HookEvent, messages: &[String]) {
    let id = event.thread_id.as_ref().filter(|_| !messages.is_empty());
    if let Some(mut record) = id.and_then(|id| threads::read(dirs, event.agent, id).ok().flatten()) {
        // The log has what matters most in them: the id for `hookwell allow`.
        let _ = threads::update(dirs, &mut record, |record| record.show_later(messages));
    }
}

/// A pause gets the user past a broken config too: the fault is then only told, as at a stop.
fn unless_paused(dirs: Option<&Dirs>, moment: Moment) -> Moment {
    if dirs.and_then(crate::pause::left).is_some() { Moment::Stop } else { moment }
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
    let mut outcome = Outcome::of_fault(unless_paused(dirs.as_ref(), treated_as), &unreadable.to_string());
    let outline = unreadable.outline.as_deref();
    if let Some(event) = outline {
        outcome.fit(event);
        if let EventKind::BeforeTool(request) | EventKind::AfterTool(request, _) = &event.kind {
            outcome.about(request);
        }
    }
    if let Some(dirs) = &dirs {
        let thread = outline.and_then(|event| event.thread_id.as_deref());
        Entry { agent: Some(agent.name()), event: name, thread, ..outcome.entry() }.append(dirs);
    }
    let Some((name, moment)) = name.zip(moment) else {
        eprintln!("Hookwell denied this, because it {}.", plain(&unreadable.to_string()));
        return Ok(ExitCode::from(DENIED));
    };
    let blindly = || outcome.answer.encode_blindly(agent, name, moment);
    print(Some(&outline.map_or_else(blindly, |event| outcome.answer.encode(event))))
}

fn log(dirs: &Dirs, event: &HookEvent, outcome: &Outcome) {
    let entry = outcome.entry();
    if !entry.reports.is_empty() || !entry.hooks.is_empty() || entry.reason.is_some() {
        let (agent, thread) = (Some(event.agent.name()), event.thread_id.as_deref());
        Entry { agent, thread, event: Some(&event.name), ..entry }.append(dirs);
    }
}
