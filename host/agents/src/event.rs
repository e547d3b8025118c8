//! An agent's event, in the same shape for every agent.

use std::path::PathBuf;
use std::sync::Arc;

use hookwell_host::{AbortReason, Event, EventName, Json, McpTool, Mode, ThreadConfig, ToolOutput, ToolRequest};

use crate::fields::Fields;
use crate::output::Pieces;
use crate::{Agent, mentions};

/// The sort of an event, which is known even if the rest cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// A session starts, or a compaction has ended.
    SessionStart,
    /// A prompt was submitted.
    Prompt,
    /// A tool is about to run.
    BeforeTool,
    /// The agent would ask the user about a tool call.
    Permission,
    /// A tool has run.
    AfterTool,
    /// The model has answered.
    Stop,
    /// A turn ended early.
    Abort(AbortReason),
    /// A rarer event.
    Notice(EventName),
    /// A session ends.
    SessionEnd,
    /// Any other event.
    Other,
}

impl Moment {
    /// Whether a guard or rewriter stands at this moment, so that a fault must not let it pass.
    pub fn is_guarded(self) -> bool {
        matches!(self, Self::Prompt | Self::BeforeTool | Self::AfterTool)
    }

    /// Whether a hook's answer can hold anything up at this moment.
    pub fn can_block(self) -> bool {
        self.is_guarded() || matches!(self, Self::Permission | Self::Stop | Self::Notice(EventName::SubagentStop))
    }

    /// Whether the agent gives its model the context of an answer at this moment.
    pub fn takes_context(self, agent: Agent) -> bool {
        matches!(self, Self::SessionStart | Self::Prompt | Self::AfterTool | Self::Notice(EventName::SubagentStart))
            || (self == Self::BeforeTool && agent.facts().hooks.context_before_tool)
    }
}

/// What an agent sent to a hook.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HookEvent {
    /// Whose it is.
    pub agent: Agent,
    /// The agent's name for it.
    pub name: String,
    /// Its sort.
    pub moment: Moment,
    /// The agent's `session_id`.
    pub thread_id: Option<String>,
    /// The agent's id for the turn, if it has them.
    pub turn_id: Option<String>,
    /// The subagent that acts, if any.
    pub subagent_id: Option<String>,
    /// The agent's working folder, which may have left the workspace root.
    pub cwd: Option<PathBuf>,
    /// The thread's transcript.
    pub transcript: Option<PathBuf>,
    /// The model and mode, as far as this event tells.
    pub config: ThreadConfig,
    /// What happened.
    pub kind: EventKind,
    /// As it came, for native hooks.
    pub(crate) payload: Arc<Vec<u8>>,
}

/// What happened. A request's id is empty if the agent gave none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum EventKind {
    /// A session starts, or a compaction has ended.
    SessionStart(Opening),
    /// A prompt was submitted.
    Prompt(hookwell_host::Prompt),
    /// A tool is about to run.
    BeforeTool(ToolRequest),
    /// The agent would ask the user this about a tool call.
    Permission(ToolRequest, String),
    /// A tool has run.
    AfterTool(ToolRequest, Ran),
    /// The model has answered, with this last message.
    Stop(Option<String>),
    /// A turn ended early.
    Abort(AbortReason),
    /// A rarer event.
    Notice(Event),
    /// A session ends.
    SessionEnd,
    /// Any other event.
    Other,
}

/// Why an agent says that a session starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Opening {
    /// A new thread.
    Start,
    /// A new thread, with a copy of another's conversation.
    Fork,
    /// An earlier thread.
    Resume,
    /// The same session goes on after a compaction.
    Compaction,
}

/// What a tool gave back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ran {
    /// Its text, and whether it succeeded.
    pub output: ToolOutput,
    /// Whether the user cut it short.
    pub interrupted: bool,
    /// Whether the agent lets a hook replace this output.
    pub replaceable: bool,
    pub(crate) pieces: Pieces,
}

impl Ran {
    pub(crate) fn new(response: &str, success: bool) -> Self {
        let (pieces, parts) = Pieces::of(response);
        Self { output: ToolOutput::new(parts, success), interrupted: false, replaceable: true, pieces }
    }
}

impl HookEvent {
    /// The event as the agent sent it.
    pub fn payload_text(&self) -> &str {
        str::from_utf8(&self.payload).unwrap_or_default()
    }

    /// Reads the fields that the agents have in common.
    pub(crate) fn new(agent: Agent, name: String, moment: Moment, fields: &Fields<'_>) -> Result<Self, String> {
        let mut config = ThreadConfig::default();
        config.model = fields.text("model");
        config.mode = fields.text("permission_mode").map(|mode| match mode.as_str() {
            "plan" => Mode::Plan,
            "acceptEdits" => Mode::AcceptEdits,
            "bypassPermissions" => Mode::Unrestricted,
            _ => Mode::Default,
        });
        let mut event = Self {
            agent,
            name,
            moment,
            thread_id: fields.text("session_id"),
            turn_id: fields.text("prompt_id").or_else(|| fields.text("turn_id")),
            subagent_id: fields.text("agent_id"),
            cwd: fields.text("cwd").map(PathBuf::from),
            transcript: fields.text("transcript_path").map(PathBuf::from),
            config,
            kind: kind(agent, moment, fields)?,
            payload: Arc::default(),
        };
        agent.dialect().refine(&mut event, fields);
        Ok(event)
    }
}

fn kind(agent: Agent, moment: Moment, fields: &Fields<'_>) -> Result<EventKind, String> {
    let first = |keys: &[&str]| keys.iter().find_map(|key| fields.text(key));
    Ok(match moment {
        Moment::SessionStart => EventKind::SessionStart(match fields.text("source").as_deref() {
            Some("resume") => Opening::Resume,
            Some("fork") => Opening::Fork,
            Some("compact") => Opening::Compaction,
            _ => Opening::Start,
        }),
        Moment::Prompt => EventKind::Prompt(mentions::prompt(
            fields.required("prompt")?,
            fields.text("cwd").unwrap_or_default().as_ref(),
        )),
        Moment::BeforeTool => EventKind::BeforeTool(request(fields)?),
        Moment::Permission => {
            let request = request(fields)?;
            let question = question(&request);
            EventKind::Permission(request, question)
        }
        Moment::AfterTool => {
            let request = request(fields)?;
            let ran = agent.dialect().ran(&request.name, fields);
            EventKind::AfterTool(request, ran)
        }
        Moment::Stop => EventKind::Stop(first(&["last_assistant_message", "prompt_response"])),
        Moment::Abort(reason) => EventKind::Abort(reason),
        Moment::Notice(name) => {
            let mut event = Event::new(name);
            event.detail = first(&["trigger", "notification_type", "agent_type"]);
            event.text = first(&["compact_summary", "message", "last_assistant_message"]);
            EventKind::Notice(event)
        }
        Moment::SessionEnd => EventKind::SessionEnd,
        Moment::Other => EventKind::Other,
    })
}

fn request(fields: &Fields<'_>) -> Result<ToolRequest, String> {
    let input = fields.raw("tool_input").map_or_else(|| serde_json::json!({}).into(), Json::from);
    let mut request =
        ToolRequest::new(fields.text("tool_use_id").unwrap_or_default(), fields.required("tool_name")?, input);
    request.cwd = fields.text("cwd").map(PathBuf::from);
    // Gemini CLI's name for the tool does not show where the server's ends.
    let mcp = fields.object("mcp_context");
    request.mcp = mcp.and_then(|mcp| Some(McpTool::new(&mcp.text("server_name")?, &mcp.text("tool_name")?)));
    Ok(request)
}

/// No agent sends the text of its question, so this says the same.
fn question(request: &ToolRequest) -> String {
    let input = Fields::parse(request.input.as_str()).ok();
    let subject = input.and_then(|input| ["command", "file_path", "url"].iter().find_map(|key| input.text(key)));
    format!("Allow {}: {}?", request.name, subject.as_deref().unwrap_or(request.input.as_str()))
}
