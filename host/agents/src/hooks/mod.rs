//! Native hooks: the commands that users have in their agents' settings. [`Agent::list_hooks`] checks them,
//! and [`Hooks`] runs [`NativeHook`]s for a host.

mod adopt;
mod background;
mod command;
mod hook;
mod job;
mod matcher;
mod payload;
mod read;
mod runner;
mod spill;
mod tree;

use std::time::Duration;

pub use adopt::Handler;
pub use background::{Background, MAX_RUNNING, MAX_WAITING, queue_is_full};
pub use hook::{InvalidHook, NativeHook};
pub use job::Job;
pub use runner::Hooks;
pub use spill::Spill;

use crate::Agent;
pub use crate::json::Syntax;

/// The hooks in one file, and what is likely wrong with it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// The command handlers that stand where the agent looks for them, in order.
    /// A command anywhere else is named in a problem.
    pub hooks: Vec<Hook>,
    /// In order of their lines.
    pub problems: Vec<Problem>,
}

/// One command handler.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hook {
    /// The agent's name for the event.
    pub event: String,
    /// Its group's matcher, as written.
    pub matcher: Option<String>,
    /// A command line, or a program if there are `args`.
    pub command: String,
    /// The arguments of a program that is started with no shell.
    pub args: Option<Vec<String>>,
    /// As the agent reads it, or the agent's default.
    pub timeout: Duration,
    /// Where its command is.
    pub line: usize,
    /// Whether more than its matcher decides if it runs.
    conditional: bool,
    background: bool,
}

/// A likely mistake.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct Problem {
    /// Where it is.
    pub line: usize,
    /// What the agent makes of it, and what to do. It quotes the file.
    pub message: String,
    /// Whether it keeps all of the file's hooks from running.
    pub fatal: bool,
    /// Whether it does so for every other file too.
    pub(crate) is_switch: bool,
}

impl Problem {
    fn fatal(line: usize, message: String) -> Self {
        Self { line, message, fatal: true, is_switch: false }
    }
}

impl Agent {
    /// Reads the hooks in a settings or plugin file as this agent would, and
    /// runs none. It fails only if the text cannot be parsed.
    pub fn list_hooks(self, text: &str, syntax: Syntax) -> Result<Listing, Problem> {
        read::list(self, text, syntax)
    }

    /// What keeps it from running any of a file's hooks.
    pub(crate) fn fatal_problems(self, text: &str, syntax: Syntax) -> impl Iterator<Item = Problem> + use<> {
        let listed = match self.spec().has_native_hooks {
            true => self.list_hooks(text, syntax),
            false => tree::json(text.trim_start_matches('\u{feff}'), false, false).map(|_| Listing::default()),
        };
        listed.map_or_else(|problem| vec![problem], |listing| listing.problems).into_iter().filter(|it| it.fatal)
    }
}

/// Reads what a hook printed as each agent would, at each event and with each sort of exit.
#[cfg(fuzzing)]
pub fn read_in_every_way(printed: &str) {
    let payload =
        &crate::json::Fields::parse(r#"{"tool_name": "Bash", "tool_response": {"stdout": "a"}}"#).expect("it is JSON");
    for facts in Agent::ALL.iter().map(|agent| agent.spec()) {
        for (&(event, event_type), exit) in facts.events.iter().flat_map(|event| [(event, Some(0)), (event, Some(2))]) {
            let (takes_context, stdout, stderr) = (true, printed, "");
            let said = crate::adapter::Said { event, event_type, takes_context, payload, exit, stdout, stderr };
            let _ = (facts.hooks.read)(&said, &mut Default::default());
        }
    }
}
