//! What the embedder is told after each call to an extension.

use std::sync::Arc;
use std::time::Duration;

use crate::{Contributor, Failure, Place};

/// One call to one extension. Its text is fit for a terminal, but it comes from
/// the extension and may quote anything that the extension saw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The extension's name.
    pub extension: String,
    /// The interface that was called.
    pub contributor: Contributor,
    /// The function that was called, by its name in the contract.
    pub function: &'static str,
    /// Where.
    pub place: Arc<Place>,
    /// The tool's name, if the gate was about a tool call.
    pub tool: Option<String>,
    /// One word: `pass`, `ask`, `deny`, `keep`, `rewrite`, `abstain`, `allow`,
    /// `abort`, `add`, `propose`, `confirm`, `none`, `ok`, `failed` or `not-evaluated`.
    pub answer: &'static str,
    /// The extension's reason, the cause of its failure, or why it was not evaluated.
    pub reason: Option<String>,
    /// The rule that the extension named for its answer.
    pub rule: Option<String>,
    /// Why it gave no answer.
    pub failure: Option<Failure>,
    /// How long the call took, with loading and waiting.
    pub duration: Duration,
    /// What it logged and printed.
    pub log: String,
    /// What it, or the host on its behalf, wants the user to read.
    pub messages: Vec<String>,
    /// What its imports refused it, such as a missing grant.
    pub refusals: Vec<String>,
    /// Whether the answer was only noted, as the extension is in shadow mode.
    pub shadow: bool,
}

impl Report {
    /// The answer of a call that was not evaluated.
    pub const NOT_EVALUATED: &'static str = "not-evaluated";

    /// False if the extension needed a command, a request, a runner or a write, which a dry run or shadow
    /// mode does not allow. What it would answer is then unknown, and the gate goes on without it.
    pub fn is_evaluated(&self) -> bool {
        self.answer != Self::NOT_EVALUATED
    }
}

/// An effect that a call would have had, but for a dry run or shadow mode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Withheld {
    Exec,
    Http,
    Runner,
    Write,
    Notify,
    Messages,
}

impl Withheld {
    /// Whether an answer that was given without it may be another than the real one.
    pub(crate) fn may_change_answer(self) -> bool {
        self != Self::Notify
    }

    pub(crate) fn reason(self, dry_run: bool) -> String {
        let needs = match self {
            Self::Exec => "run a command",
            Self::Http => "send a request",
            Self::Runner => "ask a runner",
            Self::Write => "write a file",
            Self::Messages => "read the thread's messages",
            Self::Notify => "send a notification",
        };
        format!("it needs to {needs}, which {} does not allow", if dry_run { "a dry run" } else { "shadow mode" })
    }
}
