//! A thread that a client has open: its turn, and the work that waits for it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;

use hookwell_executor::Cancel as Signal;
use hookwell_host::{AgentEvent, EventKind, Fragment, lock};
use tokio::sync::watch;

pub(super) struct Scope {
    pub id: String,
    pub workspace: PathBuf,
    pub session: Option<String>,
    /// The client's id for the turn that runs.
    pub turn: watch::Sender<Option<String>>,
    /// Held while a turn or the thread starts or ends.
    pub change: tokio::sync::Mutex<Life>,
    work: Mutex<Pending>,
}

#[derive(Default)]
pub(super) struct Life {
    /// It has none before it starts, and after it has ended.
    pub holders: BTreeSet<String>,
    pub has_ended: bool,
    /// What extensions gave at its start.
    pub context: Vec<Fragment>,
    /// Whether an answer in an agent's own format has had that.
    pub is_told: bool,
}

#[derive(Default)]
struct Pending {
    announced: BTreeSet<String>,
    /// Prompts and commands that are under way.
    requests: usize,
    /// It ends the search for an idle turn.
    search: Signal,
}

/// While it exists, no idle turn starts.
pub(super) struct Busy<'a>(&'a Scope);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        lock(&self.0.work).requests -= 1;
    }
}

impl Scope {
    pub(super) fn new(id: String, workspace: PathBuf, session: Option<String>) -> Self {
        let (turn, change, work) = Default::default();
        Self { id, workspace, session, turn, change, work }
    }

    pub(super) fn event(&self, kind: EventKind) -> AgentEvent {
        let mut event = AgentEvent::new(&self.id, &self.workspace, kind);
        event.session_id.clone_from(&self.session);
        event
    }

    pub(super) fn announce(&self, work: String) {
        let mut pending = lock(&self.work);
        pending.announced.insert(work);
        pending.search.cancel();
    }

    pub(super) fn withdraw(&self, work: &str) {
        lock(&self.work).announced.remove(work);
    }

    pub(super) fn busy(&self) -> Busy<'_> {
        let mut pending = lock(&self.work);
        pending.requests += 1;
        pending.search.cancel();
        Busy(self)
    }

    /// A signal for a search for an idle turn, which pending work gives too. `None` if there is some already.
    pub(super) fn search(&self, of_request: &Signal) -> Option<Signal> {
        let mut pending = lock(&self.work);
        pending.search = of_request.child_token();
        let is_quiet = pending.announced.is_empty() && pending.requests == 0 && self.turn.borrow().is_none();
        is_quiet.then(|| pending.search.clone())
    }
}
