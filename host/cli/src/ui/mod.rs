//! What people read and type.

#[macro_use]
mod terminal;
#[macro_use]
mod output;

pub(crate) mod consent;
pub(crate) mod progress;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookwell_agents::{Agent, Spec};
pub(crate) use output::*;

/// For the agents of which this is true.
pub(crate) fn agent_parser(is_true: fn(&Spec) -> bool) -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::those(is_true).into_iter().map(Agent::name)).try_map(|name| name.parse::<Agent>())
}

/// Examples for `--help`, with a real name for each `AGENT`.
pub(crate) fn examples(text: &str) -> String {
    format!("Examples:\n{}", text.replace("AGENT", Agent::ALL[0].name()))
}
