//! What changed after each snapshot, and whose doing that was.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hookwell_host::Site;

use super::Undo;
use super::fault::{Fault, Result};
use super::git::Look;
use super::intent::Intent;
use super::journal::{self, Kind, Record};
use super::os::{self, Stamp};
use super::state::{Entry, Indexed, State};
use super::store::Store;
use super::take::Order;
use super::versions::{Commits, Version, unhurried};

/// A turn that never ended may still be at work for so long after its last call.
const LINGER_MICROS: i64 = 600_000_000;
/// What a call has started may still write for so long after it.
const GRACE_MICROS: i64 = 2_000_000;

/// The snapshots of a workspace, and the changes between them and until now.
pub struct History {
    pub(super) undo: Undo,
    pub(super) site: Site,
    pub(super) store: Store,
    pub(super) commits: Commits,
    /// The oldest first.
    pub records: Vec<Record>,
    /// One for each record, and then the present.
    pub(super) states: Vec<Arc<State>>,
    /// In the order of time.
    pub changes: Vec<Change>,
    /// Whether there are older snapshots.
    pub has_more: bool,
    /// Why some snapshots cannot be read.
    pub damaged: Vec<Fault>,
}

/// One path's change between a snapshot and the next.
pub struct Change {
    pub path: PathBuf,
    /// The record before it.
    pub after: usize,
    /// The call or undo that made it, if any did.
    pub by: Option<usize>,
    pub(super) what: What,
}

pub(super) enum What {
    File {
        before: Version,
        now: Version,
    },
    Index {
        before: Indexed,
    },
    /// The repository at this path is gone, with its committed files.
    History,
    /// What no snapshot held is gone: it was ignored, or too much to save.
    Lost,
}

/// Which changes to undo.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// Those of the latest call or undo that made any.
    Last,
    /// Those of the latest turn that made any.
    Turn,
    /// All since this snapshot.
    Since(&'a str),
}

impl Change {
    /// `created`, `deleted`, `changed`, or `index` for a change to what is staged.
    pub fn word(&self) -> &'static str {
        match &self.what {
            What::File { before: Version::Absent, .. } => "created",
            What::File { now: Version::Absent, .. } | What::History | What::Lost => "deleted",
            What::File { .. } => "changed",
            What::Index { .. } => "index",
        }
    }

    fn is_new_folder(&self) -> bool {
        matches!(self.what, What::File { before: Version::Absent, now: Version::Folder { .. } })
    }

    pub fn is_folder(&self) -> bool {
        use Version::{Absent, Folder};
        matches!(self.what, What::File { before: Absent | Folder { .. }, now: Absent | Folder { .. } } | What::History)
    }
}

impl Undo {
    /// Reads the latest `turns` of the workspace around a site, or with an id all since that snapshot.
    pub async fn history(self, site: Site, id: Option<&str>, turns: usize) -> Result<History> {
        let mut store = self.store();
        // No trim can take away what is about to be restored. Without the lock, a list is still of use.
        let _ = store.folder.exists().then(|| store.open(Duration::from_secs(30)));
        store.is_dry = true;
        let mut all: Vec<_> = journal::all(&store)?.into_iter().flat_map(|(_, records)| records).collect();
        all.sort_by_key(|record| record.micros);
        let named = id
            .map(|id| all.iter().find(|it| it.id.eq_ignore_ascii_case(id)).ok_or_else(|| Fault::UnknownId(id.into())));
        let named = named.transpose()?.cloned();
        let (root, workspace) = (site.root(), journal::workspace(site.root()));
        let is_here = |record: &Record| {
            let is_in_project = |it: &Path| root.starts_with(it) && !site.is_too_wide(it);
            *record.workspace == workspace
                || named.as_ref().is_some_and(|it| it.workspace == record.workspace)
                || record.roots.iter().any(|it| is_in_project(it))
                || record.named.iter().any(|it| it.starts_with(root) && !site.is_too_wide(root))
        };
        let turns_here: BTreeSet<_> = all.iter().filter(|it| is_here(it)).map(Record::turn_key).collect();
        all.retain(|record| turns_here.contains(&record.turn_key()));
        let mut latest = Vec::new();
        all.iter()
            .rev()
            .map(Record::turn_key)
            .for_each(|key| latest.extend((latest.len() < turns && !latest.contains(&key)).then_some(key)));
        let is_first = |it: &Record| {
            named.as_ref().map_or_else(|| latest.contains(&it.turn_key()), |named| named.turn_key() == it.turn_key())
        };
        let older = all.drain(..all.iter().position(is_first).unwrap_or(0)).count();

        let (commits, records, states, changes, damaged) = Default::default();
        let mut history =
            History { undo: self, site, store, commits, records, states, changes, has_more: older > 0, damaged };
        let mut loaded: HashMap<String, Arc<State>> = HashMap::new();
        for record in all {
            match loaded
                .get(&record.state)
                .cloned()
                .map_or_else(|| State::load(&history.store, &record.state).map(Arc::new), Ok)
            {
                Ok(state) => {
                    history.states.push(loaded.entry(record.state.clone()).or_insert(state).clone());
                    history.records.push(record);
                }
                Err(fault) if id.is_some_and(|id| id == record.id) => return Err(fault),
                Err(fault) => history.damaged.push(fault),
            }
        }
        if !history.records.is_empty() {
            history.add_present().await?;
            history.compare().await;
        }
        Ok(history)
    }
}

impl History {
    /// The present state, of all that any snapshot has looked at. Nothing is saved.
    async fn add_present(&mut self) -> Result<()> {
        let trees = self.states.iter().flat_map(|it| &it.trees).map(|it| it.root.0.clone());
        let intent = Intent { folders: trees.collect(), ..Intent::default() };
        let scopes: BTreeSet<_> = self.states.iter().flat_map(|it| &it.scopes).map(|it| it.0.clone()).collect();
        let scopes: Vec<_> = scopes.into_iter().filter(|it| it != self.site.root()).collect();
        let order = Order { intent: &intent, forced: &[], scopes: &scopes, look: Look::Now, end: unhurried() };
        let taken = self.undo.take(&self.site, &mut self.store, &Record::new(&self.site, Kind::End), order).await;
        self.states.push(Arc::new(taken.state));
        Ok(())
    }

    async fn compare(&mut self) {
        let keys: Vec<_> = self.records.iter().map(Record::turn_key).collect();
        let last: HashMap<_, _> = keys.iter().enumerate().map(|(index, key)| (key, index)).collect();
        let mut open: Vec<usize> = Vec::new();
        for index in 0..self.records.len() {
            let record = &self.records[index];
            open.extend((record.kind != Kind::End).then_some(index));
            open.retain(|&call| {
                let (last, call) = (last[&keys[call]], &self.records[call]);
                let is_over = self.records[last].kind == Kind::End
                    || record.micros - self.records[last].micros > LINGER_MICROS
                    || (&call.agent, &call.thread) == (&record.agent, &record.thread) && last != index;
                last > index || !is_over
            });
            // An interrupted turn has no end, or a late one. What changed after its last call was the user's doing.
            let next = self.records[index + 1..=last[&keys[index]]].iter().find(|it| it.turn_key() == keys[index]);
            let is_cut_short = next.is_none_or(|it| it.is_late) && open.iter().all(|call| keys[*call] == keys[index]);
            let quiet = record.finished.filter(|_| is_cut_short).map(|time| time + GRACE_MICROS);
            if !Arc::ptr_eq(&self.states[index], &self.states[index + 1]) {
                for (path, what) in self.differences(index).await {
                    let stamp = match self.states[index + 1].files.get(&*path) {
                        Some(Entry::File { stamp: None, .. }) => os::look(&path).as_ref().map(Stamp::new),
                        Some(Entry::File { stamp, .. }) => *stamp,
                        _ => None,
                    };
                    let is_later = quiet.zip(stamp).is_some_and(|(quiet, stamp)| stamp.changed() > quiet);
                    let by = self.doer(&open, &path).filter(|_| !is_later);
                    self.changes.push(Change { by, path, after: index, what });
                }
            }
        }
        self.drop_equal().await;
    }

    /// The call under way that most likely changed a path: the latest, unless that cannot have, or works elsewhere.
    fn doer(&self, open: &[usize], path: &Path) -> Option<usize> {
        let latest =
            |test: &dyn Fn(&Record) -> bool| open.iter().rev().copied().find(|&call| test(&self.records[call]));
        let names = |it: &Record| it.named.iter().any(|named| path.starts_with(&**named) || named.starts_with(path));
        let roots = open.iter().flat_map(|&call| &self.records[call].roots).filter(|root| path.starts_with(&***root));
        let root = roots.max_by_key(|root| root.as_os_str().len());
        let is_there = |it: &Record| root.is_some_and(|root| it.roots.contains(root));
        latest(&|it| names(it) || (!it.is_exact && is_there(it))).or_else(|| latest(&|it| !it.is_exact))
    }

    /// The changes that a target stands for, at or below `paths` if there are any, and the snapshot before them.
    pub fn select(&self, target: Target<'_>, paths: &[PathBuf]) -> Option<(usize, Vec<&Change>)> {
        let is_wanted = |change: &&Change| {
            paths.is_empty() || paths.iter().any(|path| hookwell_paths::case::holds(path, &change.path))
        };
        let wanted = || self.changes.iter().filter(is_wanted);
        // An empty folder may be found only long after it was made.
        let is_sure = |it: &Change| it.by.is_some_and(|by| !it.is_new_folder() || self.records[by].kind == Kind::Undo);
        let has_sure = wanted().any(is_sure);
        let doers = || wanted().filter(|it| !has_sure || is_sure(it)).filter_map(|change| change.by);
        // In a worktree, the latest is what was done there.
        let latest = |test: &dyn Fn(&usize) -> bool| {
            let is_here = |call: &usize| self.records[*call].roots.iter().any(|root| **root == *self.site.root());
            doers().filter(test).filter(is_here).max().or_else(|| doers().filter(test).max())
        };
        let (first, mut chosen): (usize, Vec<_>) = match target {
            Target::Last => {
                latest(&|_| true).map(|call| (call, wanted().filter(|it| it.by == Some(call)).collect()))?
            }
            Target::Turn => {
                let key = self.records[latest(&|call| self.records[*call].kind == Kind::Call)?].turn_key();
                let calls: BTreeSet<_> =
                    (0..self.records.len()).filter(|&it| self.records[it].turn_key() == key).collect();
                (*calls.first()?, wanted().filter(|it| it.by.is_some_and(|call| calls.contains(&call))).collect())
            }
            Target::Since(id) => {
                let first = self.records.iter().position(|it| it.id.eq_ignore_ascii_case(id))?;
                let own = &self.records[first];
                let is_elsewhere =
                    |it: &Record| it.kind == Kind::Call && it.thread != own.thread && it.roots[..1] != own.roots[..1];
                let is_its = |it: &&Change| {
                    it.after >= first && !(paths.is_empty() && it.by.is_some_and(|by| is_elsewhere(&self.records[by])))
                };
                (first, wanted().filter(is_its).collect())
            }
        };
        // A folder above what is wanted may be new, or a file or a link may have taken its place.
        let from = chosen.first().map_or(first, |it| it.after);
        let is_in_way = |it: &&Change| {
            it.after >= from
                && (!it.is_folder() || it.is_new_folder())
                && paths.iter().any(|path| path.starts_with(&it.path) && *path != it.path)
        };
        chosen.extend(self.changes.iter().filter(is_in_way));
        Some((first, chosen))
    }
}
