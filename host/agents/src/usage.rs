//! Reads token usage, and what events leave out, from an agent's transcript.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use hookwell_host::{ThreadConfig, Tokens, Usage};
use serde::{Deserialize, Serialize};

use crate::adapter::{Line, MAX_SUBAGENTS, Spent};
use crate::adapters::Agent;

/// A message's lines come close together, so only the latest ids are kept.
const RECENT: usize = 16;

/// How far a thread's transcript has been read, and what was counted. Store it between events.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TranscriptCursor {
    #[serde(flatten)]
    own: Cursor,
    subagents: BTreeMap<PathBuf, Cursor>,
    /// Subagents' responses count from this time, which is that of the thread's latest when it was first read.
    subagents_since: Option<String>,
}

/// The same for one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Cursor {
    path: PathBuf,
    offset: u64,
    /// The time of the latest response. After the file is replaced or rewritten, only later ones count.
    latest: String,
    counted_until: String,
    recent: VecDeque<(String, Tokens)>,
    total: Tokens,
    context_window: Option<u64>,
}

/// What a transcript has gained.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct News {
    /// A checkpoint, if tokens were used.
    pub usage: Option<Usage>,
    /// The latest model and mode, as far as they were named.
    pub config: ThreadConfig,
}

impl TranscriptCursor {
    /// Counts only the responses after this time, in RFC 3339 and UTC. Earlier ones are copies of another thread's.
    pub fn start_at(&mut self, time: String) {
        (self.own.counted_until, self.own.latest) = (time.clone(), time);
    }

    /// Reads the lines that were added since the last time, to the thread's transcript and to its subagents'.
    /// A transcript that is not there yet has none, and a line that is cut off waits for its end.
    pub fn advance(&mut self, agent: Agent, path: &Path) -> io::Result<News> {
        let Some(transcripts) = &agent.spec().transcripts else { return Ok(News::default()) };
        self.subagents_since.get_or_insert_with(|| self.own.latest.clone());
        let mut news = self.own.advance(agent, path)?;
        (transcripts.subagents)(path).iter().for_each(|path| self.follow(path));
        let mut has_grown = news.usage.is_some();
        for (path, cursor) in &mut self.subagents {
            // One that cannot be read must not hide the others' tokens.
            has_grown |= cursor.advance(agent, path).is_ok_and(|news| news.usage.is_some());
            cursor.recent.truncate(2);
        }
        // `last` tells how full the thread's own context is, so it is never a subagent's.
        let last = news.usage.map(|usage| usage.last).or(self.own.recent.front().map(|(_, tokens)| *tokens));
        news.usage = has_grown.then(|| {
            let mut usage = self.own.checkpoint(last.unwrap_or_default());
            usage.total = self.subagents.values().fold(usage.total, |total, cursor| total + cursor.total);
            usage
        });
        Ok(news)
    }

    /// The same at a subagent's event, which names either that subagent's transcript or the thread's.
    pub fn advance_for_subagent(&mut self, agent: Agent, path: &Path) -> io::Result<News> {
        let own = self.own.path.clone();
        if own != path && !own.as_os_str().is_empty() {
            self.follow(path);
        }
        self.advance(agent, &own)
    }

    fn follow(&mut self, path: &Path) {
        if self.subagents.len() < MAX_SUBAGENTS && !self.subagents.contains_key(path) {
            let latest = self.subagents_since.clone().unwrap_or_else(|| self.own.latest.clone());
            self.subagents.insert(path.into(), Cursor { latest, ..Cursor::default() });
        }
    }

    /// The checkpoint of one more line, for a reader that keeps its own place.
    pub(crate) fn usage_in(&mut self, agent: Agent, line: &[u8]) -> Option<Usage> {
        let (own, line) = (&mut self.own, agent.usage_in(line)?);
        own.context_window = line.context_window.or(own.context_window);
        own.count(line.spent?).map(|last| own.checkpoint(last))
    }
}

impl Agent {
    fn usage_in(self, line: &[u8]) -> Option<Line> {
        (self.spec().transcripts.as_ref()?.usage)(line)
    }
}

impl Cursor {
    fn advance(&mut self, agent: Agent, path: &Path) -> io::Result<News> {
        let size = match path.metadata() {
            Ok(metadata) if metadata.is_file() => metadata.len(),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => return Ok(News::default()),
        };
        if path == self.path && size == self.offset {
            return Ok(News::default());
        }
        let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
        // Reading left off after a line's end. If that has moved, the file was rewritten.
        file.seek(SeekFrom::Start(self.offset.saturating_sub(1)))?;
        let moved = self.offset > 0 && !file.fill_buf()?.starts_with(b"\n");
        if path != self.path || size < self.offset || moved {
            (self.path, self.offset, self.counted_until) = (path.into(), 0, self.latest.clone());
        }
        file.seek(SeekFrom::Start(self.offset))?;
        let (mut news, mut last, mut bytes) = (News::default(), None, Vec::new());
        while file.read_until(b'\n', &mut bytes)? > 0 && bytes.ends_with(b"\n") {
            self.offset += bytes.len() as u64;
            if let Some(line) = agent.usage_in(&bytes) {
                news.config.model = line.config.model.or(news.config.model);
                news.config.mode = line.config.mode.or(news.config.mode);
                self.context_window = line.context_window.or(self.context_window);
                last = line.spent.and_then(|response| self.count(response)).or(last);
            }
            bytes.clear();
        }
        news.usage = last.map(|last| self.checkpoint(last));
        Ok(news)
    }

    fn checkpoint(&self, last: Tokens) -> Usage {
        let mut usage = Usage::new(last, self.total);
        usage.context_window = self.context_window;
        usage
    }

    /// Counts a response once, though later lines may repeat it with higher counts. Returns it if it added anything.
    fn count(&mut self, Spent { id, time, tokens }: Spent) -> Option<Tokens> {
        let earlier = self.recent.iter().position(|(known, _)| *known == id);
        if earlier.is_none() && !time.is_empty() && time <= self.counted_until {
            return None;
        }
        let before = earlier.and_then(|index| self.recent.remove(index)).map_or_else(Tokens::default, |(_, it)| it);
        let gain = tokens.beyond(before);
        self.recent.push_front((id, before + gain));
        self.recent.truncate(RECENT);
        self.total = self.total + gain;
        self.latest = time.max(std::mem::take(&mut self.latest));
        (gain != Tokens::default()).then_some(before + gain)
    }
}
