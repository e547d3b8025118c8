//! `token-usage`: all run.

use std::ops::Add;

use serde::{Deserialize, Serialize};

use super::Gates;
use super::dispatch::Gate;
use crate::native::{Call, async_trait};
use crate::{Contributor, Failure};

/// Hears how many tokens the thread has used.
#[async_trait]
pub trait TokenUsage: Send + Sync {
    /// Called at each checkpoint.
    async fn token_usage(&self, call: &Call, usage: &Usage) -> Result<(), Failure>;
}

/// Token counts. Sums saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tokens {
    /// All input, the cached part included.
    pub input: u64,
    /// The part of `input` that was read from the provider's cache.
    pub cached_input: u64,
    /// All output, reasoning included.
    pub output: u64,
    /// The part of `output` that was reasoning.
    pub reasoning: u64,
}

impl Tokens {
    /// The counts, in the order of the fields.
    pub fn new(input: u64, cached_input: u64, output: u64, reasoning: u64) -> Self {
        Self { input, cached_input, output, reasoning }
    }

    /// By how much each count is above an earlier one.
    #[must_use]
    pub fn beyond(self, earlier: Self) -> Self {
        Self {
            input: self.input.saturating_sub(earlier.input),
            cached_input: self.cached_input.saturating_sub(earlier.cached_input),
            output: self.output.saturating_sub(earlier.output),
            reasoning: self.reasoning.saturating_sub(earlier.reasoning),
        }
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cached_input: self.cached_input.saturating_add(other.cached_input),
            output: self.output.saturating_add(other.output),
            reasoning: self.reasoning.saturating_add(other.reasoning),
        }
    }
}

/// A usage checkpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// The model's last response.
    pub last: Tokens,
    /// The whole thread, in earlier sessions too.
    pub total: Tokens,
    /// The size of the model's context window, if known.
    pub context_window: Option<u64>,
}

impl Usage {
    /// A checkpoint with no context window.
    pub fn new(last: Tokens, total: Tokens) -> Self {
        Self { last, total, context_window: None }
    }
}

impl Gates {
    /// A usage checkpoint.
    pub async fn token_usage(&self, usage: &Usage) {
        let tell = |call: Call| async move { call.token_usage().token_usage(&call, usage).await };
        self.tell(Gate::new(Contributor::TokenUsage, "checkpoint"), tell).await;
    }
}
