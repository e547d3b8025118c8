//! The contract's open sets of strings, as enums.

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$case_doc:meta])* $case:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$case_doc])* #[doc = concat!("`", $word, "`")] $case,)+
            /// Any other word, such as one from a newer host.
            Other(String),
        }

        impl $name {
            /// The contract's word.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$case => $word,)+
                    Self::Other(word) => word,
                }
            }
        }

        impl From<String> for $name {
            fn from(word: String) -> Self {
                match word.as_str() {
                    $($word => Self::$case,)+
                    _ => Self::Other(word),
                }
            }
        }
    };
}

words! {
    /// What sort of work a tool does. The kind `other` is `Other("other")`.
    ToolKind { Shell = "shell", Read = "read", Write = "write", Search = "search", Fetch = "fetch", Mcp = "mcp", }
}

words! {
    /// What happens to a file.
    Access { Read = "read", Write = "write", Delete = "delete", }
}

words! {
    /// How freely the agent may act.
    Mode { Default = "default", Plan = "plan", AcceptEdits = "accept-edits", Unrestricted = "unrestricted", }
}

words! {
    /// Where a tool call came from.
    Source {
        Direct = "direct",
        /// From code that the model wrote:
        Code = "code",
    }
}

words! {
    /// Why a turn did not reach its end.
    AbortReason { Interrupted = "interrupted", Replaced = "replaced", OutOfBudget = "out-of-budget", Error = "error", }
}

words! {
    /// When context is asked for.
    MomentName {
        /// On resume too:
        ThreadStart = "thread-start",
        /// After one:
        Compaction = "compaction",
        TurnStart = "turn-start",
        AfterTool = "after-tool",
    }
}

words! {
    /// Where in the prompt a fragment goes. All but `UserContext` need the grant `context:developer`.
    Slot {
        DeveloperPolicy = "developer-policy",
        DeveloperCapabilities = "developer-capabilities",
        UserContext = "user-context",
        /// A message of its own:
        DeveloperMessage = "developer-message",
    }
}

words! {
    /// What a piece of a conversation is.
    ItemKind {
        Message = "message",
        Reasoning = "reasoning",
        Plan = "plan",
        UserMessage = "user-message",
        DeveloperMessage = "developer-message",
    }
}

words! {
    /// What a rarer event is.
    EventName {
        BeforeCompaction = "before-compaction",
        Compaction = "compaction",
        Notification = "notification",
        SubagentStart = "subagent-start",
        SubagentStop = "subagent-stop",
    }
}

words! {
    /// What an entry of the workspace is.
    EntryKind { File = "file", Folder = "folder", Link = "link", }
}

words! {
    /// How a notification reaches the user.
    Channel {
        Desktop = "desktop",
        /// The terminal's:
        Bell = "bell",
    }
}

words! {
    /// Whether a runner gave an answer.
    Status {
        Completed = "completed",
        Unverified = "unverified",
        Unavailable = "unavailable",
        Failed = "failed",
        Timeout = "timeout",
        Cancelled = "cancelled",
    }
}

words! {
    /// What a review found.
    Verdict { Clean = "clean", Findings = "findings", Unverified = "unverified", Unavailable = "unavailable", }
}
