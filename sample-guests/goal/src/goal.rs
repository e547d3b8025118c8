//! A goal, and what moves it from one status to the next.

use serde::{Deserialize, Serialize};

/// This many of the goal's own turns in a row, with no progress, block it.
pub(crate) const PATIENCE: u32 = 3;

/// All that is kept for a thread. It is one value, so that each change is atomic.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Thread {
    /// The highest total so far. It is kept with no goal too, so that a new one pays for nothing earlier.
    total: Option<u64>,
    pub(crate) goal: Option<Goal>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Goal {
    pub(crate) objective: String,
    pub(crate) budget: Option<u64>,
    pub(crate) status: Status,
    pub(crate) tokens: u64,
    pub(crate) tool_calls: u64,
    /// The turns that the goal started.
    pub(crate) turns: u64,
    /// Those that began since the last progress or the user's last prompt.
    pub(crate) stalled_turns: u32,
    pub(crate) in_own_turn: bool,
    /// Whether the model has heard, in the middle of a turn, that the budget is spent.
    halted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Status {
    #[default]
    Active,
    Paused,
    /// With the reason.
    Blocked(String),
    OutOfBudget(WrapUp),
    /// With the model's summary.
    Complete(String),
}

/// How far the one last turn has come.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum WrapUp {
    Due,
    /// Still due, as a confirmed turn may give way to the user.
    Confirmed,
    Running,
    Done,
}

impl Thread {
    /// A checkpoint that repeats or comes late adds nothing.
    pub(crate) fn checkpoint(&mut self, last: u64, total: u64) {
        let before = self.total.unwrap_or(total.saturating_sub(last));
        self.total = Some(before.max(total));
        if let Some(goal) = self.goal.as_mut().filter(|goal| goal.is_counting()) {
            goal.tokens = goal.tokens.saturating_add(total.saturating_sub(before));
            if goal.status == Status::Active && goal.budget.is_some_and(|budget| goal.tokens >= budget) {
                goal.status = Status::OutOfBudget(WrapUp::Due);
            }
        }
    }
}

impl Goal {
    pub(crate) fn new(objective: String, budget: Option<u64>) -> Self {
        Self { objective, budget, ..Self::default() }
    }

    pub(crate) fn turn_confirmed(&mut self) {
        self.step(WrapUp::Due, WrapUp::Confirmed);
    }

    pub(crate) fn own_turn_started(&mut self) {
        self.in_own_turn = true;
        self.turns += 1;
        self.stalled_turns += 1;
        self.step(WrapUp::Confirmed, WrapUp::Running);
    }

    /// What the user says may be just what the model lacked.
    pub(crate) fn user_turn_started(&mut self) {
        (self.in_own_turn, self.stalled_turns) = (false, 0);
    }

    /// A turn that the user cut short says nothing about the model's progress.
    pub(crate) fn turn_ended(&mut self, by_user: bool) {
        self.in_own_turn = false;
        self.step(WrapUp::Running, WrapUp::Done);
        if self.status == Status::Active && self.stalled_turns >= PATIENCE && !by_user {
            self.status = Status::Blocked(format!("{PATIENCE} turns in a row had no successful tool call."));
        }
    }

    pub(crate) fn tool_ran(&mut self, is_progress: bool) {
        self.tool_calls += u64::from(self.is_counting());
        if is_progress {
            self.stalled_turns = 0;
        }
    }

    /// True once, in the turn that spends the budget, which could otherwise run on for hours.
    pub(crate) fn halt_once(&mut self) -> bool {
        self.status == Status::OutOfBudget(WrapUp::Due) && !std::mem::replace(&mut self.halted, true)
    }

    pub(crate) fn pause(&mut self) -> Result<(), String> {
        self.end_as(Status::Paused, self.is_counting())
    }

    pub(crate) fn block(&mut self, reason: &str) -> Result<(), String> {
        self.end_as(Status::Blocked(reason.into()), self.is_counting())
    }

    /// Work that is done is done, even if the goal was stopped meanwhile.
    pub(crate) fn complete(&mut self, summary: &str) -> Result<(), String> {
        self.end_as(Status::Complete(summary.into()), !matches!(self.status, Status::Complete(_)))
    }

    pub(crate) fn resume(&mut self, budget: Option<u64>) -> Result<(), String> {
        let (budget, used) = (budget.or(self.budget), self.tokens);
        if budget.is_some_and(|budget| used >= budget) {
            return Err(format!(
                "The goal has used {used} tokens. Give it more than that: `hookwell run goal resume --budget TOKENS`."
            ));
        }
        (self.status, self.budget, self.stalled_turns, self.halted) = (Status::Active, budget, 0, false);
        Ok(())
    }

    /// Whether what the thread does is work on the goal, as its wrap-up is.
    fn is_counting(&self) -> bool {
        matches!(self.status, Status::Active | Status::OutOfBudget(WrapUp::Due | WrapUp::Confirmed | WrapUp::Running))
    }

    fn step(&mut self, from: WrapUp, to: WrapUp) {
        if self.status == Status::OutOfBudget(from) {
            self.status = Status::OutOfBudget(to);
        }
    }

    fn end_as(&mut self, status: Status, may: bool) -> Result<(), String> {
        if !may {
            return Err(format!("The goal is {} already.", self.status.word()));
        }
        self.status = status;
        Ok(())
    }
}

impl Status {
    pub(crate) fn word(&self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Paused => "paused",
            Self::Blocked(_) => "blocked",
            Self::OutOfBudget(_) => "out of budget",
            Self::Complete(_) => "complete",
        }
    }
}
