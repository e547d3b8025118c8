//! `tool-lifecycle`: all run, and none gets a payload.

use serde::{Deserialize, Serialize};

use super::Gates;
use super::dispatch::Gate;
use crate::native::{Call, async_trait};
use crate::{Contributor, Failure, Source, ToolKind, ToolRequest};

/// Follows tool calls. Each function does nothing by default.
#[async_trait]
pub trait ToolLifecycle: Send + Sync {
    /// The guards let the call through.
    async fn tool_start(&self, _call: &Call, _run: &ToolRun) -> Result<(), Failure> {
        Ok(())
    }

    /// Called exactly once for every call, even one that never started.
    async fn tool_finish(&self, _call: &Call, _run: &ToolRun, _outcome: ToolOutcome) -> Result<(), Failure> {
        Ok(())
    }
}

/// A tool call without its payload, from [`Gates::tool_run`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolRun {
    /// Unique within the thread.
    pub id: String,
    /// The agent's own name for the tool.
    pub name: String,
    /// What sort of work the tool does.
    pub kind: ToolKind,
    /// Where the call came from.
    pub source: Source,
}

/// How a tool call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ToolOutcome {
    /// The handler ran to its end.
    Completed {
        /// False if the tool reported a failure.
        success: bool,
    },
    /// A guard, an approval or the user refused it.
    Blocked,
    /// The agent could not carry it out.
    Failed {
        /// Whether that happened in or after the tool's handler.
        handler_ran: bool,
    },
    /// It was cancelled, or its end was never reported.
    Aborted,
}

impl Default for ToolRun {
    fn default() -> Self {
        Self { id: String::new(), name: String::new(), kind: ToolKind::Other, source: Source::Direct }
    }
}

fn gate<'a>(function: &'static str, run: &'a ToolRun) -> Gate<'a> {
    Gate::new(Contributor::ToolLifecycle, function).about(&run.name, run.kind)
}

impl Gates {
    /// The part of a request that [`tool_start`](Self::tool_start) and [`tool_finish`](Self::tool_finish) need.
    pub fn tool_run(&self, request: &ToolRequest) -> ToolRun {
        ToolRun { id: request.id.clone(), name: request.name.clone(), kind: self.kind(request), source: request.source }
    }

    /// The guards let a call through.
    pub async fn tool_start(&self, run: &ToolRun) {
        self.tell(gate("start", run), |call| async move { call.tool_lifecycle().tool_start(&call, run).await }).await;
    }

    /// A call has ended, whether or not it started.
    pub async fn tool_finish(&self, run: &ToolRun, outcome: ToolOutcome) {
        let finish = |call: Call| async move { call.tool_lifecycle().tool_finish(&call, run, outcome).await };
        self.tell(gate("finish", run), finish).await;
    }
}
