//! What Hookwell remembers of each thread between events: one small file a thread.
//!
//! It is not in SQLite, since every event needs it and opening that would add a quarter to a hook's time.

mod memory;
mod stored;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hookwell_host::files::{self, Care, FileError, Result, fingerprint};
use hookwell_host::{Place, ThreadState};
pub(crate) use memory::Memory;
pub use stored::About;
use stored::Stored;

use crate::Dirs;
use crate::catalog::project::Project;

const FORMAT: u32 = 1;
const PATIENCE: Duration = Duration::from_secs(10);
const WEEK: Duration = Duration::from_hours(7 * 24);

#[derive(Clone, PartialEq)]
pub struct ThreadRecord {
    pub about: About,
    pub state: ThreadState,
}

impl ThreadRecord {
    pub fn new(agent: &str, id: Option<String>, workspace: PathBuf) -> Self {
        Self { about: About { agent: agent.into(), id, workspace, ..About::default() }, state: ThreadState::default() }
    }

    fn of(stored: &Stored) -> Self {
        let (about, state) = stored.open();
        Self { about, state }
    }

    pub fn is_open(&self) -> bool {
        self.state.session.is_some()
    }

    /// The folder whose project's extensions and hooks it gets. A resume takes none away.
    pub fn project(&self, dirs: &Dirs) -> &Path {
        let About { resumed_in, workspace, .. } = &self.about;
        resumed_in.as_ref().filter(|_| !Project::covers(dirs, workspace)).unwrap_or(workspace)
    }

    /// Where the thread is now, given a place in its workspace.
    pub fn place(&self, mut place: Place) -> Place {
        place.thread_id.clone_from(&self.about.id);
        self.state.place(place)
    }

    /// Brings the record up to date with its file, changes it, and saves it, all under the thread's lock.
    /// `change` must call no guest. It runs even if the record cannot be kept, so that guards work on a full disk.
    pub(crate) fn update(&mut self, dirs: &Dirs, change: impl FnOnce(&mut Self)) -> Result<()> {
        let path = self.about.id.as_ref().map(|id| path(dirs, &self.about.agent, id));
        let open =
            |path: PathBuf| Ok((files::lock(&path.with_extension("lock"), PATIENCE)?, read_or_set_aside(&path)?, path));
        let opened = path.map(open).transpose();
        if let Ok(Some((_, Some(before), _))) = &opened {
            *self = Self::of(before);
        }
        change(self);
        let (Some((_lock, before, path)), now) = (opened?, Stored::new(&self.about, &self.state)) else {
            return Ok(());
        };
        if before.as_ref() == Some(&now) { Ok(()) } else { files::write_stored(&path, FORMAT, &now, Care::Hasty) }
    }
}

fn path(dirs: &Dirs, agent: &str, id: &str) -> PathBuf {
    dirs.threads().join(fingerprint(&[agent, id])).with_extension("json")
}

pub fn read(dirs: &Dirs, agent: &str, id: &str) -> Result<Option<ThreadRecord>> {
    Ok(files::read_stored(&path(dirs, agent, id), FORMAT)?.as_ref().map(ThreadRecord::of))
}

/// A loss of power can leave a record empty. The thread then starts a new one.
fn read_or_set_aside(path: &Path) -> Result<Option<Stored>> {
    match files::read_stored(path, FORMAT) {
        Err(error) if error.is_damage() => {
            tracing::warn!("{error}");
            fs::rename(path, path.with_extension("damaged")).map(|()| None).map_err(FileError::io("set aside", path))
        }
        read => read,
    }
}

/// The threads in a session, the most recently active first. One whose agent
/// died cannot be told from those, so they count only for a week.
pub fn open(dirs: &Dirs) -> impl Iterator<Item = ThreadRecord> {
    recent(dirs).take_while(|(age, _)| *age < WEEK).map(|(_, record)| record).filter(ThreadRecord::is_open)
}

/// Every thread with the time since it last changed, the most recently active first.
pub fn recent(dirs: &Dirs) -> impl Iterator<Item = (Duration, ThreadRecord)> + use<> {
    let aged = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default(), path));
    let mut all: Vec<_> = files::ending_in("json", &dirs.threads()).filter_map(aged).collect();
    all.sort();
    all.into_iter().filter_map(|(age, path)| Some((age, ThreadRecord::of(&files::read_stored(&path, FORMAT).ok()??))))
}

/// Removes a file of the threads' folder if its thread has not changed since `cutoff`, and tells whether it did.
pub(crate) fn remove_if_older(file: &Path, changed: SystemTime, cutoff: SystemTime) -> bool {
    let is_old = changed < cutoff && file.extension().is_some_and(|extension| extension == "json");
    is_old && ["lock", "damaged", "json"].map(|extension| fs::remove_file(file.with_extension(extension)).is_ok())[2]
}

/// This process's group. Some agents' MCP servers share it with their hooks.
pub fn process_group() -> Option<i32> {
    #[cfg(unix)]
    return Some(nix::unistd::getpgrp().as_raw());
    #[cfg(not(unix))]
    None
}
