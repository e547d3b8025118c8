//! How an agent's transcripts are read.

use std::collections::VecDeque;
use std::fs::{File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use hookwell_host::{EventKind, ItemKind, ThreadConfig, Tokens, ToolOutput, ToolRequest};
use serde::Deserialize;
use serde_json::Value;

use super::mentions;
use crate::json::Pieces;

/// So many calls can wait for their output. The oldest then gets none.
const MAX_OPEN: usize = 128;
/// So many calls' ids are remembered, since a transcript may list a call again.
const MAX_SEEN: usize = 512;
/// A thread's record holds a cursor for each of its subagents.
pub(crate) const MAX_SUBAGENTS: usize = 1024;
/// How many bytes at the end are searched for a line: first enough for most, then enough for a large output.
const TAILS: [u64; 2] = [32 << 10, 4 << 20];

pub(crate) struct Transcripts {
    /// Where they are, in the agent's own folder.
    pub folder: &'static str,
    /// How their names end.
    pub ending: &'static str,
    /// The lines of one that is a single JSON document.
    pub lines: fn(Value) -> Vec<Value>,
    /// Whether a transcript with this line can only be this agent's.
    pub wrote: fn(&Value) -> bool,
    /// Notes what a line says has happened, and tells whether it is of a known sort.
    pub recall: fn(&Value, &mut Notes) -> bool,
    pub usage: fn(&[u8]) -> Option<Line>,
    /// Who says what in a line, if it is a prompt of the user's or a message of the model's, and its id.
    pub message: fn(&Value) -> Option<(ItemKind, &Value, &Value)>,
    /// The transcripts of a thread's subagents, where they lie beside the thread's own.
    pub subagents: fn(&Path) -> Vec<PathBuf>,
    /// A transcript's workspace, where that is in another file.
    pub workspace: fn(&Path) -> Option<PathBuf>,
    /// The latest turn's outputs that may have reached the model with no hook called.
    pub unhooked: fn(&Path) -> Vec<(ToolRequest, ToolOutput)>,
}

impl Transcripts {
    /// What an adapter starts from: one JSON object a line, with no usage, messages or subagents.
    pub(crate) const fn of(
        folder: &'static str,
        wrote: fn(&Value) -> bool,
        recall: fn(&Value, &mut Notes) -> bool,
    ) -> Self {
        Self {
            folder,
            ending: ".jsonl",
            lines: |_| Vec::new(),
            wrote,
            recall,
            usage: |_| None,
            message: |_| None,
            subagents: |_| Vec::new(),
            workspace: |_| None,
            unhooked: |_| Vec::new(),
        }
    }
}

impl Line {
    /// One response of a model. Its counts are the input that was not cached, the cached, the output and the reasoning in that.
    pub(crate) fn of_response(id: &Value, time: String, model: &Value, counts: [u64; 4]) -> Self {
        let ([fresh, cached, output, reasoning], mut config) = (counts, ThreadConfig::default());
        config.model = model.as_str().map(Into::into);
        let spent = Spent {
            id: id.to_string(),
            time,
            tokens: Tokens::new(fresh.saturating_add(cached), cached, output, reasoning),
        };
        Self { spent: Some(spent), config, context_window: None }
    }
}

/// The sum of some of an object's counts, whose keys are separated by spaces.
pub(crate) fn sum(counts: &Value, keys: &str) -> u64 {
    keys.split(' ').filter_map(|key| counts[key].as_u64()).fold(0, u64::saturating_add)
}

/// One thing that a transcript holds.
#[derive(Clone, Debug)]
pub enum Past {
    /// A prompt, a call, its output, or the use of tokens.
    Event(EventKind),
    /// There was a call, but the transcript does not hold all of it.
    Partial,
    /// A line that is cut off, too long or of an unknown sort.
    Skipped,
}

/// What one line tells.
#[derive(Default)]
pub(crate) struct Line {
    pub spent: Option<Spent>,
    pub config: ThreadConfig,
    pub context_window: Option<u64>,
}

/// The tokens of one response of the model.
pub(crate) struct Spent {
    pub id: String,
    /// In RFC 3339 and UTC, which sorts as text.
    pub time: String,
    pub tokens: Tokens,
}

/// What an adapter has found so far.
#[derive(Default)]
pub(crate) struct Notes {
    pub workspace: Option<PathBuf>,
    /// Where the agent is now.
    pub cwd: Option<PathBuf>,
    pub found: VecDeque<Past>,
    open: VecDeque<ToolRequest>,
    seen: VecDeque<String>,
}

impl Notes {
    pub(crate) fn starting_in(workspace: Option<PathBuf>) -> Self {
        Self { cwd: workspace.clone(), workspace, ..Self::default() }
    }

    pub(crate) fn move_to(&mut self, folder: &Value) {
        self.cwd = folder.as_str().map(PathBuf::from).or(self.cwd.take());
        self.workspace = self.workspace.take().or_else(|| self.cwd.clone());
    }

    pub(crate) fn prompt(&mut self, text: String) {
        if !text.is_empty() {
            let prompt = mentions::prompt(text, &self.cwd.clone().unwrap_or_default());
            self.found.push_back(Past::Event(EventKind::Prompt(prompt)));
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
        self.found.push_back(Past::Event(EventKind::BeforeTool(request)));
    }

    /// Whether the call was listed, and has no output yet.
    pub(crate) fn is_open(&self, id: &Value) -> bool {
        self.open.iter().any(|request| *id == *request.id)
    }

    /// Notes the calls and outputs in a message whose parts have the form of Anthropic's API.
    pub(crate) fn parts(&mut self, content: &Value) {
        for part in crate::json::items(content) {
            match part["type"].as_str() {
                Some("tool_use") => self.call(&part["id"], part["name"].as_str(), part["input"].clone(), None),
                Some("tool_result") => self.output(&part["tool_use_id"], &part["content"], part["is_error"] != true),
                _ => {}
            }
        }
    }

    pub(crate) fn output(&mut self, id: &Value, response: &Value, success: bool) {
        let index = self.open.iter().rposition(|request| *id == *request.id);
        if let Some(request) = index.and_then(|index| self.open.remove(index)) {
            let output = ToolOutput::new(Pieces::of(&response.to_string()).1, success);
            self.found.push_back(Past::Event(EventKind::AfterTool(request, output.into())));
        }
    }
}

/// The latest line of which `parse` makes something, if it is near the end. What is found only
/// adds to an event, so a transcript that cannot be read has none.
pub(crate) fn latest<T>(path: &Path, parse: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
    TAILS.into_iter().find_map(|length| tail(path, length)?.rsplit(|&byte| byte == b'\n').find_map(&parse))
}

/// What follows the latest mention of `word`, or all that is near the end.
pub(crate) fn since(path: &Path, word: &str) -> Vec<u8> {
    let after = |bytes: Vec<u8>| Some(bytes[memchr::memmem::rfind(&bytes, word.as_bytes())?..].to_vec());
    let found = TAILS.into_iter().find_map(|length| after(tail(path, length)?));
    found.or_else(|| end_of(path)).unwrap_or_default()
}

/// As much of the end as is ever searched.
pub(crate) fn end_of(path: &Path) -> Option<Vec<u8>> {
    tail(path, TAILS[1])
}

fn tail(path: &Path, length: u64) -> Option<Vec<u8>> {
    let size = path.metadata().ok().filter(Metadata::is_file)?.len();
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(size.saturating_sub(length))).ok()?;
    file.take(length).read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// The transcripts in a folder, and in those up to `depth` levels below it. Of each folder, `most` entries are read.
pub(crate) fn files_in(folder: &Path, depth: usize, most: usize) -> Vec<PathBuf> {
    files_ending_in(".jsonl", folder, depth, most)
}

pub(crate) fn files_ending_in(ending: &str, folder: &Path, depth: usize, most: usize) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().take(most);
    let found = |entry: std::fs::DirEntry| match entry.path() {
        path if path.to_string_lossy().ends_with(ending) => vec![path],
        path if depth > 0 && entry.file_type().is_ok_and(|it| it.is_dir()) => {
            files_ending_in(ending, &path, depth - 1, most)
        }
        _ => Vec::new(),
    };
    entries.flat_map(found).collect()
}

/// Parses a line only if it has `word` in it. Most lines have not, and some are large.
pub(crate) fn parse_if<'a, T: Deserialize<'a>>(line: &'a [u8], word: &str) -> Option<T> {
    memchr::memmem::find(line, word.as_bytes()).and_then(|_| serde_json::from_slice(line).ok())
}
