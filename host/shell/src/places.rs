//! Keeps track of where in the line the walk is.

use std::ops::Range;
use std::rc::Rc;

use crate::Redirect;

/// One word of the line. It may stand for several, as `{a,b}` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spelling {
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// It is inside the quotes around a script, where a quote of its own would end those.
    pub(crate) is_quoted: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    /// Whether the next script is the line itself.
    is_at_start: bool,
    line: Rc<str>,
    /// The simple command that is being run.
    command: Option<Spelling>,
    /// Its words with their values, and where each comes from.
    pub(crate) words: Rc<Vec<(String, Option<Spelling>)>>,
    /// Those of the commands around it, and its own.
    pub(crate) redirects: Rc<Vec<Redirect>>,
}

impl Places {
    pub(crate) fn of(line: &str) -> Self {
        Self { is_at_start: true, line: line.into(), ..Self::default() }
    }

    /// Where a script is: it is the line, or it stands once, letter for letter, in the current command.
    pub(crate) fn script(&mut self, source: &str) -> Option<Spelling> {
        if std::mem::take(&mut self.is_at_start) {
            return Some(Spelling { start: 0, end: source.len(), is_quoted: false });
        }
        let command = self.command?;
        let mut found = self.line[command.start..command.end].match_indices(source).map(|(at, _)| command.start + at);
        let start = found.next().filter(|_| !source.is_empty() && found.next().is_none())?;
        let is_quoted = command.is_quoted || !self.line[..start].ends_with('(');
        Some(Spelling { start, end: start + source.len(), is_quoted })
    }

    /// Starts on a simple command with these words, or on something else with none.
    pub(crate) fn enter(&mut self, words: &[Spelling]) {
        self.command = words.first().zip(words.last()).map(|(first, last)| Spelling { end: last.end, ..*first });
        self.words = Rc::default();
    }

    /// The spellings of a run's first words. What `xargs` or `find` adds to them has none.
    pub(crate) fn spellings(&self, argv: &[String]) -> Vec<Spelling> {
        let same =
            |start: usize| self.words[start..].iter().zip(argv).take_while(|((value, _), word)| value == *word).count();
        // A wrapper's own words are few, and the limit keeps this linear.
        let best: Option<Range<usize>> =
            (0..self.words.len().min(64)).map(|at| at..at + same(at)).max_by_key(Range::len);
        self.words[best.unwrap_or_default()].iter().map_while(|(_, spelling)| *spelling).collect()
    }
}
