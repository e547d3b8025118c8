//! What people read and type.

#[macro_use]
mod terminal;

pub(crate) mod consent;
pub(crate) mod output;
pub(crate) mod progress;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookwell_agents::Agent;

pub(crate) fn agent_parser() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::ALL.iter().map(|agent| agent.name())).try_map(|name| name.parse::<Agent>())
}

/// For the agents whose own hooks Hookwell can read.
pub(crate) fn native_hooks_parser() -> impl TypedValueParser<Value = Agent> {
    let names = Agent::ALL.iter().filter(|agent| agent.spec().has_native_hooks).map(|agent| agent.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Agent>())
}

/// Examples for `--help`, with a real name for each `AGENT`.
pub(crate) fn examples(text: &str) -> String {
    format!("Examples:\n{}", text.replace("AGENT", Agent::ALL[0].name()))
}
