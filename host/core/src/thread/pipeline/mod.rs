//! The one place that orders gates and native hooks.
//!
//! Where native hooks can decide whether a thing happens, they come before the extensions that judge it or hear
//! of it. Where it has happened, extensions hear first.

mod idle;
mod tools;

pub(crate) use idle::{Reservation, find_idle_turn};

use super::event::{AgentEvent, EventKind, Opening};
use super::response::{Action, Capabilities, Response};
use super::state::{Due, Step, ThreadState};
use crate::hooks::{Hooked, MAX_CONTINUATIONS, Occasion};
use crate::native::async_trait;
use crate::{Event, EventName, Gates, Objection, Prompt, Verdict};

/// What the snapshot's question goes by, in the log and for the user who allows a call. No extension can have it.
const OWN_NAME: &str = "Undo";

/// A change to a thread's state. It is made once at most, and calls no guest.
pub type StateChange<'a> = &'a mut (dyn FnMut(&mut ThreadState) + Send);

/// Keeps a thread's state for a [`Pipeline`], and knows what the user has said about the event.
#[async_trait]
pub trait Keeper: Send + Sync {
    /// Makes a change, so that no other comes between, and takes the steps out of the state.
    async fn update(&mut self, change: StateChange<'_>) -> Vec<Step>;

    /// The steps of the last change have been taken. A pipeline that is dropped before that loses them.
    fn steps_taken(&self) {}

    /// The gates where the thread is now.
    fn gates(&self) -> Gates;

    /// Whether the scope that the event belongs to still lasts.
    fn is_open(&self) -> bool {
        self.gates().place().session_id.is_some()
    }

    /// Whether changes will be there at the next event. If not, no scope is followed and nothing is continued.
    fn is_kept(&self) -> bool {
        true
    }

    /// The extensions that the user lets this prompt or call past.
    async fn excused(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// Uses up what [`excused`](Self::excused) found, and tells whether it was still there.
    async fn spend(&mut self) -> bool {
        true
    }

    /// The last word on a call that the guards let pass, before anything is done for it.
    async fn objection(&self, _request: &crate::ToolRequest) -> Option<Objection> {
        None
    }

    /// The reply, if a prompt is a command for Hookwell.
    async fn command(&mut self, _prompt: &str) -> Option<String> {
        None
    }
}

struct InMemory<'a>(&'a mut ThreadState, Gates);

#[async_trait]
impl Keeper for InMemory<'_> {
    async fn update(&mut self, change: StateChange<'_>) -> Vec<Step> {
        change(self.0);
        std::mem::take(&mut self.0.steps)
    }

    fn gates(&self) -> Gates {
        self.1.at(self.0.place(self.1.place().clone()))
    }
}

/// One event's way through the gates.
pub struct Pipeline<'a> {
    keeper: &'a mut dyn Keeper,
    capabilities: Capabilities,
    pub(super) response: Response,
}

impl<'a> Pipeline<'a> {
    /// For an agent that obeys this much.
    pub fn new(keeper: &'a mut dyn Keeper, capabilities: Capabilities) -> Self {
        Self { keeper, capabilities, response: Response::default() }
    }

    /// Answers an event of a thread whose state the caller holds.
    pub async fn run(state: &mut ThreadState, gates: &Gates, event: &AgentEvent, obeyed: Capabilities) -> Response {
        Pipeline::new(&mut InMemory(state, gates.recording()), obeyed).handle(event).await
    }

    /// Answers an event. The response has the reports of gates that are [`recording`](Gates::recording).
    pub async fn handle(mut self, event: &AgentEvent) -> Response {
        let settings = self.keeper.gates().config_snapshot();
        let started = self.update(|state| state.arrive(event, settings)).await;
        match &event.kind {
            EventKind::SessionStart(opening) => self.session_start(*opening).await,
            EventKind::Prompt(prompt) => self.prompt(event, prompt, started).await,
            EventKind::Stop(last_message) => self.stop(event, last_message.as_deref()).await,
            EventKind::Idle => self.idle().await,
            EventKind::Abort(reason) => {
                self.update(|state| event.subagent_id.is_none().then(|| state.abort_turn(*reason))).await;
                let _ = self.hooks(Occasion::Abort(*reason)).await;
            }
            EventKind::Notice(notice) => self.notice(notice, event.subagent_id.as_deref()).await,
            EventKind::SessionEnd => {
                self.update(|state| state.end_session(event)).await;
                let _ = self.hooks(Occasion::ThreadStop).await;
            }
            _ => self.tool_event(event).await,
        }
        (self.response.reports, self.response.hooks) = self.keeper.gates().take_recorded();
        self.capabilities.fit(&event.kind, &mut self.response);
        self.response
    }

    /// Changes the state, and then, with no lock held, calls the gates that became due.
    async fn update<T: Default + Send>(&mut self, change: impl FnOnce(&mut ThreadState) -> T + Send) -> T {
        let (mut change, mut value) = (Some(change), T::default());
        self.advance(&mut |state| change.take().into_iter().for_each(|change| value = change(state))).await;
        value
    }

    async fn advance(&mut self, change: StateChange<'_>) {
        let (steps, is_kept) = (self.keeper.update(change).await, self.keeper.is_kept());
        // Without a state, a scope would start at every event, and never end. Usage is a running total, so telling
        // it again does no harm, and a budget must still trip.
        for step in steps.into_iter().filter(|step| is_kept || matches!(step.gate, Due::Usage(_))) {
            take(&self.keeper.gates(), step).await;
        }
        self.keeper.steps_taken();
    }

    /// Runs the native hooks, which must happen once for each event.
    async fn hooks(&mut self, occasion: Occasion<'_>) -> Hooked {
        let hooked = self.keeper.gates().hooks(occasion).await;
        self.heed(hooked)
    }

    /// Puts into the response what means the same at every event.
    fn heed(&mut self, mut hooked: Hooked) -> Hooked {
        self.response.context.append(&mut hooked.context);
        self.response.halt = self.response.halt.take().or(hooked.halt.clone());
        hooked
    }

    /// The gates without the extensions that the user has let this event past, and whether the snapshot's question is
    /// waived too.
    async fn excusing(&mut self) -> (Gates, bool) {
        let excused = self.keeper.excused().await;
        let excused: Vec<_> = excused.iter().map(String::as_str).collect();
        (self.keeper.gates().without(&excused), excused.contains(&OWN_NAME))
    }

    async fn unpaid(&mut self) -> Option<Objection> {
        let spent = self.keeper.spend().await;
        (!spent).then(|| Objection::of_host("The user allowed it once, and another call has used that."))
    }

    pub(super) async fn session_start(&mut self, opening: Opening) {
        let _ = self.hooks(opening.into()).await;
        let gates = self.keeper.gates();
        self.response.context.extend(match opening {
            Opening::Compaction => gates.context_after_compaction().await,
            _ => gates.context_at_thread_start().await,
        });
    }

    async fn prompt(&mut self, event: &AgentEvent, prompt: &Prompt, session_started: bool) {
        // The model writes a subagent's prompt, so that is judged, but is no command and starts no turn.
        let (by_user, agent_turn) = (event.subagent_id.is_none(), event.turn_id.as_deref());
        let is_own = by_user && self.update(|state| state.take_continuation(agent_turn, &prompt.text)).await;
        if by_user
            && !is_own
            && let Some(reply) = self.keeper.command(&prompt.text).await
        {
            // Holding the prompt back is the only way to show a reply and keep it from the model.
            return self.response = Response::new(Action::Deny, reply);
        }
        self.judge_prompt(prompt, is_own).await;
        if is_own || !self.response.may_proceed() {
            return;
        }
        if session_started {
            self.response.context.extend(self.keeper.gates().context_at_thread_start().await);
        }
        if by_user && self.update(|state| state.prompt(agent_turn, &prompt.text)).await {
            self.response.context.extend(self.keeper.gates().context_at_turn_start(Some(&prompt.text)).await);
        }
    }

    /// Prompt guards do not judge Hookwell's own continuation.
    pub(super) async fn judge_prompt(&mut self, prompt: &Prompt, is_own: bool) {
        if let Verdict::Ask(objection) | Verdict::Deny(objection) = self.hooks(Occasion::Prompt(prompt)).await.verdict {
            return self.response.object(Action::Deny, objection.to_string(), objection);
        }
        if is_own || self.response.halt.is_some() {
            return;
        }
        let objection = match self.excusing().await.0.check_prompt(prompt).await {
            Verdict::Ask(objection) | Verdict::Deny(objection) => Some(objection),
            Verdict::Pass => self.unpaid().await,
        };
        if let Some(objection) = objection {
            self.response.hold_prompt(objection);
        }
    }

    /// A subagent whose stop a hook blocks has not stopped, so extensions do not hear of it.
    pub(super) async fn notice(&mut self, notice: &Event, subagent: Option<&str>) {
        let hooked = self.hooks(Occasion::Event(notice)).await;
        if notice.name == EventName::SubagentStop {
            let objection = hooked.continuation().cloned();
            let count =
                |state: &mut ThreadState| state.subagent_stop(subagent.unwrap_or_default(), objection.is_some());
            let in_a_row = self.update(count).await;
            match objection.filter(|_| self.keeper.is_kept()) {
                Some(it) if in_a_row <= MAX_CONTINUATIONS => {
                    return self.response.object(Action::Block, it.to_string(), it);
                }
                Some(_) => {
                    self.response.notices.push(format!("Stopped a subagent after {MAX_CONTINUATIONS} continuations."))
                }
                None => {}
            }
            self.update(|state| state.abort_calls(|whose| whose.is_some() && whose == subagent)).await;
        }
        if self.keeper.is_open() {
            self.keeper.gates().event(notice).await;
        }
    }
}

impl From<Opening> for Occasion<'_> {
    fn from(opening: Opening) -> Self {
        match opening {
            Opening::Compaction => Self::Compacted,
            Opening::Resume => Self::ThreadResume,
            Opening::Start | Opening::Fork => Self::ThreadStart,
        }
    }
}

/// For a scope that the state has just opened or closed. Each gate's time runs from when its turn comes.
pub(super) async fn announce(gates: Gates, steps: Vec<Step>, occasion: Option<Occasion<'_>>) -> Hooked {
    for step in steps {
        take(&gates.afresh(), step).await;
    }
    match occasion {
        Some(occasion) => gates.afresh().hooks(occasion).await,
        None => Hooked::default(),
    }
}

async fn take(gates: &Gates, Step { session, turn, gate }: Step) {
    let mut place = gates.place().clone();
    (place.session_id, place.turn_id) = (session, turn);
    let gates = gates.at(place);
    match (gates.snapshots(), &gate) {
        (Some(snapshots), Due::TurnStart(_, Some(_))) => snapshots.turn_start(&gates.site()).await,
        (Some(snapshots), Due::TurnStop(_)) => snapshots.turn_end(&gates.site(), false).await,
        (Some(snapshots), Due::TurnAbort(_)) => snapshots.turn_end(&gates.site(), true).await,
        _ => {}
    }
    match gate {
        Due::ThreadStart => gates.thread_start().await,
        Due::ThreadResume => gates.thread_resume().await,
        Due::ThreadStop => gates.thread_stop().await,
        Due::SessionEnd => gates.session_end().await,
        Due::TurnStart(starter, prompt) => gates.turn_start(&starter, prompt.as_deref()).await,
        Due::TurnStop(last_message) => gates.turn_stop(last_message.as_deref()).await,
        Due::TurnAbort(reason) => gates.turn_abort(reason).await,
        Due::ToolStart(run) => gates.tool_start(&run).await,
        Due::ToolFinish(run, outcome) => gates.tool_finish(&run, outcome).await,
        Due::ConfigChanged(since) => gates.config_changed(&since).await,
        Due::Usage(usage) => gates.token_usage(&usage).await,
    }
}
