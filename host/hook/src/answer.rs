//! Reads the event, has the runtime judge it, and prints the answer.

use std::io::{self, ErrorKind, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;

use hookwell_agents::Agent;
use hookwell_runtime::hook::answer_fault;
use hookwell_runtime::{Dirs, Error, Runtime};

use crate::agent_parser;
use crate::input::Input;

/// With a reason on stderr, every agent takes this as a denial. The commands that `setup` writes ignore it at a stop.
const DENIED: u8 = 2;

#[expect(missing_docs, reason = "clap would show a comment as the command's own")]
#[derive(clap::Args)]
pub struct Args {
    /// The agent whose settings have the hook
    #[arg(value_parser = agent_parser(|_| true))]
    agent: Agent,
    /// The hook stands in a project's settings, so the user's own may get the same event
    #[arg(long)]
    project: bool,
    /// The hook stands in the managed settings, and applies only the administrator's policy
    #[arg(long, conflicts_with = "project")]
    managed: bool,
}

impl Args {
    /// The policy takes the home folder from the user's account. A static program finds none that LDAP holds.
    pub fn needs_name_services(&self) -> bool {
        #[cfg(unix)]
        return self.managed && !matches!(nix::unistd::User::from_uid(nix::unistd::getuid()), Ok(Some(_)));
        #[cfg(not(unix))]
        false
    }
}

/// Answers the event on standard input, and returns the code with which the process is to end at once.
pub fn answer(dirs: Result<Dirs, Error>, args: Args) -> ExitCode {
    let answered = tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
        // Work that never waits has started no process, and does not pay for the signals' handlers.
        let work = Box::pin(hookwell_executor::until(hookwell_executor::termination(), run(dirs, args)));
        // A compilation that outlasted its gate must not hold up the answer, and a hook has nothing else to end.
        ManuallyDrop::new(runtime).block_on(work).unwrap_or_else(|signal| Ok(ExitCode::from(128 + signal as u8)))
    });
    answered.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {error}");
        ExitCode::FAILURE
    })
}

async fn run(dirs: Result<Dirs, Error>, Args { agent, project, managed }: Args) -> io::Result<ExitCode> {
    let printed = match (agent.read_event(Input), dirs) {
        (Ok(event), Ok(dirs)) if managed => {
            Box::pin(Runtime::for_hook(dirs, event.agent).answer_as_managed(&event)).await
        }
        (Ok(event), Ok(dirs)) => {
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
        ("" | "{}", None) => print(agent.spec().silence)?,
        (json, _) => print(&format!("{json}\n"))?,
    }
    let Some(reason) = printed.refusal else { return Ok(ExitCode::SUCCESS) };
    // The exit code refuses even if this fails.
    let _ = io::stderr().write_all(reason.as_bytes());
    Ok(ExitCode::from(DENIED))
}

/// An agent that has stopped reading still gets the exit code.
fn print(text: &str) -> io::Result<()> {
    io::stdout()
        .write_all(text.as_bytes())
        .or_else(|it| if it.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(it) })
}
