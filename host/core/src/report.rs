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
    /// `abort`, `add`, `propose`, `confirm`, `none`, `ok` or `failed`.
    pub answer: &'static str,
    /// The extension's reason, or the cause of its failure.
    pub reason: Option<String>,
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
