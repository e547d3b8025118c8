//! Reads the decision log, also while it is written and moved.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::decision_log;
use crate::dirs::Dirs;

#[derive(Deserialize)]
pub(crate) struct Logged {
    pub time: String,
    pub agent: Option<String>,
    pub event: Option<String>,
    pub workspace: Option<PathBuf>,
    pub thread: Option<String>,
    pub tool: Option<String>,
    pub decision: String,
    pub extension: Option<String>,
    pub hook: Option<String>,
    pub reason: Option<String>,
    pub id: Option<String>,
    #[serde(default)]
    calls: Vec<Part>,
    #[serde(default)]
    hooks: Vec<Part>,
    /// As it stands in the file.
    #[serde(skip)]
    pub line: String,
}

/// One extension's or hook's part in an event.
#[derive(Deserialize)]
pub(crate) struct Part {
    #[serde(alias = "hook")]
    pub extension: String,
    pub contributor: Option<String>,
    pub answer: String,
    pub reason: Option<String>,
    #[serde(default, alias = "warnings")]
    pub refused: Vec<String>,
    #[serde(default)]
    pub shadow: bool,
    pub micros: u64,
}

impl Logged {
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.calls.iter().chain(&self.hooks)
    }
}

pub(crate) struct Reader {
    path: PathBuf,
    file: Option<BufReader<File>>,
    /// A line whose end has not been written yet.
    pending: Vec<u8>,
    /// How many lines could not be read.
    pub damaged: usize,
}

impl Reader {
    /// Starts at the oldest entry.
    pub(crate) fn new(dirs: &Dirs) -> Result<Self> {
        let path = dirs.log_file();
        Ok(Self { file: open(&decision_log::older(&path))?, path, pending: Vec::new(), damaged: 0 })
    }

    /// The next entry, if there is one by now.
    pub(crate) fn next(&mut self) -> Result<Option<Logged>> {
        loop {
            if let Some(file) = &mut self.file {
                file.read_until(b'\n', &mut self.pending)
                    .with_context(|| format!("cannot read {}", self.path.display()))?;
            }
            if self.pending.ends_with(b"\n") {
                let line = String::from_utf8_lossy(&std::mem::take(&mut self.pending)).trim().to_owned();
                // After a full disk, an entry may stand behind the start of one that was cut off.
                let whole = line.rfind(decision_log::LINE_START).map_or(&line[..], |start| &line[start..]);
                let entry = serde_json::from_str::<Logged>(whole);
                self.damaged += usize::from(entry.is_err() || whole.len() < line.len());
                match entry {
                    Ok(entry) => return Ok(Some(Logged { line: whole.into(), ..entry })),
                    Err(_) => continue,
                }
            }
            let Some(current) = open(&self.path)? else { return Ok(None) };
            if self.file.as_ref().is_some_and(|file| is_same(file.get_ref(), current.get_ref())) {
                return Ok(None);
            }
            // The old file may have got its last lines since it was read to its end.
            if self.file.as_mut().is_none_or(|file| !file.fill_buf().is_ok_and(|rest| !rest.is_empty())) {
                self.damaged += usize::from(!std::mem::take(&mut self.pending).is_empty());
                self.file = Some(current);
            }
        }
    }
}

fn open(path: &Path) -> Result<Option<BufReader<File>>> {
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        file => Ok(Some(BufReader::new(file.with_context(|| format!("cannot read {}", path.display()))?))),
    }
}

fn is_same(one: &File, other: &File) -> bool {
    #[cfg(unix)]
    let identity = |file: &File| file.metadata().ok().map(|it| std::os::unix::fs::MetadataExt::ino(&it));
    #[cfg(not(unix))]
    let identity = |file: &File| file.metadata().and_then(|it| it.created()).ok();
    identity(one) == identity(other)
}
