//! One tool call.

use std::sync::Arc;

use futures_util::future::join_all;

use super::ScopeError;
use super::ledger::{Core, Key, TurnEnd};
use crate::hooks::{Hooked, Occasion};
use crate::{
    AbortReason, Fragment, Json, Objection, Outcome, OutputChange, Reply, Ruling, RunError, ToolOutput, ToolRequest,
    Verdict,
};

/// Whether a tool call may run. Only the first case gives you the input to run it with.
/// It gains no case, as none may be passed over.
#[must_use]
pub enum Admission {
    /// It may.
    Run(RunningTool),
    /// The user must decide. Where nobody can be asked, refuse.
    Ask(Question),
    /// It may not, and has finished as blocked. Tell the model why.
    Blocked(Objection),
    /// It may not, and the turn has ended.
    TurnOver(Objection),
}

/// A tool call that waits for the user. If it is dropped, the call finishes as aborted.
#[must_use]
pub struct Question {
    tool: RunningTool,
    objection: Option<Objection>,
}

/// A tool call that may run. It finishes exactly once: by one of the functions
/// that take `self`, or as aborted when it is dropped or its turn ends.
#[must_use = "a call that is dropped is aborted"]
pub struct RunningTool {
    core: Arc<Core>,
    turn: Key,
    key: Key,
    request: ToolRequest,
    started: bool,
    guard_asked: bool,
    hook_allowed: bool,
}

/// What the model should get after a tool call.
#[derive(Clone, Debug)]
#[must_use]
#[non_exhaustive]
pub struct Completion {
    /// The output, as rewritten or withheld.
    pub output: ToolOutput,
    /// What happened to it.
    pub change: OutputChange,
    /// What native hooks and extensions add to the prompt.
    pub context: Vec<Fragment>,
    /// Why a native hook has ended the turn, if one has.
    pub halt: Option<Objection>,
}

fn turn_over() -> Admission {
    Admission::TurnOver(Objection::of_host("The turn has ended."))
}

impl Question {
    /// Why an extension wants the user asked. `None` if only the agent does.
    pub fn objection(&self) -> Option<&Objection> {
        self.objection.as_ref()
    }

    /// The call as rewritten, which is what to show the user.
    pub fn request(&self) -> &ToolRequest {
        &self.tool.request
    }

    /// The user allowed it. Fails if the turn has ended meanwhile.
    pub async fn allow(self) -> Result<RunningTool, ScopeError> {
        match self.tool.start().await {
            Admission::Run(tool) => Ok(tool),
            _ => Err(ScopeError::Ended),
        }
    }

    /// The user refused it, or could not be asked. It finishes as blocked.
    pub async fn refuse(self) {
        self.tool.finish(Outcome::Blocked).await;
    }
}

impl RunningTool {
    pub(super) async fn admit(core: Arc<Core>, turn: Key, request: ToolRequest) -> Admission {
        let Some(gates) = core.settled_gates_of(turn).await else { return turn_over() };
        let Some(key) = core.open_call(turn, gates.tool_run(&request)) else { return turn_over() };
        let mut tool = Self { core, turn, key, request, started: false, guard_asked: false, hook_allowed: false };
        let Hooked { verdict, allowed, halt, context, .. } = gates.before_tool_in_full(&mut tool.request).await;
        tool.core.keep_context(context);
        tool.hook_allowed = allowed;
        if let Some(objection) = halt {
            return tool.end_turn(objection).await;
        }
        match verdict {
            Verdict::Pass => tool.start().await,
            Verdict::Ask(objection) => {
                tool.guard_asked = true;
                Admission::Ask(Question { tool, objection: Some(objection) })
            }
            Verdict::Deny(objection) => {
                tool.finish(Outcome::Blocked).await;
                Admission::Blocked(objection)
            }
        }
    }

    async fn start(mut self) -> Admission {
        if !std::mem::replace(&mut self.started, true)
            && let Some(started) = self.core.start_call(self.key)
        {
            started.await;
        }
        if self.core.gates_of(self.turn).is_some() { Admission::Run(self) } else { turn_over() }
    }

    /// The input to run the tool with: the model's, as rewritten.
    pub fn input(&self) -> &Json {
        &self.request.input
    }

    /// Call this where the agent's own rules would ask the user `prompt`.
    /// Native hooks and extensions may answer in the user's place, for this one call.
    pub async fn seek_approval(mut self, prompt: &str) -> Admission {
        let Some(gates) = self.core.gates_of(self.turn) else { return turn_over() };
        if self.hook_allowed {
            return self.start().await;
        }
        match gates.review(&mut self.request, prompt, self.guard_asked).await {
            Ruling::Allow => self.start().await,
            Ruling::Ask(objection) => Admission::Ask(Question { tool: self, objection }),
            Ruling::Deny(objection) => {
                self.finish(Outcome::Blocked).await;
                Admission::Blocked(objection)
            }
            Ruling::Abort(objection) => self.end_turn(objection).await,
        }
    }

    async fn end_turn(self, objection: Objection) -> Admission {
        let blocked = self.core.finish_call(self.key, Outcome::Blocked);
        let aborted = self.core.end_turn(self.turn, TurnEnd::Abort(AbortReason::Interrupted));
        join_all([blocked, aborted].into_iter().flatten()).await;
        Admission::TurnOver(objection)
    }

    /// Runs the call, if it is for one of [`Thread::tools`](crate::Thread::tools).
    /// Pass the reply to [`complete`](Self::complete), as any other tool's output.
    pub async fn run_extension_tool(&self) -> Result<Reply, RunError> {
        let gates = self.core.gates_of(self.turn);
        let gates = gates.ok_or_else(|| RunError::Failed(Objection::of_host("The turn has ended.")))?;
        gates.run_tool(&self.request.name, self.input()).await
    }

    /// The handler ran to its end. Give the model what this returns, not `output`.
    pub async fn complete(self, mut output: ToolOutput) -> Completion {
        self.finish(Outcome::Completed { success: output.success }).await;
        // An output that comes after the turn's end is rewritten all the same, as it may still be shown or stored.
        let gates = self.core.gates_of(self.turn).unwrap_or_else(|| self.core.host.gates(self.core.place()));
        let mut hooked = gates.hooks(Occasion::AfterTool(&self.request, &output)).await;
        let replaced = hooked.output.take().map(|parts| output.parts = parts).is_some();
        let change = match gates.rewrite_output(&self.request, &mut output).await {
            OutputChange::Kept if replaced => OutputChange::Rewritten,
            change => change,
        };
        let context = match self.core.gates_of(self.turn) {
            Some(gates) => {
                if let Verdict::Deny(Objection { hook: Some(hook), reason, .. }) = &hooked.verdict {
                    hooked.context.push(Fragment::of_hook(hook, reason));
                }
                self.core.keep_context(hooked.context);
                self.core.with_kept_context(&gates, gates.context_after_tool(&self.request, &output).await)
            }
            None => Vec::new(),
        };
        if hooked.halt.is_some()
            && let Some(aborted) = self.core.end_turn(self.turn, TurnEnd::Abort(AbortReason::Interrupted))
        {
            aborted.await;
        }
        Completion { output, change, context, halt: hooked.halt }
    }

    /// The agent could not carry the call out, before its handler ran or after.
    pub async fn fail(self, handler_ran: bool) {
        self.finish(Outcome::Failed { handler_ran }).await;
    }

    /// The agent's own rules refused the call.
    pub async fn block(self) {
        self.finish(Outcome::Blocked).await;
    }

    async fn finish(&self, outcome: Outcome) {
        if let Some(finished) = self.core.finish_call(self.key, outcome) {
            finished.await;
        }
    }
}

impl Drop for RunningTool {
    fn drop(&mut self) {
        self.core.finish_call(self.key, Outcome::Aborted);
    }
}
