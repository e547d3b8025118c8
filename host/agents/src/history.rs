//! Reads what happened in a past thread from its agent's transcript, in bounded memory.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookwell_host::{Prompt, ToolOutput, ToolRequest, Usage};
use serde_json::Value;

use crate::output::Pieces;
use crate::read::MAX_EVENT;
use crate::read::without_lone_surrogates;
use crate::setup::Folders;
use crate::{Agent, TranscriptCursor, mentions};

/// So many calls can wait for their output. The oldest then gets none.
const MAX_OPEN: usize = 128;
/// So many calls' ids are remembered, since a transcript may list a call again.
const MAX_SEEN: usize = 512;
/// A transcript names its agent and its workspace within so many lines.
const HEAD: usize = 100;

/// One thing that a transcript holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Past {
    /// The user submitted a prompt.
    Prompt(Prompt),
    /// The model called a tool.
    Call(ToolRequest),
    /// That call gave this back.
    Output(ToolRequest, ToolOutput),
    /// The model used tokens.
    Usage(Usage),
    /// There was a call, but the transcript does not hold all of it.
    Partial,
    /// A line that is cut off, too long or of an unknown sort.
    Skipped,
}

/// A transcript that is being read. Each item comes with its line's number.
pub struct History {
    agent: Agent,
    file: BufReader<File>,
    line: usize,
    offset: u64,
    usage: TranscriptCursor,
    notes: Notes,
}

/// What a dialect has found so far.
#[derive(Default)]
pub(crate) struct Notes {
    pub workspace: Option<PathBuf>,
    /// Where the agent is now.
    pub cwd: Option<PathBuf>,
    found: VecDeque<Past>,
    open: VecDeque<ToolRequest>,
    seen: VecDeque<String>,
}

impl Notes {
    pub(crate) fn move_to(&mut self, folder: &Value) {
        self.cwd = folder.as_str().map(PathBuf::from).or(self.cwd.take());
        self.workspace = self.workspace.take().or_else(|| self.cwd.clone());
    }

    pub(crate) fn prompt(&mut self, text: String) {
        if !text.is_empty() {
            self.found.push_back(Past::Prompt(mentions::prompt(text, self.cwd.as_deref().unwrap_or("".as_ref()))));
        }
    }

    pub(crate) fn partial(&mut self) {
        self.found.push_back(Past::Partial);
    }

    /// A call, unless it was listed before. `folder` is from where the agent is.
    pub(crate) fn call(&mut self, id: &Value, name: Option<&str>, input: Value, folder: Option<&str>) {
        let id = id.as_str().unwrap_or_default();
        if !id.is_empty() && self.seen.iter().any(|seen| seen == id) {
            return;
        }
        self.seen.push_front(id.into());
        self.seen.truncate(MAX_SEEN);
        let Some(name) = name.filter(|_| input.is_object()) else { return self.partial() };
        let mut request = ToolRequest::new(id, name, input);
        request.cwd = folder.map(|folder| self.cwd.clone().unwrap_or_default().join(folder)).or(self.cwd.clone());
        self.open.push_front(request.clone());
        self.open.truncate(MAX_OPEN);
        self.found.push_back(Past::Call(request));
    }

    /// Whether the call was listed, and has no output yet.
    pub(crate) fn is_open(&self, id: &Value) -> bool {
        self.open.iter().any(|request| *id == *request.id)
    }

    pub(crate) fn output(&mut self, id: &Value, response: &Value, success: bool) {
        let index = self.open.iter().rposition(|request| *id == *request.id);
        if let Some(request) = index.and_then(|index| self.open.remove(index)) {
            self.found.push_back(Past::Output(request, ToolOutput::new(Pieces::of(&response.to_string()).1, success)));
        }
    }
}

/// The items of a list. Anything else has none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A message's text, whether it is a string or a list of parts.
pub(crate) fn text_of(content: &Value) -> String {
    let parts = content.as_str().into_iter().chain(items(content).iter().filter_map(|part| part["text"].as_str()));
    parts.collect::<Vec<_>>().join("\n")
}

impl History {
    /// Opens a transcript of any agent's. A file that is none is `InvalidData`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let (mut owner, mut notes, mut bytes) = (None, Notes::default(), Vec::new());
        for _ in 0..HEAD {
            if notes.workspace.is_some() || read_line(&mut file, &mut bytes)? == 0 {
                break;
            }
            let Some(line) = parse(&bytes) else { continue };
            owner = owner.or_else(|| Agent::ALL.iter().copied().find(|agent| agent.dialect().wrote(&line)));
            if let Some(agent) = owner {
                notes.workspace = agent.dialect().workspace_beside(path);
                agent.dialect().recall(&line, &mut notes);
            }
        }
        let cause = "it is no transcript of Claude Code, Codex or Gemini CLI, with one JSON object on each line";
        let agent = owner.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, cause))?;
        io::Seek::rewind(&mut file)?;
        let notes = Notes { cwd: notes.workspace.clone(), workspace: notes.workspace, ..Notes::default() };
        Ok(Self { agent, file, line: 0, offset: 0, usage: TranscriptCursor::default(), notes })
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
            self.notes.found.extend(self.usage.usage_in(self.agent, &bytes).map(Past::Usage));
            if !parse(&bytes).is_some_and(|line| self.agent.dialect().recall(&line, &mut self.notes)) {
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

fn parse(line: &[u8]) -> Option<Value> {
    let text = str::from_utf8(line).ok()?.trim_start_matches('\u{feff}');
    serde_json::from_str(&without_lone_surrogates(text)).ok().filter(Value::is_object)
}

#[doc(hidden)]
impl Agent {
    /// Its transcripts with the time of their last change, the latest first.
    pub fn transcripts(self, folders: &Folders) -> Vec<(SystemTime, PathBuf)> {
        let (mut found, mut below) = (Vec::new(), vec![self.dialect().transcript_folder(folders)]);
        while let Some(folder) = below.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
                if metadata.is_dir() {
                    below.push(path);
                } else if metadata.is_file() && path.extension().is_some_and(|it| it == "jsonl") {
                    found.extend(metadata.modified().map(|time| (time, path)));
                }
            }
        }
        found.sort_by(|a, b| b.cmp(a));
        found
    }
}
