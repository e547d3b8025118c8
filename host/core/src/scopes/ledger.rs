//! What is open in one thread.
//!
//! Every scope begins and ends here, under one lock that is never held across
//! an await. Its gate is queued in the same step, so each is called exactly
//! once and in order, whichever handle or future asks for it. A gate's time
//! runs from when its turn comes.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Weak};
use std::time::SystemTime;

use tokio::sync::Notify;

use super::ScopeError;
use super::queue::{Promised, Queue};
use crate::hooks::Occasion;
use crate::{AbortReason, ConfigSnapshot, Fragment, Gates, Host, Outcome, Place, Starter, ThreadConfig, ToolRun, lock};

/// A host's threads, by id, until each one's last gate has run.
#[derive(Default)]
pub(crate) struct OpenThreads(Mutex<HashMap<String, Weak<Core>>>);

/// What a thread's handles share.
pub(super) struct Core {
    pub id: String,
    pub host: Host,
    ledger: Mutex<Ledger>,
    /// Woken whenever something that the idle scheduler or pending work waits for may have changed.
    pub changed: Notify,
    from_hooks: Arc<Mutex<FromHooks>>,
}

/// What native hooks said at a gate that has no way to return it.
#[derive(Default)]
struct FromHooks {
    context: Vec<Fragment>,
    /// They blocked the last stop, with this reason.
    continuation: Option<String>,
    /// They ended the work at the last stop.
    halted: bool,
}

pub(super) struct Ledger {
    place: Arc<Place>,
    told: ConfigSnapshot,
    queue: Queue,
    turn: Option<OpenTurn>,
    pub stopped: bool,
    pub pending_work: usize,
    pub reservation: Option<Key>,
    /// Counts what makes an idle proposal stale.
    pub disturbances: u64,
    /// Whether a turn was interrupted since the user's last prompt.
    pub interrupted: bool,
    pub idle_turns: u32,
}

struct OpenTurn {
    key: Key,
    place: Arc<Place>,
    calls: Vec<(Key, ToolRun)>,
}

/// Tells one turn, call or reservation from any other in this process.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key(u64);

impl Key {
    pub(super) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// An id that no earlier process gave to a turn, whose state may have outlived a crash.
    fn turn_id(self) -> String {
        static START: LazyLock<u128> =
            LazyLock::new(|| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros());
        format!("{:x}-{}", *START, self.0)
    }
}

pub(super) enum TurnEnd {
    Stop(Option<String>),
    Abort(AbortReason),
}

impl Core {
    /// Opens a thread, after the last gate of its earlier opening.
    pub(super) fn open(
        host: &Host,
        id: String,
        place: Place,
        resume: bool,
    ) -> Result<(Arc<Self>, Promised), ScopeError> {
        // Dropping a core locks the map, so this one must outlive the guard.
        let earlier;
        let mut threads = lock(&host.0.threads.0);
        earlier = threads.get(&id).and_then(Weak::upgrade);
        let earlier_end = match earlier.as_ref().map(|earlier| earlier.ledger()) {
            Some(ledger) if !ledger.stopped => return Err(ScopeError::AlreadyOpen),
            Some(mut ledger) => Some(ledger.settled()),
            None => None,
        };
        let place = Arc::new(place);
        let gates = host.gates(place.clone());
        let mut queue = Queue::new();
        let told = gates.config_snapshot();
        let from_hooks = Arc::new(Mutex::new(FromHooks::default()));
        let said = from_hooks.clone();
        let started = queue.push(async move {
            if let Some(earlier_end) = earlier_end {
                earlier_end.await;
            }
            let gates = gates.afresh();
            if resume {
                gates.thread_resume().await
            } else {
                gates.thread_start().await
            }
            let hooked = gates.hooks(if resume { Occasion::ThreadResume } else { Occasion::ThreadStart }).await;
            lock(&said).context = hooked.context;
        });
        let ledger = Ledger {
            place,
            told,
            queue,
            turn: None,
            stopped: false,
            pending_work: 0,
            reservation: None,
            disturbances: 0,
            interrupted: false,
            idle_turns: 0,
        };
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
        self.gates_now(&self.ledger())
    }

    fn gates_now(&self, ledger: &Ledger) -> Gates {
        let place = ledger.place_now();
        if ledger.stopped { Gates::closed(self.host.0.clone(), place) } else { self.host.gates(place) }
    }

    /// Keeps hooks' context for the next gate that returns some.
    pub(super) fn keep_context(&self, context: Vec<Fragment>) {
        lock(&self.from_hooks).context.extend(context);
    }

    /// Extensions' context, after all that hooks have added since the last time.
    pub(super) fn with_kept_context(&self, gates: &Gates, context: Vec<Fragment>) -> Vec<Fragment> {
        let kept = std::mem::take(&mut lock(&self.from_hooks).context);
        kept.into_iter().chain(gates.finished_hooks(true)).chain(context).collect()
    }

    pub(super) fn continuation(&self) -> Option<String> {
        lock(&self.from_hooks).continuation.clone()
    }

    pub(super) fn is_halted(&self) -> bool {
        lock(&self.from_hooks).halted
    }

    /// The thread's place, outside any turn.
    pub(super) fn place(&self) -> Arc<Place> {
        self.ledger().place.clone()
    }

    /// The gates of one turn, while it lasts.
    pub(super) fn gates_of(&self, turn: Key) -> Option<Gates> {
        self.ledger().open_turn(turn).map(|turn| self.host.gates(turn.place.clone()))
    }

    /// The same, once the ends of dropped handles have run.
    pub(super) async fn settled_gates_of(&self, turn: Key) -> Option<Gates> {
        let settled = self.ledger().settled();
        settled.await;
        self.gates_of(turn)
    }

    /// Makes any idle proposal stale, and has the scheduler look again. Its
    /// reservation ends here, as the scheduler may not be polled for long.
    pub(super) fn disturb(&self, ledger: &mut Ledger) {
        ledger.disturbances += 1;
        ledger.reservation = None;
        self.changed.notify_waiters();
    }

    pub(super) fn configure(&self, config: ThreadConfig) -> Promised {
        let ledger = &mut *self.ledger();
        for place in [&mut ledger.place].into_iter().chain(ledger.turn.as_mut().map(|turn| &mut turn.place)) {
            Arc::make_mut(place).config = config.clone();
        }
        self.disturb(ledger);
        let news = self.config_news(ledger);
        ledger.queue.push(news)
    }

    /// Tells of what has changed in the configuration and the settings since extensions were last told.
    fn config_news(&self, ledger: &mut Ledger) -> impl Future<Output = ()> + use<> {
        let gates = self.gates_now(ledger);
        let since = std::mem::replace(&mut ledger.told, gates.config_snapshot());
        async move { gates.afresh().config_changed(&since).await }
    }

    /// Starts a turn in the place of any that runs or is reserved.
    pub(super) fn start_turn(&self, ledger: &mut Ledger, starter: Starter, prompt: Option<String>) -> (Key, Promised) {
        let replaced = self.turn_ending(ledger, TurnEnd::Abort(AbortReason::Replaced));
        let news = self.config_news(ledger);
        let key = Key::new();
        let mut place = Place::clone(&ledger.place);
        place.turn_id = Some(key.turn_id());
        ledger.turn = Some(OpenTurn { key, place: Arc::new(place), calls: Vec::new() });
        ledger.idle_turns = if starter == Starter::User { 0 } else { ledger.idle_turns.saturating_add(1) };
        ledger.interrupted = false;
        self.disturb(ledger);
        let (gates, said) = (self.gates_now(ledger), self.from_hooks.clone());
        let started = ledger.queue.push(async move {
            replaced.await;
            lock(&said).continuation = None;
            lock(&said).halted = false;
            news.await;
            gates.afresh().turn_start(&starter, prompt.as_deref()).await;
        });
        (key, started)
    }

    /// Ends a turn, unless it has ended.
    pub(super) fn end_turn(&self, turn: Key, end: TurnEnd) -> Option<Promised> {
        let ledger = &mut *self.ledger();
        ledger.open_turn(turn)?;
        let ending = self.turn_ending(ledger, end);
        Some(ledger.queue.push(ending))
    }

    /// Takes the turn under way, if any, out of the ledger, and returns its last gates.
    fn turn_ending(&self, ledger: &mut Ledger, end: TurnEnd) -> impl Future<Output = ()> + use<> {
        let turn = ledger.turn.take().map(|turn| (self.host.gates(turn.place), turn.calls));
        ledger.interrupted |= matches!(end, TurnEnd::Abort(AbortReason::Interrupted));
        self.changed.notify_waiters();
        let (in_a_row, said) = (ledger.idle_turns, self.from_hooks.clone());
        async move {
            let Some((gates, calls)) = turn else { return };
            for (_, run) in calls {
                gates.afresh().tool_finish(&run, Outcome::Aborted).await;
            }
            let gates = gates.afresh();
            match end {
                TurnEnd::Stop(last_message) => {
                    gates.turn_stop(last_message.as_deref()).await;
                    let hooked = gates.hooks(Occasion::Stop { last_message: last_message.as_deref(), in_a_row }).await;
                    lock(&said).continuation = hooked.continuation().map(|objection| objection.reason.clone());
                    lock(&said).halted = hooked.halt.is_some();
                }
                TurnEnd::Abort(reason) => {
                    gates.turn_abort(reason).await;
                    let _ = gates.hooks(Occasion::Abort(reason)).await;
                }
            }
            gates.finished_hooks(false);
        }
    }

    /// Enters a call, which from now on will finish. `None` if the turn has ended.
    pub(super) fn open_call(&self, turn: Key, run: ToolRun) -> Option<Key> {
        let key = Key::new();
        self.ledger().open_turn(turn)?.calls.push((key, run));
        Some(key)
    }

    /// `None` if the call has finished.
    pub(super) fn start_call(&self, call: Key) -> Option<Promised> {
        let ledger = &mut *self.ledger();
        let turn = ledger.turn.as_ref()?;
        let run = turn.calls.iter().find(|(key, _)| *key == call)?.1.clone();
        let gates = self.host.gates(turn.place.clone());
        Some(ledger.queue.push(async move { gates.afresh().tool_start(&run).await }))
    }

    /// `None` if the call has finished.
    pub(super) fn finish_call(&self, call: Key, outcome: Outcome) -> Option<Promised> {
        let ledger = &mut *self.ledger();
        let turn = ledger.turn.as_mut()?;
        let (_, run) = turn.calls.remove(turn.calls.iter().position(|(key, _)| *key == call)?);
        let gates = self.host.gates(turn.place.clone());
        Some(ledger.queue.push(async move { gates.afresh().tool_finish(&run, outcome).await }))
    }

    /// Stops the thread, unless it has stopped. Either way, the result ends after its last gate.
    pub(super) fn stop(self: &Arc<Self>) -> Promised {
        let ledger = &mut *self.ledger();
        if std::mem::replace(&mut ledger.stopped, true) {
            return ledger.settled();
        }
        let ending = self.turn_ending(ledger, TurnEnd::Abort(AbortReason::Interrupted));
        self.disturb(ledger);
        let (gates, still_listed) = (self.host.gates(ledger.place.clone()), self.clone());
        ledger.queue.push(async move {
            ending.await;
            let gates = gates.afresh();
            gates.thread_stop().await;
            let _ = gates.hooks(Occasion::ThreadStop).await;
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

    pub(super) fn has_turn(&self) -> bool {
        self.turn.is_some()
    }

    fn open_turn(&mut self, key: Key) -> Option<&mut OpenTurn> {
        self.turn.as_mut().filter(|turn| turn.key == key)
    }

    fn place_now(&self) -> Arc<Place> {
        self.turn.as_ref().map_or(&self.place, |turn| &turn.place).clone()
    }
}
