//! A thread's tool calls that have not finished.

use std::collections::VecDeque;

use hookwell_host::{Json, Outcome, ToolRequest, ToolRun};
use serde::{Deserialize, Serialize};

use super::record::new_id;
use super::{Action, ThreadRecord};
use crate::fingerprint::fingerprint;

/// Past this many, the oldest counts as aborted: Codex reports no end for a call that failed.
const MAX_OPEN: usize = 128;
/// So many finished calls are remembered, so that a repeated event counts none twice.
const MAX_FINISHED: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Calls {
    open: Vec<OpenCall>,
    /// Ids, and fingerprints of the input for an agent that gives no ids.
    finished: VecDeque<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct OpenCall {
    run: ToolRun,
    input: String,
    guard_asked: bool,
    subagent: Option<String>,
    /// The hook's. Gemini CLI's MCP servers share it.
    process_group: Option<i32>,
}

/// The same for any spelling and order of the same fields.
fn input_fingerprint(input: &Json) -> String {
    let sorted = input.parse::<serde_json::Value>().map(|mut value| {
        value.sort_all_objects();
        value.to_string()
    });
    fingerprint(&[sorted.as_deref().unwrap_or(input.as_str())])
}

fn process_group() -> Option<i32> {
    #[cfg(unix)]
    return Some(nix::unistd::getpgrp().as_raw());
    #[cfg(not(unix))]
    None
}

impl Calls {
    /// By id. With none, the oldest call of that tool with that input, or else
    /// with any, since an agent may fill in an input's defaults.
    fn position(&self, request: &ToolRequest) -> Option<usize> {
        if !request.id.is_empty() {
            return self.open.iter().position(|call| call.run.id == request.id);
        }
        let input = input_fingerprint(&request.input);
        let same_tool = |call: &OpenCall| call.run.name == request.name;
        self.open
            .iter()
            .position(|call| same_tool(call) && call.input == input)
            .or_else(|| self.open.iter().position(same_tool))
    }

    /// Tells whether this is the first end of the call that `key` stands for.
    fn note_finished(&mut self, key: String) -> bool {
        let first = !self.finished.contains(&key);
        if first {
            self.finished.push_front(key);
            self.finished.truncate(MAX_FINISHED);
        }
        first
    }
}

impl ThreadRecord {
    /// Gives a request an id if its agent did not: that of its open call, or a new one.
    pub(crate) fn identify(&self, request: &mut ToolRequest, is_new: bool) {
        if request.id.is_empty() {
            let open = self.calls.position(request).filter(|_| !is_new);
            request.id = open.map_or_else(|| new_id("call"), |index| self.calls.open[index].run.id.clone());
        }
    }

    /// The guards let a call through, with this input.
    pub(crate) fn start_call(&mut self, run: ToolRun, input: &Json, guard_asked: bool, subagent: Option<&str>) {
        if self.calls.finished.contains(&run.id) || self.calls.open.iter().any(|call| call.run.id == run.id) {
            return;
        }
        if self.calls.open.len() >= MAX_OPEN {
            let oldest = self.calls.open[0].run.clone();
            self.finish_call(oldest, Outcome::Aborted);
        }
        let (input, subagent) = (input_fingerprint(input), subagent.map(Into::into));
        self.calls.open.push(OpenCall {
            run: run.clone(),
            input,
            guard_asked,
            subagent,
            process_group: process_group(),
        });
        self.due(Action::ToolStart(run));
    }

    /// A call has ended, whether or not it started. Only its first end counts.
    pub(crate) fn finish_call(&mut self, run: ToolRun, outcome: Outcome) {
        if let Some(index) = self.calls.open.iter().position(|call| call.run.id == run.id) {
            let input = self.calls.open.remove(index).input;
            self.calls.note_finished(input);
        }
        if self.calls.note_finished(run.id.clone()) {
            self.due(Action::ToolFinish(run, outcome));
        }
    }

    /// The agent reports the end of a call, perhaps with no id. Gives the request its id.
    pub(crate) fn call_ended(&mut self, request: &mut ToolRequest, mut run: ToolRun, outcome: Outcome) {
        let was_open = self.calls.position(request).is_some();
        let is_repeat =
            request.id.is_empty() && !self.calls.note_finished(input_fingerprint(&request.input)) && !was_open;
        self.identify(request, false);
        if !is_repeat {
            run.id.clone_from(&request.id);
            self.finish_call(run, outcome);
        }
    }

    /// Aborts the open calls of the subagents that `whose` picks. The main agent is `None`.
    pub(crate) fn abort_calls(&mut self, whose: impl Fn(Option<&str>) -> bool) {
        let open = self.calls.open.iter().filter(|call| whose(call.subagent.as_deref()));
        for run in open.map(|call| call.run.clone()).collect::<Vec<_>>() {
            self.finish_call(run, Outcome::Aborted);
        }
    }

    /// A request for permission has no id, so it counts as asked about if any open call of its tool was.
    pub(crate) fn guard_asked_about(&self, tool: &str) -> bool {
        self.calls.open.iter().any(|call| call.guard_asked && call.run.name == tool)
    }

    /// The subagent that made an open call, by its id or else as [`Calls::position`] finds it.
    pub(crate) fn subagent_of(&self, request: &ToolRequest) -> Option<String> {
        self.calls.open[self.calls.position(request)?].subagent.clone()
    }

    pub(crate) fn has_open_call(&self, id: &str) -> bool {
        self.calls.open.iter().any(|call| call.run.id == id)
    }

    /// Whether this thread has such a call open, and if so, whether it came from this process's group.
    pub(crate) fn open_call_like(&self, tool: &str, input: &Json) -> Option<bool> {
        let input = input_fingerprint(input);
        let alike = self.calls.open.iter().filter(|call| call.run.name == tool && call.input == input);
        alike.map(|call| call.process_group == process_group()).max()
    }
}
