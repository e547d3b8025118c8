//! One prompt and its answer.

use super::ledger::TurnEnd;
use super::queue::Promised;
use super::{Admission, RunningTool, Thread};
use crate::{AbortReason, Fragment, Gates, Item, ToolRequest};

/// One prompt and its answer, from [`Thread::start_turn`] or [`Thread::idle`].
///
/// It ends exactly once: by [`stop`](Self::stop), by [`abort`](Self::abort),
/// when another turn replaces it, or as interrupted when it is dropped. Tool
/// calls that are still open then finish as aborted.
#[must_use = "a turn that is dropped is aborted"]
pub struct Turn {
    pub(super) thread: Thread,
    pub(super) id: String,
    pub(super) prompt: Option<String>,
}

impl Turn {
    /// False once it was replaced, or its thread stopped, or an extension aborted it.
    pub fn is_open(&self) -> bool {
        self.thread.core().gates_of(&self.id).is_some()
    }

    /// What native hooks and extensions add to the prompt for this turn.
    pub async fn context(&self) -> Vec<Fragment> {
        let Some(gates) = self.gates().await else { return Vec::new() };
        self.thread.core().with_kept_context(&gates, gates.context_at_turn_start(self.prompt.as_deref()).await)
    }

    /// Lets extensions change an item that the model produced, before you emit it.
    pub async fn edit_item(&self, item: Item) -> Item {
        let Some(gates) = self.gates().await else { return item };
        gates.edit_item(item).await
    }

    /// Lets rewriters, native hooks and guards at a tool call. Several may be under way at once.
    pub async fn start_tool(&self, request: ToolRequest) -> Admission {
        RunningTool::admit(self.thread.core().clone(), self.id.clone(), request).await
    }

    /// The model has answered, with this last message.
    pub async fn stop(self, last_message: Option<&str>) {
        self.end(TurnEnd::Stop(last_message.map(Into::into))).await;
    }

    /// The turn ends early.
    pub async fn abort(self, reason: AbortReason) {
        self.end(TurnEnd::Abort(reason)).await;
    }

    fn end(&self, end: TurnEnd) -> Promised {
        self.thread.core().end_turn(&self.id, end)
    }

    async fn gates(&self) -> Option<Gates> {
        self.thread.core().settled_gates_of(&self.id).await
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.end(TurnEnd::Abort(AbortReason::Interrupted));
    }
}
