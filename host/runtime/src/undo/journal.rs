//! Which snapshots there are: one file for each turn, with one line for each snapshot.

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
        let (thread, turn) = (self.thread.as_deref().unwrap_or_default(), self.turn.as_ref().unwrap_or(&self.id));
        fingerprint(&[self.workspace.as_os_str(), self.agent.as_ref(), thread.as_ref(), turn.as_ref()])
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

/// A turn's snapshots, the first first. A line that is damaged is left out, and one of a newer format is an error.
pub(super) fn read(path: &Path) -> impl Iterator<Item = Result<Record>> + use<> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let (lines, path) =
        (disk::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n')), path.to_owned());
    lines.map_while(std::io::Result::ok).filter_map(move |line| match serde_json::from_slice::<Record>(&line) {
        Ok(record) if record.version == FORMAT => Some(Ok(record)),
        _ => {
            let found = serde_json::from_slice::<Header>(&line).ok().filter(|it| it.version > FORMAT)?.version;
            Some(Err(FileError::Newer { path: path.clone(), found }.into()))
        }
    })
}

/// Each turn's file, with its snapshots.
pub(super) fn all(store: &Store) -> Result<Vec<(PathBuf, Vec<Record>)>> {
    files::ending_in("jsonl", &store.turns())
        .map(|path| Ok((path.clone(), read(&path).collect::<Result<_>>()?)))
        .collect()
}
