//! The coding agents that Hookwell works in: each [`Agent`]'s events, tools, settings, transcripts and native
//! [`hooks`]. An agent is one module in `adapters/`, its recorded events in `fixtures/`, and one line in
//! `adapters/list.rs`.
//!
//! An embedder needs only [`ToolSpec`], [`hooks`] and the [`Executor`]. The rest follows the agents' formats, and may
//! change in any release.

mod adapter;
mod adapters;
#[doc(hidden)]
pub mod confine;
mod conversation;
mod executor;
mod files;
mod health;
mod history;
pub mod hooks;
pub mod install;
mod json;
mod read;
mod usage;

pub use adapter::{
    Ailment, Folders, Health, Level, Past, Printed, Probe, Redaction, SettingsFile, Spec, Stage, ToolSpec, Tools, Used,
    Wiring, gate_time, is_ours, on_path,
};
pub use adapters::{Agent, UnknownAgent};
pub use conversation::Transcript;
pub use executor::Executor;
pub use history::History;
pub use json::without_lone_surrogates;
pub use read::{HookEvent, MAX_EVENT, Unreadable};
pub use usage::{News, TranscriptCursor};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
