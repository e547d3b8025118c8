//! What a thread's handles share.
//!
//! The thread's state changes under one lock that is never held across an await. The gates that become due are
//! queued in the same step, so each is called exactly once and in order, whichever handle or future asks for it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use tokio::sync::Notify;

use super::ScopeError;
use super::queue::{Promised, Queue};
use crate::hooks::Occasion;
use crate::native::async_trait;
use crate::thread::pipeline::{Keeper, StateChange, announce};
use crate::thread::state::{Step, ThreadState};
use crate::{AbortReason, Fragment, Gates, Host, Opening, Place, lock};

/// A host's threads, by id, until each one's last gate has run.
#[derive(Default)]
pub(crate) struct OpenThreads(Mutex<HashMap<String, Weak<Core>>>);

pub(super) struct Core {
    pub id: String,
    pub host: Host,
    ledger: Mutex<Ledger>,
    /// Woken whenever something that the idle scheduler or pending work waits for may have changed.
    pub changed: Notify,
    pub from_hooks: Arc<Mutex<FromHooks>>,
}

/// What native hooks said at a gate that has no way to return it.
#[derive(Default)]
pub(super) struct FromHooks {
    pub context: Vec<Fragment>,
    /// They blocked the last stop, with this reason.
    pub continuation: Option<String>,
    /// They ended the work at the last stop.
    pub halted: bool,
}

pub(super) struct Ledger {
    pub state: ThreadState,
    /// As the state has it.
    place: Arc<Place>,
    queue: Queue,
    pub pending_work: usize,
    pub reservation: Option<u64>,
    /// Counts what makes an idle proposal stale.
    pub disturbances: u64,
}

/// Tells one call, reservation or opening of a thread from any other in this process.
pub(super) fn new_key() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub(super) enum TurnEnd {
    Stop(Option<String>),
    Abort(AbortReason),
}

/// The thread, or one turn of it, for the pipeline. Once that has ended, its changes are not made.
pub(super) struct Within<'a>(pub &'a Core, pub Option<&'a str>);

#[async_trait]
impl Keeper for Within<'_> {
    async fn update(&mut self, change: StateChange<'_>) -> Vec<Step> {
        self.0.change(self.1, change).await;
        Vec::new()
    }

    fn gates(&self) -> Gates {
        let Some(turn) = self.1 else { return self.0.gates() };
        self.0.gates_of(turn).unwrap_or_else(|| {
            let mut place = Place::clone(&self.0.ledger().place);
            place.turn_id = None;
            self.0.host.gates(place)
        })
    }

    fn is_open(&self) -> bool {
        self.0.ledger().has(self.1)
    }
}

impl Core {
    /// Opens a thread, after the last gate of its earlier opening.
    pub(super) fn open(host: &Host, place: Place, opening: Opening) -> Result<(Arc<Self>, Promised), ScopeError> {
        let (id, session) = (place.thread_id.clone().unwrap_or_default(), place.session_id.clone().unwrap_or_default());
        // Dropping a core locks the map, so this one must outlive the guard.
        let earlier;
        let mut threads = lock(&host.0.threads.0);
        earlier = threads.get(&id).and_then(Weak::upgrade);
        let earlier_end = match earlier.as_ref().map(|earlier| earlier.ledger()) {
            Some(ledger) if ledger.has(None) => return Err(ScopeError::AlreadyOpen),
            Some(mut ledger) => ledger.settled(),
            None => Promised::default(),
        };
        let mut state = ThreadState { config: place.config.clone(), ..ThreadState::default() };
        let place = Arc::new(place);
        let (gates, mut queue) = (host.gates(place.clone()), Queue::new());
        state.start_thread(session, opening == Opening::Resume, gates.config_snapshot());
        let from_hooks = Arc::new(Mutex::new(FromHooks::default()));
        let (said, steps) = (from_hooks.clone(), std::mem::take(&mut state.steps));
        let started = queue.push(async move {
            earlier_end.await;
            lock(&said).context = announce(gates, steps, Some(opening.into())).await.context;
        });
        let ledger = Ledger { state, place, queue, pending_work: 0, reservation: None, disturbances: 0 };
        let (host, ledger) = (host.clone(), Mutex::new(ledger));
        let core = Arc::new(Self { id, host, ledger, changed: Notify::new(), from_hooks });
        threads.insert(core.id.clone(), Arc::downgrade(&core));
        Ok((core, started))
    }

    pub(super) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.ledger)
    }

    /// The gates of the turn under way, or else of the thread. Those of a stopped thread have no extensions.
    pub(super) fn gates(&self) -> Gates {
        let ledger = self.ledger();
        let place = ledger.place.clone();
        if ledger.has(None) { self.host.gates(place) } else { Gates::closed(self.host.0.clone(), place) }
    }

    /// The gates of one turn, while it lasts.
    pub(super) fn gates_of(&self, turn: &str) -> Option<Gates> {
        let ledger = self.ledger();
        ledger.has(Some(turn)).then(|| self.host.gates(ledger.place.clone()))
    }

    /// The same, once the ends of dropped handles have run.
    pub(super) async fn settled_gates_of(&self, turn: &str) -> Option<Gates> {
        let settled = self.ledger().settled();
        settled.await;
        self.gates_of(turn)
    }

    /// Keeps hooks' context for the next gate that returns some.
    pub(super) fn keep_context(&self, context: Vec<Fragment>) {
        lock(&self.from_hooks).context.extend(context);
    }

    /// This context, after all that hooks have added since the last time.
    pub(super) fn with_kept_context(&self, gates: &Gates, context: Vec<Fragment>) -> Vec<Fragment> {
        let kept = std::mem::take(&mut lock(&self.from_hooks).context);
        kept.into_iter().chain(gates.finished_hooks(true)).chain(context).collect()
    }

    /// Makes any idle proposal stale, and has the scheduler look again. Its
    /// reservation ends here, as the scheduler may not be polled for long.
    pub(super) fn disturb(&self, ledger: &mut Ledger) {
        ledger.disturbances += 1;
        ledger.reservation = None;
        self.changed.notify_waiters();
    }

    /// Changes the state while the thread, or this turn of it, lasts. Returns the gates that became due, if any.
    pub(super) fn change(&self, turn: Option<&str>, change: impl FnOnce(&mut ThreadState)) -> Promised {
        let ledger = &mut *self.ledger();
        let is_due = ledger.has(turn).then(|| change(&mut ledger.state)).is_some() && !ledger.state.steps.is_empty();
        let Some((gates, steps)) = is_due.then(|| self.due(ledger)) else { return Promised::default() };
        ledger.queue.push(async move { drop(announce(gates, steps, None).await) })
    }

    /// Takes the steps out of the state, and moves the place to where they lead.
    fn due(&self, ledger: &mut Ledger) -> (Gates, Vec<Step>) {
        let Ledger { state, place, .. } = ledger;
        if (&state.turn, &state.config) != (&place.turn_id, &place.config) {
            let moved = Arc::make_mut(place);
            (moved.turn_id, moved.config) = (state.turn.clone(), state.config.clone());
        }
        (self.host.gates(place.clone()), std::mem::take(&mut state.steps))
    }

    /// Has `start` start a turn in the place of any that runs or is reserved, and returns its id.
    pub(super) fn start_turn(&self, ledger: &mut Ledger, start: impl FnOnce(&mut ThreadState)) -> (String, Promised) {
        let replaced = self.turn_ending(ledger, TurnEnd::Abort(AbortReason::Replaced));
        ledger.state.tell_config(self.host.gates(ledger.place.clone()).config_snapshot());
        start(&mut ledger.state);
        self.disturb(ledger);
        let ((gates, steps), said) = (self.due(ledger), self.from_hooks.clone());
        let started = ledger.queue.push(async move {
            replaced.await;
            lock(&said).continuation = None;
            lock(&said).halted = false;
            drop(announce(gates, steps, None).await);
        });
        (ledger.state.turn.clone().unwrap_or_default(), started)
    }

    /// Ends a turn, unless it has ended.
    pub(super) fn end_turn(&self, turn: &str, end: TurnEnd) -> Promised {
        let ledger = &mut *self.ledger();
        let ending = ledger.has(Some(turn)).then(|| self.turn_ending(ledger, end));
        ending.map(|ending| ledger.queue.push(ending)).unwrap_or_default()
    }

    /// Ends the turn under way, if any, and returns its last gates.
    fn turn_ending(&self, ledger: &mut Ledger, end: TurnEnd) -> impl Future<Output = ()> + use<> {
        let (in_a_row, said) = (ledger.state.idle_turns, self.from_hooks.clone());
        let of_turn = ledger.state.turn.is_some().then(|| self.host.gates(ledger.place.clone()));
        match &end {
            TurnEnd::Stop(last_message) => ledger.state.stop_turn(None, last_message.as_deref()),
            TurnEnd::Abort(reason) => ledger.state.abort_turn(*reason),
        }
        let (_, steps) = self.due(ledger);
        self.changed.notify_waiters();
        async move {
            let Some(gates) = of_turn else { return };
            let occasion = match &end {
                TurnEnd::Stop(last_message) => Occasion::Stop { last_message: last_message.as_deref(), in_a_row },
                TurnEnd::Abort(reason) => Occasion::Abort(*reason),
            };
            let hooked = announce(gates.clone(), steps, Some(occasion)).await;
            if let TurnEnd::Stop(_) = end {
                lock(&said).continuation = hooked.continuation().map(|objection| objection.reason.clone());
                lock(&said).halted = hooked.halt.is_some();
            }
            gates.finished_hooks(false);
        }
    }

    /// Stops the thread, unless it has stopped. Either way, the result ends after its last gate.
    pub(super) fn stop(self: &Arc<Self>) -> Promised {
        let ledger = &mut *self.ledger();
        if !ledger.has(None) {
            return ledger.settled();
        }
        let ending = self.turn_ending(ledger, TurnEnd::Abort(AbortReason::Interrupted));
        ledger.state.stop_thread();
        self.disturb(ledger);
        let ((gates, steps), still_listed) = (self.due(ledger), self.clone());
        ledger.queue.push(async move {
            ending.await;
            drop(announce(gates.clone(), steps, Some(Occasion::ThreadStop)).await);
            gates.finished_hooks(false);
            drop(still_listed);
        })
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        let mut threads = lock(&self.host.0.threads.0);
        if threads.get(&self.id).is_some_and(|listed| listed.strong_count() == 0) {
            threads.remove(&self.id);
        }
    }
}

impl Ledger {
    /// Ends when all gates that are queued now have run.
    pub(super) fn settled(&mut self) -> Promised {
        self.queue.push(async {})
    }

    /// Whether the thread, or this turn of it, lasts.
    pub(super) fn has(&self, turn: Option<&str>) -> bool {
        self.state.session.is_some() && (turn.is_none() || self.state.turn.as_deref() == turn)
    }
}
