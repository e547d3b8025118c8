//! `approval`: deny or abort beats ask, and ask beats allow.

use super::Gates;
use super::dispatch::{Digest, Gate, NoAnswer};
use crate::native::{Call, async_trait};
use crate::{Contributor, Failure, Grant, Objection, ToolCall, ToolKind, ToolRequest};

/// Answers in the user's place when the agent would ask for permission.
#[async_trait]
pub trait Approval: Send + Sync {
    /// `prompt` is the question as the user would see it.
    async fn review(&self, call: &Call, tool: &ToolCall, prompt: &str) -> Result<Claim, Failure>;
}

/// What one extension does with a request for permission. The strings are reasons.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Claim {
    /// Leaves it to others.
    Abstain,
    /// Allows this one request.
    Allow,
    /// Leaves it to the user, even if another allows it.
    Ask(String),
    /// Refuses it.
    Deny(String),
    /// Refuses it, and ends the turn.
    Abort(String),
}

/// What all extensions together do with a request for permission. It gains no case, as none may be passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Ruling {
    /// The user decides: no extension claimed it, or one has this objection.
    Ask(Option<Objection>),
    /// This one request is allowed.
    Allow,
    /// Refused.
    Deny(Objection),
    /// Refused, and the turn is to end.
    Abort(Objection),
}

impl Ruling {
    /// Of equal ones, the first stands.
    pub(super) fn or_weightier(self, next: Self) -> Self {
        if next.weight() > self.weight() { next } else { self }
    }

    fn weight(&self) -> u8 {
        match self {
            Self::Ask(None) => 0,
            Self::Allow => 1,
            Self::Ask(Some(_)) => 2,
            Self::Deny(_) => 3,
            Self::Abort(_) => 4,
        }
    }
}

fn digest(claim: &Claim) -> Digest<'_> {
    match claim {
        Claim::Abstain => ("abstain", None),
        Claim::Allow => ("allow", None),
        Claim::Ask(reason) => ("ask", Some(reason)),
        Claim::Deny(reason) => ("deny", Some(reason)),
        Claim::Abort(reason) => ("abort", Some(reason)),
    }
}

impl Gates {
    /// Whether any approver could allow a call.
    pub(crate) fn can_approve(&self) -> bool {
        self.wanting(Contributor::Approval, None)
            .any(|it| ToolKind::ALL.iter().any(|&kind| it.has(&Grant::Approve(kind))))
    }

    /// What the approvers make of it.
    pub(super) async fn claims(&self, request: &ToolRequest, prompt: &str, guard_asked: bool) -> Ruling {
        let gate = Gate::new(Contributor::Approval, "review").about(&request.name, self.kind(request));
        let mut ruling = Ruling::Ask(None);
        let Some(Ok(tool)) = &self.each(gate).next().map(|_| self.describe(request)) else { return ruling };
        for extension in self.each(gate) {
            let review = |call: Call| async move {
                let claim = call.approval().review(&call, tool, prompt).await?;
                match claim {
                    Claim::Allow if guard_asked => Ok(Claim::Ask("A guard asked about this call.".into())),
                    Claim::Allow => extension.require(&Grant::Approve(tool.kind)).map(|()| claim),
                    Claim::Deny(_) | Claim::Abort(_) => extension.require(&Grant::Deny).map(|()| claim),
                    Claim::Abstain | Claim::Ask(_) => Ok(claim),
                }
            };
            let next = match self.call(extension, gate, digest, review).await {
                Ok(Claim::Abstain) | Err(NoAnswer::SetAside) => Ruling::Ask(None),
                Ok(Claim::Allow) => Ruling::Allow,
                Ok(Claim::Ask(reason)) => Ruling::Ask(Some(Objection::of(extension, &reason))),
                Ok(Claim::Deny(reason)) => Ruling::Deny(Objection::of(extension, &reason)),
                Ok(Claim::Abort(reason)) => Ruling::Abort(Objection::of(extension, &reason)),
                Err(NoAnswer::Failed(failure)) => Ruling::Ask(Some(Objection::of_failure(extension, failure))),
            };
            ruling = ruling.or_weightier(next);
        }
        ruling
    }
}
