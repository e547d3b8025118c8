//! The error of every contributor and import.

use std::fmt;

use crate::__bindings::imports::types as wit;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a function did not do its work. `?` turns any standard error into one.
///
/// A guard or rewriter that returns an error denies the call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    code: String,
    message: String,
    /// JSON, or nothing.
    extra: String,
}

impl Error {
    /// An error with the code `failed`.
    pub fn msg(message: impl Into<String>) -> Self {
        Self::new("failed", message)
    }

    /// An error with a code of its own.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), extra: String::new() }
    }

    /// From the host: `not-granted`, `invalid`, `not-found`, `limit`,
    /// `timeout`, `read-only`, `unavailable` or `failed`.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// What a command had printed when its time ran out.
    pub fn output(&self) -> Option<String> {
        serde_json::from_str::<crate::Value>(&self.extra).ok()?["output"].as_str().map(Into::into)
    }

    pub(crate) fn from_wit(wit::Error { code, message, extra }: wit::Error) -> Self {
        Self { code, message, extra: if extra == "{}" { String::new() } else { extra } }
    }

    pub(crate) fn into_wit(self) -> wit::Error {
        wit::Error { code: self.code, message: self.message, extra: String::new() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::msg(error.to_string())
    }
}
