//! Writes new words in the place of a run's.

use std::ops::Range;

use super::Run;
use crate::places::Spelling;
use crate::word;

/// Why a change cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unplaced {
    /// It has no program.
    Empty,
    /// The words that it changes are put together as the line runs.
    NotWritten,
    /// It needs quotes, inside the quotes around a script.
    NeedsQuotes,
    /// A new word is made of one that is not known.
    Unresolved,
    /// Two changes give different words for one place, as in a loop.
    Conflict,
}

impl std::fmt::Display for Unplaced {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Empty => "it has no program",
            Self::NotWritten => "its words are put together as the line runs",
            Self::NeedsQuotes => "a new word needs quotes, and the command is inside quotes already",
            Self::Unresolved => "a new word has a `…`, which stands for text that is not known",
            Self::Conflict => "it runs more than once, as in a loop, and the changes differ",
        })
    }
}

/// The line with new words for some of its runs. The error has the index of the change.
pub fn replace(line: &str, changes: &[(&Run, &[String])]) -> Result<String, (usize, Unplaced)> {
    let mut edits = Vec::new();
    for (index, (run, words)) in changes.iter().enumerate() {
        edits
            .extend(edits_for(line, run, words).map_err(|cause| (index, cause))?.into_iter().map(|edit| (edit, index)));
    }
    edits.sort_by(|((a, first), _), ((b, second), _)| (a.start, a.end, first).cmp(&(b.start, b.end, second)));
    edits.dedup_by(|(a, _), (b, _)| a == b);
    let (mut replaced, mut at, mut last) = (String::new(), 0, None);
    for ((span, text), index) in edits {
        if span.start < at || last.replace(span.clone()) == Some(span.clone()) {
            return Err((index, Unplaced::Conflict));
        }
        replaced.extend([&line[at..span.start], &text]);
        at = span.end;
    }
    Ok(replaced + &line[at..])
}

/// Only the words between the first and the last that differ are touched.
fn edits_for(line: &str, run: &Run, new: &[String]) -> Result<Vec<(Range<usize>, String)>, Unplaced> {
    let (old, spellings) = (&run.words, &run.spellings);
    match new {
        [] => return Err(Unplaced::Empty),
        _ if new == old => return Ok(Vec::new()),
        _ => {}
    }
    let is_inside_one = |at: usize| at > 0 && at < spellings.len() && spellings[at - 1] == spellings[at];
    let mut start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let mut kept = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    while is_inside_one(start) {
        start -= 1;
    }
    while is_inside_one(old.len() - kept) {
        kept -= 1;
    }
    let gone = spellings.get(start..old.len() - kept).ok_or(Unplaced::NotWritten)?;
    let is_quoted = spellings.first().ok_or(Unplaced::NotWritten)?.is_quoted;
    let text = spell(line, run, start..old.len() - kept, &new[start..new.len() - kept], is_quoted)?;
    let Some((first, others)) = gone.split_first() else {
        return Ok(vec![match start.checked_sub(1).map(|before| spellings[before].end) {
            Some(end) => (end..end, format!(" {text}")),
            None => (spellings[0].start..spellings[0].start, format!("{text} ")),
        }]);
    };
    // A redirection may stand between the words, so each goes by itself, with the blanks before it.
    let removal = |it: &Spelling| (line[..it.start].trim_end_matches([' ', '\t']).len()..it.end, String::new());
    let first_edit = if text.is_empty() && start > 0 { removal(first) } else { (first.start..first.end, text) };
    Ok([first_edit].into_iter().chain(others.iter().filter(|it| *it != first).map(removal)).collect())
}

/// Words as source text. One of the run's keeps its spelling, and those that are being replaced are looked at first.
fn spell(line: &str, run: &Run, replaced: Range<usize>, words: &[String], is_quoted: bool) -> Result<String, Unplaced> {
    let spellings = &run.spellings;
    let is_alone =
        |&at: &usize| spellings.get(at + 1) != Some(&spellings[at]) && (at == 0 || spellings[at - 1] != spellings[at]);
    let mut unused: Vec<_> =
        replaced.clone().chain(0..replaced.start).chain(replaced.end..spellings.len()).filter(is_alone).collect();
    let mut spelt = Vec::new();
    for word in words {
        let is_plain = !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphanumeric() || "_-./:@%+,".contains(c) || (c == '=' && word.starts_with('-')));
        spelt.push(match unused.iter().take(256).position(|&at| run.words[at] == *word) {
            Some(found) => {
                let Spelling { start, end, .. } = spellings[unused.remove(found)];
                line[start..end].into()
            }
            None if word.contains('…') && !run.unresolved.is_empty() || run.unresolved.contains(word) => {
                return Err(Unplaced::Unresolved);
            }
            None if is_plain => word.clone(),
            None if is_quoted => return Err(Unplaced::NeedsQuotes),
            None => word::quoted(word).trim_end().into(),
        });
    }
    Ok(spelt.join(" "))
}
