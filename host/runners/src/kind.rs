//! The runners that there are, and what each can see.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A way to reach a reviewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// `claude -p`.
    ClaudeCli,
    /// `codex exec`.
    CodexCli,
    /// Anthropic's or OpenAI's API.
    Api,
    /// A file that the agent's own subagent wrote.
    HostSubagent,
}

/// How much of the repository a reviewer can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Access {
    /// It can read files, and change none.
    ReadOnly,
    /// It sees only the prompt.
    None,
    /// Whatever the agent that started it allowed.
    Host,
}

/// What a runner's review is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Capabilities {
    /// What the reviewer can see.
    pub repository: Access,
    /// Whether Hookwell asks the model itself, and so knows that it was asked.
    pub executes_here: bool,
    /// The words for this kind of review.
    pub label: &'static str,
}

impl Kind {
    /// Every runner.
    pub const ALL: &[Self] = &[Self::ClaudeCli, Self::CodexCli, Self::Api, Self::HostSubagent];

    /// Whether it takes a limit on its turns.
    pub fn limits_turns(self) -> bool {
        self == Self::ClaudeCli
    }

    /// Its word in the config, in grants and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCli => "claude-cli",
            Self::CodexCli => "codex-cli",
            Self::Api => "api",
            Self::HostSubagent => "host-subagent",
        }
    }

    /// What it can see, and who runs it.
    pub fn capabilities(self) -> Capabilities {
        let (repository, label) = match self {
            Self::ClaudeCli | Self::CodexCli => (Access::ReadOnly, "repository review"),
            Self::Api => (Access::None, "supplied-input review"),
            Self::HostSubagent => (Access::Host, "host-dispatched review"),
        };
        Capabilities { repository, executes_here: self != Self::HostSubagent, label }
    }
}

/// A name that is no runner's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown runner {0:?}")]
pub struct UnknownKind(String);

impl FromStr for Kind {
    type Err = UnknownKind;

    fn from_str(name: &str) -> Result<Self, UnknownKind> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name).ok_or_else(|| UnknownKind(name.into()))
    }
}
