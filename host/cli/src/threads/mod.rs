//! What Hookwell remembers of each thread between events: one small file a thread.
//!
//! It is not in SQLite, since every event needs it and opening that would add a quarter to a hook's time.

mod calls;
mod record;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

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
    let file =
        files::open_private(&path).and_then(|file| hookwell_host::patience::lock(&file, PATIENCE).map(|()| file));
    file.with_context(|| format!("cannot lock {}", path.display()))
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

/// Removes a file of the threads' folder if its thread has not changed since `cutoff`, and tells whether it did.
pub(crate) fn remove_if_older(file: &Path, changed: SystemTime, cutoff: SystemTime) -> bool {
    let is_old = changed < cutoff && file.extension().is_some_and(|extension| extension == "json");
    is_old && ["lock", "damaged", "json"].map(|extension| fs::remove_file(file.with_extension(extension)).is_ok())[2]
}

/// Each record's age and path.
fn records(dirs: &Dirs) -> impl Iterator<Item = (Duration, PathBuf)> + use<> {
    let entries = fs::read_dir(dirs.threads()).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "json"))
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default(), entry.path())))
}
