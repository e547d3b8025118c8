//! An event, in the same shape for every agent.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{AbortReason, Event, EventName, Prompt, ThreadConfig, ToolOutcome, ToolOutput, ToolRequest, Usage};

/// Something that happens in an agent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentEvent {
    /// The conversation. Without one, guards work, but no lifecycle is followed.
    pub thread_id: Option<String>,
    /// The session, for an agent in which several threads share one. `SessionEnd` then only stops the thread, and
    /// the session's state stays until [`Gates::session_end`](crate::Gates::session_end). Default: the thread's own.
    #[serde(default)]
    pub session_id: Option<String>,
    /// The agent's id for the turn, if it has them.
    pub turn_id: Option<String>,
    /// The subagent that acts, if any.
    pub subagent_id: Option<String>,
    /// The folder in which the agent started. Default: `cwd` at the thread's first event.
    pub workspace: Option<PathBuf>,
    /// The folder in which the agent is now.
    pub cwd: Option<PathBuf>,
    /// The model and the mode. One that is not given stays as it was.
    pub config: ThreadConfig,
    /// What happens.
    pub kind: EventKind,
}

/// What happens. A request's id may be empty: the call is then known by its tool and its input.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EventKind {
    /// A session starts, or a compaction has ended.
    SessionStart(Opening),
    /// A prompt was submitted.
    Prompt(Prompt),
    /// A tool is about to run.
    BeforeTool(ToolRequest),
    /// The agent would ask the user this question about a tool call.
    Permission(ToolRequest, String),
    /// A tool has run.
    AfterTool(ToolRequest, ToolResult),
    /// A call has ended with no output: the user refused it, say.
    ToolEnded(ToolRequest, ToolOutcome),
    /// The model has used tokens.
    Usage(Usage),
    /// The model has answered, with this last message.
    Stop(Option<String>),
    /// No turn runs. Only for an agent without [`Capabilities::idles_at_stop`](crate::Capabilities::idles_at_stop).
    Idle,
    /// A turn ended early.
    Abort(AbortReason),
    /// A rarer event.
    Notice(Event),
    /// A session ends.
    SessionEnd,
    /// Anything else. It can still tell of a new model or mode.
    Other,
}

/// The type of an event, which is known even if the rest cannot be read. Each case is that of [`EventKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`EventKind` describes each")]
pub enum EventType {
    SessionStart,
    Prompt,
    BeforeTool,
    Permission,
    AfterTool,
    Stop,
    Abort(AbortReason),
    Notice(EventName),
    SessionEnd,
    Other,
}

/// Why a session starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolResult {
    /// Its text, and whether it succeeded.
    pub output: ToolOutput,
    /// Whether the user cut it short.
    pub interrupted: bool,
    /// Whether the agent lets a hook replace this output.
    pub replaceable: bool,
}

impl From<ToolOutput> for ToolResult {
    fn from(output: ToolOutput) -> Self {
        Self { output, interrupted: false, replaceable: true }
    }
}

impl From<EventKind> for AgentEvent {
    fn from(kind: EventKind) -> Self {
        let (thread_id, session_id, turn_id, subagent_id, workspace, cwd, config) = Default::default();
        Self { thread_id, session_id, turn_id, subagent_id, workspace, cwd, config, kind }
    }
}

impl AgentEvent {
    /// An event in this thread, of an agent that started in this folder.
    pub fn new(thread_id: impl Into<String>, workspace: impl Into<PathBuf>, kind: EventKind) -> Self {
        Self { thread_id: Some(thread_id.into()), workspace: Some(workspace.into()), ..kind.into() }
    }
}

impl EventKind {
    /// Its type.
    pub fn event_type(&self) -> EventType {
        match self {
            Self::SessionStart(_) => EventType::SessionStart,
            Self::Prompt(_) => EventType::Prompt,
            Self::BeforeTool(_) => EventType::BeforeTool,
            Self::Permission(..) => EventType::Permission,
            Self::AfterTool(..) => EventType::AfterTool,
            Self::Stop(_) => EventType::Stop,
            Self::Abort(reason) => EventType::Abort(*reason),
            Self::Notice(notice) => EventType::Notice(notice.name),
            Self::SessionEnd => EventType::SessionEnd,
            Self::ToolEnded(..) | Self::Usage(_) | Self::Idle | Self::Other => EventType::Other,
        }
    }

    /// The tool call that it is about, if any.
    pub fn request(&self) -> Option<&ToolRequest> {
        match self {
            Self::BeforeTool(it) | Self::Permission(it, _) | Self::AfterTool(it, _) | Self::ToolEnded(it, _) => {
                Some(it)
            }
            _ => None,
        }
    }
}

impl EventType {
    /// Whether a guard or rewriter stands here, so that a fault must not let the event pass.
    pub fn is_guarded(self) -> bool {
        matches!(self, Self::Prompt | Self::BeforeTool | Self::AfterTool)
    }

    /// Whether an answer can hold anything up here.
    pub fn can_block(self) -> bool {
        self.is_guarded() || matches!(self, Self::Permission | Self::Stop | Self::Notice(EventName::SubagentStop))
    }
}
