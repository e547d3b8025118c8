//! The events of a tool call.

use hookwell_agents::{Effect, Ran};
use hookwell_host::hooks::Occasion;
use hookwell_host::{AbortReason, Contributor, Objection, Outcome, OutputChange, Ruling, ToolRequest, Verdict};

use super::outcome::DENIED;
use super::visit::Visit;
use crate::allowances::Subject;

const UNASKED: &str = "Hookwell denied this call, as it needs the user's consent and nobody can be asked here.";
const WITHHELD: &str = "The tool ran, but Hookwell withholds its output.";

impl Visit<'_> {
    /// Keeping track of calls costs a write at each event, so it is done only for those who need it.
    fn tracks_calls(&self) -> bool {
        let gates = self.gates();
        [Contributor::ToolLifecycle, Contributor::Approval, Contributor::Tools].into_iter().any(|it| gates.has(it))
    }

    pub(super) async fn before_tool(&mut self, mut request: ToolRequest) {
        self.record.identify(&mut request, true);
        self.outcome.about(&request);
        let (gates, embedded, original) = (self.gates(), self.embedded, request.clone());
        let (workspace, can_ask) =
            (self.record.workspace.clone(), self.event.agent.can_ask(embedded.config.gemini_may_ask()));
        let subject = Subject::Call(&workspace, &original);
        let allowances = subject.allowances(&embedded.dirs);
        let hooked = self.excusing(&allowances).before_tool_in_full(&mut request).await;
        let hooked = self.heed(hooked);
        let may_run = hooked.verdict == Verdict::Pass || (can_ask && matches!(hooked.verdict, Verdict::Ask(_)));
        let unpaid = may_run.then(|| self.spend(&allowances)).flatten();
        let effect = match unpaid.map_or(hooked.verdict, Verdict::Deny) {
            Verdict::Pass if hooked.allowed => Effect::Allow,
            Verdict::Pass => Effect::Pass,
            Verdict::Ask(objection) if can_ask => Effect::Ask(self.outcome.for_user(embedded, &objection)),
            Verdict::Ask(objection) => self.deny(subject, UNASKED, &objection),
            Verdict::Deny(objection) => self.deny(subject, DENIED, &objection),
        };
        if self.tracks_calls() {
            let (run, subagent) = (gates.tool_run(&request), self.event.subagent_id.as_deref());
            self.update(|record| match effect {
                Effect::Deny(_) => record.finish_call(run, Outcome::Blocked),
                _ => record.start_call(run, &request.input, matches!(effect, Effect::Ask(_)), subagent),
            })
            .await;
        }
        self.outcome.answer.input = Some(request.input).filter(|input| *input != original.input);
        self.outcome.answer.effect = effect;
    }

    fn deny(&mut self, subject: Subject<'_>, lead: &str, objection: &Objection) -> Effect {
        let reason = self.outcome.for_model(self.embedded, lead, objection);
        self.offer_to_allow(subject, objection);
        Effect::Deny(reason)
    }

    pub(super) async fn permission(&mut self, mut request: ToolRequest, question: &str) {
        self.record.identify(&mut request, false);
        self.outcome.about(&request);
        let (gates, embedded) = (self.gates(), self.embedded);
        // Without the record, a guard's question may have been lost.
        let guard_asked = self.unsaved.is_some() || self.record.guard_asked_about(&request.name);
        let (original, workspace) = (request.clone(), self.record.workspace.clone());
        let subject = Subject::Approval(&workspace, &original);
        let allowances = subject.allowances(&embedded.dirs);
        let mut ruling = self.excusing(&allowances).review(&mut request, question, guard_asked).await;
        if let Ruling::Allow | Ruling::Ask(_) = ruling
            && let Some(objection) = self.spend(&allowances)
        {
            ruling = Ruling::Deny(objection);
        }
        if let Ruling::Deny(objection) | Ruling::Abort(objection) = &ruling {
            self.offer_to_allow(subject, objection);
        }
        let effect = match ruling {
            Ruling::Allow => Effect::Allow,
            Ruling::Ask(objection) => {
                let note = objection.map(|objection| self.outcome.for_user(embedded, &objection));
                self.outcome.answer.messages.extend(note);
                Effect::Pass
            }
            Ruling::Deny(objection) => Effect::Deny(self.outcome.for_model(embedded, DENIED, &objection)),
            Ruling::Abort(objection) => Effect::Abort(self.outcome.for_model(embedded, DENIED, &objection)),
        };
        if let Effect::Deny(_) | Effect::Abort(_) = effect {
            self.update(|record| {
                record.finish_call(gates.tool_run(&request), Outcome::Blocked);
                if let Effect::Abort(_) = effect {
                    record.abort_turn(AbortReason::Interrupted);
                }
            })
            .await;
        }
        self.outcome.answer.input = Some(request.input).filter(|input| *input != original.input);
        self.outcome.answer.effect = effect;
    }

    pub(super) async fn after_tool(&mut self, mut request: ToolRequest, ran: &Ran) {
        if self.tracks_calls() && self.record.is_open() {
            let run = self.gates().tool_run(&request);
            let outcome =
                if ran.interrupted { Outcome::Aborted } else { Outcome::Completed { success: ran.output.success } };
            self.update(|record| record.call_ended(&mut request, run, outcome)).await;
        }
        if ran.interrupted {
            self.abort(AbortReason::Interrupted).await;
        }
        self.record.identify(&mut request, false);
        self.outcome.about(&request);
        let (gates, mut output) = (self.gates(), ran.output.clone());
        let hooked = self.hooks(Occasion::AfterTool(&request, &output)).await;
        if let Verdict::Deny(objection) = &hooked.verdict {
            self.outcome.answer.effect = Effect::Block(self.outcome.for_user(self.embedded, objection));
        }
        let replaced = hooked.output.map(|parts| output.parts = parts).is_some();
        self.outcome.answer.response = hooked.response;
        match gates.rewrite_output(&request, &mut output).await {
            OutputChange::Kept if !replaced => {}
            OutputChange::Kept | OutputChange::Rewritten if ran.replaceable => {
                self.outcome.answer.output = Some(output.parts.clone())
            }
            OutputChange::Withheld(objection) if ran.replaceable => {
                self.outcome.answer.effect = Effect::Deny(self.outcome.for_model(self.embedded, WITHHELD, &objection));
            }
            _ => self.outcome.ignored_by(self.event.agent),
        }
        if self.record.is_open() {
            self.outcome.answer.context.extend(gates.context_after_tool(&request, &output).await);
        }
    }
}
