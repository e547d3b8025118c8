//! The contract's sets of strings, as enums.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A word that is not in its set.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {set} {word:?}; expected one of: {expected}")]
pub struct UnknownWord {
    pub(crate) set: &'static str,
    pub(crate) word: String,
    pub(crate) expected: String,
}

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident, $set:literal { $($(#[$case_doc:meta])* $case:ident = $word:literal,)+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$case_doc])* #[doc = concat!("`", $word, "`")] #[serde(rename = $word)] $case,)+
        }

        impl $name {
            /// Every case.
            pub const ALL: &[Self] = &[$(Self::$case),+];

            /// The contract's word.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$case => $word,)+
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl FromStr for $name {
            type Err = UnknownWord;

            fn from_str(word: &str) -> Result<Self, UnknownWord> {
                match word {
                    $($word => Ok(Self::$case),)+
                    _ => Err(UnknownWord { set: $set, word: word.into(), expected: [$($word),+].join(", ") }),
                }
            }
        }
    )+};
}

words! {
    /// One exported interface of the contract.
    Contributor, "contributor" {
        Guard = "guard",
        PromptGuard = "prompt-guard",
        Rewriter = "rewriter",
        OutputRewriter = "output-rewriter",
        Approval = "approval",
        ThreadLifecycle = "thread-lifecycle",
        TurnLifecycle = "turn-lifecycle",
        ToolLifecycle = "tool-lifecycle",
        Context = "context",
        Config = "config",
        TokenUsage = "token-usage",
        Tools = "tools",
        TurnItem = "turn-item",
        IdleTurn = "idle-turn",
        StopCheck = "stop-check",
        Events = "events",
        Commands = "commands",
    }

    /// What sort of work a tool does.
    ToolKind, "tool kind" {
        Shell = "shell",
        Read = "read",
        Write = "write",
        Search = "search",
        Fetch = "fetch",
        Mcp = "mcp",
        Other = "other",
    }

    /// What happens to a file.
    Access, "access" { Read = "read", Write = "write", Delete = "delete", }

    /// How freely the agent may act.
    Mode, "mode" { Default = "default", Plan = "plan", AcceptEdits = "accept-edits", Unrestricted = "unrestricted", }

    /// Where a tool call came from.
    Source, "source" {
        Direct = "direct",
        /// From code that the model wrote:
        Code = "code",
    }

    /// Why a turn did not reach its end.
    AbortReason, "reason" {
        Interrupted = "interrupted",
        Replaced = "replaced",
        OutOfBudget = "out-of-budget",
        Error = "error",
    }

    /// Where in the prompt a fragment goes.
    Slot, "slot" {
        DeveloperPolicy = "developer-policy",
        DeveloperCapabilities = "developer-capabilities",
        UserContext = "user-context",
        /// A message of its own:
        DeveloperMessage = "developer-message",
    }

    /// What a piece of a conversation is.
    ItemKind, "item kind" {
        Message = "message",
        Reasoning = "reasoning",
        Plan = "plan",
        UserMessage = "user-message",
        DeveloperMessage = "developer-message",
    }

    /// What a rarer event is.
    EventName, "event" {
        /// The conversation is about to be summarised:
        BeforeCompaction = "before-compaction",
        /// It has been:
        Compaction = "compaction",
        Notification = "notification",
        SubagentStart = "subagent-start",
        SubagentStop = "subagent-stop",
    }

    /// When context is asked for.
    MomentName, "moment" {
        ThreadStart = "thread-start",
        Compaction = "compaction",
        TurnStart = "turn-start",
        AfterTool = "after-tool",
    }

    /// How long a value of state lasts, and which calls share it.
    Scope, "scope" { Turn = "turn", Thread = "thread", Session = "session", Project = "project", User = "user", }

    /// What the failure of a guard or rewriter means.
    OnFailure, "failure policy" {
        /// The call or prompt is denied, or the output withheld:
        Deny = "deny",
        /// As if the extension had no objection:
        Pass = "pass",
    }
}

impl Contributor {
    /// Whether its failure denies or withholds, unless the user says otherwise.
    pub fn is_guarding(self) -> bool {
        matches!(self, Self::Guard | Self::PromptGuard | Self::Rewriter | Self::OutputRewriter)
    }
}
