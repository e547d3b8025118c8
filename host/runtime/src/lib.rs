//! Hookwell as a library. Open a [`Runtime`], and give it each event of your agent.
//!
//! ```no_run
//! use hookwell_runtime::{AgentEvent, EventKind, Runtime, ToolRequest, ToolSpec};
//!
//! # async fn example() -> Result<(), hookwell_runtime::Error> {
//! let runtime = Runtime::builder("my-agent").tool(ToolSpec::shell("run", "command")).open().await?;
//! let request = ToolRequest::new("call-1", "run", serde_json::json!({"command": "git reset --hard"}));
//! let response = runtime.handle(AgentEvent::new("thread-1", ".", EventKind::BeforeTool(request))).await;
//! assert!(!response.may_proceed());
//! # Ok(()) }
//! ```
//!
//! The modules hold the user's files, for the `hookwell` command. They may change in any release.

#[expect(missing_docs, reason = "it serves the command, and the names say it")]
pub mod allowances;
#[expect(missing_docs, reason = "the same")]
pub mod catalog;
pub mod commands;
#[expect(missing_docs, reason = "the same")]
pub mod config;
#[expect(missing_docs, reason = "the same")]
pub mod configured;
#[expect(missing_docs, reason = "the same")]
pub mod dirs;
pub mod doctor;
mod error;
mod events;
mod expiry;
pub mod hook;
#[expect(missing_docs, reason = "`docs/reference/output.md` describes each field")]
pub mod log;
pub mod pause;
pub mod progress;
pub mod services;
#[expect(missing_docs, reason = "it serves the command, and the names say it")]
pub mod threads;

pub use error::Error;
pub use events::{Runtime, RuntimeBuilder};
pub use hookwell_agents::ToolSpec;
pub use hookwell_host::{
    self as host, Action, AgentEvent, Capabilities, EventKind, Opening, Prompt, Response, ToolOutput, ToolRequest,
};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
