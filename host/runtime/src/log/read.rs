//! Reads the decision log, also while it is written and moved.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use hookwell_host::files::{FileError, Result};

use super::{Call, Entry, HookRun};
use crate::Dirs;

/// No string can hold this, as its quotes would be escaped.
const LINE_START: &str = "{\"version\":";

/// An entry that was read. Its native hooks are among its `calls`, each with no contributor.
pub struct Logged {
    pub entry: Entry,
    /// As it stands in the file.
    pub line: String,
}

pub struct Reader {
    path: PathBuf,
    file: Option<BufReader<File>>,
    /// A line whose end has not been written yet.
    pending: Vec<u8>,
    /// How many lines could not be read.
    pub damaged: usize,
}

impl Reader {
    /// Starts at the oldest entry.
    pub fn new(dirs: &Dirs) -> Result<Self> {
        let path = dirs.log_file();
        Ok(Self { file: open(&dirs.older_log_file())?, path, pending: Vec::new(), damaged: 0 })
    }

    /// The next entry, if there is one by now.
    pub fn next_entry(&mut self) -> Result<Option<Logged>> {
        loop {
            if let Some(file) = &mut self.file {
                file.read_until(b'\n', &mut self.pending).map_err(FileError::io("read", &self.path))?;
            }
            if self.pending.ends_with(b"\n") {
                let line = String::from_utf8_lossy(&std::mem::take(&mut self.pending)).trim().to_owned();
                // After a full disk, an entry may stand behind the start of one that was cut off.
                let whole = line.rfind(LINE_START).map_or(&line[..], |start| &line[start..]);
                let entry = serde_json::from_str::<Entry>(whole);
                self.damaged += usize::from(entry.is_err() || whole.len() < line.len());
                let Ok(mut entry) = entry else { continue };
                entry.calls.extend(entry.hooks.drain(..).map(|HookRun { hook, answer, reason, warnings, micros }| {
                    Call { extension: hook, answer, reason, refused: warnings, micros, ..Call::default() }
                }));
                return Ok(Some(Logged { entry, line: whole.into() }));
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
        file => Ok(Some(BufReader::new(file.map_err(FileError::io("read", path))?))),
    }
}

fn is_same(one: &File, other: &File) -> bool {
    #[cfg(unix)]
    let identity = |file: &File| file.metadata().ok().map(|it| std::os::unix::fs::MetadataExt::ino(&it));
    #[cfg(not(unix))]
    let identity = |file: &File| file.metadata().and_then(|it| it.created()).ok();
    identity(one) == identity(other)
}
