//! What extensions reach outside the sandbox: workspace files, facts, commands, HTTP, notifications and runners.
//!
//! The host checks each grant and limit, and only then calls one of these traits. Give them to the
//! [`HostBuilder`](crate::HostBuilder); an import that has none answers `unavailable`.

mod address;
mod exec;
mod facts;
mod files;
mod globs;
mod hosts;
mod http;
#[cfg(feature = "http")]
mod internet;
mod messages;
mod metered;
mod permits;
mod protected;
mod secrets;
mod template;

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use facts::{FactSource, Facts, PathStatus};
pub(crate) use globs::check as check_glob;
pub(crate) use hosts::{HostRule, is_free_header};
#[cfg(feature = "http")]
#[doc(hidden)]
pub use internet::Internet;
pub use messages::Conversation;
pub(crate) use permits::{Narrowing, Permits};
pub(crate) use protected::is_protected;
use serde::{Deserialize, Serialize};
pub(crate) use template::Template;

use crate::native::async_trait;
use crate::text::Size;
use crate::{Confinement, Grant, Json, Place};

/// Runs the commands of the `exec` import.
#[async_trait]
pub trait Exec: Send + Sync + 'static {
    /// Runs it with no shell and an allow-listed environment. Dropping the future must end it.
    async fn run(&self, request: CommandRequest) -> Result<CommandOutput, ReachError>;

    /// Return `None` only if `run` enforces [`CommandRequest::confinement`]. Else no request has one, and a command
    /// that was granted only as confined is refused with this cause.
    fn why_not_confining(&self) -> Option<&str> {
        Some("this host does not confine commands")
    }
}

/// Carries the requests of the `http` import.
#[async_trait]
pub trait Network: Send + Sync + 'static {
    /// Sends one request, and follows no redirect.
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, ReachError>;
}

/// Gets the user's attention, for the `notify` import.
#[async_trait]
pub trait Notifier: Send + Sync + 'static {
    /// Shows it, with the extension's name.
    async fn notify(&self, notification: Notification) -> Result<(), ReachError>;
}

/// Asks an outside model once, for the `runner` import.
#[async_trait]
pub trait Runners: Send + Sync + 'static {
    /// Uses only a runner that the user configured. A run that went wrong is a response, not an error.
    async fn run(&self, request: RunnerRequest) -> Result<RunnerResponse, ReachError>;
}

/// Why an import did nothing. The guest gets it as an ordinary error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ReachError {
    /// `not-granted`, `invalid`, `not-found`, `limit`, `timeout`, `read-only`, `unavailable` or `failed`.
    pub code: String,
    /// The cause.
    pub message: String,
    /// What a command had printed when its time ran out.
    pub output: Option<String>,
}

/// A command that was granted, with its holes filled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CommandRequest {
    /// Its name in the manifest.
    pub name: String,
    /// The program and its arguments.
    pub argv: Vec<String>,
    /// A folder inside the workspace.
    pub cwd: PathBuf,
    /// Standard input.
    pub input: Vec<u8>,
    /// The variables that the user passes to it, besides the usual few.
    pub pass_env: Vec<String>,
    /// The variables that its manifest sets.
    pub env: Vec<(String, String)>,
    /// How long it may take.
    pub timeout: Duration,
    /// How many bytes of each stream to keep.
    pub output_limit: usize,
    /// All that it may reach. `None` for all the user's rights.
    pub confinement: Option<Confinement>,
    /// Where the confinement's relative paths start, and what `write` lets it change.
    pub workspace: PathBuf,
    /// The root of the worktree around that, which a confined command may read.
    pub repository: PathBuf,
    /// Whose command it is.
    pub extension: String,
    /// Whether the user named the program in a setting of their own, where else a manifest or a project did.
    pub is_the_users: bool,
}

/// What came of a command that ended by itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommandOutput {
    /// `None` if a signal ended it.
    pub exit_code: Option<i32>,
    /// Standard output.
    pub output: Vec<u8>,
    /// Standard error.
    pub error_output: Vec<u8>,
    /// Whether the middle of either was left out.
    pub truncated: bool,
    /// If it failed while confined: that this may be the cause, and what to grant. It is for the user.
    pub note: Option<String>,
}

/// One request to a granted host. It has no `Debug`, as its headers may hold a secret.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HttpRequest {
    /// In upper case.
    pub method: String,
    /// An `http` or `https` URL.
    pub url: String,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Vec<u8>,
    /// The most bytes that the response's body may have.
    pub body_limit: usize,
    /// The addresses that were granted themselves, for this port.
    granted: Vec<IpAddr>,
}

/// The answer to one request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HttpResponse {
    /// The status code.
    pub status: u16,
    /// The headers.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Vec<u8>,
}

/// A notification. Its text is capped, and fit for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notification {
    /// Whose it is.
    pub extension: String,
    /// `desktop` or `bell`.
    pub channel: String,
    /// One line.
    pub title: String,
    /// The rest.
    pub body: String,
}

/// What an extension asks a runner.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunnerRequest {
    /// The runner that it named, or else all that it was granted. Use the first that is available.
    pub runners: Vec<String>,
    /// The extension's workspace, and the thread's model.
    pub place: Arc<Place>,
    /// By default, a review of the working tree's diff.
    pub prompt: Option<String>,
    /// The model to ask.
    pub model: Option<String>,
    /// A JSON Schema for the output.
    pub schema: Option<Json>,
    /// Refuse unless the model's family is known to differ from the thread's.
    pub other_family: bool,
    /// How long the gate can wait. After that the future is dropped.
    pub time_left: Duration,
    /// The contract's `extra`, as the guest sent it: a JSON object, or nothing.
    pub extra: String,
}

/// What a runner answered. The contract lists the words for `status` and `verdict`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunnerResponse {
    /// The runner that was used.
    pub runner: String,
    /// Whether it ran.
    pub status: String,
    /// The model that answered.
    pub model: Option<String>,
    /// Its family.
    pub family: Option<String>,
    /// What a review found.
    pub verdict: Option<String>,
    /// The model's answer.
    pub output: String,
    /// Why the status is not `completed`.
    pub reason: Option<String>,
    /// No model was asked, so the call does not count towards the extension's cap.
    pub free: bool,
    /// The contract's `extra`: a JSON object, or nothing.
    pub extra: String,
}

impl ReachError {
    /// An error with one of the contract's codes.
    pub fn new(code: impl Into<String>, message: impl ToString) -> Self {
        Self { code: code.into(), message: message.to_string(), output: None }
    }

    fn invalid(message: impl ToString) -> Self {
        Self::new("invalid", message)
    }

    fn too_large(limit: usize) -> Self {
        Self::new("limit", format!("the response is larger than {}", Size(limit)))
    }

    pub(crate) fn lacks(grant: &Grant) -> Self {
        Self::new("not-granted", format!("this extension lacks the grant `{grant}`"))
    }
}

impl HttpRequest {
    /// Fails for a private, loopback or link-local address that was not granted itself.
    /// Check the very address that you connect to, and do not look the name up again.
    pub fn check_address(&self, address: IpAddr) -> Result<(), ReachError> {
        if address::is_public(address) || self.granted.contains(&address.to_canonical()) {
            return Ok(());
        }
        let cause = format!("the host has the address {address}, which is not public and needs a grant of its own");
        Err(ReachError::new("not-granted", cause))
    }
}

/// What the embedder gave the host to reach out with.
#[derive(Default)]
pub(crate) struct Outside {
    pub conversation: Option<Box<dyn Conversation>>,
    pub exec: Option<Box<dyn Exec>>,
    pub facts: Option<Box<dyn FactSource>>,
    pub network: Option<Box<dyn Network>>,
    pub notifier: Option<Box<dyn Notifier>>,
    pub runners: Option<Box<dyn Runners>>,
    /// `None` for the real time and zone.
    pub time: Option<(jiff::Timestamp, jiff::tz::Offset)>,
    pub dry_run: bool,
}

fn provided<'a, T: ?Sized>(means: &'a Option<Box<T>>, import: &str) -> Result<&'a T, ReachError> {
    means.as_deref().ok_or_else(|| ReachError::new("unavailable", format!("this host does not provide `{import}`")))
}
