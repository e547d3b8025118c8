//! The programs of a line as extensions get them: owned, readable, and with their places in the text.

mod replace;

use std::collections::BTreeSet;
use std::ops::Range;

pub use replace::{Unplaced, replace};

use crate::places::{Places, Spelling};
use crate::uses::{self, Use};
use crate::walker::Walker;
use crate::word::{self, CLASS, DEEP, ONE, STAR};
use crate::{Command, Problem, Redirect, Result, Start, path, unreadable};

/// The most text that the runs or the files of one line may have.
const MAX_SIZE: usize = 8 << 20;
/// What each counts for, besides its text.
const OVERHEAD: usize = 64;

/// One program that a line would run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    /// The program and its arguments, made [`readable`].
    pub words: Vec<String>,
    /// Those of them that were not fully known.
    pub unresolved: Vec<String>,
    /// `None` if it is not known.
    pub cwd: Option<String>,
    /// The nearest wrapper.
    pub via: Option<String>,
    /// Its own, after those of the commands around it.
    pub redirects: Vec<Redirect>,
    /// How each word is written in the line, as far as that is known.
    spellings: Vec<Spelling>,
}

impl Run {
    /// Where its words are in the line.
    pub fn place(&self) -> Option<Range<usize>> {
        Some(self.spellings.first()?.start..self.spellings.last()?.end)
    }
}

/// The runs in order, each once.
pub fn runs(line: &str, start: &Start) -> Result<Vec<Run>> {
    collect(line, start, |command, found| {
        let Some(places) = command.places.filter(|_| !command.argv.is_empty()) else { return };
        let run = Run {
            words: command.argv.iter().map(|word| readable(word)).collect(),
            unresolved: command.argv.iter().filter(|word| !word::is_known(word)).map(|word| readable(word)).collect(),
            cwd: word::is_known(command.cwd).then(|| command.cwd.into()),
            via: command.via.map(readable),
            redirects: places.redirects.iter().map(|redirect| redirect.map(readable)).collect(),
            spellings: places.spellings(command.argv),
        };
        let texts = run.words.iter().chain(&run.cwd).chain(run.redirects.iter().map(Redirect::target));
        found(texts.map(|text| text.len() + OVERHEAD).sum(), run);
    })
}

/// The files that the line uses, as [`readable`] paths, each once for each use.
pub fn files(line: &str, start: &Start) -> Result<Vec<(String, Use)>> {
    collect(line, start, |command, found| {
        let mut visit = |file: &str, how| {
            let joined = path::join(command.cwd, file);
            if !file.is_empty() && joined.len() <= path::MAX_LENGTH && !is_stream(&path::normalize(&joined)) {
                found(joined.len() + OVERHEAD, (readable(&joined), how));
            }
        };
        if !command.is_wrapper {
            uses::each(command, &mut visit);
        }
    })
}

/// Whether a word after this line is an argument of a program, and is neither run nor dropped.
pub fn takes_arguments(line: &str) -> bool {
    const WORD: &str = "__added;__added";
    let start = Start { cwd: "/", workspace: "/", home: None, temp: None, variables: &[] };
    let runs = runs(&format!("{line} '{WORD}'"), &start).unwrap_or_default();
    runs.iter().any(|run| run.words.last().is_some_and(|last| last == WORD))
        && !runs.iter().any(|run| run.words[0].starts_with("__added"))
}

fn is_stream(path: &str) -> bool {
    let streams = ["null", "zero", "random", "urandom", "stdin", "stdout", "stderr", "tty"];
    path.strip_prefix("/dev/").is_some_and(|name| name.starts_with("fd/") || streams.contains(&name))
}

/// `each` gives what it finds in a command, and the size of that.
fn collect<T: Clone + Ord>(
    line: &str,
    start: &Start,
    each: impl Fn(&Command, &mut dyn FnMut(usize, T)),
) -> Result<Vec<T>> {
    let (mut all, mut seen, mut size) = (Vec::new(), BTreeSet::new(), 0);
    let mut visit = |command: &Command| {
        if size <= MAX_SIZE {
            each(command, &mut |more, item| {
                size += more;
                all.extend(seen.insert(item.clone()).then_some(item));
            });
        }
    };
    let mut walk = |source: &str, places| {
        let mut walker = Walker::new(start, Some(&mut visit));
        walker.places = Some(places);
        walker.walk(source).problem
    };
    // A mark is as long as what takes its place, so the offsets hold.
    let line = line.replace(word::is_mark, "\u{fffd}");
    let mut problem = walk(&line, Places::of(&line));
    if problem == Some(Problem::Syntax) {
        problem = walk(&unreadable::plain(&line), Places::default());
    }
    if problem.is_some() || size > MAX_SIZE { Err(Problem::TooComplex) } else { Ok(all) }
}

/// A word with its globs as they are typed, and `…` for each other mark.
pub fn readable(word: &str) -> String {
    let mut text = String::with_capacity(word.len());
    for c in word.chars() {
        match c {
            STAR => text.push('*'),
            ONE | CLASS => text.push('?'),
            DEEP => text.push_str("**"),
            _ => text.push(if word::is_mark(c) { '…' } else { c }),
        }
    }
    text
}
