//! `turn-lifecycle`: all run.

use super::Gates;
use super::dispatch::Gate;
use crate::native::{Call, async_trait};
use crate::{AbortReason, Contributor, Failure, Grant, Scope};

/// Follows turns. Each function does nothing by default.
#[async_trait]
pub trait TurnLifecycle: Send + Sync {
    /// A turn begins. The prompt needs `see:prompts`.
    async fn turn_start(&self, _call: &Call, _starter: &Starter, _prompt: Option<&str>) -> Result<(), Failure> {
        Ok(())
    }

    /// The model has answered. Its message needs `see:messages`.
    async fn turn_stop(&self, _call: &Call, _last_message: Option<&str>) -> Result<(), Failure> {
        Ok(())
    }

    /// The turn ended early.
    async fn turn_abort(&self, _call: &Call, _reason: AbortReason) -> Result<(), Failure> {
        Ok(())
    }
}

/// Who started a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Starter {
    /// The user.
    User,
    /// The extension of this name, with an idle turn.
    Extension(String),
}

fn gate(function: &'static str) -> Gate<'static> {
    Gate::new(Contributor::TurnLifecycle, function)
}

impl Gates {
    /// A turn begins, with the user's prompt if it has one.
    pub async fn turn_start(&self, starter: &Starter, prompt: Option<&str>) {
        let start = |call: Call| async move {
            call.turn_lifecycle().turn_start(&call, starter, call.extension().sees(&Grant::SeePrompts, prompt)).await
        };
        self.tell(gate("start"), start).await;
    }

    /// The model has answered. The turn's state ends after this.
    pub async fn turn_stop(&self, last_message: Option<&str>) {
        let stop = |call: Call| async move {
            call.turn_lifecycle().turn_stop(&call, call.extension().sees(&Grant::SeeMessages, last_message)).await
        };
        self.tell(gate("stop"), stop).await;
        self.clear(Scope::Turn).await;
    }

    /// The turn ended early. Its state ends after this.
    pub async fn turn_abort(&self, reason: AbortReason) {
        self.tell(gate("abort"), |call| async move { call.turn_lifecycle().turn_abort(&call, reason).await }).await;
        self.clear(Scope::Turn).await;
    }
}
