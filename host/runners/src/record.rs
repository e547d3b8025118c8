//! What a run leaves behind, however it ended.

use serde::{Serialize, Serializer};

use crate::{Capabilities, Fault, Kind, Reason};

const FORMAT: u32 = 1;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// There is a verdict, or output that fits the schema.
    Completed,
    /// The reviewer answered, but no verdict can be read from its answer.
    Unverified,
    /// There was no review to be had.
    Unavailable,
    /// The request or the run went wrong.
    Failed,
    /// The deadline passed.
    Timeout,
    /// The run was cancelled.
    Cancelled,
}

/// What a review says of its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReviewVerdict {
    /// It has only P2 and P3 findings, or says that it has none.
    Clean,
    /// It has a P0 or P1 finding.
    Findings,
    /// It says neither.
    Unverified,
    /// There was no review.
    Unavailable,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub enum Severity {
    /// It breaks the product, loses data or opens a hole.
    P0,
    /// It must be fixed before the change is used.
    P1,
    /// It should be fixed.
    P2,
    /// It is a matter of polish.
    P3,
}

impl Severity {
    /// Whether it keeps a review from being clean.
    pub fn blocks(self) -> bool {
        self <= Self::P1
    }

    pub(crate) fn of_digit(digit: &str) -> Option<Self> {
        [Self::P0, Self::P1, Self::P2, Self::P3].get(digit.parse::<usize>().ok()?).copied()
    }
}

/// One fault that a reviewer reported, in its own words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// One line.
    pub title: String,
    /// Where it is, if the answer was structured.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u64>,
    /// The rest, which may be empty.
    pub detail: String,
}

/// Who paid for a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Auth {
    /// A provider's or a gateway's key.
    ApiKey,
    /// The user's login.
    Subscription,
    /// An account with a cloud that serves the model.
    Cloud,
}

/// What all attempts used, as far as it was reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Cached tokens included.
    pub input_tokens: Option<u64>,
    /// Reasoning included.
    pub output_tokens: Option<u64>,
    /// The CLI's own estimate. In JSON, `None` is `"unknown"`.
    #[serde(serialize_with = "or_unknown")]
    pub usd: Option<f64>,
}

fn or_unknown<S: Serializer>(usd: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match usd {
        Some(usd) => serializer.serialize_f64(*usd),
        None => serializer.serialize_str("unknown"),
    }
}

impl Usage {
    pub(crate) fn add(&mut self, more: Self) {
        let sum = |one: Option<u64>, other| one.into_iter().chain(other).reduce(u64::saturating_add);
        self.input_tokens = sum(self.input_tokens, more.input_tokens);
        self.output_tokens = sum(self.output_tokens, more.output_tokens);
        self.usd = self.usd.into_iter().chain(more.usd).reduce(|one, other| one + other);
    }
}

/// One run. It holds no key.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The version of this format.
    pub schema_version: u32,
    /// Who was asked.
    pub runner: Kind,
    /// The runner that this one stood in for, which is for the caller to set.
    pub fallback_from: Option<Kind>,
    /// How it ended.
    pub status: Status,
    /// As the provider reported it, else as it was requested. Never a guess.
    pub model: Option<String>,
    /// The model's family, if it is known.
    pub family: Option<String>,
    /// What the reviewer could see.
    pub capabilities: Capabilities,
    /// How the runner was logged in, if that is known.
    pub auth: Option<Auth>,
    /// Of the prompt, if there was one.
    pub input_sha256: Option<String>,
    /// Of `output`, if there was an answer.
    pub output_sha256: Option<String>,
    /// The model's answer, which is JSON text if it is structured.
    pub output: String,
    /// The findings in the answer, the worst first.
    pub findings: Vec<Finding>,
    /// Tokens and cost.
    pub usage: Usage,
    /// How often the runner was started. With 0, nothing left this machine.
    pub attempts: u32,
    /// In RFC 3339.
    pub started_at: String,
    /// In RFC 3339.
    pub ended_at: String,
    /// Seconds by the monotonic clock.
    pub wall_s: f64,
    /// The CLI's exit code, if it ran and no signal ended it.
    pub exit: Option<i32>,
    /// `None` if the request had a schema.
    pub verdict: Option<ReviewVerdict>,
    /// Why the status is not `Completed`.
    pub reason: Option<Reason>,
    /// The same for a person.
    pub detail: Option<String>,
}

pub(crate) fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

impl Record {
    /// For a request that the caller could not make.
    pub fn rejected(runner: Kind, fault: Fault) -> Self {
        let mut record = Self::begun(runner);
        record.fail(fault);
        record
    }

    pub(crate) fn begun(runner: Kind) -> Self {
        let started_at = now();
        Self {
            schema_version: FORMAT,
            runner,
            fallback_from: None,
            status: Status::Completed,
            model: None,
            family: None,
            capabilities: runner.capabilities(),
            auth: None,
            input_sha256: None,
            output_sha256: None,
            output: String::new(),
            findings: Vec::new(),
            usage: Usage::default(),
            attempts: 0,
            ended_at: started_at.clone(),
            started_at,
            wall_s: 0.0,
            exit: None,
            verdict: None,
            reason: None,
            detail: None,
        }
    }

    pub(crate) fn fail(&mut self, Fault { reason, detail }: Fault) {
        self.status = reason.status();
        let has_answered = self.status == Status::Unverified;
        self.verdict = Some(if has_answered { ReviewVerdict::Unverified } else { ReviewVerdict::Unavailable });
        (self.reason, self.detail) = (Some(reason), Some(detail));
    }
}
