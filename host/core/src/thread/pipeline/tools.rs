//! The events of a tool call.

use super::{OWN_NAME, Pipeline};
use crate::hooks::Occasion;
use crate::thread::event::{AgentEvent, EventKind};
use crate::thread::response::Action;
use crate::thread::state::{OpenCall, ThreadState};
use crate::{
    AbortReason, Contributor, Fragment, Objection, OutputChange, Ruling, Saved, ToolOutcome, ToolOutput, ToolRequest,
    Verdict,
};

impl Pipeline<'_> {
    /// Finds the call that an agent's event is about, and then does what a handle for that call would.
    pub(super) async fn tool_event(&mut self, event: &AgentEvent) {
        let Some(mut request) = event.kind.request().cloned() else { return };
        let gates = self.keeper.gates();
        // Keeping track of calls costs a write at each event, so it is done only for those who need it.
        let tracks = [gates.has(Contributor::ToolLifecycle), gates.has(Contributor::Tools), gates.can_approve()];
        let tracks = tracks.contains(&true) && self.keeper.is_open();
        let ended = match &event.kind {
            EventKind::AfterTool(_, result) if result.interrupted => Some(ToolOutcome::Aborted),
            EventKind::AfterTool(_, result) => Some(ToolOutcome::Completed { success: result.output.success }),
            EventKind::ToolEnded(_, outcome) => Some(*outcome),
            _ => None,
        };
        if let Some(snapshots) = gates.snapshots().filter(|_| ended.is_some()) {
            snapshots.after_call(&gates.site());
        }
        let is_new = matches!(event.kind, EventKind::BeforeTool(_));
        if let Some(outcome) = ended.filter(|_| tracks) {
            request.id = self.update(|state| state.call_ended(&request, gates.tool_run(&request), outcome)).await;
        } else if request.id.is_empty() {
            request.id = self.update(|state| state.id_of(&request, is_new)).await;
        }
        let key = &request.id.clone();
        self.response.call_id = Some(key.clone());
        match &event.kind {
            EventKind::BeforeTool(_) => {
                self.judge_call(&mut request).await;
                if tracks {
                    let (run, input) = (gates.tool_run(&request), request.input.fingerprint());
                    let subagent = event.subagent_id.clone();
                    let call = OpenCall { key: key.clone(), run, input, subagent, ..OpenCall::default() };
                    self.settle_call(key, Some(call)).await;
                }
            }
            EventKind::Permission(_, question) => {
                // A request for permission has no id, so it counts as asked about if any open call of its tool was.
                let is_asked = |call: &OpenCall| call.guard_asked && call.run.name == request.name;
                let guard_asked = self.update(|state| state.open_calls.iter().any(is_asked)).await;
                // Without the state, a guard's question may have been lost.
                let may_be_lost = event.thread_id.is_some() && !self.keeper.is_kept();
                self.review_call(&mut request, question, guard_asked || may_be_lost).await;
                if matches!(self.response.action, Action::Deny | Action::Abort) {
                    let ends_turn = self.response.action == Action::Abort;
                    self.update(|state| {
                        state.call_ended(&request, gates.tool_run(&request), ToolOutcome::Blocked);
                        ends_turn.then(|| state.abort_turn(AbortReason::Interrupted))
                    })
                    .await;
                }
            }
            EventKind::AfterTool(_, result) => {
                if result.interrupted && event.subagent_id.is_none() {
                    self.update(|state| state.abort_turn(AbortReason::Interrupted)).await;
                }
                self.check_output(&request, &mut result.output.clone()).await;
            }
            _ => {}
        }
    }

    /// Rewriters, native hooks, guards and the snapshot, in that order.
    pub(crate) async fn judge_call(&mut self, request: &mut ToolRequest) {
        let original = request.clone();
        let (gates, is_excused) = self.excusing().await;
        let hooked = gates.before_tool_in_full(request).await;
        let hooked = self.heed(hooked);
        match hooked.verdict {
            Verdict::Pass if hooked.allowed => self.response.action = Action::Allow,
            Verdict::Pass => {}
            Verdict::Ask(objection) => self.response.object(Action::Ask, objection.to_string(), objection),
            Verdict::Deny(objection) => self.response.refuse_call(Action::Deny, objection),
        }
        self.response.input = (request.input != original.input).then(|| request.input.clone());
        // What the agent cannot obey decides whether the call starts, and whether an allowance is used.
        let event = EventKind::BeforeTool(original);
        self.capabilities.fit(&event, &mut self.response);
        if self.response.may_proceed()
            && let Some(objection) = self.keeper.objection(request).await
        {
            self.response.refuse_call(Action::Deny, objection);
        }
        self.save(request, is_excused).await;
        self.capabilities.fit(&event, &mut self.response);
        self.pay().await;
        self.settle_notes().await;
    }

    /// A rewriter's note is void if the call does not run, and waits for its output if the agent takes no text now.
    async fn settle_notes(&mut self) {
        let may_run = !matches!(self.response.action, Action::Deny | Action::Abort);
        if may_run && self.capabilities.context_before_tool {
            return;
        }
        let notes = self.response.context.extract_if(.., |it| !it.is_from_hook()).map(Fragment::put_off);
        let notes: Vec<_> = notes.collect();
        if may_run && !notes.is_empty() {
            self.update(|state| state.notes.extend(notes)).await;
        }
    }

    /// Takes a snapshot if the call may yet run. What that cannot hold is the user's to decide.
    async fn save(&mut self, request: &ToolRequest, is_excused: bool) {
        if matches!(self.response.action, Action::Deny | Action::Abort) || self.response.halt.is_some() {
            return;
        }
        let Saved { question, notice, warning } = self.keeper.gates().save_before(request).await;
        self.response.notices.extend(notice);
        self.response.warning = warning;
        let Some(question) = question.filter(|_| !is_excused) else { return };
        let objection = Objection { extension: Some(OWN_NAME.into()), ..Objection::of_host(&question) };
        match self.response.action {
            Action::Ask => self.response.reason += &format!("\n{objection}"),
            _ => self.response.object(Action::Ask, objection.to_string(), objection),
        }
    }

    /// Starts or ends a call that was judged. One that a guard asked about waits for the user.
    pub(crate) async fn settle_call(&mut self, key: &str, new: Option<OpenCall>) {
        let (action, halted) = (self.response.action, self.response.halt.is_some());
        let settle = |state: &mut ThreadState| {
            new.into_iter().for_each(|call| state.enter_call(OpenCall { guard_asked: action == Action::Ask, ..call }));
            match action {
                _ if halted || action == Action::Deny => state.close_call(key, ToolOutcome::Blocked),
                Action::Ask => {}
                _ => state.start_call(key),
            }
        };
        self.update(settle).await;
    }

    /// Native hooks and approvers. The action is to pass if the user decides.
    pub(crate) async fn review_call(&mut self, request: &mut ToolRequest, question: &str, guard_asked: bool) {
        let original = request.input.clone();
        let (gates, is_excused) = self.excusing().await;
        match gates.review(request, question, guard_asked).await {
            Ruling::Allow => self.response.action = Action::Allow,
            Ruling::Ask(objection) => self.response.objection = objection,
            Ruling::Deny(objection) => self.response.refuse_call(Action::Deny, objection),
            Ruling::Abort(objection) => self.response.refuse_call(Action::Abort, objection),
        }
        if request.input != original {
            self.save(request, is_excused).await;
            // Without the approval the user is asked, about the call as it was.
            if self.response.action == Action::Ask {
                (self.response.action, request.input) = (Action::Pass, original.clone());
            }
        }
        self.response.input = (request.input != original).then(|| request.input.clone());
        self.pay().await;
    }

    async fn pay(&mut self) {
        if !matches!(self.response.action, Action::Deny | Action::Abort)
            && let Some(objection) = self.unpaid().await
        {
            self.response.refuse_call(Action::Deny, objection);
        }
    }

    /// Native hooks, output rewriters and context, for a call that has finished. An output that comes after its
    /// scope's end is rewritten all the same, as it may still be shown or stored.
    pub(crate) async fn check_output(&mut self, request: &ToolRequest, output: &mut ToolOutput) -> OutputChange {
        let hooked = self.hooks(Occasion::AfterTool(request, output)).await;
        if let Verdict::Deny(objection) = hooked.verdict {
            self.response.object(Action::Block, objection.to_string(), objection);
        }
        let replaced = hooked.output.map(|parts| output.parts = parts).is_some();
        self.response.native_output = hooked.response;
        let change = match self.keeper.gates().rewrite_output(request, output).await {
            OutputChange::Kept if replaced => OutputChange::Rewritten,
            change => change,
        };
        self.response.output = (change != OutputChange::Kept).then(|| output.parts.clone());
        if let OutputChange::Withheld(objection) = &change {
            self.response.withhold_output(objection.clone());
        }
        if !self.capabilities.context_before_tool {
            let notes = self.update(|state| std::mem::take(&mut state.notes)).await;
            self.response.context.extend(notes.into_iter().map(Fragment::taken_up));
        }
        if self.keeper.is_open() {
            self.response.context.extend(self.keeper.gates().context_after_tool(request, output).await);
        }
        change
    }
}
