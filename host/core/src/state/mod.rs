//! Values that outlast a call, and the stores that hold them.

mod access;
mod memory;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::time::SystemTime;

pub use access::{State, StateError};
use async_trait::async_trait;
pub use memory::MemoryStore;
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;

use crate::{Place, Scope};

/// Holds every extension's state. Each operation is atomic, and has taken effect when it returns.
#[async_trait]
pub trait Store: Send + Sync {
    /// The value of a key.
    async fn get(&self, space: &Space, key: &str) -> Result<Option<Vec<u8>>, StoreError>;

    /// The keys that start with `prefix`, in byte order.
    async fn keys(&self, space: &Space, prefix: &str) -> Result<Vec<String>, StoreError>;

    /// Sets or deletes a key, and marks the scope as used now.
    async fn write(&self, space: &Space, write: Write<'_>) -> Result<Written, StoreError>;

    /// Deletes what all owners have in one scope.
    async fn clear(&self, scope: Scope, id: &str) -> Result<(), StoreError>;

    /// Marks a scope as used now, if it holds anything.
    async fn touch(&self, scope: Scope, id: &str) -> Result<(), StoreError>;

    /// Clears each thread, turn and session that was last used before `cutoff`.
    /// The host never calls this: the embedder decides how long threads are kept.
    async fn expire(&self, cutoff: SystemTime) -> Result<(), StoreError>;
}

/// One owner's keys in one scope.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Space {
    /// An extension's name, `@` and its source. Owners without `@` are free for the embedder.
    pub owner: String,
    /// The kind of scope.
    pub scope: Scope,
    /// Which turn, thread, session or project it is. Empty for the user's.
    pub id: String,
}

impl Space {
    /// The owner of an extension's state.
    pub fn owner(name: &str, source: &str) -> String {
        format!("{name}@{source}")
    }

    /// An owner's space at a place, or `None` if the place is outside such a scope.
    pub fn at(owner: impl Into<String>, scope: Scope, agent: &str, place: &Place) -> Option<Self> {
        Self::id(scope, agent, place).map(|id| Self { owner: owner.into(), scope, id })
    }

    /// Ids are JSON lists, so that no id from an agent can pose as another's.
    pub(crate) fn id(scope: Scope, agent: &str, place: &Place) -> Option<String> {
        let list = |parts: &[&str]| serde_json::to_string(parts).ok();
        match scope {
            Scope::Turn => list(&[agent, place.thread_id.as_ref()?, place.turn_id.as_ref()?]),
            Scope::Thread => list(&[agent, place.thread_id.as_ref()?]),
            Scope::Session => list(&[agent, place.session_id.as_ref()?]),
            // The escaped form keeps apart paths that are not UTF-8.
            Scope::Project => {
                Some(place.workspace().to_str().map_or_else(|| format!("{:?}", place.workspace()), Into::into))
            }
            Scope::User => Some(String::new()),
        }
    }
}

/// A change to one key.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Write<'a> {
    /// The key.
    pub key: &'a str,
    /// Its new value. `None` deletes it.
    pub value: Option<&'a [u8]>,
    /// If set, the write happens only if the key holds this; `Some(None)` expects no value.
    pub expected: Option<Option<&'a [u8]>>,
    /// The most that the owner may hold in all scopes together, as [`Write::cost`] counts.
    pub quota: usize,
}

impl<'a> Write<'a> {
    /// A write with no condition and no quota.
    pub fn new(key: &'a str, value: Option<&'a [u8]>) -> Self {
        Self { key, value, expected: None, quota: usize::MAX }
    }

    /// What an entry counts towards the quota. Even an empty one takes room.
    pub fn cost(key: &str, value: &[u8]) -> usize {
        key.len() + value.len() + 64
    }

    /// Decides the write, given the key's value and the owner's total. Returns
    /// the new total, or why nothing is written. A write that shrinks the total always fits.
    pub fn decide(&self, current: Option<&[u8]>, total: usize) -> Result<usize, Written> {
        if self.expected.is_some_and(|expected| expected != current) {
            return Err(Written::Mismatch);
        }
        let cost = |value: Option<&[u8]>| value.map_or(0, |value| Self::cost(self.key, value));
        let new_total = total.saturating_sub(cost(current)) + cost(self.value);
        if new_total > self.quota.max(total) { Err(Written::OverQuota) } else { Ok(new_total) }
    }
}

/// How a [`Write`] went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Written {
    /// It took effect.
    Done,
    /// The key did not hold what was expected.
    Mismatch,
    /// The owner would hold too much.
    OverQuota,
}

/// Why a store could not do its work: a full disk, say, or a locked or damaged file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(String);

impl StoreError {
    /// An error that names the store and the cause.
    pub fn new(message: impl ToString) -> Self {
        Self(message.to_string())
    }
}

/// Whether a scope's state is removed when it has not been used for long.
fn expires(scope: Scope) -> bool {
    matches!(scope, Scope::Turn | Scope::Thread | Scope::Session)
}
