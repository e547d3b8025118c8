//! One module for each agent in `list.rs`.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use hookwell_host::{BoxError, Capabilities, Effects, Json, McpTool, ToolKind, Toolset};
use serde::{Deserialize, Serialize};

use crate::adapter::{Adapter, Spec, variable};

macro_rules! agents {
    ($($variant:ident => $module:ident,)*) => {
        $(mod $module;)*

        /// A coding agent.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "each is an agent's name")]
        pub enum Agent { $($variant),* }

        impl Agent {
            /// Every agent. The first stands in where any would do.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn adapter(self) -> &'static dyn Adapter {
                match self { $(Self::$variant => &$module::$variant),* }
            }
        }
    };
}
include!("list.rs");

impl Agent {
    /// What differs between agents and needs no code.
    pub fn spec(self) -> &'static Spec {
        self.adapter().spec()
    }

    /// The agents of which this is true.
    pub fn those(is_true: fn(&Spec) -> bool) -> Vec<Self> {
        Self::ALL.iter().copied().filter(|agent| is_true(agent.spec())).collect()
    }

    /// Its word on the command line, and to guests.
    pub fn name(self) -> &'static str {
        self.spec().footprint.name
    }

    /// What it obeys in this process's environment, if the user has said that it may ask or not.
    pub fn capabilities(self, may_ask: bool) -> Capabilities {
        let usual = self.adapter().capabilities();
        Capabilities { ask: usual.ask || (may_ask && self.spec().asks_if_allowed), ..usual }
    }

    /// The agent whose shell this process runs in, as far as its variables tell.
    pub fn running_this() -> Option<Self> {
        let is_running =
            |spec: &Spec| spec.shell_variables.iter().chain(&spec.thread_variable).any(|it| variable(it).is_some());
        Self::ALL.iter().copied().find(|agent| is_running(agent.spec()))
    }

    /// The thread id and the call id in the `_meta` of an MCP call, as far as any agent sends them.
    pub fn ids_of_mcp_call(meta: &serde_json::Map<String, serde_json::Value>) -> (Option<&str>, Option<&str>) {
        let first =
            |key: fn(&Spec) -> Option<&str>| Self::ALL.iter().find_map(|it| meta.get(key(it.spec())?)?.as_str());
        (first(|spec| spec.mcp_thread_key), first(|spec| spec.mcp_call_key))
    }
}

impl Toolset for Agent {
    fn kind(&self, tool: &str) -> ToolKind {
        self.spec().tools.kind(tool)
    }

    fn effects(&self, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        self.spec().tools.effects(tool, input)
    }

    fn effects_in(&self, folder: &Path, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        self.spec().tools.effects_in(folder, tool, input)
    }

    fn mcp_tool(&self, tool: &str) -> Option<McpTool> {
        self.spec().tools.mcp_tool(tool)
    }

    fn guess(&self, tool: &str, input: &Json) -> Option<(ToolKind, Effects)> {
        self.spec().tools.guess(tool, input)
    }
}

impl fmt::Display for Agent {
    /// Its product name.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spec().title)
    }
}

/// A name that is no agent's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown agent {0:?}")]
pub struct UnknownAgent(String);

impl FromStr for Agent {
    type Err = UnknownAgent;

    fn from_str(name: &str) -> Result<Self, UnknownAgent> {
        Self::ALL.iter().copied().find(|agent| agent.name() == name).ok_or_else(|| UnknownAgent(name.into()))
    }
}
