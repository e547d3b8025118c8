//! Matches an agent's events to its tool calls, whether or not it gives them ids.

use super::state::{Due, OpenCall, ThreadState};
use crate::files::fingerprint;
use crate::{Json, ToolOutcome, ToolRequest, ToolRun};

/// Past this many, the oldest counts as aborted: some agents report no end for a call that failed.
const MAX_OPEN: usize = 128;

impl Json {
    /// The same for any spelling and order of the same fields.
    pub fn fingerprint(&self) -> String {
        let sorted = self.parse::<serde_json::Value>().map(|mut value| {
            value.sort_all_objects();
            value.to_string()
        });
        fingerprint(&[sorted.as_deref().unwrap_or(self.as_str())])
    }
}

impl ThreadState {
    /// The open call with a request's id. With no id, the oldest call of that tool with that input, or else
    /// with any, since an agent may fill in an input's defaults.
    pub fn open_call(&self, request: &ToolRequest) -> Option<&OpenCall> {
        if !request.id.is_empty() {
            return self.open_calls.iter().find(|call| call.key == request.id);
        }
        let mut same_tool = self.open_calls.iter().filter(|call| call.run.name == request.name);
        let (oldest, input) = (same_tool.clone().next()?, request.input.fingerprint());
        same_tool.find(|call| call.input == input).or(Some(oldest))
    }

    /// The request's own id, or else that of its open call, or a new one.
    pub(super) fn id_of(&self, request: &ToolRequest, is_new: bool) -> String {
        let open = || self.open_call(request).filter(|_| !is_new).map(|call| call.key.clone());
        Some(request.id.clone()).filter(|id| !id.is_empty()).or_else(open).unwrap_or_else(|| self.new_id("call"))
    }

    /// Enters a call, unless its event is a repeat.
    pub(super) fn enter_call(&mut self, call: OpenCall) {
        if !self.finished_calls.contains(&call.key) && self.open_calls.iter().all(|open| open.key != call.key) {
            if self.open_calls.len() >= MAX_OPEN {
                self.close_call(&self.open_calls[0].key.clone(), ToolOutcome::Aborted);
            }
            self.open_calls.push(call);
        }
    }

    /// The agent reports the end of a call, which may never have been entered. Only its first end counts.
    /// Returns its id.
    pub(super) fn call_ended(&mut self, request: &ToolRequest, run: ToolRun, outcome: ToolOutcome) -> String {
        let (was_open, id) = (self.open_call(request).is_some(), self.id_of(request, false));
        let is_new = !request.id.is_empty() || self.note_finished(request.input.fingerprint());
        if was_open {
            self.close_call(&id, outcome);
        } else if is_new && self.note_finished(id.clone()) {
            self.due(Due::ToolFinish(ToolRun { id: id.clone(), ..run }, outcome));
        }
        id
    }
}
