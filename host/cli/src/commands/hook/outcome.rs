//! The answer to an event, in words for the model, the user and the log.

use std::path::PathBuf;

use hookwell_agents::{Agent, Answer, Effect, EventKind, HookEvent, Moment};
use hookwell_host::hooks::HookAnswer;
use hookwell_host::text::{cut_middle, plain};
use hookwell_host::{Objection, Report, ToolRequest};

use crate::decision_log::Entry;
use crate::embedded::Embedded;

pub(super) const DENIED: &str = "Hookwell denied this call.";

/// In the log: an output was to be changed or withheld, and the agent gave it to the model as it was.
pub(super) const IGNORED: &str = "ignored";

#[derive(Default)]
pub(super) struct Outcome {
    pub answer: Answer,
    pub reports: Vec<Report>,
    pub hooks: Vec<HookAnswer>,
    pub workspace: Option<PathBuf>,
    /// What `hookwell allow` takes.
    pub id: Option<String>,
    /// The prompt was a command, so holding it back is no denial.
    pub is_command: bool,
    /// See [`IGNORED`].
    pub is_ignored: bool,
    /// The tool's name and the call's id.
    call: Option<(String, String)>,
    extension: Option<String>,
    hook: Option<String>,
    reason: Option<String>,
}

impl Outcome {
    /// Hookwell's own fault. It denies where a guard would have stood, and elsewhere only tells the user.
    pub(super) fn of_fault(moment: Moment, cause: &str) -> Self {
        let cause = cut_middle(&plain(cause), 2_000).into_owned();
        let effect = match moment {
            Moment::BeforeTool => Effect::Deny(format!("Hookwell denied this call, as its guards cannot run: {cause}")),
            Moment::Prompt => {
                Effect::Deny(format!("Hookwell held this prompt back, as its guards cannot run: {cause}"))
            }
            Moment::AfterTool => Effect::Deny(format!("The tool ran, but Hookwell cannot check its output: {cause}")),
            _ => Effect::Pass,
        };
        let mut answer = Answer::new(effect);
        // A prompt's denial is shown to the user already.
        answer.messages.extend((moment != Moment::Prompt).then(|| format!("Hookwell: {cause}")));
        Self { answer, reason: Some(cause), ..Self::default() }
    }

    /// Notes that the agent lets no hook change this output.
    pub(super) fn ignored_by(&mut self, agent: Agent) {
        let cause = format!("{agent} lets no hook change a failed tool's output, so it reached the model as it was.");
        self.answer.messages.push(format!("Hookwell: this output should have been changed or withheld. {cause}"));
        (self.is_ignored, self.reason, self.extension) = (true, Some(cause), None);
    }

    /// Leaves only what the agent will obey, so that the log says what happens.
    pub(super) fn fit(&mut self, event: &HookEvent) {
        self.answer.effect = event.agent.obeyed(event.moment, std::mem::take(&mut self.answer.effect));
        if let (EventKind::AfterTool(_, ran), Effect::Deny(_)) = (&event.kind, &self.answer.effect)
            && !ran.replaceable
        {
            self.answer.effect = Effect::Pass;
            self.ignored_by(event.agent);
        }
    }

    /// Whether the answer decides something about a prompt or a call, so that saying it twice changes nothing.
    pub(super) fn decides(&self, moment: Moment) -> bool {
        let Answer { effect, input, output, halt, .. } = &self.answer;
        let is_decision = !matches!(effect, Effect::Pass | Effect::Block(_) | Effect::Continue(_));
        moment.can_block() && (is_decision || input.is_some() || output.is_some() || halt.is_some())
    }

    pub(super) fn about(&mut self, request: &ToolRequest) {
        self.call = Some((request.name.clone(), request.id.clone()));
    }

    /// Notes whose objection decides, and returns it for the model, after `lead`. The user hears of a failure too.
    pub(super) fn for_model(&mut self, embedded: &Embedded, lead: &str, objection: &Objection) -> String {
        let for_user = self.for_user(embedded, objection);
        // A native hook's denial reads as it would in its agent.
        if objection.hook.is_some() && lead == DENIED {
            return objection.for_model();
        }
        let Some(remedy) = embedded.remedy_for(objection) else { return format!("{lead} {}", objection.for_model()) };
        self.answer.messages.push(format!("Hookwell: {for_user}"));
        format!("{lead} {} {remedy}", objection.for_model())
    }

    /// Notes whose objection decides, and returns it for the user.
    pub(super) fn for_user(&mut self, embedded: &Embedded, objection: &Objection) -> String {
        (self.extension, self.reason) = (objection.extension.clone(), Some(objection.reason.clone()));
        self.hook.clone_from(&objection.hook);
        embedded.remedy_for(objection).map_or_else(|| objection.to_string(), |remedy| format!("{objection} {remedy}"))
    }

    /// Whether the answer already tells of this extension's failure.
    pub(super) fn tells_of(&self, report: &Report) -> bool {
        let failure = report.failure.as_ref().map(ToString::to_string);
        self.extension.as_ref() == Some(&report.extension)
            && self.reason.as_ref().zip(failure).is_some_and(|(reason, failure)| reason.contains(&failure))
    }

    pub(super) fn entry(&self) -> Entry<'_> {
        let decision = match &self.answer.effect {
            _ if self.is_command => "command",
            _ if self.is_ignored => IGNORED,
            Effect::Ask(_) => "ask",
            Effect::Deny(_) => "deny",
            _ if self.answer.halt.is_some() => "abort",
            Effect::Block(_) => "block",
            Effect::Allow => "allow",
            Effect::Abort(_) => "abort",
            Effect::Continue(_) => "continue",
            _ if self.answer.input.is_some() || self.answer.output.is_some() => "rewrite",
            _ => "pass",
        };
        let (tool, call) = self.call.as_ref().map(|(tool, call)| (tool.as_str(), call.as_str())).unzip();
        let (extension, reason) = (self.extension.as_deref(), self.reason.as_deref());
        let (hook, id, workspace) = (self.hook.as_deref(), self.id.as_deref(), self.workspace.as_deref());
        let (reports, hooks) = (&self.reports[..], &self.hooks[..]);
        Entry { tool, call, decision, extension, reason, hook, id, workspace, reports, hooks, ..Entry::default() }
    }
}
