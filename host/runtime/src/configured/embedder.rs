//! The agent that embeds Hookwell: its name and its tools.

use std::path::Path;
use std::sync::Arc;

use hookwell_agents::{Agent, ToolSpec, Tools};
use hookwell_host::{BoxError, Effects, Host, HostBuilder, Json, McpTool, ToolKind, Toolset};

#[derive(Clone)]
pub struct Embedder {
    pub(crate) name: String,
    described: Arc<Tools<Vec<ToolSpec>>>,
    /// The agent that it is built on, whose tools it has too.
    base: Option<Agent>,
}

impl Embedder {
    pub(crate) fn new(name: String, tools: Vec<ToolSpec>) -> Self {
        Self { name, described: Tools::new(tools).into(), base: None }
    }

    pub(crate) fn built_on(&self, agent: Agent) -> Self {
        Self { base: Some(agent), ..self.clone() }
    }

    pub(crate) fn host(&self) -> HostBuilder {
        Host::builder(&self.name, self.clone())
    }

    fn with(&self, tool: &str) -> &dyn Toolset {
        match &self.base {
            Some(agent) if !self.described.has(tool) => agent,
            _ => &*self.described,
        }
    }
}

impl Toolset for Embedder {
    fn kind(&self, tool: &str) -> ToolKind {
        self.with(tool).kind(tool)
    }

    fn effects(&self, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        self.with(tool).effects(tool, input)
    }

    fn effects_in(&self, folder: &Path, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        self.with(tool).effects_in(folder, tool, input)
    }

    fn mcp_tool(&self, tool: &str) -> Option<McpTool> {
        self.with(tool).mcp_tool(tool)
    }

    fn guess(&self, tool: &str, input: &Json) -> Option<(ToolKind, Effects)> {
        self.with(tool).guess(tool, input)
    }
}
