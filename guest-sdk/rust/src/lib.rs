//! Write a Hookwell extension: implement one trait for each contributor, and
//! name them in [`export!`].
//!
//! ```
//! use hookwell_guest::{Decision, Guard, Result, ToolCall};
//!
//! struct NoPublish;
//!
//! impl Guard for NoPublish {
//!     fn check(call: &ToolCall) -> Result<Decision> {
//!         if call.runs()?.iter().any(|run| run.program == "npm" && run.args.iter().any(|arg| arg == "publish")) {
//!             return Ok(Decision::deny("Releases are made by CI. Push a tag instead."));
//!         }
//!         Ok(Decision::Pass)
//!     }
//! }
//!
//! hookwell_guest::export!(NoPublish: Guard);
//! ```
//!
//! `hookwell new NAME --lang rust` makes such a crate. By hand, put the manifest,
//! `hookwell.toml`, beside `Cargo.toml`, set `crate-type = ["cdylib"]`, and build
//! with `cargo build --release --target wasm32-wasip2`.
//!
//! Every call runs in a fresh instance, so the traits have no `self` and only
//! [`state`] outlasts a call. The modules [`call`], [`settings`], [`state`] and
//! [`log`] talk to the host, and so do [`workspace`], [`facts`], [`secrets`], [`exec`], [`http`],
//! [`notify`] and [`runner`], which need a grant. All of them panic in a native
//! unit test. A component imports only those that it calls.

#[doc(hidden)]
#[path = "bindings.rs"]
pub mod __bindings;
pub mod call;
mod contributors;
mod error;
pub mod exec;
mod export;
pub mod facts;
pub mod http;
pub mod log;
pub mod notify;
pub mod runner;
pub mod secrets;
pub mod settings;
mod shell;
pub mod state;
mod types;
mod words;
pub mod workspace;

pub use contributors::guards::{Approval, ApprovalRequest, Claim, Decision, Guard, Prompt, PromptGuard};
pub use contributors::lifecycles::{
    Outcome, Starter, ThreadLifecycle, ToolLifecycle, ToolRun, TurnLifecycle, TurnStart, TurnStop,
};
pub use contributors::notices::{Config, ConfigChange, Event, Events, TokenUsage, Tokens, Usage};
pub use contributors::offers::{Command, Commands, Reply, Tool, Tools};
pub use contributors::rewriters::{OutputRewriter, Rewrite, Rewriter, TurnItem};
pub use contributors::steering::{Context, Fragment, Idle, IdleTurn, Moment, Proposal, Stop, StopCheck};
pub use error::{Error, Result};
pub use serde_json::{Value, json};
pub use shell::{Redirection, Run};
pub use types::{File, Item, ThreadConfig, ToolCall, ToolOutput};
pub use words::{AbortReason, Access, EventName, ItemKind, Mode, MomentName, Slot, Source, ToolKind};
