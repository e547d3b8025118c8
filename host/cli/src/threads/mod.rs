//! What Hookwell remembers of each thread between events: one small file a thread.
//!
//! It is not in SQLite, since every event needs it and opening that would add a quarter to a hook's time.

mod calls;
mod record;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use hookwell_agents::Agent;
pub(crate) use record::{Action, Step, ThreadRecord};

use crate::dirs::Dirs;
use crate::files::{self, Care};
use crate::fingerprint::fingerprint;

const FORMAT: u32 = 1;
const PATIENCE: Duration = Duration::from_secs(10);
const DAY: Duration = Duration::from_hours(24);

fn path(dirs: &Dirs, agent: Agent, id: &str) -> PathBuf {
    dirs.threads().join(fingerprint(&[agent.name(), id])).with_extension("json")
}

pub(crate) fn read(dirs: &Dirs, agent: Agent, id: &str) -> Result<Option<ThreadRecord>> {
    files::read_stored(&path(dirs, agent, id), FORMAT)
}

/// Brings `record` up to date with its file, changes it, and saves it, all under
/// the thread's lock. `change` must call no guest.
///
/// `change` runs even if the record cannot be kept, so that guards still work on a full
/// disk. No lifecycle gate becomes due then: a scope would start at every event, and never end.
pub(crate) fn update<T>(
    dirs: &Dirs,
    record: &mut ThreadRecord,
    change: impl FnOnce(&mut ThreadRecord) -> T,
) -> (T, Result<()>) {
    let (value, saved) = match &record.id {
        Some(id) => update_file(&path(dirs, record.agent, id), record, change),
        None => (change(record), Ok(())),
    };
    if record.id.is_none() || saved.is_err() {
        record.drop_steps_but_usage();
    }
    (value, saved)
}

fn update_file<T>(
    path: &Path,
    record: &mut ThreadRecord,
    change: impl FnOnce(&mut ThreadRecord) -> T,
) -> (T, Result<()>) {
    let opened = lock(path.with_extension("lock")).and_then(|lock| Ok((lock, read_or_set_aside(path)?)));
    let (_lock, stored) = match opened {
        Ok(opened) => opened,
        Err(error) => return (change(record), Err(error)),
    };
    if let Some(stored) = &stored {
        record.clone_from(stored);
    }
    let value = change(record);
    let unchanged = stored.is_some_and(|stored| stored.same_as(record));
    (value, if unchanged { Ok(()) } else { files::write_stored(path, FORMAT, record, Care::Hasty) })
}

fn lock(path: PathBuf) -> Result<File> {
    let started = Instant::now();
    let take = || {
        let file = files::open_private(&path)?;
        loop {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) if started.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(1))
                }
                locked => return std::io::Result::Ok(locked.map(|()| file)?),
            }
        }
    };
    take().with_context(|| format!("cannot lock {}", path.display()))
}

/// A loss of power can leave a record empty. The thread then starts a new one.
fn read_or_set_aside(path: &Path) -> Result<Option<ThreadRecord>> {
    files::read_stored(path, FORMAT).or_else(|error| {
        if !files::is_damage(&error) {
            return Err(error);
        }
        tracing::warn!("{error:#}");
        fs::rename(path, path.with_extension("damaged")).map(|()| None).context(error)
    })
}

/// The threads in a session, the most recently active first. One whose agent
/// died cannot be told from those, so they count only for a week.
pub(crate) fn open(dirs: &Dirs) -> impl Iterator<Item = ThreadRecord> {
    recent(dirs).take_while(|(age, _)| *age < DAY * 7).map(|(_, record)| record).filter(ThreadRecord::is_open)
}

/// Every thread with the time since it last changed, the most recently active first.
pub(crate) fn recent(dirs: &Dirs) -> impl Iterator<Item = (Duration, ThreadRecord)> + use<> {
    let mut all: Vec<_> = records(dirs).collect();
    all.sort();
    all.into_iter().filter_map(|(age, path)| Some((age, files::read_stored(&path, FORMAT).ok()??)))
}

/// At most once a day, removes the records that have not changed for `keep`, and returns the cutoff.
pub(crate) fn expire(dirs: &Dirs, keep: Duration) -> Option<SystemTime> {
    let marker = dirs.threads().join("last-expiry");
    if marker.metadata().and_then(|it| it.modified()).is_ok_and(|time| time.elapsed().is_ok_and(|age| age < DAY)) {
        return None;
    }
    files::open_private(&marker).and_then(|marker| marker.set_modified(SystemTime::now())).ok()?;
    for (_, path) in records(dirs).filter(|(age, _)| *age > keep) {
        // What stays is tried again tomorrow.
        let _ = ["lock", "damaged", "json"].map(|extension| fs::remove_file(path.with_extension(extension)));
    }
    SystemTime::now().checked_sub(keep)
}

/// Each record's age and path.
fn records(dirs: &Dirs) -> impl Iterator<Item = (Duration, PathBuf)> + use<> {
    let entries = fs::read_dir(dirs.threads()).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "json"))
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default(), entry.path())))
}
