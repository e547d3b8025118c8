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
pub(crate) mod rules;
mod runner;
pub(crate) mod said;
mod spill;
mod tree;

use std::path::Path;
use std::time::Duration;

pub use background::{MAX_RUNNING, MAX_WAITING};
pub use hook::{InvalidHook, NativeHook};
pub use runner::Hooks;
pub use spill::Spill;
#[doc(hidden)]
pub use {adopt::Handler, background::Background, background::queue_is_full, job::Job};

use crate::Agent;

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
}

impl Problem {
    fn fatal(line: usize, message: String) -> Self {
        Self { line, message, fatal: true }
    }
}

/// How a settings file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// Any agent's settings, and a plugin's hooks.
    Json,
    /// Codex's `config.toml`.
    Toml,
}

impl Syntax {
    /// TOML if the file's name ends so, else JSON.
    pub fn of(path: &Path) -> Self {
        if path.extension().is_some_and(|extension| extension == "toml") { Self::Toml } else { Self::Json }
    }
}

impl Agent {
    /// Reads the hooks in a settings or plugin file as this agent would, and
    /// runs none. It fails only if the text cannot be parsed.
    pub fn list_hooks(self, text: &str, syntax: Syntax) -> Result<Listing, Problem> {
        read::list(self, text, syntax)
    }
}

/// Reads what a hook printed as each agent would, at each event and with each sort of exit.
#[cfg(fuzzing)]
pub fn read_in_every_way(printed: &str) {
    let payload =
        &crate::Fields::parse(r#"{"tool_name": "Bash", "tool_response": {"stdout": "a"}}"#).expect("it is JSON");
    for facts in Agent::ALL.iter().map(|agent| agent.facts()) {
        for (&(event, moment), exit) in facts.events.iter().flat_map(|event| [(event, Some(0)), (event, Some(2))]) {
            let said = said::Said { event, moment, payload, exit, stdout: printed, stderr: "" };
            let _ = (facts.hooks.read)(&said, &mut Default::default());
        }
    }
}
