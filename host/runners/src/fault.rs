//! Why a run did not complete.

use std::fmt::Display;

use serde::Serialize;

use crate::Status;

/// A cause, for a program to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// The prompt is blank.
    EmptyPrompt,
    /// The prompt is past Hookwell's limit or the runner's.
    PromptTooLarge,
    /// The schema is no JSON Schema, or refers to another file.
    InvalidSchema,
    /// The record would overwrite a file that the run reads.
    OutputIsInput,
    /// Another file or value of the request cannot be used.
    InvalidInput,
    /// git could not list the changes.
    NoRepository,
    /// The working tree has nothing to review.
    NoChanges,
    /// The CLI is not there, or does not start.
    NotInstalled,
    /// The CLI is too old, or does not tell its version.
    UnsupportedVersion,
    /// There is no key and no login.
    NoKey,
    /// The provider's address or the CLI's own settings cannot be used.
    Misconfigured,
    /// The subagent left no result file.
    NoResult,
    /// This process is itself part of a review.
    Nested,
    /// The reviewer is of the author's family.
    SameFamily,
    /// The reviewer's or the author's family is not known.
    UnknownFamily,
    /// The provider rejected the key or the login.
    LoginFailed,
    /// The provider was still limiting or overloaded after the retries.
    RateLimited,
    /// The provider gave another error, or was out of reach.
    ProviderError,
    /// The reviewer used up its turns.
    MaxTurns,
    /// The CLI ended without a result.
    Crashed,
    /// The output is not in the runner's format.
    GarbledOutput,
    /// The output is past the limit.
    OutputTooLarge,
    /// The model was cut off.
    TruncatedOutput,
    /// The answer is not JSON, though a schema was given.
    MissingStructuredOutput,
    /// The answer does not fit the schema.
    InvalidStructuredOutput,
    /// The answer is blank.
    EmptyOutput,
    /// The model declined.
    Refusal,
    /// The reviewer could not read what it was to review.
    RepositoryUnreadable,
    /// The answer has no findings, and does not say that there are none.
    NoVerdict,
    /// The deadline passed.
    Timeout,
    /// The run was cancelled.
    Cancelled,
}

impl Reason {
    /// The status of a run that ends so.
    pub fn status(self) -> Status {
        match self {
            Self::NoChanges
            | Self::NotInstalled
            | Self::UnsupportedVersion
            | Self::NoKey
            | Self::Misconfigured
            | Self::NoResult
            | Self::Nested
            | Self::SameFamily
            | Self::UnknownFamily
            | Self::EmptyOutput
            | Self::Refusal
            | Self::RepositoryUnreadable => Status::Unavailable,
            Self::NoVerdict => Status::Unverified,
            Self::Timeout => Status::Timeout,
            Self::Cancelled => Status::Cancelled,
            _ => Status::Failed,
        }
    }

    /// A fault with this cause.
    pub fn because(self, detail: impl Display) -> Fault {
        Fault { reason: self, detail: detail.to_string() }
    }

    /// What an HTTP status from a provider means.
    pub(crate) fn of_http(status: u64) -> Self {
        match status {
            401 | 403 => Self::LoginFailed,
            413 => Self::PromptTooLarge,
            429 | 503 | 529 => Self::RateLimited,
            _ => Self::ProviderError,
        }
    }
}

/// A cause, and its explanation for a person.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
#[non_exhaustive]
pub struct Fault {
    /// The cause.
    pub reason: Reason,
    /// It may quote a model or a provider, so it is not fit for a terminal as it is.
    pub detail: String,
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;
