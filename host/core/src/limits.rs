//! What one extension may use.

use std::time::Duration;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// How tokens are estimated, for every limit that is given in them.
pub(crate) const BYTES_PER_TOKEN: usize = 4;

/// The limits of one extension. Sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// What the guest may compute and sleep at a gate. Default: 1 s.
    pub time: Duration,
    /// The same for a tool or command. Default: 30 s.
    pub tool_time: Duration,
    /// Memory, summed over memories and tables. Default: 128 MiB.
    pub memory: usize,
    /// How much larger than its input a result may be. It also bounds the
    /// arguments of each call to an import, together. Default: 4 MiB.
    pub result: usize,
    /// Log output and messages in one call; the rest is dropped. Default: 64 KiB.
    pub log: usize,
    /// All of the extension's state. Default: 16 MiB.
    pub state: usize,
    /// Context at one gate, in tokens. Default: 2,500.
    pub context_tokens: usize,
    /// An idle turn's prompt, in tokens. Default: 4,000.
    pub idle_prompt_tokens: usize,
    /// Idle turns in a row after which this extension starts no more. Default: 25.
    pub idle_turns: u32,
    /// A file that it reads, each stream of a command, and an HTTP response. One
    /// call may write four times as much. Default: 8 MiB.
    pub transfer: usize,
    /// One HTTP request, with its redirects. Default: 30 s.
    pub http_time: Duration,
    /// Notifications in a minute. Default: 6.
    pub notifications: u32,
    /// Calls to runners in one thread. Default: 10.
    pub runner_calls: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(1),
            tool_time: Duration::from_secs(30),
            memory: 128 * MIB,
            result: 4 * MIB,
            log: 64 * KIB,
            state: 16 * MIB,
            context_tokens: 2_500,
            idle_prompt_tokens: 4_000,
            idle_turns: 25,
            transfer: 8 * MIB,
            http_time: Duration::from_secs(30),
            notifications: 6,
            runner_calls: 10,
        }
    }
}
