//! What to ask, and how a runner is set up.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::Deserialize;

use crate::{Cancel, Families, Schema};

/// What the reviewer is given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// This text.
    Prompt(String),
    /// What differs from `HEAD` below the workspace, new files included.
    Changes,
    /// The same, but only if one of those files has changed since then.
    ChangesSince(SystemTime),
}

/// One question.
#[derive(Clone)]
#[non_exhaustive]
pub struct Request {
    /// What the reviewer is given.
    pub input: Input,
    /// The folder that it works in.
    pub workspace: PathBuf,
    /// The model to ask. The default is that of the runner's [`Options`].
    pub model: Option<String>,
    /// The model that did the work. If it is given, the reviewer must be known to be of another family.
    pub native_model: Option<String>,
    /// How models map to families. The default has the built-in ones.
    pub families: Families,
    /// The shape of the output, which then has no verdict. The default is a review.
    pub schema: Option<Schema>,
    /// For `claude-cli`. The default is that of the runner's [`Options`].
    pub max_turns: Option<NonZeroU32>,
    /// For `host-subagent`, the file to bind.
    pub result: Option<PathBuf>,
    /// For the whole run, retries included. The default is 600 s.
    pub timeout: Duration,
    /// Ends the run.
    pub cancel: Cancel,
    /// Is told how long the run will wait after a rate limit.
    pub on_retry: Arc<dyn Fn(Duration) + Send + Sync>,
}

impl Request {
    /// The most bytes that a prompt may have.
    pub const MAX_PROMPT: usize = 8 << 20;

    /// With the defaults.
    pub fn new(input: Input, workspace: impl Into<PathBuf>) -> Self {
        let (model, native_model, families, schema, max_turns, result, cancel) = Default::default();
        let (workspace, timeout, on_retry) = (workspace.into(), Duration::from_secs(600), Arc::new(drop));
        Self { input, workspace, model, native_model, families, schema, max_turns, result, timeout, cancel, on_retry }
    }
}

/// Whose API the `api` runner speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    /// The Messages API.
    Anthropic,
    /// The Responses API.
    OpenAi,
}

/// What a user chose for one runner. A runner ignores what does not apply to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The default is the runner's own.
    pub model: Option<String>,
    /// For `api`. By default it follows from the model, and then from the keys that are set.
    pub provider: Option<Provider>,
    /// The CLI. The default is its usual name, on the `PATH`.
    pub program: Option<PathBuf>,
    /// More variables for the CLI. The default is none.
    pub pass_env: Vec<String>,
    /// Bytes of writable memory for each of the CLI's processes, on Linux. The default is 4 GiB.
    pub memory_limit: Option<u64>,
    /// For `claude-cli`. The default is 50.
    pub max_turns: NonZeroU32,
    /// A folder in which to remember the CLI's version. By default it is asked every time.
    pub cache: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        let (model, provider, program, pass_env, cache) = Default::default();
        let (memory_limit, max_turns) = (Some(4 << 30), const { NonZeroU32::new(50).unwrap() });
        Self { model, provider, program, pass_env, memory_limit, max_turns, cache }
    }
}
