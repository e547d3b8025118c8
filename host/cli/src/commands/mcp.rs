//! `hookwell mcp`: serves extensions' tools, each call with its own thread's state.

use std::sync::Arc;

use anyhow::Result;
use hookwell_agents::Agent;
use hookwell_host::{Json, OpenCall, Place, Reply, ToolRequest};
use hookwell_runtime::{ConfiguredHost, Dirs, Entry, HostOptions, ThreadRecord, threads};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams, GetPromptResponse,
    GetPromptResult, Implementation, ListPromptsResult, ListToolsResult, PaginatedRequestParams, Prompt, PromptMessage,
    Role, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Map, Value};

/// Some agents report a server that offers nothing as broken, and the default guards have no tools.
/// Unlike a tool or a resource, a prompt costs the model nothing until the user picks it.
const PROMPT: &str = "hookwell";
const PROMPT_DESCRIPTION: &str = "Tell the model that Hookwell checks its tool calls";
const PROMPT_TEXT: &str = "Hookwell's extensions check your tool calls. If one is denied, follow the reason that you \
                           are given, or ask me. Do not look for a way around it.";

pub(super) async fn run(dirs: Dirs) -> Result<()> {
    Server { dirs }.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}

/// It outlives changes to the config, so it loads that anew for each request.
struct Server {
    dirs: Dirs,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_prompts().enable_tools().build())
            .with_server_info(Implementation::new("hookwell", env!("CARGO_PKG_VERSION")))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(vec![Prompt::new(PROMPT, Some(PROMPT_DESCRIPTION), None)]))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        if request.name != PROMPT {
            return Err(ErrorData::invalid_params(format!("the only prompt is `{PROMPT}`"), None));
        }
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, PROMPT_TEXT)]).into())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.tools().await.map_err(|error| ErrorData::internal_error(format!("{error:#}"), None))?;
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let input = Value::Object(request.arguments.unwrap_or_default()).into();
        let reply = tokio::select! {
            reply = self.call(&request.name, &input, &context.meta) => reply,
            () = context.ct.cancelled() => Ok(Reply::new("The call was cancelled.", false)),
        };
        let reply = reply.unwrap_or_else(|error| Reply::new(format!("{error:#}"), false));
        let content = vec![ContentBlock::text(reply.text)];
        Ok(if reply.success { CallToolResult::success(content) } else { CallToolResult::error(content) }.into())
    }
}

impl Server {
    async fn tools(&self) -> Result<Vec<Tool>> {
        let gates = ConfiguredHost::load(&self.dirs, HostOptions::live(None))?.gates(Place::new("."));
        let (tools, (mut failures, _)) = (gates.tools().await, gates.take_recorded());
        failures.retain(|report| report.failure.is_some());
        if !failures.is_empty() {
            Entry::new("mcp", "pass").append(&self.dirs, &failures, &[]);
        }
        let tool = |tool: hookwell_host::Tool| {
            let schema: Map<String, Value> = tool.input_schema.parse()?;
            Ok(Tool::new(tool.name, tool.description, Arc::new(schema))
                .annotate(ToolAnnotations::new().read_only(tool.read_only)))
        };
        tools.into_iter().map(tool).collect()
    }

    async fn call(&self, tool: &str, input: &Json, meta: &Map<String, Value>) -> Result<Reply> {
        let record = self.caller(tool, input, meta)?;
        let subagent = record.as_ref().and_then(|record| {
            let id = Agent::ids_of_mcp_call(meta).1.unwrap_or_default();
            record.state.open_call(&ToolRequest::new(id, name_in(record, tool)?, input.clone()))?.subagent.clone()
        });
        let configured = ConfiguredHost::for_thread(&self.dirs, record.as_ref())?;
        Ok(configured.run_tool(record.as_ref(), subagent, tool, input).await)
    }

    /// The thread that made a call. MCP does not say, but the hook saw the same
    /// call just before. With any doubt there is no thread, and never a guess.
    fn caller(&self, tool: &str, input: &Json, meta: &Map<String, Value>) -> Result<Option<ThreadRecord>> {
        let (thread_id, call_id) = Agent::ids_of_mcp_call(meta);
        if let Some(id) = thread_id {
            let found = Agent::ALL.iter().find_map(|agent| threads::read(&self.dirs, agent.name(), id).transpose());
            return Ok(found.transpose()?);
        }
        let has_call =
            |record: &ThreadRecord| call_id.is_none_or(|id| record.state.open_calls.iter().any(|it| it.key == id));
        let (open, input) = (threads::open(&self.dirs).filter(has_call), input.fingerprint());
        // A call id settles it, even if the agent changed the input on the way.
        let likeness = |record: &ThreadRecord| {
            let is_alike =
                |call: &&OpenCall| Some(&call.run.name) == name_in(record, tool).as_ref() && call.input == input;
            let alike = record.state.open_calls.iter().filter(is_alike);
            alike.map(|call| call.process_group == threads::process_group()).max().or(call_id.map(|_| false))
        };
        let mut alike: Vec<_> = open.filter_map(|record| Some((likeness(&record)?, record))).collect();
        if alike.iter().any(|(same_group, _)| *same_group) {
            alike.retain(|(same_group, _)| *same_group);
        }
        Ok(alike.pop().filter(|_| alike.is_empty()).map(|(_, record)| record))
    }
}

/// What a thread's agent calls an extension's tool.
fn name_in(thread: &ThreadRecord, tool: &str) -> Option<String> {
    Some(thread.about.agent.parse::<Agent>().ok()?.spec().tools.extension_tool(tool))
}
