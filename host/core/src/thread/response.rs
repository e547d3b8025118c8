//! The answer to an event, and how much of it an agent obeys.

use super::event::{EventKind, EventType};
use crate::hooks::HookAnswer;
use crate::{EventName, Fragment, IdlePrompt, Json, Objection, Report};

const UNASKED: &str = "Hookwell denied this call, as it needs the user's consent and nobody can be asked here.";
const UNCHANGEABLE: &str = "An extension or a hook changed this call, and this agent would run it unchanged.";

/// What is to happen after an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    /// What would have happened without Hookwell. This is no approval.
    #[default]
    Pass,
    /// The call needs no question to the user.
    Allow,
    /// Run the call only if the user agrees.
    Ask,
    /// Refuse the prompt or the call, or withhold the output.
    Deny,
    /// Refuse the call, and end the turn.
    Abort,
    /// Go on, with the reason as the prompt of an idle turn.
    Continue,
    /// A native hook objects. At a stop, go on with the reason. After a tool, add it to the output.
    Block,
}

/// The answer to one event.
#[derive(Clone, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct Response {
    /// What is to happen.
    pub action: Action,
    /// The text that goes with the action. It is for the user at a prompt and in a question, and else for the model.
    pub reason: String,
    /// Whose objection decides, if any.
    pub objection: Option<Objection>,
    /// The call's id, which Hookwell makes if the agent gave none.
    pub call_id: Option<String>,
    /// The input to run the tool with, if that is not the model's.
    pub input: Option<Json>,
    /// The text to give the model, if that is not the tool's.
    pub output: Option<Vec<String>>,
    /// That output in the agent's own form, if a native hook gave one.
    pub native_output: Option<Json>,
    /// The output should have been changed or withheld, and the agent does not allow that.
    pub is_ignored: bool,
    /// Why a native hook ends the turn, if one does.
    pub halt: Option<Objection>,
    /// The idle turn that an extension proposed, whether or not it starts.
    pub proposal: Option<IdlePrompt>,
    /// What to add to the model's prompt.
    pub context: Vec<Fragment>,
    /// What to show the user, and not the model.
    pub notices: Vec<String>,
    /// Why files could not be saved for undo, for the user. It may come up at every call, so show it once.
    pub warning: Option<String>,
    /// Each call that was made to an extension.
    pub reports: Vec<Report>,
    /// Each answer of a native hook.
    pub hooks: Vec<HookAnswer>,
}

impl Response {
    /// The rule that the objecting extension named.
    pub fn rule(&self) -> Option<&str> {
        let name = self.objection.as_ref()?.extension.as_ref()?;
        self.reports.iter().rev().filter(|it| it.extension == *name).find_map(|it| it.rule.as_deref())
    }

    /// An answer with only this action.
    pub fn new(action: Action, reason: impl Into<String>) -> Self {
        Self { action, reason: reason.into(), ..Self::default() }
    }

    /// Whether the prompt or the call may go ahead with no question from Hookwell.
    pub fn may_proceed(&self) -> bool {
        matches!(self.action, Action::Pass | Action::Allow) && self.halt.is_none()
    }

    /// The action as the log names it.
    pub fn decision(&self) -> &'static str {
        match self.action {
            _ if self.is_ignored => "ignored",
            Action::Ask => "ask",
            Action::Deny => "deny",
            _ if self.halt.is_some() => "abort",
            Action::Abort => "abort",
            Action::Block => "block",
            Action::Allow => "allow",
            Action::Continue => "continue",
            Action::Pass if self.input.is_some() || self.output.is_some() => "rewrite",
            Action::Pass => "pass",
        }
    }

    /// Answers with this action and reason, because of an objection.
    pub fn object(&mut self, action: Action, reason: String, objection: Objection) {
        (self.action, self.reason, self.objection) = (action, reason, Some(objection));
    }

    /// Keeps a prompt from the model.
    pub fn hold_prompt(&mut self, objection: Objection) {
        self.object(Action::Deny, format!("Hookwell held this prompt back. {objection}"), objection);
    }

    /// Keeps a tool's output from the model.
    pub fn withhold_output(&mut self, objection: Objection) {
        let reason = format!("The tool ran, but Hookwell withholds its output. {}", objection.for_model());
        self.object(Action::Deny, reason, objection);
    }

    /// Denies or aborts a call. A native hook's denial reads as it would in its agent.
    pub fn refuse_call(&mut self, action: Action, objection: Objection) {
        let lead = if objection.hook.is_some() { "" } else { "Hookwell denied this call. " };
        self.object(action, lead.to_owned() + &objection.for_model(), objection);
    }
}

/// What an agent obeys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// A guard's question reaches a person.
    pub ask: bool,
    /// It runs a call with the input that it is given back.
    pub rewrite: bool,
    /// An answer before a tool can spare the call its permission check.
    pub allow: bool,
    /// The refusal of a permission can end the turn.
    pub abort: bool,
    /// A native hook can end the turn.
    pub halt: bool,
    /// Context that is given before a tool reaches the model.
    pub context_before_tool: bool,
    /// It waits for the answer to a stop, so that a stop is the idle gate too.
    pub idles_at_stop: bool,
    /// How often in a row it goes on after a stop, if the model calls no tool in between.
    pub continuations: u32,
}

impl Capabilities {
    /// An agent that obeys everything.
    pub const ALL: Self = Self::obeying(true);

    /// An agent that obeys only a denial, and the answer to a stop.
    pub const DENIAL: Self = Self::obeying(false);

    const fn obeying(all: bool) -> Self {
        let ([ask, rewrite, allow, abort, halt, context_before_tool], idles_at_stop) = ([all; 6], true);
        Self { ask, rewrite, allow, abort, halt, context_before_tool, idles_at_stop, continuations: u32::MAX }
    }

    /// Whether the model gets the context of an answer to such an event.
    pub fn takes_context(self, event: EventType) -> bool {
        use EventType::*;
        matches!(event, SessionStart | Prompt | AfterTool | Notice(EventName::SubagentStart))
            || (event == BeforeTool && self.context_before_tool)
    }

    /// Leaves only what the agent will obey. Where a call would otherwise run unasked, or with an input that no
    /// guard has judged, it is denied.
    pub fn fit(self, event: &EventKind, response: &mut Response) {
        if let (EventKind::Prompt(_) | EventKind::BeforeTool(_), Some(objection), false) =
            (event, &response.halt, self.halt)
        {
            response.refuse_call(Action::Deny, objection.clone());
        }
        let may_run = !matches!(response.action, Action::Deny | Action::Abort);
        match (event, response.action, response.objection.clone()) {
            (EventKind::BeforeTool(_), Action::Ask, Some(objection)) if !self.ask => {
                response.object(Action::Deny, format!("{UNASKED} {}", objection.for_model()), objection);
            }
            _ if may_run && response.input.is_some() && !self.rewrite => {
                response.refuse_call(Action::Deny, Objection::of_host(UNCHANGEABLE));
                // The note tells the model what to do instead. The input is not told, as it may hold a secret.
                let notes = response.context.extract_if(.., |it| !it.is_from_hook());
                response.reason.extend(notes.map(|it| format!("\n{}", it.for_model())));
            }
            (EventKind::BeforeTool(_), Action::Allow, _) if !self.allow => response.action = Action::Pass,
            (_, Action::Abort, _) if !self.abort => response.action = Action::Deny,
            (EventKind::AfterTool(_, result), ..) if !result.replaceable && (!may_run || response.output.is_some()) => {
                (response.output, response.is_ignored) = (None, true);
                if !may_run {
                    (response.action, response.objection) = (Action::Pass, None);
                }
                // What a rewriter says it has done did not happen.
                for report in response.reports.iter_mut().filter(|it| it.answer == "rewrite" && !it.shadow) {
                    (report.answer, report.messages) = ("ignored", Vec::new());
                }
            }
            _ => {}
        }
    }
}
