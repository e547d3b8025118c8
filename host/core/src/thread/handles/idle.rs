//! The idle-turn scheduler.
//!
//! Pending work, a turn, a command or a change of configuration each count as a
//! disturbance, under the thread's lock. An attempt gives up at the first one,
//! and starts its turn under that same lock, so nothing can come between the
//! last check and the start.

use std::pin::pin;
use std::sync::Arc;

use futures_util::future::{Either, select};

use super::ledger::{Core, Ledger, new_key};
use super::{Thread, Turn};
use crate::thread::pipeline::{Reservation, find_idle_turn};
use crate::{IdlePrompt, Offer, hooks, lock};

/// User work that waits for a thread, from [`Thread::announce_work`]. No idle
/// turn starts while it exists. Drop it once its turn has started, or the work is withdrawn.
#[must_use = "the work is pending only while this exists"]
pub struct PendingWork(Arc<Core>);

impl PendingWork {
    /// Waits until no turn runs.
    pub async fn ready(&self) {
        self.0.until(|ledger| ledger.state.turn.is_none()).await;
    }
}

impl Drop for PendingWork {
    fn drop(&mut self) {
        self.0.ledger().pending_work -= 1;
    }
}

/// The right to start the next turn. A disturbance revokes it, so pending work never waits for it.
struct Reserved<'a>(&'a Core, u64);

impl Drop for Reserved<'_> {
    fn drop(&mut self) {
        self.0.ledger().reservation.take_if(|key| *key == self.1);
    }
}

/// Something happened that makes the attempt's answers stale.
struct Disturbed;

/// One try at an idle turn, from a moment at which the thread was quiet.
struct Attempt<'a> {
    thread: &'a Thread,
    disturbances: u64,
}

impl Thread {
    /// Tells the scheduler that the user has work for this thread: a prompt
    /// that is queued, say. It then gives way at once.
    pub fn announce_work(&self) -> PendingWork {
        let mut ledger = self.core().ledger();
        ledger.pending_work += 1;
        self.core().disturb(&mut ledger);
        PendingWork(self.core().clone())
    }

    /// Tells extensions that the thread is idle, and lets one start a turn.
    /// Call it whenever a turn or other user work has ended, and run the turn
    /// that it returns. Dropping the future is safe at any point. If a native hook
    /// blocked the last stop, the turn is that hook's, and no extension is asked.
    ///
    /// It returns `None` if a turn runs, user work is pending, the last turn was
    /// interrupted or halted by a hook, or no extension both proposes and confirms a turn.
    pub async fn idle(&self) -> Option<(Turn, IdlePrompt)> {
        let mut noticed = false;
        loop {
            let attempt = {
                let ledger = self.core().ledger();
                let is_taken = ledger.pending_work > 0 || ledger.state.turn.is_some() || ledger.reservation.is_some();
                let busy = is_taken || !ledger.has(None);
                (!busy).then_some(Attempt { thread: self, disturbances: ledger.disturbances })?
            };
            if let Ok(turn) = attempt.run(&mut noticed).await {
                return turn;
            }
        }
    }
}

impl Attempt<'_> {
    async fn run(&self, noticed: &mut bool) -> Result<Option<(Turn, IdlePrompt)>, Disturbed> {
        let core = self.thread.core();
        let gates = self.undisturbed(self.thread.gates()).await?;
        let (continuation, halted) = {
            let said = lock(&core.from_hooks);
            (said.continuation.clone(), said.halted)
        };
        if let Some(reason) = continuation {
            return self.start(hooks::STARTER, IdlePrompt::Context(reason)).await;
        }
        let (in_a_row, mut work) =
            self.checked(|ledger| (ledger.state.may_idle().filter(|_| !halted), ledger.state.unchecked.clone()))?;
        // The first proposal only shows that there is something to do, so that a thread with nothing is never held.
        let reserved = Reserved(core, new_key());
        let reserve =
            |_: &Offer| match self.checked(|ledger| *ledger.reservation.get_or_insert(reserved.1) == reserved.1) {
                Ok(true) => Reservation::Taken,
                _ => Reservation::Refused,
            };
        let offer = self.undisturbed(find_idle_turn(&gates, noticed, in_a_row, &mut work, reserve)).await?;
        self.checked(|ledger| ledger.state.unchecked = work)?;
        let Some(offer) = offer else { return Ok(None) };
        if !core.host.extensions().iter().any(|extension| Arc::ptr_eq(extension, &offer.extension)) {
            return Err(Disturbed);
        }
        self.start(offer.extension(), offer.prompt()).await
    }

    async fn start(&self, starter: &str, prompt: IdlePrompt) -> Result<Option<(Turn, IdlePrompt)>, Disturbed> {
        let core = self.thread.core();
        let (id, started) = self.checked(|ledger| core.start_turn(ledger, |state| state.start_idle_turn(starter)))?;
        let turn = Turn { thread: self.thread.clone(), id, prompt: None };
        started.await;
        Ok(turn.is_open().then_some((turn, prompt)))
    }

    /// Does `step` under the thread's lock, unless there has been a disturbance.
    fn checked<T>(&self, step: impl FnOnce(&mut Ledger) -> T) -> Result<T, Disturbed> {
        let mut ledger = self.thread.core().ledger();
        if ledger.disturbances == self.disturbances { Ok(step(&mut ledger)) } else { Err(Disturbed) }
    }

    /// Awaits `work`, and drops it at the first disturbance.
    async fn undisturbed<T>(&self, work: impl Future<Output = T>) -> Result<T, Disturbed> {
        let disturbed = self.thread.core().until(|ledger| ledger.disturbances != self.disturbances);
        match select(pin!(disturbed), pin!(work)).await {
            Either::Left(_) => Err(Disturbed),
            Either::Right((value, _)) => self.checked(|_| value),
        }
    }
}

impl Core {
    async fn until(&self, condition: impl Fn(&Ledger) -> bool) {
        loop {
            // Made before the check, so that a change after the check still wakes it.
            let changed = self.changed.notified();
            if condition(&self.ledger()) {
                return;
            }
            changed.await;
        }
    }
}
