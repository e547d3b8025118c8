//! What one extension may use.

use std::time::Duration;

use crate::with_defaults;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// How tokens are estimated, for every limit that is given in them.
pub(crate) const BYTES_PER_TOKEN: usize = 4;

with_defaults! {
    /// The limits of one extension. Sizes are in bytes.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Limits {
        /// What the guest may compute and sleep at a gate. Default: 1 s.
        pub time: Duration = Duration::from_secs(1),
        /// The same for a tool, a command or a stop check. Default: 30 s.
        pub tool_time: Duration = Duration::from_secs(30),
        /// Memory, summed over memories and tables. Default: 128 MiB.
        pub memory: usize = 128 * MIB,
        /// How much larger than its input a result may be. It also bounds the
        /// arguments of each call to an import, together. Default: 4 MiB.
        pub result: usize = 4 * MIB,
        /// Log output and messages in one call; the rest is dropped. Default: 64 KiB.
        pub log: usize = 64 * KIB,
        /// All of the extension's state. Default: 16 MiB.
        pub state: usize = 16 * MIB,
        /// Context at one gate, in tokens. Default: 2,500.
        pub context_tokens: usize = 2_500,
        /// An idle turn's prompt, in tokens. Default: 4,000.
        pub idle_prompt_tokens: usize = 4_000,
        /// Idle turns in a row after which this extension starts no more. Default: 25.
        pub idle_turns: u32 = 25,
        /// How often in a row its stop check may send the model back. Default: 3.
        pub retries: u32 = 3,
        /// A file that it reads, each stream of a command, and an HTTP response. One
        /// call may write four times as much. Default: 8 MiB.
        pub transfer: usize = 8 * MIB,
        /// One HTTP request, with its redirects. Default: 30 s.
        pub http_time: Duration = Duration::from_secs(30),
        /// Notifications in a minute. Default: 6.
        pub notifications: u32 = 6,
        /// Calls to runners in one thread. Default: 10.
        pub runner_calls: u32 = 10,
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULTS
    }
}
