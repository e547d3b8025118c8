//! Hookwell as a library. Open a [`Runtime`], and give it each event of your agent.
//!
//! ```no_run
//! use hookwell_runtime::{AgentEvent, EventKind, Runtime, ToolRequest, ToolSpec};
//!
//! # async fn example() -> Result<(), hookwell_runtime::Error> {
//! let runtime = Runtime::builder("my-agent").tool(ToolSpec::shell("run", "command")).open().await?;
//! let request = ToolRequest::new("call-1", "run", serde_json::json!({"command": "git push --force"}));
//! let response = runtime.handle(AgentEvent::new("thread-1", ".", EventKind::BeforeTool(request))).await;
//! assert!(!response.may_proceed());
//! # Ok(()) }
//! ```
//!
//! An embedder needs only [`Runtime`], [`Error`] and the types in their signatures. The rest holds the user's files
//! for the `hookwell` command, and may change in any release.
#![expect(missing_docs, reason = "what serves only the command is named well enough")]

mod allowances;
mod catalog;
pub mod checks;
pub mod commands;
pub mod config;
mod configured;
mod dirs;
pub mod doctor;
mod error;
#[warn(missing_docs)]
mod events;
mod examples;
mod expiry;
pub mod hook;
pub mod log;
pub mod managed;
mod package;
pub mod pause;
pub mod progress;
mod protected;
pub mod serve;
pub mod services;
pub mod threads;
pub mod undo;

pub use allowances::{Allowance, Extent};
pub use catalog::discard_unused;
pub use catalog::installed::{Installed, Record, SCHEME, Source};
pub use catalog::project::{self, InForce, Project, ProjectFile, Trusted};
pub use catalog::secrets::Secrets;
pub use config::{Config, ExtensionConfig, Mode, Origin, ReviewConfig, Signer};
pub use configured::{ConfiguredHost, Embedder, Enforcement, HostOptions};
pub use dirs::{Dirs, agent_folders};
pub use error::Error;
use error::Result;
pub use events::{Runtime, RuntimeBuilder};
pub use hookwell_agents::ToolSpec;
pub use hookwell_host::{
    self as host, Action, AgentEvent, Capabilities, EventKind, Opening, Prompt, Response, ToolOutput, ToolRequest,
};
pub use log::Entry;
pub use package::{Package, own_program};
pub use progress::{note, step};
pub use threads::ThreadRecord;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
