//! Keeps the snapshots within their size and age.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use hookwell_host::files::{self, Care, FileError};

use super::fault::{Fault, Result};
use super::journal::{self, Kind, Record};
use super::state::{Entry, Stored};
use super::store::{BLOCK, Store, blocks};

const DAY: Duration = Duration::from_hours(24);
/// A turn that has not ended counts as under way for so long after its last call.
const UNDER_WAY: Duration = Duration::from_hours(1);

fn marker(store: &Store) -> PathBuf {
    store.folder.join("trimmed")
}

/// Whether there is a store that is filling up, or has not been looked at for a day.
pub(super) fn is_due(store: &Store) -> bool {
    let is_recent = |time: SystemTime| time.elapsed().is_ok_and(|age| age < DAY);
    let used = store.used();
    used > store.limit / 4 * 3
        || (used > 0 && !marker(store).metadata().and_then(|it| it.modified()).is_ok_and(is_recent))
}

/// Removes what is older than `keep`, and then the oldest turns until at most `target` bytes are left. No workspace
/// loses its latest turn for room, unless it is that of `current`, which keeps the first snapshot of its own turn.
pub(super) fn run(store: &Store, keep: Duration, target: u64, current: Option<&Record>, end: Instant) -> Result<()> {
    let counter = files::lock(&store.counter_file(), end.saturating_duration_since(Instant::now()) / 4)?;
    let mut turns = journal::all(store)?;
    let last = |records: &[Record]| records.last().map_or(0, |it| it.micros);
    turns.sort_by_key(|(_, records)| std::cmp::Reverse(last(records)));
    let now = jiff::Timestamp::now().as_microsecond();
    let is_within = |records: &[Record], time: Duration| i128::from(now - last(records)) < time.as_micros() as i128;

    // The lower its rank, the more a group of snapshots is worth. Rank 0 is kept whatever it takes.
    let (mut groups, mut seen) = (Vec::new(), HashSet::new());
    let own_file = current.map(|it| it.file(store));
    for (file, records) in turns.iter().filter(|(_, records)| is_within(records, keep)) {
        let (first, rest) = records.split_at(1);
        let is_own_workspace = current.is_some_and(|it| it.workspace == first[0].workspace);
        let is_latest = seen.insert((first[0].workspace.as_os_str(), first[0].kind == Kind::Undo));
        let is_under_way =
            is_within(records, UNDER_WAY) && first[0].turn.is_some() && rest.iter().all(|it| it.kind != Kind::End);
        if Some(file) == own_file.as_ref() {
            groups.push((0, file, first));
            groups.extend(rest.rchunks(1).map(|record| (1, file, record)));
        } else {
            groups.push((if is_under_way || (is_latest && !is_own_workspace) { 0 } else { 2 }, file, &records[..]));
        }
    }
    groups.sort_by_key(|group| group.0);

    let (mut live, mut used, mut kept) = (HashSet::new(), 0, BTreeMap::<&Path, Vec<&Record>>::new());
    for (rank, file, records) in groups {
        let mut new = HashMap::new();
        records.iter().try_for_each(|record| mark(store, &record.state, &live, &mut new, end))?;
        let size = new.values().sum::<u64>() + blocks(records.iter().map(|it| it.line().len() as u64).sum());
        if rank == 0 || (used + size) * BLOCK <= target {
            used += size;
            live.extend(new.into_keys());
            kept.entry(file).or_default().extend(records);
        }
    }

    for (file, records) in &turns {
        match kept.get_mut(&**file) {
            Some(kept) if kept.len() == records.len() => {}
            Some(kept) => {
                kept.sort_by_key(|record| record.micros);
                files::write(file, &kept.iter().flat_map(|it| it.line()).collect::<Vec<_>>(), Care::Hasty)?;
            }
            None => fs::remove_file(file).map_err(FileError::io("remove", file))?,
        }
    }
    let name = |path: &Path| path.file_name().and_then(|it| it.to_str()).unwrap_or_default().to_owned();
    files::paths_in(&store.objects()).filter(|it| !live.contains(&name(it))).for_each(|it| drop(fs::remove_file(it)));
    files::paths_in(&store.folder)
        .filter(|it| name(it).starts_with("scratch-"))
        .for_each(|it| drop(fs::remove_dir_all(it)));
    let is_old = |path: &PathBuf| {
        path.metadata().and_then(|it| it.modified()).is_ok_and(|it| it.elapsed().is_ok_and(|age| age > keep))
    };
    files::paths_in(&store.notes()).filter(is_old).for_each(|it| drop(fs::remove_file(it)));
    counter.set_len(used).map_err(FileError::io("write", &store.counter_file()))?;
    Ok(files::write(&marker(store), b"", Care::Hasty)?)
}

/// Adds to `new` the objects that a state or a part needs, each with its blocks.
fn mark(store: &Store, hash: &str, live: &HashSet<String>, new: &mut HashMap<String, u64>, end: Instant) -> Result<()> {
    if live.contains(hash) || new.contains_key(hash) {
        return Ok(());
    }
    if Instant::now() > end {
        return Err(Fault::NoTime);
    }
    let size_of = |hash: &str| store.object(hash).metadata().map_or(0, |it| blocks(it.len()));
    new.insert(hash.into(), size_of(hash));
    let stored = match Stored::read(store, hash) {
        Err(Fault::File(error)) if error.is_damage() => return Ok(()),
        stored => stored?,
    };
    for (_, entry) in stored.files {
        if let Entry::File { hash, size, .. } = entry
            && !live.contains(&hash)
        {
            new.insert(hash, blocks(size));
        }
    }
    let copies = stored.trees.into_iter().flat_map(|tree| tree.copies.into_values()).flatten();
    new.extend(copies.filter(|hash| !live.contains(hash)).map(|hash| (hash.clone(), size_of(&hash))));
    stored.parts.iter().try_for_each(|part| mark(store, part, live, new, end))
}
