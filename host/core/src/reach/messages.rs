//! The thread's recent messages.

use super::{ReachError, provided};
use crate::call::Call;
use crate::report::Withheld;
use crate::{Grant, Item, ItemKind, Place};

const MAX_MESSAGES: usize = 100;

/// Knows what was said in a thread.
pub trait Conversation: Send + Sync + 'static {
    /// The latest prompts of the user ([`ItemKind::UserMessage`]) and messages of the model ([`ItemKind::Message`]), the
    /// oldest first. The host picks those that an extension may see, and 100 of each are enough.
    fn recent(&self, place: &Place) -> Result<Vec<Item>, ReachError>;
}

impl Call {
    /// The latest messages that this extension may see, the oldest first.
    pub fn recent_messages(&self, count: usize) -> Result<Vec<Item>, ReachError> {
        self.require(&Grant::SeePrompts).or_else(|_| self.require(&Grant::SeeMessages))?;
        let may_see = |item: &Item| match item.kind {
            ItemKind::UserMessage => self.extension().has(&Grant::SeePrompts),
            kind => kind == ItemKind::Message && self.extension().has(&Grant::SeeMessages),
        };
        let outside = &self.0.host.outside;
        if outside.dry_run && outside.conversation.is_none() {
            self.may_act(Withheld::Messages)?;
        }
        let all = provided(&outside.conversation, "recent-messages")?.recent(self.place())?;
        let mut seen: Vec<_> = all.into_iter().filter(may_see).collect();
        Ok(seen.split_off(seen.len().saturating_sub(count.min(MAX_MESSAGES))))
    }
}
