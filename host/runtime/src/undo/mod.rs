//! Saves unsaved work before an agent can change it, and puts it back.
//!
//! Before a call, `intent` reads what it names, `gather` finds the files, `take` copies them to the `store` as a
//! `state`, the `journal` notes that, and `stakes` decides what the user is asked or told. Afterwards `history`
//! reads the states, `compare` finds the changes, `plan` works out what would put files back, and `restore` does it.
//! `facts` answers extensions.

mod blobs;
mod checkout;
mod compare;
mod facts;
mod fault;
mod gather;
mod git;
mod history;
mod index;
mod intent;
mod journal;
mod os;
mod output;
mod plan;
mod restore;
mod stakes;
mod state;
mod store;
mod take;
mod trim;
mod turns;
mod versions;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use fault::Fault;
pub use history::{Change, History, Target};
use hookwell_host::native::async_trait;
use hookwell_host::reach::{FactSource, Facts};
use hookwell_host::{HostBuilder, Saved, Site, Snapshots, ToolCall};
pub use journal::{ID_LENGTH, Kind, Record};
pub use plan::{Plan, Step, Wanted};
pub use restore::Outcome;

use self::git::{Git, Look, Survey};
use self::intent::Intent;
use self::stakes::Stakes;
use self::store::Store;
use self::take::Order;
use crate::Dirs;
use crate::config::UndoConfig;
use crate::log::scrub::scrub;

/// So many of the paths that a call names are kept in its record.
const MAX_NAMED: usize = 64;

#[derive(Clone)]
pub struct Undo {
    pub dirs: Dirs,
    pub config: UndoConfig,
    /// It only tells what it would ask.
    pub is_dry: bool,
    /// Whether it may ask the user about a call.
    pub asks: bool,
}

/// Removes old snapshots, if that is due.
pub(crate) fn tidy(dirs: &Dirs, config: UndoConfig) {
    let store = Store::dry(dirs.snapshots(), config.max_size());
    if trim::is_due(&store) {
        let target = if store.used() > store.limit / 4 * 3 { store.limit / 2 } else { store.limit };
        let trimmed = trim::run(&store, config.keep(), target, None, Instant::now() + Duration::from_secs(2));
        trimmed.unwrap_or_else(|fault| tracing::warn!(%fault, "cannot remove old snapshots"));
    }
}

/// What the user knows a call by. Only a command's first line is kept, as a file's whole content may follow.
fn summary(site: &Site, call: &ToolCall) -> String {
    const MAX_WORDS: usize = 60;
    let files = call.files.iter().map(|it| it.path.strip_prefix(site.root()).unwrap_or(&it.path).to_string_lossy());
    let line = call.command.as_deref().and_then(|it| it.trim_start().lines().next());
    let words: Vec<_> = match line {
        Some(line) => line.split_whitespace().take(MAX_WORDS).map(Into::into).collect(),
        None => files.take(MAX_WORDS).collect(),
    };
    scrub(&words.join(" "))
}

impl Undo {
    /// Gives a host its facts and its snapshots.
    pub fn serve(self, host: HostBuilder) -> HostBuilder {
        if self.config.is_on() { host.snapshots(self.clone()) } else { host }.facts(self)
    }

    fn store(&self) -> Store {
        Store::dry(self.dirs.snapshots(), self.config.max_size())
    }

    fn end(&self, site: &Site) -> Instant {
        Instant::now() + self.config.time().min(site.time_left() / 2)
    }

    /// Takes a snapshot that no call is the cause of.
    async fn mark(&self, site: &Site, mut record: Record) -> Result<(), Fault> {
        let (mut store, end) = (self.store(), self.end(site));
        store.open(end.saturating_duration_since(Instant::now()) / 4)?;
        let order = Order { intent: &Intent::default(), forced: &[], scopes: &[], look: Look::Now, end };
        self.take(site, &mut store, &record, order).await.record(&store, &mut record)
    }

    /// Notes the files as they are before a turn's first write.
    pub async fn mark_start(&self, site: &Site) -> Result<(), Fault> {
        self.mark(site, Record::new(site, Kind::Call)).await
    }

    async fn save(&self, site: &Site, call: &ToolCall, intent: Intent, end: Instant) -> Saved {
        let (mut store, mut record) = (self.store(), Record::new(site, Kind::Call));
        let opened = if self.is_dry { Ok(()) } else { store.open(end.saturating_duration_since(Instant::now()) / 4) };
        store.is_dry |= opened.is_err();
        let order = Order { intent: &intent, forced: &[], scopes: &[], look: Look::IfIndexChanged, end };
        let taken = self.take(site, &mut store, &record, order).await;
        for listing in taken.listings.iter().filter(|_| intent.changes_modes && !store.is_dry) {
            listing.survey.outdated().save(&store.notes(), &listing.git.root);
        }
        let stakes = Stakes::new(site, &intent, &taken);
        let told = stakes.users_files(&store, &record);

        let roots: Vec<PathBuf> = intent.folders.iter().filter_map(|it| site.repository(it)).map(Into::into).collect();
        record.roots.extend(roots.into_iter().filter(|root| root != site.root()).map(Into::into));
        record.named = intent.named.keys().take(MAX_NAMED).map(Into::into).collect();
        (record.is_exact, record.is_told) = (intent.is_exact && intent.named.len() <= MAX_NAMED, told.is_some());
        record.stashes = intent.stashes;
        (record.tool, record.summary) = (scrub(&call.name), summary(site, call));
        let fault = opened.and_then(|()| if self.is_dry { Ok(()) } else { taken.record(&store, &mut record) }).err();

        let question = stakes.question(&store, fault.as_ref());
        let notice = told.filter(|_| question.is_none()).map(|(names, arguments)| {
            let undo = self.dirs.advice(&format!("undo {arguments}"));
            format!("Hookwell saved your unsaved {names} before this call deletes or overwrites that. To get it back, run {undo}.")
        });
        let warning = stakes.warning(&store, fault.as_ref()).filter(|_| question.is_none() || !self.asks);
        Saved { question: question.filter(|_| self.asks), notice, warning }
    }
}

impl FactSource for Undo {
    fn open(&self, site: Site) -> Box<dyn Facts> {
        Box::new(facts::Inquiry::new(site, self.store(), self.config.is_on(), self.config.time()))
    }
}

#[async_trait]
impl Snapshots for Undo {
    async fn before_call(&self, site: &Site, call: &ToolCall) -> Saved {
        let end = self.end(site);
        match Intent::of(site, call, Instant::now() + end.saturating_duration_since(Instant::now()) / 4) {
            Some(intent) if !self.is_dry || !intent.named.is_empty() || !intent.sweeps.is_empty() => {
                Box::pin(self.save(site, call, intent, end)).await
            }
            _ => Saved::default(),
        }
    }

    /// The user may have changed modes or made folders since the last turn, which no call should wait to find out.
    async fn turn_start(&self, site: &Site) {
        let (store, end) = (self.store(), self.end(site));
        if self.is_dry || !store.folder.exists() {
            return;
        }
        for tree in take::latest(&store, &Record::new(site, Kind::Call)).trees {
            let mut survey = Survey::load(&store.notes(), &tree.root);
            if survey.refresh(&Git::new(&tree.root, end), Look::Now).await.is_ok() {
                survey.save(&store.notes(), &tree.root);
            }
        }
    }

    async fn changed(&self, site: &Site, turns: &[String]) -> Option<Vec<PathBuf>> {
        let changed = Box::pin(self.changed_in(site, turns)).await;
        changed
            .inspect_err(|fault| tracing::warn!(%fault, "cannot tell what a turn changed"))
            .ok()
            .filter(|_| !self.is_dry)
    }

    fn after_call(&self, site: &Site) {
        if !self.is_dry {
            journal::note_finished(site, &self.store());
        }
    }

    async fn turn_end(&self, site: &Site, is_aborted: bool) {
        let mut record = Record::new(site, Kind::End);
        record.is_late = is_aborted;
        if !self.is_dry && record.file(&self.store()).exists() {
            self.mark(site, record).await.unwrap_or_else(|fault| tracing::warn!(%fault, "cannot note a turn's end"));
            tidy(&self.dirs, self.config);
        }
    }
}
