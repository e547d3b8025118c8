//! What Hookwell answers, and its JSON.
//!
//! An agent drops an answer that has a null or a field that it does not know,
//! and the tool then runs. So only what is set here is ever written.

use std::collections::BTreeMap;

use hookwell_host::{EventName, Fragment, Json};
use serde::{Deserialize, Serialize};

use crate::hooks::Spill;
use crate::output::Pieces;
use crate::{Agent, EventKind, HookEvent, Moment};

/// Claude Code and Codex cut longer context, or move it to a file.
pub(crate) const MAX_CONTEXT: usize = 10_000;

/// What Hookwell answers to one event.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Answer {
    /// What is to happen.
    pub effect: Effect,
    /// Before a tool, or with a permission: its new input.
    pub input: Option<Json>,
    /// After a tool: new text for each part of its output.
    pub output: Option<Vec<String>>,
    /// After a tool: the form that those parts go into, if a native hook gave another than the tool's.
    pub response: Option<Json>,
    /// A native hook ends the turn, for this reason.
    pub halt: Option<String>,
    /// For the model.
    pub context: Vec<Fragment>,
    /// For the user, and not the model.
    pub messages: Vec<String>,
    /// Tells the model where the context is whole.
    spilled: String,
}

/// What is to happen. Each is written only at the moments at which it means that, so no denial blocks a stop.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// What would have happened without Hookwell.
    #[default]
    Pass,
    /// Before a tool, where [`Agent::can_ask`]: ask the user, with this reason.
    Ask(String),
    /// Refuse a tool call, a permission or a prompt, or withhold an output, with this reason.
    Deny(String),
    /// Grant a permission, this once. Before a tool, where the agent allows it: ask for none.
    Allow,
    /// Refuse a permission with this reason, and end the turn where the agent can.
    Abort(String),
    /// At a stop: go on, with this prompt.
    Continue(String),
    /// A native hook's block. At a stop, a subagent's too: go on with this reason. After a tool: add it to the output.
    Block(String),
}

/// An answer in the form that a hook's process gives it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Printed {
    /// For standard output.
    pub json: String,
    /// If set, this goes to standard error and the exit code is 2. That holds even where a shell's start-up
    /// file has printed something, which makes the JSON unreadable.
    pub refusal: Option<String>,
    /// The messages that the agent will not show, as it ignores the JSON beside a refusal.
    #[serde(skip)]
    pub unshown: Vec<String>,
}

/// The JSON object of an answer, while it is put together.
pub(crate) struct Reply<'a> {
    pub name: &'a str,
    pub moment: Moment,
    /// After a tool: its name.
    pub tool: Option<&'a str>,
    /// The shape of the tool's output, if the event has one.
    pub pieces: Option<&'a Pieces>,
    /// The reason, if exit code 2 would mean what the JSON does.
    pub refusal: Option<String>,
    top: BTreeMap<&'static str, Json>,
    specific: BTreeMap<&'static str, Json>,
}

fn json(value: impl Serialize) -> Json {
    (*serde_json::value::to_raw_value(&value).expect("the keys are strings")).into()
}

impl Reply<'_> {
    pub(crate) fn set(&mut self, key: &'static str, value: impl Serialize) {
        self.top.insert(key, json(value));
    }

    /// Sets a field of `hookSpecificOutput`.
    pub(crate) fn specific(&mut self, key: &'static str, value: impl Serialize) {
        self.specific.insert(key, json(value));
    }

    pub(crate) fn block(&mut self, reason: &str) {
        self.refuse("block", reason);
    }

    pub(crate) fn refuse(&mut self, decision: &str, reason: &str) {
        // With no reason, it may be ignored.
        let reason = if reason.trim().is_empty() { "(empty)" } else { reason };
        self.set("decision", decision);
        self.set("reason", reason);
        self.refusal = Some(reason.into());
    }

    /// Takes back the context, for an answer in which the agent would drop it.
    pub(crate) fn take_context(&mut self) -> Option<String> {
        self.specific.remove("additionalContext")?.parse().ok()
    }

    /// The form in which Claude Code and Codex take a decision before a tool.
    pub(crate) fn permission_decision(&mut self, decision: &str, reason: &str) {
        self.specific("permissionDecision", decision);
        self.specific("permissionDecisionReason", reason);
        self.refusal = (decision == "deny").then(|| if reason.trim().is_empty() { "(empty)" } else { reason }.into());
    }
}

impl Answer {
    /// An answer with only this effect.
    pub fn new(effect: Effect) -> Self {
        Self { effect, ..Self::default() }
    }

    /// Saves the context whole, if native hooks' is in it and the agent would cut it.
    pub fn spill(&mut self, spill: &Spill) {
        let whole = Fragment::join(&self.context, usize::MAX);
        if whole.len() > MAX_CONTEXT && self.context.iter().any(Fragment::is_from_hook) {
            self.spilled = spill.keep(&whole);
        }
    }

    /// What the event's agent obeys.
    pub fn encode(&self, event: &HookEvent) -> Printed {
        let by_hook = self.response.as_ref().map(|response| Pieces::of(response.as_str()).0);
        let ran = match &event.kind {
            EventKind::AfterTool(request, ran) => {
                Some((request.name.as_str(), by_hook.as_ref().unwrap_or(&ran.pieces)))
            }
            _ => None,
        };
        self.write(event.agent, &event.name, event.moment, ran)
    }

    /// As [`encode`](Self::encode), for an event of which only the name and the sort are known.
    pub fn encode_blindly(&self, agent: Agent, name: &str, moment: Moment) -> Printed {
        self.write(agent, name, moment, None)
    }

    /// What is to take an output's place, as one text, for an agent that takes it as a block's reason.
    pub(crate) fn replacement(&self) -> Option<String> {
        if let Effect::Deny(reason) = &self.effect {
            return Some(reason.clone());
        }
        let parts = self.output.as_ref()?.iter().map(String::as_str).filter(|part| !part.is_empty());
        Some(parts.collect::<Vec<_>>().join("\n"))
    }

    fn write(&self, agent: Agent, name: &str, moment: Moment, ran: Option<(&str, &Pieces)>) -> Printed {
        let ((tool, pieces), (top, specific)) = (ran.unzip(), Default::default());
        let mut reply = Reply { name, moment, tool, pieces, refusal: None, top, specific };
        // `join` counts a line end after the last fragment too.
        let room = (MAX_CONTEXT + 1).saturating_sub(self.spilled.len());
        let context = self.spilled.clone() + &Fragment::join(&self.context, room);
        match (moment, &self.effect) {
            (Moment::Prompt, Effect::Deny(reason) | Effect::Ask(reason)) => reply.block(reason),
            (Moment::Stop | Moment::Notice(EventName::SubagentStop), Effect::Block(reason)) => reply.block(reason),
            _ if moment.takes_context(agent) && !context.is_empty() => reply.specific("additionalContext", context),
            _ => {}
        }
        if !self.messages.is_empty() && moment != Moment::Other {
            reply.set("systemMessage", self.messages.join("\n"));
        }
        if let Some(reason) = &self.halt {
            reply.set("continue", false);
            reply.set("stopReason", reason);
        }
        agent.dialect().encode(self, &mut reply);
        if !reply.specific.is_empty() {
            reply.specific("hookEventName", reply.name);
            reply.set("hookSpecificOutput", json(&reply.specific));
        }
        // Only at these moments does the command that `setup` writes pass the exit code on.
        let can_refuse = moment.is_guarded() && !(moment == Moment::AfterTool && self.halt.is_some());
        let refusal = reply.refusal.take().filter(|_| can_refuse);
        let mut printed = Printed { json: json(&reply.top).as_str().into(), refusal, unshown: Vec::new() };
        if let Some(reason) = printed.refusal.as_mut().filter(|_| agent.facts().refusal_hides_json) {
            reason.extend(reply.take_context().map(|context| format!("\n\n{context}")));
            match moment {
                // Only the user reads why a prompt was held back.
                Moment::Prompt => reason.extend(self.messages.iter().map(|message| format!("\n{message}"))),
                _ => printed.unshown.clone_from(&self.messages),
            }
        }
        printed
    }
}
