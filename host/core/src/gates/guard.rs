//! `guard` and `prompt-guard`: deny beats ask, and ask beats pass.

use std::fmt;
use std::path::PathBuf;

use super::Gates;
use super::dispatch::{Digest, Gate, NoAnswer};
use crate::extension::Added;
use crate::native::{Call, async_trait};
use crate::{Access, Contributor, Failure, File, OnFailure, ToolCall, ToolKind, ToolRequest, text};

/// Judges a tool call before it runs.
#[async_trait]
pub trait Guard: Send + Sync {
    /// Called for the tool kinds that the manifest lists.
    async fn check(&self, call: &Call, tool: &ToolCall) -> Result<Decision, Failure>;
}

/// Judges a prompt before the model sees it.
#[async_trait]
pub trait PromptGuard: Send + Sync {
    /// Not called for an idle turn.
    async fn check_prompt(&self, call: &Call, prompt: &Prompt) -> Result<Decision, Failure>;
}

/// What one guard decides. The strings are reasons.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// No objection.
    Pass,
    /// The user decides.
    Ask(String),
    /// Refused.
    Deny(String),
}

/// What all guards decide together. It gains no case, as none may be passed over.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub enum Verdict {
    /// No objection. This is no approval: the agent's own permission check still follows.
    #[default]
    Pass,
    /// The user decides. Where nobody can be asked, deny.
    Ask(Objection),
    /// Refused.
    Deny(Objection),
}

/// Why something was refused or asked about. It displays as text for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Objection {
    /// Whose it is. `None` if it is a native hook's, or the host's own.
    pub extension: Option<String>,
    /// The native hook whose it is.
    pub hook: Option<String>,
    /// The extension's reason, or the cause of its failure: capped, and fit for a terminal.
    pub reason: String,
    /// The failure that it stands for, if it is not the extension's decision.
    pub failure: Option<Failure>,
}

impl Objection {
    /// The reason as a model should get it: between markers with the extension's name.
    pub fn for_model(&self) -> String {
        match &self.extension {
            Some(name) => text::label(name, &self.reason, usize::MAX),
            None => self.reason.clone(),
        }
    }

    /// One that is no extension's or hook's.
    pub fn of_host(reason: &str) -> Self {
        Self { extension: None, hook: None, reason: text::reason(reason), failure: None }
    }

    /// A hook is the user's own, so its reason has no label, and only the limit that was set for it.
    pub(super) fn of_hook(hook: &str, reason: &str) -> Self {
        Self { extension: None, hook: Some(hook.into()), reason: reason.into(), failure: None }
    }

    pub(super) fn of(extension: &Added, reason: &str) -> Self {
        // Some agents ignore a denial that has no reason.
        let reason = if reason.trim().is_empty() { "It gave no reason." } else { reason };
        Self { extension: Some(extension.name().into()), ..Self::of_host(reason) }
    }

    pub(super) fn of_failure(extension: &Added, failure: Failure) -> Self {
        let objection = Self::of(extension, &format!("The extension failed: {failure}."));
        Self { failure: Some(failure), ..objection }
    }

    /// What a guard's or rewriter's failure means under the extension's policy.
    pub(super) fn by_policy(extension: &Added, why: NoAnswer) -> Option<Self> {
        let NoAnswer::Failed(failure) = why else { return None };
        (extension.on_failure == OnFailure::Deny).then(|| Self::of_failure(extension, failure))
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.extension {
            Some(name) => f.write_str(&text::labelled(name, &self.reason)),
            None => f.write_str(&self.reason),
        }
    }
}

/// What the user submitted.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Prompt {
    /// As it was typed.
    pub text: String,
    /// The files that it attaches.
    pub files: Vec<File>,
}

impl Prompt {
    /// A prompt with no files.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), files: Vec::new() }
    }

    /// Adds a file that the agent will read into the prompt. A relative path is taken from the workspace root.
    #[must_use]
    pub fn attach(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(File::new(path, Access::Read));
        self
    }
}

impl Verdict {
    /// Takes in the next guard's answer. Of equal answers, the first stands.
    fn merge(self, extension: &Added, answer: Result<Decision, NoAnswer>) -> Self {
        match (self, answer) {
            (denied @ Self::Deny(_), _) => denied,
            (_, Ok(Decision::Deny(reason))) => Self::Deny(Objection::of(extension, &reason)),
            (Self::Pass, Ok(Decision::Ask(reason))) => Self::Ask(Objection::of(extension, &reason)),
            (so_far, Ok(_)) => so_far,
            (so_far, Err(failure)) => Objection::by_policy(extension, failure).map_or(so_far, Self::Deny),
        }
    }
}

fn digest(decision: &Decision) -> Digest<'_> {
    match decision {
        Decision::Pass => ("pass", None),
        Decision::Ask(reason) => ("ask", Some(reason)),
        Decision::Deny(reason) => ("deny", Some(reason)),
    }
}

impl Gates {
    /// Before a tool call: rewriters and then native hooks change the request's input, and every guard judges
    /// the result. A hook's halt is a denial here.
    pub async fn before_tool(&self, request: &mut ToolRequest) -> Verdict {
        let hooked = self.before_tool_in_full(request).await;
        hooked.halt.map_or(hooked.verdict, Verdict::Deny)
    }

    /// Adds every guard's answer to a verdict. `tool` is the request's description, if there is one yet.
    pub(super) async fn judge(&self, request: &ToolRequest, tool: Option<ToolCall>, mut verdict: Verdict) -> Verdict {
        let kind = self.kind(request);
        let guess = (kind == ToolKind::Other && self.has(Contributor::Guard)).then(|| self.guess(request)).flatten();
        let is_wanted = self.wanting(Contributor::Guard, Some(kind)).next().is_some();
        let tool = match tool {
            None if is_wanted => match self.describe_for_guards(request) {
                Ok(tool) => tool,
                Err(objection) => return Verdict::Deny(objection),
            },
            tool => tool,
        };
        for extension in self.wanting(Contributor::Guard, None) {
            let is_its = |tool: &&ToolCall| extension.wants(Contributor::Guard, Some(tool.kind));
            let Some(tool) = guess.iter().chain(&tool).find(is_its) else { continue };
            let gate = Gate::new(Contributor::Guard, "check").about(&request.name, tool.kind);
            let check = |call: Call| async move { call.guard().check(&call, tool).await };
            verdict = verdict.merge(extension, self.call(extension, gate, digest, check).await);
        }
        verdict
    }

    /// Every prompt guard judges what the user submitted.
    pub async fn check_prompt(&self, prompt: &Prompt) -> Verdict {
        if !self.has(Contributor::PromptGuard) {
            return Verdict::Pass;
        }
        let resolve = |file: &File| file.clone().resolved(self.place.workspace(), self.host.landmarks.home.as_deref());
        let prompt = &Prompt { text: prompt.text.clone(), files: prompt.files.iter().map(resolve).collect() };
        let gate = Gate::new(Contributor::PromptGuard, "check");
        let mut verdict = Verdict::Pass;
        for extension in self.each(gate) {
            let check = |call: Call| async move { call.prompt_guard().check_prompt(&call, prompt).await };
            verdict = verdict.merge(extension, self.call(extension, gate, digest, check).await);
        }
        verdict
    }
}
