//! The settings of `hookwell.toml`, which describes each.

use serde::Deserialize;

/// A model that cannot end its goal would be sent back to work, only to be denied again.
/// An agent may have to load an MCP tool with ToolSearch before it can call it.
const GOAL_TOOLS: [&str; 4] = ["goal_status", "goal_complete", "goal_block", "ToolSearch"];

#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) hard_limit: u64,
    pub(crate) warn_limit: Option<u64>,
    pub(crate) count: Count,
    pub(crate) allow_tools: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Count {
    Uncached,
    All,
    Output,
}

impl Settings {
    /// The warning limit and the hard limit, each if it is on.
    pub(crate) fn limits(&self) -> [Option<u64>; 2] {
        let warn_limit = self.warn_limit.unwrap_or(self.hard_limit - self.hard_limit / 5);
        [warn_limit, self.hard_limit].map(|limit| (limit > 0).then_some(limit))
    }

    /// Whether a tool may run past the hard limit. An extension's tool needs only one name, whatever the agent.
    pub(crate) fn allows(&self, tool: &str) -> bool {
        let short = ["mcp__hookwell__", "mcp_hookwell_"].iter().find_map(|it| tool.strip_prefix(it)).unwrap_or(tool);
        GOAL_TOOLS.contains(&short) || self.allow_tools.iter().any(|allowed| allowed == tool || allowed == short)
    }
}
