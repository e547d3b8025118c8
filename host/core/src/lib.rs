//! Runs sandboxed WebAssembly extensions at a coding agent's gates.
//!
//! Build a [`Host`] and [add](Host::add) extensions to it. Then open a
//! [`Session`], a [`Thread`] in it, a [`Turn`] in that, and a [`RunningTool`]
//! for each tool call. Each handle calls the gates of its scope, and ends the
//! scope exactly once, also when it is dropped.
//!
//! ```no_run
//! # async fn example(toolset: impl hookwell_host::Toolset) -> Result<(), Box<dyn std::error::Error>> {
//! use hookwell_host::{Admission, Component, Extension, Host, Prompt, ThreadConfig, ToolOutput, ToolRequest};
//!
//! let host = Host::builder("my-agent", toolset).build();
//! host.add(Extension::new(Component::from_file("shell_guard.wasm")?).grant_wanted()).await?;
//!
//! let session = host.start_session("session-1");
//! let thread = session.start_thread("thread-1", ".", ThreadConfig::default()).await?;
//! let turn = thread.start_turn(Prompt::new("Clean up")).await?;
//! let request = ToolRequest::new("call-1", "shell", serde_json::json!({"command": "git reset --hard"}));
//! match turn.start_tool(request).await {
//!     Admission::Run(tool) => drop(tool.complete(ToolOutput::new(["what it printed"], true)).await),
//!     Admission::Ask(question) => question.refuse().await,
//!     Admission::Blocked(objection) | Admission::TurnOver(objection) => println!("{}", objection.for_model()),
//! }
//! turn.stop(None).await;
//! session.end().await;
//! # Ok(()) }
//! ```
//!
//! A program that cannot hold handles gives each [`AgentEvent`] to a [`Pipeline`], as the handles do.
//! `hookwell-runtime` does that for you, and adds the default guards and the user's configuration.
#![expect(clippy::result_large_err, reason = "callers match on an `Objection` in an error, which a box would prevent")]

mod blob;
mod call;
mod clock;
mod component;
mod confinement;
pub mod disk;
mod error;
mod extension;
mod failure;
pub mod files;
mod gates;
mod grants;
pub mod hooks;
mod host;
mod inspect;
mod json;
mod limits;
mod manifest;
pub mod native;
pub mod patience;
mod place;
pub mod reach;
mod report;
mod sandbox;
mod script;
mod secrets;
mod setters;
mod settings;
mod site;
pub mod state;
pub mod syntax;
pub mod text;
mod thread;
mod tool;
mod words;
mod workspace;

use hookwell_paths as paths;

pub use component::{Component, Summary};
pub use confinement::{Confine, Confinement};
pub use error::{BoxError, Error};
pub use extension::Extension;
pub use failure::Failure;
pub use gates::context::{Fragment, Moment};
pub use gates::guard::{Objection, Prompt, Verdict};
pub use gates::idle_turn::{IdlePrompt, Offer};
pub use gates::snapshots::{Saved, Snapshots};
pub use gates::stop_check::Unchecked;
pub use gates::token_usage::{Tokens, Usage};
pub use gates::tool_lifecycle::{ToolOutcome, ToolRun};
pub use gates::tools::{Reply, RunError, Tool};
pub use gates::{Gates, approval::Ruling, commands::Command, config::ConfigSnapshot, events::Event};
pub use gates::{output_rewriter::OutputChange, turn_item::Item, turn_lifecycle::Starter};
pub use grants::{Grant, InvalidGrant};
pub use host::{Host, HostBuilder};
pub use json::Json;
pub use limits::Limits;
pub use manifest::Manifest;
pub use place::{Place, ThreadConfig};
pub use report::Report;
pub use sandbox::{Heap, Interpreter, Machine, Program, Started, audit_cache, audit_shipped, precompile};
pub use script::{Language, Script};
pub use settings::Setting;
pub use site::Site;
pub use thread::event::{AgentEvent, EventKind, EventType, Opening, ToolResult};
pub use thread::handles::{
    Admission, Aftermath, Completion, PendingWork, Question, RunningTool, ScopeError, Session, Thread, Turn,
};
pub use thread::pipeline::{Keeper, Pipeline, StateChange};
pub use thread::response::{Action, Capabilities, Response};
pub use thread::state::{OpenCall, Step, ThreadState};
pub use tool::{Effects, File, McpTool, ToolCall, ToolOutput, ToolRequest, Toolset};
pub use words::{
    AbortReason, Access, Contributor, EventName, ItemKind, Mode, MomentName, OnFailure, Scope, Slot, Source, ToolKind,
    UnknownWord,
};

/// Locks a mutex. Nothing in Hookwell leaves its data half changed, so a panic elsewhere poisons nothing.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
