//! A thread's sessions and turns, as far as its events show them.
//!
//! Agents leave things out: ids, the end of a turn that was interrupted, the
//! end of a session that crashed. The record makes up for that, so that every
//! scope starts and ends exactly once. It calls nothing itself; it lists the
//! gates that are due as [`Step`]s.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookwell_agents::{Agent, TranscriptCursor};
use hookwell_host::{AbortReason, ConfigSnapshot, Outcome, Place, Starter, ThreadConfig, ToolRun, Usage};
use serde::{Deserialize, Serialize};

use super::calls::Calls;
use crate::dirs::Dirs;
use crate::fingerprint::fingerprint;
use crate::project::Project;

/// So many of the agent's turn ids are remembered, so that a late event is known as one.
const MAX_AGENT_TURNS: usize = 8;
const MAX_SHOWN: usize = 64;

/// A stored format, with the libraries' types in it. `tests/released` keeps each of them readable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ThreadRecord {
    pub agent: Agent,
    /// `None` for an event that names no thread. Such a record is not kept.
    pub id: Option<String>,
    pub workspace: PathBuf,
    /// Where the user last resumed it.
    pub resumed_in: Option<PathBuf>,
    pub config: ThreadConfig,
    /// What extensions were last told of the configuration and their settings.
    pub told: ConfigSnapshot,
    pub transcript: TranscriptCursor,
    pub(super) calls: Calls,
    session: Option<String>,
    had_session: bool,
    turn: Option<String>,
    /// The agent's own ids for its turns, the latest first.
    agent_turns: VecDeque<String>,
    idle_turns: u32,
    subagent_blocks: BTreeMap<String, u32>,
    interrupted: bool,
    /// The length and fingerprint of the prompt of an idle turn that has just started.
    continuation: Option<(usize, String)>,
    /// The problems that the user was told of in this session.
    shown: BTreeSet<String>,
    /// Messages that the agent could not show beside a refusal, and shows when the turn ends.
    #[serde(default)]
    unshown: Vec<String>,
    /// How often in a row a stop was answered with more work, with no tool call in between.
    #[serde(default)]
    pub stops_without_call: u32,
    #[serde(skip)]
    steps: Vec<Step>,
}

/// A gate that is due, and the scopes that it belongs to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub session: Option<String>,
    pub turn: Option<String>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    ThreadStart,
    ThreadResume,
    /// The thread stops, and its session ends.
    ThreadStop,
    TurnStart(Starter, Option<String>),
    TurnStop(Option<String>),
    TurnAbort(AbortReason),
    ToolStart(ToolRun),
    ToolFinish(ToolRun, Outcome),
    ConfigChanged(ConfigSnapshot),
    Usage(Usage),
}

/// An id for what the agent gave none.
pub(super) fn new_id(sort: &str) -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{sort}-{:x}-{:x}", now.as_nanos(), std::process::id())
}

impl ThreadRecord {
    pub(crate) fn new(agent: Agent, id: Option<String>, workspace: PathBuf) -> Self {
        Self {
            agent,
            id,
            workspace,
            resumed_in: None,
            config: ThreadConfig::default(),
            told: ConfigSnapshot::default(),
            transcript: TranscriptCursor::default(),
            calls: Calls::default(),
            session: None,
            had_session: false,
            turn: None,
            agent_turns: VecDeque::new(),
            idle_turns: 0,
            subagent_blocks: BTreeMap::new(),
            interrupted: false,
            continuation: None,
            shown: BTreeSet::new(),
            unshown: Vec::new(),
            stops_without_call: 0,
            steps: Vec::new(),
        }
    }

    /// The folder whose project's extensions and hooks it gets. A resume takes none away.
    pub(crate) fn project(&self, dirs: &Dirs) -> &Path {
        self.resumed_in.as_ref().filter(|_| !Project::covers(dirs, &self.workspace)).unwrap_or(&self.workspace)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.session.is_some()
    }

    pub(crate) fn had_session(&self) -> bool {
        self.had_session
    }

    /// Where the thread is now, given a place in its workspace.
    pub(crate) fn place(&self, mut place: Place) -> Place {
        place.config = self.config.clone();
        (place.session_id, place.thread_id, place.turn_id) = (self.session.clone(), self.id.clone(), self.turn.clone());
        place
    }

    pub(crate) fn due(&mut self, action: Action) {
        self.steps.push(Step { session: self.session.clone(), turn: self.turn.clone(), action });
    }

    pub(crate) fn take_steps(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.steps)
    }

    /// Usage is a running total, so telling it again does no harm, and a budget must still trip.
    pub(super) fn drop_steps_but_usage(&mut self) {
        self.steps.retain(|step| matches!(step.action, Action::Usage(_)));
    }

    /// Whether `other` would be stored as this one is, which has no steps.
    pub(super) fn same_as(&self, other: &mut Self) -> bool {
        let steps = other.take_steps();
        let same = self == other;
        other.steps = steps;
        same
    }

    /// Starts a session, after ending one that never did.
    pub(crate) fn start_session(&mut self, resumed: bool) {
        self.end_session();
        self.session = Some(new_id("session"));
        self.shown.clear();
        self.subagent_blocks.clear();
        let resumed = std::mem::replace(&mut self.had_session, true) || resumed;
        self.due(if resumed { Action::ThreadResume } else { Action::ThreadStart });
    }

    pub(crate) fn end_session(&mut self) {
        if self.is_open() {
            self.abort_turn(AbortReason::Interrupted);
            self.abort_calls(|_| true);
            self.due(Action::ThreadStop);
            (self.session, self.idle_turns, self.interrupted) = (None, 0, false);
        }
    }

    /// Whether a prompt is Hookwell's own continuation, which Gemini CLI submits as if the user had.
    /// The reasons of other hooks that blocked the same stop stand on lines around it.
    pub(crate) fn take_continuation(&mut self, agent_turn: Option<&str>, prompt: &str) -> bool {
        let Some((length, own)) = self.continuation.take().filter(|_| self.unseen(agent_turn).is_none()) else {
            return false;
        };
        let prompt = prompt.trim();
        let starts = [0].into_iter().chain(prompt.match_indices('\n').map(|(at, _)| at + 1)).take(1000);
        starts
            .filter_map(|start| prompt[start..].split_at_checked(length))
            .any(|(lines, rest)| (rest.is_empty() || rest.starts_with('\n')) && fingerprint(&[lines]) == own)
    }

    /// The user submitted a prompt. Tells whether it starts a turn: one that
    /// was queued while a turn ran carries that turn's id, and joins it.
    pub(crate) fn prompt(&mut self, agent_turn: Option<&str>, text: &str) -> bool {
        let joins = self.turn.is_some() && agent_turn.is_some() && self.age_of(agent_turn) == Some(0);
        if !joins {
            self.abort_turn(AbortReason::Interrupted);
            self.start_turn(agent_turn, Starter::User, Some(text.into()));
        }
        (self.idle_turns, self.interrupted, self.stops_without_call) = (0, false, 0);
        !joins
    }

    /// The agent is at work, so there is a turn, though no prompt announced it.
    pub(crate) fn ensure_turn(&mut self, agent_turn: Option<&str>) {
        if self.turn.is_none() {
            // The user's `!` command has a new id. Another hook's continuation has not, and must not reset the count.
            if self.unseen(agent_turn).is_some() {
                (self.idle_turns, self.interrupted) = (0, false);
            }
            self.start_turn(agent_turn, Starter::User, None);
        }
    }

    /// The model has answered. A stop that is repeated or late ends no second turn.
    pub(crate) fn stop_turn(&mut self, agent_turn: Option<&str>, last_message: Option<&str>) {
        if self.unseen(agent_turn).is_some() {
            self.ensure_turn(agent_turn);
        }
        if self.age_of(agent_turn).is_none_or(|age| age == 0) {
            self.end_turn(Action::TurnStop(last_message.map(Into::into)));
        }
    }

    pub(crate) fn is_in_turn(&self) -> bool {
        self.turn.is_some()
    }

    pub(crate) fn abort_turn(&mut self, reason: AbortReason) {
        self.interrupted |= reason == AbortReason::Interrupted;
        self.end_turn(Action::TurnAbort(reason));
    }

    /// The turns since the user's last one.
    pub(crate) fn turns_in_a_row(&self) -> u32 {
        self.idle_turns
    }

    /// Notes whether a hook blocks a subagent's stop, and returns how often that has happened in a row.
    pub(crate) fn subagent_stop(&mut self, subagent: &str, blocked: bool) -> u32 {
        let in_a_row = self.subagent_blocks.remove(subagent).unwrap_or(0) + 1;
        self.subagent_blocks.extend(blocked.then(|| (subagent.into(), in_a_row)));
        in_a_row
    }

    /// How many idle turns have run in a row, if another may follow now.
    pub(crate) fn may_idle(&self) -> Option<u32> {
        (self.is_open() && self.turn.is_none() && !self.interrupted).then_some(self.idle_turns)
    }

    pub(crate) fn start_idle_turn(&mut self, extension: &str) {
        self.idle_turns = self.idle_turns.saturating_add(1);
        self.stops_without_call = self.stops_without_call.saturating_add(1);
        self.start_turn(None, Starter::Extension(extension.into()), None);
    }

    pub(crate) fn expect_continuation(&mut self, prompt: &str) {
        self.continuation = Some((prompt.trim().len(), fingerprint(&[prompt.trim()])));
    }

    /// Tells whether this is the first time in the session that a problem comes up.
    pub(crate) fn first_sight(&mut self, problem: &str) -> bool {
        // A hook whose noise differs each time must not make the record grow.
        self.shown.len() < MAX_SHOWN && self.shown.insert(problem.into())
    }

    /// Keeps messages for the end of the turn.
    pub(crate) fn show_later(&mut self, messages: &[String]) {
        self.unshown.retain(|known| !messages.contains(known));
        self.unshown.extend_from_slice(messages);
        self.unshown.drain(..self.unshown.len().saturating_sub(MAX_SHOWN));
    }

    pub(crate) fn take_unshown(&mut self) -> Vec<String> {
        std::mem::take(&mut self.unshown)
    }

    /// How many of the agent's turns have started since the one with this id.
    fn age_of(&self, agent_turn: Option<&str>) -> Option<usize> {
        self.agent_turns.iter().position(|id| Some(id.as_str()) == agent_turn)
    }

    fn unseen<'a>(&self, agent_turn: Option<&'a str>) -> Option<&'a str> {
        agent_turn.filter(|_| self.age_of(agent_turn).is_none())
    }

    fn start_turn(&mut self, agent_turn: Option<&str>, starter: Starter, prompt: Option<String>) {
        // The agent's id serves only once, as it stays the same through continuations.
        self.turn = Some(self.unseen(agent_turn).map_or_else(|| new_id("turn"), String::from));
        if let Some(id) = agent_turn {
            self.agent_turns.retain(|known| known != id);
            self.agent_turns.push_front(id.into());
            self.agent_turns.truncate(MAX_AGENT_TURNS);
        }
        self.due(Action::TurnStart(starter, prompt));
    }

    fn end_turn(&mut self, end: Action) {
        if self.turn.is_some() {
            // A subagent may work on in the background.
            self.abort_calls(|subagent| subagent.is_none());
            self.due(end);
            (self.turn, self.continuation) = (None, None);
        }
    }
}
