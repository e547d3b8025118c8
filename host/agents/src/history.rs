//! Reads what happened in a past thread from its agent's transcript, in bounded memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookwell_host::{EventKind, ToolOutput, ToolRequest};
use serde_json::Value;

use crate::adapter::{Folders, Notes, Past, Transcripts, files_ending_in};
use crate::adapters::Agent;
use crate::json::without_lone_surrogates;
use crate::read::MAX_EVENT;
use crate::usage::TranscriptCursor;

/// A transcript names its agent and its workspace within so many lines.
const HEAD: usize = 100;
const MAX_DOCUMENT: u64 = 256 << 20;

/// A transcript that is being read. Each item comes with its line's number.
pub struct History {
    agent: Agent,
    format: &'static Transcripts,
    file: BufReader<Box<dyn Source>>,
    line: usize,
    offset: u64,
    usage: TranscriptCursor,
    notes: Notes,
}

trait Source: Read + io::Seek + Send {}

impl<T: Read + io::Seek + Send> Source for T {}

/// A transcript that is one document is read whole, and given as lines.
fn source(path: &Path) -> io::Result<Box<dyn Source>> {
    let mut formats = Agent::ALL.iter().filter_map(|agent| agent.spec().transcripts.as_ref());
    let Some(format) = formats.find(|it| it.ending.ends_with(".json") && path.to_string_lossy().ends_with(it.ending))
    else {
        return Ok(Box::new(File::open(path)?));
    };
    let lines = (format.lines)(serde_json::from_reader(BufReader::new(File::open(path)?.take(MAX_DOCUMENT)))?);
    Ok(Box::new(io::Cursor::new(lines.iter().map(|line| format!("{line}\n")).collect::<String>())))
}

impl History {
    /// Opens a transcript of any agent's. A file that is none is `InvalidData`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(source(path)?);
        let (mut owner, mut notes, mut bytes) = (None, Notes::default(), Vec::new());
        let formats = || Agent::ALL.iter().filter_map(|&agent| Some((agent, agent.spec().transcripts.as_ref()?)));
        for _ in 0..HEAD {
            if notes.workspace.is_some() || read_line(&mut file, &mut bytes)? == 0 {
                break;
            }
            let Some(line) = parse(&bytes) else { continue };
            owner = owner.or_else(|| formats().find(|(_, format)| (format.wrote)(&line)));
            if let Some((_, format)) = owner {
                notes.workspace = (format.workspace)(path);
                (format.recall)(&line, &mut notes);
            }
        }
        let titles: Vec<_> = formats().map(|(agent, _)| agent.spec().title).collect();
        let cause = format!("it is no transcript of {}", titles.join(", "));
        let (agent, format) = owner.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, cause))?;
        io::Seek::rewind(&mut file)?;
        let (usage, notes) = (TranscriptCursor::default(), Notes::starting_in(notes.workspace));
        Ok(Self { agent, format, file, line: 0, offset: 0, usage, notes })
    }

    /// Whose it is.
    pub fn agent(&self) -> Agent {
        self.agent
    }

    /// Where the thread started, if the transcript tells.
    pub fn workspace(&self) -> Option<&Path> {
        self.notes.workspace.as_deref()
    }

    /// How many bytes were read.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    fn next_past(&mut self) -> io::Result<Option<Past>> {
        let mut bytes = Vec::new();
        while self.notes.found.is_empty() {
            let length = read_line(&mut self.file, &mut bytes)?;
            if length == 0 {
                return Ok(None);
            }
            (self.line, self.offset) = (self.line + 1, self.offset + length as u64);
            if bytes.trim_ascii().is_empty() {
                continue;
            }
            self.notes.found.extend(self.usage.usage_in(self.agent, &bytes).map(EventKind::Usage).map(Past::Event));
            if !parse(&bytes).is_some_and(|line| (self.format.recall)(&line, &mut self.notes)) {
                self.notes.found.push_back(Past::Skipped);
            }
        }
        Ok(self.notes.found.pop_front())
    }
}

impl Iterator for History {
    type Item = io::Result<(usize, Past)>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_past().transpose()?.map(|past| (self.line, past)))
    }
}

/// Returns the line's whole length. Of one that is longer than an event may be, only the start is kept.
fn read_line(file: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<usize> {
    bytes.clear();
    let kept = file.take(MAX_EVENT as u64).read_until(b'\n', bytes)?;
    Ok(kept + if kept == MAX_EVENT && !bytes.ends_with(b"\n") { file.skip_until(b'\n')? } else { 0 })
}

pub(crate) fn parse(line: &[u8]) -> Option<Value> {
    let text = str::from_utf8(line).ok()?.trim_start_matches('\u{feff}');
    serde_json::from_str(&without_lone_surrogates(text)).ok().filter(Value::is_object)
}

impl Agent {
    /// The outputs of a transcript's latest turn that may have reached the model with no hook called.
    pub fn unhooked_outputs(self, transcript: &Path) -> Vec<(ToolRequest, ToolOutput)> {
        self.spec().transcripts.as_ref().map(|format| (format.unhooked)(transcript)).unwrap_or_default()
    }

    /// Its transcripts with the time of their last change, the latest first.
    pub fn transcripts(self, folders: &Folders) -> Vec<(SystemTime, PathBuf)> {
        let top =
            self.spec().transcripts.iter().map(|format| (format.ending, folders.of(self.spec()).join(format.folder)));
        let dated = |path: PathBuf| Some((path.metadata().ok().filter(|it| it.is_file())?.modified().ok()?, path));
        let mut found: Vec<_> =
            top.flat_map(|it| files_ending_in(it.0, &it.1, usize::MAX, usize::MAX)).filter_map(dated).collect();
        found.sort_by(|a, b| b.cmp(a));
        found
    }
}
