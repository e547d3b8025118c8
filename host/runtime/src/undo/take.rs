//! Takes one snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use hookwell_host::files::{self, fingerprint};
use hookwell_host::{Site, disk};
use hookwell_paths::case::Spellings;

use super::fault::{Fault, Result};
use super::gather::{Gathering, Rank};
use super::git::{Listing, Look};
use super::intent::Intent;
use super::journal::{Kind, Record};
use super::os::{self, Name, Stamp};
use super::state::{Entry, State, Why};
use super::store::{BLOCK, Store, blocks};
use super::{Undo, blobs, trim};

/// Larger files that no call names leave a quarter of the room to the others.
const SMALL: u64 = 1 << 20;
const MAX_EMPTIED: usize = 1_000;
const OPTIONAL_ROOM: u64 = 16 << 20;

/// What a snapshot is to hold, beyond the workspace's unsaved work.
pub(super) struct Order<'a> {
    pub intent: &'a Intent,
    /// These are copied even if git has them, each without what is in it.
    pub forced: &'a [PathBuf],
    /// These are listed whole.
    pub scopes: &'a [PathBuf],
    pub look: Look,
    pub end: Instant,
}

pub(super) struct Taken {
    pub state: State,
    pub listings: Vec<Listing>,
    pub unlisted: Vec<(PathBuf, Fault)>,
    /// The first error in writing to the store.
    pub fault: Option<Fault>,
}

/// The note that names a workspace's latest state.
fn pointer(store: &Store, record: &Record) -> PathBuf {
    store.notes().join(fingerprint(&[record.workspace.as_os_str(), "latest".as_ref()]))
}

/// The latest state of a record's workspace, or an empty one.
pub(super) fn latest(store: &Store, record: &Record) -> State {
    let hash = disk::read_to_string(&pointer(store, record)).ok();
    hash.and_then(|hash| State::load(store, &hash).ok()).unwrap_or_default()
}

impl Undo {
    /// Finds the files and copies them. The snapshot exists only once it is [recorded](Taken::record).
    pub(super) async fn take(&self, site: &Site, store: &mut Store, record: &Record, order: Order<'_>) -> Taken {
        let Order { intent, forced, scopes, look, end } = order;
        let (now, time) = (SystemTime::now(), end.saturating_duration_since(Instant::now()));
        let is_wide = site.is_too_wide(site.root());
        let own = self.dirs.own_files().into_iter().filter(|it| is_wide || it.starts_with(site.root()));
        let own = own.chain([hookwell_paths::resolve(&store.folder)]).collect();
        let mut found = Gathering::new(site, store, own, end - time / 8);
        let workspace =
            [site.root()].into_iter().chain(site.roots().iter().map(|it| &**it)).filter(|it| !site.is_too_wide(it));
        let others = intent.folders.iter().filter(|it| is_wide || !it.starts_with(site.root()));
        let folders = workspace.chain(others.filter_map(|it| site.repository(it))).map(PathBuf::from).collect();
        // What the call names is saved even if git is too slow.
        found.add_folders(folders, look, end - time / 4).await;
        found.add_named(intent);
        found.add_converted(intent).await;
        scopes.iter().for_each(|path| found.add_path(path, Rank::Named));
        let mut spellings = Spellings::default();
        for path in forced {
            let stored = spellings.stored(path);
            match os::look(path).filter(|_| stored == *path || !forced.iter().any(|it| stored == *it)) {
                Some(metadata) => found.add(path, metadata, Rank::Named),
                None => drop(found.state.files.insert(Name(path.clone()), Entry::Absent)),
            }
        }
        let Gathering { state, files, listings, unlisted, .. } = found;
        let mut taken = Taken { state, listings, unlisted, fault: None };

        let previous = latest(store, record);
        let mut files: Vec<_> = files.into_iter().map(|(path, (metadata, rank))| (path, metadata, rank)).collect();
        files.sort_by_key(|(_, metadata, rank)| (*rank, metadata.len()));
        let is_new = |(path, metadata, _): &&(PathBuf, Metadata, Rank)| !matches!(previous.files.get(&**path), Some(Entry::File { stamp, .. }) if *stamp == Some(Stamp::new(metadata)));
        let sizes = files.iter().filter(is_new).map(|it| it.1.len()).filter(|size| *size <= store.limit / 4);
        let needed = (sizes.map(blocks).sum::<u64>() * BLOCK).min(store.limit / 2);
        let ceiling = if needed > SMALL { store.limit / 4 * 3 } else { store.limit };
        if !store.is_dry && record.kind == Kind::Call && store.used() + needed > ceiling {
            store.close();
            let trimmed = trim::run(store, self.config.keep(), store.limit / 2 - needed, Some(record), end - time / 8);
            trimmed.unwrap_or_else(|fault| tracing::warn!(%fault, "cannot make room for a snapshot"));
            taken.fault = store.open(time / 8).err();
        }

        let mut copier =
            Copier { store, previous: &previous, now, time, end, used: store.used(), held: [0; 3], fault: None };
        for (path, metadata, rank) in files {
            let entry = copier.copy(&path, &metadata, rank).unwrap_or_else(|why| match rank {
                Rank::Optional => Entry::Skipped,
                _ => Entry::NotSaved { why, stamp: Stamp::new(&metadata) },
            });
            taken.state.files.insert(Name(path), entry);
        }
        taken.fault = taken.fault.or(copier.fault);
        taken.add_emptied(&previous);
        if !store.is_dry {
            taken.copy_staged(store, &previous, end).await;
        }
        taken
    }
}

struct Copier<'a> {
    store: &'a Store,
    previous: &'a State,
    now: SystemTime,
    time: Duration,
    end: Instant,
    used: u64,
    /// How many bytes of each rank the snapshot holds.
    held: [u64; 3],
    fault: Option<Fault>,
}

impl Copier<'_> {
    fn copy(&mut self, path: &Path, metadata: &Metadata, rank: Rank) -> Result<Entry, Why> {
        let (store, size, stamp, started) = (self.store, metadata.len(), Stamp::new(metadata), Instant::now());
        let room = [store.limit / 2, store.limit / 4, OPTIONAL_ROOM.min(store.limit / 16)][rank as usize];
        let ceiling = if rank != Rank::Named && size > SMALL { store.limit / 4 * 3 } else { store.limit };
        let entry = match self.previous.files.get(path) {
            _ if size > store.limit / 4 => return Err(Why::TooLarge),
            _ if self.held[rank as usize] + size > room => return Err(Why::NoRoom),
            Some(entry @ Entry::File { hash, stamp: Some(known), .. })
                if *known == stamp && store.has(hash, size) && !store.is_durable =>
            {
                entry.clone()
            }
            Some(&Entry::NotSaved { why: Why::TooSlow, stamp: known }) if known == stamp && rank != Rank::Named => {
                return Err(Why::TooSlow);
            }
            _ if started > self.end => return Err(Why::NoTime),
            // An undo removes nothing that it might need, so it may go past the limit until the next trim.
            _ if !store.is_dry && !store.is_durable && self.used + size > ceiling => return Err(Why::NoRoom),
            _ => {
                let file = disk::open(path).map_err(|_| Why::Unreadable)?;
                let (hash, size) =
                    store.put(&file, store.limit / 4, self.end).map_err(|fault| self.why(fault, started))?;
                self.used += blocks(size) * BLOCK;
                let is_same = |file: &File| file.metadata().is_ok_and(|it| Stamp::new(&it) == stamp);
                let stamp = (stamp.is_settled(self.now) && is_same(&file)).then_some(stamp);
                Entry::File { hash, size, mode: os::mode(metadata), stamp }
            }
        };
        self.held[rank as usize] += size;
        Ok(entry)
    }

    fn why(&mut self, fault: Fault, started: Instant) -> Why {
        match fault {
            Fault::NoRoom => Why::TooLarge,
            Fault::NoTime if started.elapsed() > self.time / 2 => Why::TooSlow,
            Fault::NoTime => Why::NoTime,
            fault => {
                self.fault.get_or_insert(fault);
                Why::Failed
            }
        }
    }
}

impl Taken {
    /// Git lists no empty folder. These are the ones that the last call has made or left.
    fn add_emptied(&mut self, previous: &State) {
        let state = &self.state;
        let deleted = state.files.iter().filter(|(_, entry)| **entry == Entry::Absent).map(|it| it.0);
        let gone = previous.files.keys().filter(|path| !state.files.contains_key(*path));
        let near = deleted
            .chain(gone)
            .chain(&previous.scopes)
            .flat_map(|path| path.ancestors().take_while(|it| state.covers(it)));
        let is_empty = |folder: &Path| folder.read_dir().is_ok_and(|mut it| it.next().is_none());
        let unlisted: BTreeSet<_> = near.filter(|it| !state.files.contains_key(*it)).collect();
        let empty = unlisted.into_iter().take(MAX_EMPTIED).filter(|it| is_empty(it));
        let entry =
            |it: &Path| Some((it.into(), Entry::Folder { mode: os::mode(&os::look(it).filter(Metadata::is_dir)?) }));
        let entries: Vec<_> = empty.filter_map(entry).collect();
        self.state.files.extend(entries);
    }

    /// Git drops a staged blob once nothing names it, so each is copied.
    async fn copy_staged(&mut self, store: &Store, previous: &State, end: Instant) {
        let State { trees, files, .. } = &mut self.state;
        for (tree, Listing { git, .. }) in trees.iter_mut().zip(&self.listings) {
            let known = previous.trees.iter().find(|it| it.root == tree.root).map(|it| &it.copies);
            let (mut copies, mut wanted) = (BTreeMap::new(), Vec::new());
            for (path, id) in Gathering::staged_blobs(tree) {
                match known.and_then(|known| known.get(id)) {
                    Some(copy) if copy.as_ref().is_none_or(|hash| store.object(hash).exists()) => {
                        copies.insert(id.to_owned(), copy.clone());
                    }
                    _ if matches!(files.get(path), Some(Entry::NotSaved { .. })) => {}
                    _ => wanted.push(id),
                }
            }
            if !wanted.is_empty() && Instant::now() < end {
                let room = store.limit.saturating_sub(store.used()).min(store.limit / 8);
                let git = super::git::Git { end: Instant::now() + (end - Instant::now()) / 2, ..git.clone() };
                match blobs::copy(&git, &wanted, store, room).await {
                    Ok(made) => {
                        // The first that is missing is what the time or the room did not suffice for.
                        copies.extend(
                            wanted.iter().find(|id| !made.contains_key(**id)).map(|id| ((*id).to_owned(), None)),
                        );
                        copies.extend(made.into_iter().map(|(id, hash)| (id, Some(hash))));
                    }
                    Err(fault) => tracing::warn!(%fault, "cannot copy what is staged"),
                }
            }
            tree.copies = copies;
        }
    }

    pub(super) fn record(&self, store: &Store, record: &mut Record) -> Result<()> {
        record.state = self.state.save(store)?;
        record.append(store)?;
        // It has one size, and a mix of two hashes names nothing. So it needs no care.
        let path = pointer(store, record);
        let open = || File::options().write(true).create(true).truncate(false).open(&path);
        let opened = open().or_else(|_| files::create_private_folder(&store.notes()).and_then(|()| open()));
        let _ = opened.and_then(|mut file| file.write_all(record.state.as_bytes()));
        Ok(())
    }
}
