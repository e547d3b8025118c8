//! Which snapshots there are: one file for each turn, with one line for each snapshot.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use hookwell_host::files::{self, FileError, fingerprint};
use hookwell_host::{Site, disk};
use hookwell_paths::repository;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fault::Result;
use super::os::Name;
use super::store::Store;

const FORMAT: u32 = 1;
pub const ID_LENGTH: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Before an agent's call.
    #[default]
    Call,
    /// Before an undo.
    Undo,
    /// After a turn or an undo. What changes later is not its doing.
    End,
}

/// One snapshot.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub id: String,
    /// In microseconds since 1970.
    pub(super) micros: i64,
    pub kind: Kind,
    /// The same for all of a repository's worktrees.
    pub(super) workspace: Name,
    /// The worktrees or folders in which the call runs.
    pub(super) roots: Vec<Name>,
    pub agent: String,
    pub thread: Option<String>,
    pub turn: Option<String>,
    pub tool: String,
    /// The command or the path, without secrets.
    pub summary: String,
    /// The first of the paths that the call changes by name.
    pub(super) named: Vec<Name>,
    /// It can change nothing else.
    pub(super) is_exact: bool,
    /// The user was told that it destroys their work.
    pub(super) is_told: bool,
    /// How many more stashes it makes than it applies.
    #[serde(default)]
    pub(super) stashes: i8,
    /// At an end: the turn was aborted, and so may have been over long before.
    #[serde(default)]
    pub(super) is_late: bool,
    /// When a call next finished, if no other started first. It has a line of its own.
    #[serde(skip)]
    pub(super) finished: Option<i64>,
    /// The hash of the state.
    pub(super) state: String,
}

pub(super) fn workspace(root: &Path) -> PathBuf {
    repository::main_worktree(root).unwrap_or_else(|| root.into())
}

impl Record {
    /// A record of this moment.
    pub(super) fn new(site: &Site, kind: Kind) -> Self {
        let (now, place) = (Timestamp::now(), site.place());
        let unique =
            [now.as_nanosecond().to_string(), format!("{:?}", (std::process::id(), std::thread::current().id()))];
        Self {
            version: FORMAT,
            id: fingerprint(&unique)[..ID_LENGTH].into(),
            micros: now.as_microsecond(),
            kind,
            workspace: Name(workspace(site.root())),
            roots: vec![site.root().into()],
            agent: site.agent().into(),
            thread: place.thread_id.clone(),
            turn: place.turn_id.clone().filter(|_| place.thread_id.is_some()),
            ..Self::default()
        }
    }

    pub fn time(&self) -> Timestamp {
        Timestamp::from_microsecond(self.micros).unwrap_or_default()
    }

    /// The same for all of a turn's snapshots. A call outside any turn is one by itself.
    pub fn turn_key(&self) -> String {
        fingerprint(&[&*self.agent, self.thread.as_deref().unwrap_or_default(), self.turn.as_ref().unwrap_or(&self.id)])
    }

    pub(super) fn file(&self, store: &Store) -> PathBuf {
        store.turns().join(self.turn_key()).with_extension("jsonl")
    }

    /// It starts with a line break, so that a line which a full disk cut short spoils no other.
    pub(super) fn line(&self) -> Vec<u8> {
        [b"\n".into(), serde_json::to_vec(self).unwrap_or_default()].concat()
    }

    pub(super) fn append(&self, store: &Store) -> Result<()> {
        let (path, line) = (self.file(store), self.line());
        let append = || {
            let mut file = files::open_private(&path)?;
            let before = file.metadata()?.len();
            if before == 0 || super::store::blocks(before + line.len() as u64) > super::store::blocks(before) {
                store.count(line.len() as u64)?;
            }
            file.write_all(&line)?;
            if store.is_durable { file.sync_all() } else { Ok(()) }
        };
        Ok(append().map_err(FileError::io("write", &path))?)
    }
}

/// The line that says when a call finished.
#[derive(Serialize)]
struct Finished {
    version: u32,
    finished: i64,
}

/// Notes that a call has finished, if its turn has a snapshot. It follows every call, so it looks nothing up.
pub(super) fn note_finished(site: &Site, store: &Store) {
    let (agent, thread, turn) = (site.agent().into(), site.place().thread_id.clone(), site.place().turn_id.clone());
    let path = Record { agent, thread, turn, ..Record::default() }.file(store);
    if let Ok(mut file) = disk::open_with(&path, File::options().append(true)) {
        let line = serde_json::to_string(&Finished { version: FORMAT, finished: Timestamp::now().as_microsecond() });
        let _ = file.write_all(format!("\n{}", line.unwrap_or_default()).as_bytes());
    }
}

/// A turn's snapshots, the first first. A line that is damaged is left out, and one of a newer format is an error.
pub(super) fn read(path: &Path) -> Result<Vec<Record>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
        finished: Option<i64>,
    }
    let mut records: Vec<Record> = Vec::new();
    for line in disk::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n')).map_while(|it| it.ok())
    {
        match serde_json::from_slice(&line) {
            Ok(Header { version: found, .. }) if found > FORMAT => {
                return Err(FileError::Newer { path: path.into(), found }.into());
            }
            Ok(Header { finished: time @ Some(_), .. }) => {
                records.last_mut().into_iter().for_each(|it| it.finished = time)
            }
            _ => records.extend(serde_json::from_slice(&line).ok()),
        }
    }
    Ok(records)
}

/// Each turn's file, with its snapshots.
pub(super) fn all(store: &Store) -> Result<Vec<(PathBuf, Vec<Record>)>> {
    files::ending_in("jsonl", &store.turns()).map(|path| Ok((path.clone(), read(&path)?))).collect()
}
