//! What people read and type.

#[macro_use]
mod terminal;
#[macro_use]
mod output;

pub(crate) mod consent;
pub(crate) mod progress;

use hookwell_agents::Agent;
pub(crate) use hookwell_hook::agent_parser;
pub(crate) use output::*;

/// Examples for `--help`, with a real name for each `AGENT`.
pub(crate) fn examples(text: &str) -> String {
    format!("Examples:\n{}", text.replace("AGENT", Agent::ALL[0].name()))
}
