//! One tool call.

use std::sync::Arc;

use futures_util::future::join;

use super::ScopeError;
use super::ledger::{Core, TurnEnd, Within, new_key};
use super::queue::Promised;
use crate::thread::state::OpenCall;
use crate::{
    AbortReason, Action, Capabilities, Fragment, Json, Objection, OutputChange, Pipeline, Reply, Response, RunError,
    ToolOutcome, ToolOutput, ToolRequest,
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
    turn: String,
    key: String,
    request: ToolRequest,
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
        self.tool.finish(ToolOutcome::Blocked).await;
    }
}

impl RunningTool {
    pub(super) async fn admit(core: Arc<Core>, turn: String, request: ToolRequest) -> Admission {
        let Some(gates) = core.settled_gates_of(&turn).await else { return turn_over() };
        // It is entered first, so that it finishes even if this future is dropped while guards judge it.
        let (key, run) = (new_key().to_string(), gates.tool_run(&request));
        let call = OpenCall { key: key.clone(), run, ..OpenCall::default() };
        core.change(Some(&turn), |state| state.open_calls.push(call));
        let mut tool = Self { core, turn, key, request, guard_asked: false, hook_allowed: false };
        let mut turn = Within(&tool.core, Some(&tool.turn));
        let mut pipeline = Pipeline::new(&mut turn, Capabilities::ALL);
        pipeline.judge_call(&mut tool.request).await;
        pipeline.settle_call(&tool.key, None).await;
        let Response { action, objection, halt, context, .. } = pipeline.response;
        tool.core.keep_context(context);
        (tool.guard_asked, tool.hook_allowed) = (action == Action::Ask, action == Action::Allow);
        match (halt, objection) {
            (Some(objection), _) => tool.end_turn(objection).await,
            (None, Some(objection)) if action == Action::Deny => Admission::Blocked(objection),
            (None, objection @ Some(_)) => Admission::Ask(Question { tool, objection }),
            (None, None) => tool.start().await,
        }
    }

    async fn start(self) -> Admission {
        self.core.change(Some(&self.turn), |state| state.start_call(&self.key)).await;
        if self.core.ledger().has(Some(&self.turn)) { Admission::Run(self) } else { turn_over() }
    }

    /// The input to run the tool with: the model's, as rewritten.
    pub fn input(&self) -> &Json {
        &self.request.input
    }

    /// Call this where the agent's own rules would ask the user `prompt`.
    /// Native hooks and extensions may answer in the user's place, for this one call.
    pub async fn seek_approval(mut self, prompt: &str) -> Admission {
        if self.hook_allowed || !self.core.ledger().has(Some(&self.turn)) {
            return self.start().await;
        }
        let mut turn = Within(&self.core, Some(&self.turn));
        let mut pipeline = Pipeline::new(&mut turn, Capabilities::ALL);
        pipeline.review_call(&mut self.request, prompt, self.guard_asked).await;
        match (pipeline.response.action, pipeline.response.objection) {
            (Action::Allow, _) => self.start().await,
            (Action::Abort, Some(objection)) => self.end_turn(objection).await,
            (Action::Deny, Some(objection)) => {
                self.finish(ToolOutcome::Blocked).await;
                Admission::Blocked(objection)
            }
            (_, objection) => Admission::Ask(Question { tool: self, objection }),
        }
    }

    async fn end_turn(self, objection: Objection) -> Admission {
        let blocked = self.finish(ToolOutcome::Blocked);
        let aborted = self.core.end_turn(&self.turn, TurnEnd::Abort(AbortReason::Interrupted));
        join(blocked, aborted).await;
        Admission::TurnOver(objection)
    }

    /// Runs the call, if it is for one of [`Thread::tools`](crate::Thread::tools).
    /// Pass the reply to [`complete`](Self::complete), as any other tool's output.
    pub async fn run_extension_tool(&self) -> Result<Reply, RunError> {
        let gates = self.core.gates_of(&self.turn);
        let gates = gates.ok_or_else(|| RunError::Failed(Objection::of_host("The turn has ended.")))?;
        gates.run_tool(&self.request.name, self.input()).await
    }

    /// The handler ran to its end. Give the model what this returns, not `output`.
    pub async fn complete(self, mut output: ToolOutput) -> Completion {
        self.finish(ToolOutcome::Completed { success: output.success }).await;
        let mut turn = Within(&self.core, Some(&self.turn));
        let mut pipeline = Pipeline::new(&mut turn, Capabilities::ALL);
        let change = pipeline.check_output(&self.request, &mut output).await;
        let Response { objection, halt, mut context, .. } = pipeline.response;
        if let Some(Objection { hook: Some(hook), reason, .. }) = &objection {
            context.insert(context.iter().take_while(|it| it.is_from_hook()).count(), Fragment::of_hook(hook, reason));
        }
        let gates = self.core.gates_of(&self.turn);
        let context = gates.map(|gates| self.core.with_kept_context(&gates, context)).unwrap_or_default();
        if halt.is_some() {
            self.core.end_turn(&self.turn, TurnEnd::Abort(AbortReason::Interrupted)).await;
        }
        Completion { output, change, context, halt }
    }

    /// The agent could not carry the call out, before its handler ran or after.
    pub async fn fail(self, handler_ran: bool) {
        self.finish(ToolOutcome::Failed { handler_ran }).await;
    }

    /// The agent's own rules refused the call.
    pub async fn block(self) {
        self.finish(ToolOutcome::Blocked).await;
    }

    fn finish(&self, outcome: ToolOutcome) -> Promised {
        self.core.change(Some(&self.turn), |state| state.close_call(&self.key, outcome))
    }
}

impl Drop for RunningTool {
    fn drop(&mut self) {
        self.finish(ToolOutcome::Aborted);
    }
}
