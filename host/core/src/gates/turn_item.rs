//! `turn-item`: chained in order. After a failure the item stays as it was, and the chain goes on.

use super::Gates;
use super::dispatch::{Gate, rewritten};
use crate::native::{Call, async_trait};
use crate::{Contributor, Failure, Grant, ItemKind};

/// Changes what the model produced, before the agent emits it.
#[async_trait]
pub trait TurnItem: Send + Sync {
    /// Returns the item's new text, or `None` to keep it.
    async fn edit(&self, call: &Call, item: &Item) -> Result<Option<String>, Failure>;
}

/// One piece of a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// The agent's id for it, if it has one.
    pub id: Option<String>,
    /// What it is.
    pub kind: ItemKind,
    /// What it says.
    pub text: String,
}

impl Item {
    /// An item with no id.
    pub fn new(kind: ItemKind, text: impl Into<String>) -> Self {
        Self { id: None, kind, text: text.into() }
    }
}

impl Gates {
    /// Lets extensions change an item that the model produced.
    pub async fn edit_item(&self, mut item: Item) -> Item {
        let gate = Gate::new(Contributor::TurnItem, "edit");
        for extension in self.each(gate) {
            let current = &item;
            let edit = |call: Call| async move {
                let text = call.turn_item().edit(&call, current).await?;
                text.map(|text| extension.require(&Grant::EditItems).map(|()| text)).transpose()
            };
            if let Ok(Some(text)) = self.call(extension, gate, rewritten, edit).await {
                item.text = text;
            }
        }
        item
    }
}
