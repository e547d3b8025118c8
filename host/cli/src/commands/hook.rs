//! `hookwell hook`: one event in, one answer out.

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use anyhow::Result;
use hookwell_agents::Agent;
use hookwell_runtime::hook::answer_fault;
use hookwell_runtime::{Dirs, Error, Runtime};

use crate::input::Input;
use crate::ui::{agent_parser, print_verbatim};

/// With a reason on stderr, every agent takes this as a denial. The commands that `setup` writes ignore it at a stop.
const DENIED: u8 = 2;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The agent whose settings have the hook
    #[arg(value_parser = agent_parser(|_| true))]
    pub agent: Agent,
    /// The hook stands in a project's settings, so the user's own may get the same event
    #[arg(long)]
    pub project: bool,
    /// The hook stands in the managed settings, and applies only the administrator's policy
    #[arg(long, conflicts_with = "project")]
    pub managed: bool,
}

pub(crate) async fn run(dirs: Result<Dirs, Error>, Args { agent, project, managed }: Args) -> Result<ExitCode> {
    let printed = match (agent.read_event(Input), dirs) {
        (Ok(event), Ok(dirs)) if managed => {
            Box::pin(Runtime::for_hook(dirs, event.agent).answer_as_managed(&event)).await
        }
        (Ok(event), Ok(dirs)) => {
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            if event.event_type == hookwell_host::EventType::BeforeTool {
                crate::heap::prepare();
            }
            // The process is about to end, which frees compiled code faster than dropping it does.
            ManuallyDrop::new(Runtime::for_hook(dirs, event.agent)).answer(&event, project).await
        }
        (Ok(event), Err(error)) => answer_fault(None, agent, Some(&event), &error.to_string()),
        // A pause of the user's must not get an event past the policy.
        (Err(fault), dirs) => {
            answer_fault(dirs.as_ref().ok().filter(|_| !managed), agent, fault.known.as_deref(), &fault.to_string())
        }
    };
    match (printed.json.as_str(), &printed.refusal) {
        ("", Some(_)) => {}
        ("" | "{}", None) => print_verbatim(agent.spec().silence)?,
        (json, _) => print_verbatim(&format!("{json}\n"))?,
    }
    let Some(reason) = printed.refusal else { return Ok(ExitCode::SUCCESS) };
    // The exit code refuses even if this fails.
    let _ = std::io::Write::write_all(&mut std::io::stderr(), reason.as_bytes());
    Ok(ExitCode::from(DENIED))
}
