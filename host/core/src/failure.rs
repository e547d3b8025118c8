//! Why a call to an extension gave no answer.

use std::time::Duration;

use crate::Grant;
use crate::text::Size;

/// Why a call to an extension gave no answer. It reads as a sentence about the extension.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The extension returned an error.
    #[error("it reported an error ({code}): {message}")]
    #[non_exhaustive]
    Error {
        /// The extension's word for it.
        code: String,
        /// The cause.
        message: String,
    },
    /// It trapped, exited or panicked.
    #[error("it crashed: {0}")]
    Crash(String),
    /// It ran out of its own time.
    #[error("it took more than its {} ms", .0.as_millis())]
    Time(Duration),
    /// The whole gate ran out of time.
    #[error("it had not finished when the gate's time ran out")]
    GateTime,
    /// It asked for more memory than this.
    #[error("it needed more than its {} of memory", Size(*.0))]
    Memory(usize),
    /// Its result, or a value for an import, exceeded its input by more than this.
    #[error("it sent more than {} beyond the size of its input", Size(*.0))]
    ResultSize(usize),
    /// Its answer makes no sense for this call.
    #[error("its answer was not usable: {0}")]
    BadResult(String),
    /// It lacks a grant that the call or its answer needs.
    #[error("it lacks the grant `{0}`")]
    NotGranted(Grant),
    /// Its code could not be loaded.
    #[error("it could not be loaded: {0}")]
    Load(String),
}

impl Failure {
    /// An error of a native contributor's own.
    pub fn error(message: impl ToString) -> Self {
        Self::Error { code: "failed".into(), message: message.to_string() }
    }

    /// One word for the sort of failure, for logs and metrics.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Error { .. } => "error",
            Self::Crash(_) => "crash",
            Self::Time(_) => "time",
            Self::GateTime => "gate-time",
            Self::Memory(_) => "memory",
            Self::ResultSize(_) => "result-size",
            Self::BadResult(_) => "bad-result",
            Self::NotGranted(_) => "not-granted",
            Self::Load(_) => "load",
        }
    }

    pub(crate) fn bad_result(cause: impl ToString) -> Self {
        Self::BadResult(cause.to_string())
    }
}
