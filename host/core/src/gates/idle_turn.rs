//! `idle-turn`: the first proposal that is not blank wins.

use std::sync::Arc;

use super::Gates;
use super::dispatch::Gate;
use crate::call::Manner;
use crate::extension::Added;
use crate::limits::BYTES_PER_TOKEN;
use crate::native::{Call, async_trait};
use crate::{Contributor, Failure, Grant, Item, Mode, text};

/// Starts a turn when the thread is idle.
#[async_trait]
pub trait IdleTurn: Send + Sync {
    /// May be asked several times for one turn, and has no effects: state is read-only.
    async fn propose(&self, call: &Call, turns_in_a_row: u32) -> Result<Option<Proposal>, Failure>;

    /// The last word on the extension's own proposal. The turn may still give way to the user.
    async fn confirm(&self, _call: &Call, _proposal: &Proposal) -> Result<bool, Failure> {
        Ok(true)
    }
}

/// What an extension wants an idle turn to start with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proposal {
    /// Text that is hidden from the user, and labelled with the extension's name.
    Context(String),
    /// An item that is sent as it is. Needs `idle-turns:raw`.
    Raw(Item),
}

/// What an idle turn starts with, cut to the limit and ready for the model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IdlePrompt {
    /// Text between markers with the extension's name, or a native hook's reason. Do not show it as the user's.
    Context(String),
    /// An item to send as it is.
    Raw(Item),
}

impl IdlePrompt {
    /// The text of either.
    pub fn text(&self) -> &str {
        match self {
            Self::Context(text) | Self::Raw(Item { text, .. }) => text,
        }
    }
}

/// A proposal, and whose it is.
#[derive(Clone)]
pub struct Offer {
    pub(crate) extension: Arc<Added>,
    proposal: Proposal,
    /// The problems of the stop checks after this extension's.
    others: Vec<Offer>,
}

impl Offer {
    pub(super) fn of_checks(problems: Vec<(Arc<Added>, String)>) -> Option<Self> {
        let offer = |(extension, problem)| Self { extension, proposal: Proposal::Context(problem), others: Vec::new() };
        let mut offers = problems.into_iter().map(offer);
        offers.next().map(|first| Self { others: offers.collect(), ..first })
    }

    /// The proposer's name.
    pub fn extension(&self) -> &str {
        self.extension.name()
    }

    /// What the turn would start with.
    pub fn prompt(&self) -> IdlePrompt {
        let max = self.extension.limits.idle_prompt_tokens.saturating_mul(BYTES_PER_TOKEN);
        match &self.proposal {
            Proposal::Context(context) => {
                let own = text::label(self.extension(), context.trim(), max);
                IdlePrompt::Context(self.others.iter().fold(own, |all, other| all + "\n" + other.prompt().text()))
            }
            Proposal::Raw(item) => IdlePrompt::Raw(Item {
                id: item.id.as_deref().map(text::reason),
                kind: item.kind,
                text: text::cut_middle(&text::plain(&item.text), max).into(),
            }),
        }
    }
}

/// The proposal, unless it is blank or one too many.
fn admitted(call: &Call, proposal: Option<Proposal>, turns_in_a_row: u32) -> Result<Option<Proposal>, Failure> {
    let extension = call.extension();
    match &proposal {
        None => Ok(None),
        Some(Proposal::Context(text) | Proposal::Raw(Item { text, .. })) if text.trim().is_empty() => Ok(None),
        Some(_) if turns_in_a_row >= extension.limits.idle_turns => {
            call.show_for_host(format!("Stopped after {turns_in_a_row} idle turns in a row. Send a prompt to go on."));
            Ok(None)
        }
        Some(Proposal::Context(_)) => Ok(proposal),
        Some(Proposal::Raw(_)) => extension.require(&Grant::RawIdleTurns).map(|()| proposal),
    }
}

impl Gates {
    /// Asks for an idle turn, after so many in a row. This has no effects.
    pub async fn propose(&self, turns_in_a_row: u32) -> Option<Offer> {
        let gate = Gate::new(Contributor::IdleTurn, "propose").manner(Manner { long: false, read_only: true });
        for extension in self.each(gate) {
            if self.place.config.mode == Some(Mode::Plan) && !extension.manifest.idle_in_plan_mode {
                continue;
            }
            let propose = |call: Call| async move {
                let proposal = call.idle_turn().propose(&call, turns_in_a_row).await?;
                admitted(&call, proposal, turns_in_a_row)
            };
            let asked =
                self.call(extension, gate, |new| (if new.is_some() { "propose" } else { "none" }, None), propose);
            if let Ok(Some(proposal)) = asked.await {
                return Some(Offer { extension: extension.clone(), proposal, others: Vec::new() });
            }
        }
        None
    }

    /// Gives the proposer the last word. A failure is a no.
    pub async fn confirm(&self, offer: &Offer) -> bool {
        let confirm = |call: Call| async move { call.idle_turn().confirm(&call, &offer.proposal).await };
        let gate = Gate::new(Contributor::IdleTurn, "confirm");
        self.call(&offer.extension, gate, |&start| (if start { "confirm" } else { "none" }, None), confirm).await
            == Ok(true)
    }
}
