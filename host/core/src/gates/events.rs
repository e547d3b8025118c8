//! `events`: all run.

use super::Gates;
use super::dispatch::Gate;
use crate::native::{Call, async_trait};
use crate::{Contributor, EventName, Failure, Grant};

/// Hears of rarer events.
#[async_trait]
pub trait Events: Send + Sync {
    /// Called for each.
    async fn event(&self, call: &Call, event: &Event) -> Result<(), Failure>;
}

/// A rarer event.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub name: EventName,
    /// What triggered a compaction, or the type of a notification or subagent. Every extension may see it.
    pub detail: Option<String>,
    /// A summary, a notification or a subagent's last message. Needs `see:messages`.
    pub text: Option<String>,
}

impl Event {
    /// An event with no detail or text.
    pub fn new(name: EventName) -> Self {
        Self { name, detail: None, text: None }
    }
}

impl Gates {
    /// A rarer event.
    pub async fn event(&self, event: &Event) {
        let tell = |call: Call| async move {
            let text = call.extension().sees(&Grant::SeeMessages, event.text.as_ref()).cloned();
            let event = Event { name: event.name, detail: event.detail.clone(), text };
            call.events().event(&call, &event).await
        };
        self.tell(Gate::new(Contributor::Events, "notice"), tell).await;
    }
}
