//! Asks an outside model or agent once, through a runner that the user
//! configured. Needs the grant `runner:NAME`.
//!
//! ```no_run
//! use hookwell_guest::runner::{Request, Verdict};
//!
//! let review = Request::review().other_family().run()?;
//! assert_eq!(review.verdict, Some(Verdict::Clean));
//! # Ok::<(), hookwell_guest::Error>(())
//! ```

use std::time::{SystemTime, UNIX_EPOCH};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::__bindings::imports::runner as wit;
pub use crate::words::{Status, Verdict};
use crate::{Error, Result, Value, json};

/// A question that is yet to be asked.
#[derive(Clone, Debug)]
#[must_use]
pub struct Request(wit::Request);

/// How a run went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// The runner that was asked.
    pub runner: String,
    /// Whether it gave an answer.
    pub status: Status,
    /// The model that answered, if known.
    pub model: Option<String>,
    /// That model's family, if known.
    pub family: Option<String>,
    /// What a review found. None if the request had a schema.
    pub verdict: Option<Verdict>,
    /// The model's answer.
    pub output: String,
    /// Why the status is not [`Status::Completed`].
    pub reason: Option<String>,
    /// That reason, for a person.
    pub detail: Option<String>,
    /// What a review found, the worst first.
    pub findings: Vec<Finding>,
}

/// One fault that a review found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// From `P0`, the worst, to `P3`.
    pub severity: String,
    /// One line.
    pub title: String,
    /// The file that it is in, if the reviewer named one.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u64>,
    /// What is wrong, and why.
    pub detail: String,
}

/// The fields of a response that travel in `extra`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extra {
    detail: Option<String>,
    findings: Vec<Finding>,
}

impl Request {
    /// Asks for a review of the working tree's diff.
    pub fn review() -> Self {
        Self(wit::Request {
            runner: None,
            prompt: None,
            model: None,
            schema: None,
            other_family: false,
            extra: String::new(),
        })
    }

    /// Asks anything else.
    pub fn new(prompt: impl Into<String>) -> Self {
        Self(wit::Request { prompt: Some(prompt.into()), ..Self::review().0 })
    }

    /// The runner's name. Default: the first granted one that is available.
    pub fn runner(mut self, name: impl Into<String>) -> Self {
        self.0.runner = Some(name.into());
        self
    }

    /// The model's id. Default: the runner's own.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.0.model = Some(model.into());
        self
    }

    /// Asks for JSON that fits a JSON Schema. Read it with [`Response::json`].
    pub fn schema(mut self, schema: &Value) -> Self {
        self.0.schema = Some(schema.to_string());
        self
    }

    /// Refuses unless the model's family is known to differ from the thread's.
    pub fn other_family(mut self) -> Self {
        self.0.other_family = true;
        self
    }

    /// Skips a review of the diff, with the reason `no_changes`, unless one of its files has changed since then.
    pub fn changed_since(mut self, time: SystemTime) -> Self {
        let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
        self.0.extra = json!({"changed_since_ms": since.as_millis() as u64}).to_string();
        self
    }

    /// Asks, and waits. A run that went wrong is a [`Response`] with that status, not an error.
    pub fn run(&self) -> Result<Response> {
        let wit::Response { runner, status, model, family, verdict, output, reason, extra } =
            wit::run(&self.0).map_err(Error::from_wit)?;
        let Extra { detail, findings } = serde_json::from_str(&extra)?;
        let verdict = verdict.map(Verdict::from);
        Ok(Response { runner, status: status.into(), model, family, verdict, output, reason, detail, findings })
    }
}

impl Response {
    /// The output of a request that had a schema.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(&self.output)?)
    }
}

impl Finding {
    /// Whether it is P0 or P1.
    pub fn blocks(&self) -> bool {
        matches!(self.severity.as_str(), "P0" | "P1")
    }
}
