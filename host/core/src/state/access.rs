//! One extension's way to its state: the only one, so every rule about it is here.

use std::sync::atomic::Ordering;

use super::{Space, StoreError, Write, Written};
use crate::call::Call;
use crate::text::Size;
use crate::{Failure, Scope};

const MAX_KEY: usize = 1024;
/// Enough for an update that has to be retried after each of a hundred others.
const FREE_OPERATIONS: usize = 256;

/// One extension's state in one scope, from [`Call::state`]. Time that is spent
/// waiting for the store counts as the extension's only after a call's first 256 operations.
pub struct State<'a> {
    pub(crate) call: &'a Call,
    pub(crate) scope: Scope,
}

/// Why an operation on state did nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// The call is outside such a scope.
    #[error("this call is outside any {0}")]
    NoScope(Scope),
    /// The call may have no effects.
    #[error("state is read-only in this call")]
    ReadOnly,
    /// The key is over 1 KiB.
    #[error("a key has at most {MAX_KEY} bytes")]
    LongKey,
    /// The extension would hold more than this.
    #[error("an extension may hold {} of state", Size(*.0))]
    Full(usize),
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl StateError {
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::NoScope(_) => "unavailable",
            Self::ReadOnly => "read-only",
            Self::LongKey => "invalid",
            Self::Full(_) => "limit",
            Self::Store(_) => "failed",
        }
    }
}

impl From<StateError> for Failure {
    fn from(error: StateError) -> Self {
        Self::Error { code: error.code().into(), message: error.to_string() }
    }
}

impl State<'_> {
    /// The value of a key.
    pub async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, StateError> {
        Ok(self.wait_for(self.call.0.host.store.get(&self.space()?, key)).await?)
    }

    /// The keys that start with `prefix`, in byte order.
    pub async fn keys(&self, prefix: &str) -> Result<Vec<String>, StateError> {
        Ok(self.wait_for(self.call.0.host.store.keys(&self.space()?, prefix)).await?)
    }

    /// Stores a value.
    pub async fn set(&self, key: &str, value: &[u8]) -> Result<(), StateError> {
        self.write(Write::new(key, Some(value))).await.map(drop)
    }

    /// Removes a value, if it is there.
    pub async fn delete(&self, key: &str) -> Result<(), StateError> {
        self.write(Write::new(key, None)).await.map(drop)
    }

    /// Stores `value` if the key holds `expected`, and tells whether it did. `None` is a missing key.
    pub async fn compare_and_swap(
        &self,
        key: &str,
        expected: Option<&[u8]>,
        value: Option<&[u8]>,
    ) -> Result<bool, StateError> {
        self.write(Write { expected: Some(expected), ..Write::new(key, value) }).await
    }

    async fn write(&self, write: Write<'_>) -> Result<bool, StateError> {
        let (call, quota) = (&self.call.0, self.call.extension().limits.state);
        if call.manner.read_only {
            return Err(StateError::ReadOnly);
        }
        if write.key.len() > MAX_KEY {
            return Err(StateError::LongKey);
        }
        match self.wait_for(call.host.store.write(&self.space()?, Write { quota, ..write })).await? {
            Written::Done => Ok(true),
            Written::Mismatch => Ok(false),
            Written::OverQuota => Err(StateError::Full(quota)),
        }
    }

    /// If every wait were free, a loop over state would outlast the time limit many times.
    async fn wait_for<T>(&self, operation: impl Future<Output = T>) -> T {
        let call = &self.call.0;
        if call.state_operations.fetch_add(1, Ordering::Relaxed) < FREE_OPERATIONS {
            call.clock.waiting(operation).await
        } else {
            operation.await
        }
    }

    fn space(&self) -> Result<Space, StateError> {
        let call = &self.call.0;
        Space::at(&call.extension.owner, self.scope, &call.host.agent, &call.place)
            .ok_or(StateError::NoScope(self.scope))
    }
}
