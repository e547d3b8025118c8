//! What is open in a thread: its session, its turn and its tool calls.
//!
//! Agents leave things out: ids, the end of a turn that was interrupted, the end of a session that crashed. The
//! state makes up for that, so that every scope starts and ends exactly once. It calls no gate and opens no file:
//! each change lists the gates that became due, as [`Step`]s.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use super::event::{AgentEvent, EventKind, Opening};
use crate::files::fingerprint;
use crate::{AbortReason, ConfigSnapshot, Gates, Place, Starter, ThreadConfig, ToolOutcome, ToolRun, Unchecked, Usage};

/// So many of the agent's turn ids are remembered, so that a late event is known as one.
const MAX_AGENT_TURNS: usize = 8;
/// So many finished calls are remembered, so that a repeated event counts none twice.
const MAX_FINISHED: usize = 64;

/// What is known of one thread between two events. Its fields are for whoever stores it.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the names say it")]
pub struct ThreadState {
    pub config: ThreadConfig,
    /// What extensions were last told of the configuration and their settings.
    pub told: ConfigSnapshot,
    pub session: Option<String>,
    pub had_session: bool,
    pub turn: Option<String>,
    /// The agent's own ids for its turns, the latest first.
    pub agent_turns: VecDeque<String>,
    /// The turns since the user's last one.
    pub idle_turns: u32,
    /// How often in a row a stop was answered with more work, with no tool call in between.
    pub stops_without_call: u32,
    /// What the stop checks have yet to pass.
    pub unchecked: Unchecked,
    pub subagent_blocks: BTreeMap<String, u32>,
    /// Whether a turn was interrupted since the user's last prompt.
    pub interrupted: bool,
    /// The length and fingerprint of the prompt of an idle turn that has just started.
    pub continuation: Option<(usize, String)>,
    pub open_calls: Vec<OpenCall>,
    /// Ids, and fingerprints of the input for an agent that gives no ids.
    pub finished_calls: VecDeque<String>,
    /// Rewriters' notes to the model that wait for a tool's output, each after its extension's name.
    pub notes: Vec<(String, String)>,
    /// The rest is never stored. With this, new ids are `session-1` and `turn-1`, as a test wants them.
    pub has_plain_ids: bool,
    /// A checkpoint that came beside the next event, as from a transcript.
    pub usage: Option<Usage>,
    pub steps: Vec<Step>,
}

/// A tool call that has not finished.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the names say it")]
pub struct OpenCall {
    /// The call's id, unless the agent may use that twice.
    pub key: String,
    pub run: ToolRun,
    /// A fingerprint.
    pub input: String,
    pub started: bool,
    pub guard_asked: bool,
    pub subagent: Option<String>,
    /// That of the process which told of the call.
    pub process_group: Option<i32>,
}

/// A gate that is due, and the scopes that it belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub(super) session: Option<String>,
    pub(super) turn: Option<String>,
    pub(super) gate: Due,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Due {
    ThreadStart,
    ThreadResume,
    ThreadStop,
    SessionEnd,
    TurnStart(Starter, Option<String>),
    TurnStop(Option<String>),
    TurnAbort(AbortReason),
    ToolStart(ToolRun),
    ToolFinish(ToolRun, ToolOutcome),
    ConfigChanged(ConfigSnapshot),
    Usage(Usage),
}

impl ThreadState {
    /// The state of a thread that is in the session and the turn of these gates' place, and has no call open.
    /// It is for one event of a dry run, and has plain ids.
    pub fn at(gates: &Gates) -> Self {
        let Place { config, session_id: session, turn_id: turn, .. } = gates.place().clone();
        Self { config, told: gates.config_snapshot(), session, turn, has_plain_ids: true, ..Self::default() }
    }

    /// Where the thread is now, given a place in its workspace.
    pub fn place(&self, mut place: Place) -> Place {
        (place.config, place.session_id, place.turn_id) =
            (self.config.clone(), self.session.clone(), self.turn.clone());
        place
    }

    /// Takes in a new model or mode. One that is not named stays as it was.
    pub fn learn(&mut self, newer: &ThreadConfig) {
        self.config.model = newer.model.clone().or(self.config.model.take());
        self.config.mode = newer.mode.or(self.config.mode);
    }

    pub(super) fn due(&mut self, gate: Due) {
        self.steps.push(Step { session: self.session.clone(), turn: self.turn.clone(), gate });
    }

    /// No other process, and no earlier one, makes the same.
    pub(super) fn new_id(&self, sort: &str) -> String {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (now, count) =
            (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), COUNT.fetch_add(1, Ordering::Relaxed));
        if self.has_plain_ids {
            format!("{sort}-1")
        } else {
            format!("{sort}-{:x}-{:x}-{count:x}", now.as_nanos(), std::process::id())
        }
    }

    /// What comes first at every event. Tells whether a session started.
    pub(super) fn arrive(&mut self, event: &AgentEvent, settings: ConfigSnapshot) -> bool {
        // A subagent has a model and a mode of its own, and its work in the background is no turn.
        let is_main = event.subagent_id.is_none();
        if is_main {
            self.learn(&event.config);
        }
        let starts = match event.kind {
            EventKind::SessionStart(opening) if opening != Opening::Compaction => true,
            EventKind::SessionStart(_)
            | EventKind::Prompt(_)
            | EventKind::BeforeTool(_)
            | EventKind::Permission(..) => self.session.is_none(),
            EventKind::SessionEnd | EventKind::Abort(_) => false,
            // Only work starts a thread again that has ended. Anything else has come late.
            _ => self.session.is_none() && !self.had_session,
        };
        if starts {
            self.end_session(event);
            let id = event.session_id.clone().unwrap_or_else(|| self.new_id("session"));
            self.start_thread(id, matches!(event.kind, EventKind::SessionStart(Opening::Resume)), settings.clone());
        }
        let usage = if let EventKind::Usage(usage) = event.kind { Some(usage) } else { self.usage.take() };
        if self.session.is_some() {
            self.tell_config(settings);
            if is_main && matches!(event.kind, EventKind::BeforeTool(_)) {
                self.ensure_turn(event.turn_id.as_deref());
                self.stops_without_call = 0;
            }
            usage.into_iter().for_each(|usage| self.due(Due::Usage(usage)));
        }
        starts
    }

    pub(super) fn start_thread(&mut self, session: String, resumed: bool, settings: ConfigSnapshot) {
        (self.session, self.told) = (Some(session), ConfigSnapshot { config: self.config.clone(), ..settings });
        self.subagent_blocks.clear();
        let resumed = std::mem::replace(&mut self.had_session, true) || resumed;
        self.due(if resumed { Due::ThreadResume } else { Due::ThreadStart });
    }

    pub(super) fn tell_config(&mut self, settings: ConfigSnapshot) {
        let since = std::mem::replace(&mut self.told, ConfigSnapshot { config: self.config.clone(), ..settings });
        if since != self.told {
            self.due(Due::ConfigChanged(since));
        }
    }

    /// Returns the session that it leaves.
    pub(super) fn stop_thread(&mut self) -> Option<String> {
        self.session.as_ref()?;
        self.abort_turn(AbortReason::Interrupted);
        self.abort_calls(|_| true);
        self.due(Due::ThreadStop);
        (self.idle_turns, self.interrupted) = (0, false);
        self.session.take()
    }

    /// Stops the thread, and ends its session unless the event says that other threads share that.
    pub(super) fn end_session(&mut self, event: &AgentEvent) {
        if let session @ Some(_) = self.stop_thread().filter(|it| Some(it) != event.session_id.as_ref()) {
            self.steps.push(Step { session, turn: None, gate: Due::SessionEnd });
        }
    }

    /// Whether a prompt is Hookwell's own continuation, which some agents submit as if the user had.
    /// The reasons of other hooks that blocked the same stop stand on lines around it.
    pub(super) fn take_continuation(&mut self, agent_turn: Option<&str>, prompt: &str) -> bool {
        let Some((length, own)) = self.continuation.take().filter(|_| self.unseen(agent_turn).is_none()) else {
            return false;
        };
        let prompt = prompt.trim();
        let starts = [0].into_iter().chain(prompt.match_indices('\n').map(|(at, _)| at + 1)).take(1000);
        starts
            .filter_map(|start| prompt[start..].split_at_checked(length))
            .any(|(lines, rest)| (rest.is_empty() || rest.starts_with('\n')) && fingerprint(&[lines]) == own)
    }

    pub(super) fn expect_continuation(&mut self, prompt: &str) {
        self.continuation = Some((prompt.trim().len(), fingerprint(&[prompt.trim()])));
    }

    /// The user submitted a prompt. Tells whether it starts a turn: one that
    /// was queued while a turn ran carries that turn's id, and joins it.
    pub(super) fn prompt(&mut self, agent_turn: Option<&str>, text: &str) -> bool {
        let joins = self.turn.is_some() && agent_turn.is_some() && self.age_of(agent_turn) == Some(0);
        if !joins {
            self.abort_turn(AbortReason::Interrupted);
            self.start_turn(agent_turn, Starter::User, Some(text.into()));
        }
        (self.idle_turns, self.interrupted, self.stops_without_call) = (0, false, 0);
        !joins
    }

    /// The agent is at work, so there is a turn, though no prompt announced it.
    fn ensure_turn(&mut self, agent_turn: Option<&str>) {
        if self.turn.is_none() {
            // The user's `!` command has a new id. Another hook's continuation has not, and must not reset the count.
            if self.unseen(agent_turn).is_some() {
                (self.idle_turns, self.interrupted) = (0, false);
            }
            self.start_turn(agent_turn, Starter::User, None);
        }
    }

    /// The model has answered. A stop that is repeated or late ends no second turn.
    pub(super) fn stop_turn(&mut self, agent_turn: Option<&str>, last_message: Option<&str>) {
        if self.unseen(agent_turn).is_some() {
            self.ensure_turn(agent_turn);
        }
        if self.age_of(agent_turn).is_none_or(|age| age == 0) {
            self.unchecked.turns.extend(self.turn.clone());
            self.end_turn(Due::TurnStop(last_message.map(Into::into)));
        }
    }

    pub(super) fn abort_turn(&mut self, reason: AbortReason) {
        self.interrupted |= reason == AbortReason::Interrupted;
        self.end_turn(Due::TurnAbort(reason));
    }

    /// Notes whether a hook blocks a subagent's stop, and returns how often that has happened in a row.
    pub(super) fn subagent_stop(&mut self, subagent: &str, blocked: bool) -> u32 {
        let in_a_row = self.subagent_blocks.remove(subagent).unwrap_or(0) + 1;
        self.subagent_blocks.extend(blocked.then(|| (subagent.into(), in_a_row)));
        in_a_row
    }

    /// How many idle turns have run in a row, if another may follow now.
    pub(super) fn may_idle(&self) -> Option<u32> {
        (self.session.is_some() && self.turn.is_none() && !self.interrupted).then_some(self.idle_turns)
    }

    pub(super) fn start_idle_turn(&mut self, extension: &str) {
        self.idle_turns = self.idle_turns.saturating_add(1);
        self.stops_without_call = self.stops_without_call.saturating_add(1);
        self.start_turn(None, Starter::Extension(extension.into()), None);
    }

    /// How many of the agent's turns have started since the one with this id.
    fn age_of(&self, agent_turn: Option<&str>) -> Option<usize> {
        self.agent_turns.iter().position(|id| Some(id.as_str()) == agent_turn)
    }

    fn unseen<'a>(&self, agent_turn: Option<&'a str>) -> Option<&'a str> {
        agent_turn.filter(|_| self.age_of(agent_turn).is_none())
    }

    fn start_turn(&mut self, agent_turn: Option<&str>, starter: Starter, prompt: Option<String>) {
        if !matches!(starter, Starter::Extension(_)) {
            self.unchecked = Unchecked::default();
        }
        // The agent's id serves only once, as it stays the same through continuations.
        self.turn = Some(self.unseen(agent_turn).map_or_else(|| self.new_id("turn"), String::from));
        if let Some(id) = agent_turn {
            self.agent_turns.retain(|known| known != id);
            self.agent_turns.push_front(id.into());
            self.agent_turns.truncate(MAX_AGENT_TURNS);
        }
        self.due(Due::TurnStart(starter, prompt));
    }

    fn end_turn(&mut self, end: Due) {
        if self.turn.is_some() {
            // A subagent may work on in the background.
            self.abort_calls(|subagent| subagent.is_none());
            self.due(end);
            (self.turn, self.continuation, self.notes) = (None, None, Vec::new());
        }
    }

    pub(super) fn start_call(&mut self, key: &str) {
        if let Some(call) = self.open_calls.iter_mut().find(|call| call.key == key && !call.started) {
            call.started = true;
            let run = call.run.clone();
            self.due(Due::ToolStart(run));
        }
    }

    /// Ends a call that is open. If a guard asked about it, only its having run shows that the user agreed.
    pub(super) fn close_call(&mut self, key: &str, outcome: ToolOutcome) {
        if matches!(outcome, ToolOutcome::Completed { .. } | ToolOutcome::Failed { .. }) {
            self.start_call(key);
        }
        if let Some(index) = self.open_calls.iter().position(|call| call.key == key) {
            let OpenCall { key, run, input, .. } = self.open_calls.remove(index);
            self.note_finished(input);
            self.note_finished(key);
            self.due(Due::ToolFinish(run, outcome));
        }
    }

    /// Aborts the open calls of the subagents that `whose` picks. The main agent is `None`.
    pub(super) fn abort_calls(&mut self, whose: impl Fn(Option<&str>) -> bool) {
        let open = self.open_calls.iter().filter(|call| whose(call.subagent.as_deref()));
        for key in open.map(|call| call.key.clone()).collect::<Vec<_>>() {
            self.close_call(&key, ToolOutcome::Aborted);
        }
    }

    /// Tells whether this is the first end of the call that `key` stands for.
    pub(super) fn note_finished(&mut self, key: String) -> bool {
        let first = !self.finished_calls.contains(&key);
        if first {
            self.finished_calls.push_front(key);
            self.finished_calls.truncate(MAX_FINISHED);
        }
        first
    }
}
