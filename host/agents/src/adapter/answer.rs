//! An event as an adapter has read it, and the JSON of its answer.
//!
//! An agent drops an answer that has a null or a field that it does not know,
//! and the tool then runs. So only what is set here is ever written.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use hookwell_host::{Action, AgentEvent, EventType, Json, Response, Tokens, Usage};
use serde::{Deserialize, Serialize};

use crate::json::Pieces;

/// Agents cut longer context, or move it to a file.
pub(crate) const MAX_CONTEXT: usize = 10_000;

pub(crate) struct Decoded {
    pub event: AgentEvent,
    pub transcript: Option<PathBuf>,
    /// After a tool: the shape of its output.
    pub pieces: Option<Pieces>,
    pub used: Option<Used>,
    /// False if the event says that nobody can be asked.
    pub can_ask: bool,
    /// How long the caller waits, if it says so.
    pub timeout: Option<Duration>,
}

impl From<AgentEvent> for Decoded {
    fn from(event: AgentEvent) -> Self {
        Self { event, transcript: None, pieces: None, used: None, can_ask: true, timeout: None }
    }
}

/// Tokens that an agent tells of beside an event, and not in a transcript.
#[derive(Clone, Copy, Debug)]
pub enum Used {
    /// Since it last told of any.
    Since(Tokens),
    /// In the whole thread.
    InAll(Tokens),
}

impl Used {
    /// The checkpoint of a thread that had used this much before, if it has used more.
    pub fn after(self, before: Tokens) -> Option<Usage> {
        let last = match self {
            Self::Since(tokens) => tokens,
            Self::InAll(total) => total.beyond(before),
        };
        (last != Tokens::default()).then(|| Usage::new(last, before + last))
    }
}

/// An answer in the form that a hook's process gives it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Printed {
    /// For standard output. If it is empty, print `{}`.
    pub json: String,
    /// If set, this goes to standard error and the exit code is 2. That holds even where a shell's start-up
    /// file has printed something, which makes the JSON unreadable.
    pub refusal: Option<String>,
    /// The notices that the agent will not show with this answer.
    #[serde(skip)]
    pub unshown: Vec<String>,
}

/// An answer, while it is put together.
pub(crate) struct Answer<'a> {
    pub name: &'a str,
    pub event_type: EventType,
    /// The tool's name, or nothing.
    pub tool: &'a str,
    pub pieces: Option<&'a Pieces>,
    /// What is to be added to the model's prompt, if it can be at this event.
    pub context: Option<String>,
    pub printed: Printed,
    pub top: BTreeMap<&'static str, Json>,
    /// The fields of `hookSpecificOutput`.
    pub specific: BTreeMap<&'static str, Json>,
}

fn json(value: impl Serialize) -> Json {
    (*serde_json::value::to_raw_value(&value).expect("the keys are strings")).into()
}

impl Answer<'_> {
    pub(crate) fn set(&mut self, key: &'static str, value: impl Serialize) {
        self.top.insert(key, json(value));
    }

    pub(crate) fn specific(&mut self, key: &'static str, value: impl Serialize) {
        self.specific.insert(key, json(value));
    }

    /// Refuses by the exit code too, where the command that `setup` writes passes that on. Returns the reason to write.
    pub(crate) fn refuse<'r>(&mut self, reason: &'r str) -> &'r str {
        // With no reason, it may be ignored.
        let reason = if reason.trim().is_empty() { "(empty)" } else { reason };
        self.printed.refusal = self.event_type.is_guarded().then(|| reason.into());
        reason
    }

    pub(crate) fn finish(mut self) -> Printed {
        if !self.specific.is_empty() {
            self.specific("hookEventName", self.name);
            self.set("hookSpecificOutput", json(&self.specific));
        }
        Printed { json: json(&self.top).as_str().into(), ..self.printed }
    }
}

/// What is to take an output's place, as one text.
pub(crate) fn replacement(response: &Response) -> Option<String> {
    if response.action == Action::Deny {
        return Some(response.reason.clone());
    }
    let parts = response.output.as_ref()?.iter().map(String::as_str).filter(|part| !part.is_empty());
    Some(parts.collect::<Vec<_>>().join("\n"))
}
