//! When a review is due, and what waits to be said.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Thread {
    /// The prompt of the turn that the last review calls for.
    pub waiting: Option<String>,
    /// When the first turn began that has not been looked at.
    since: Option<SystemTime>,
    /// Whether a tool has run since then that could change a file. The host knows whether one did.
    may_have_changed: bool,
    own_turns_in_a_row: u32,
    /// Why the last review did not happen.
    trouble: Option<String>,
}

impl Thread {
    pub(crate) fn own_turn_started(&mut self, now: SystemTime) {
        self.begin(now);
        self.own_turns_in_a_row += 1;
        self.waiting = None;
    }

    /// Findings wait out another extension's turn. The user has seen them, and has the last word.
    pub(crate) fn other_turn_started(&mut self, now: SystemTime, by_user: bool) {
        self.begin(now);
        self.own_turns_in_a_row = 0;
        self.waiting.take_if(|_| by_user);
    }

    /// An interrupted turn never went idle, so its changes are still to be reviewed.
    fn begin(&mut self, now: SystemTime) {
        if !self.may_have_changed {
            self.since = Some(now);
        }
    }

    pub(crate) fn tool_may_write(&mut self) {
        self.may_have_changed = true;
    }

    /// The time since which changes call for a review. Of several callers, only one gets it.
    pub(crate) fn take_due(&mut self, rounds: u32) -> Option<SystemTime> {
        let is_due = std::mem::take(&mut self.may_have_changed) && self.own_turns_in_a_row < rounds;
        is_due.then(|| self.since.unwrap_or(SystemTime::UNIX_EPOCH))
    }

    pub(crate) fn reviewed(&mut self, next_turn: Option<String>) {
        self.waiting = next_turn;
        self.trouble = None;
    }

    pub(crate) fn is_new_trouble(&mut self, code: &str) -> bool {
        self.trouble.replace(code.into()).as_deref() != Some(code)
    }
}
