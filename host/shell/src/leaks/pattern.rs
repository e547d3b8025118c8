//! The patterns of `grep`, `sed` and `awk`, matched against lines that hold a secret.

use hookwell_secrets::names::{self, Name};
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use super::stand_in::{value_of, with_sample};
use crate::word::{self, SECRET, UNKNOWN};

const LONGEST: usize = 1_024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Fixed,
    Basic,
    Extended,
}

pub(super) struct Pattern<'a> {
    source: &'a str,
    /// `None` if it is not known, or has something that only the real program understands.
    pub(super) regex: Option<Regex>,
}

impl<'a> Pattern<'a> {
    pub(super) fn new(source: &'a str, syntax: Syntax, ignores_case: bool) -> Self {
        let text = match syntax {
            _ if source.len() > LONGEST || !word::is_known(source) => return Self { source, regex: None },
            Syntax::Fixed => source
                .chars()
                .flat_map(|c| "\\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]))
                .collect(),
            Syntax::Basic => extended(source),
            // Perl's `\K` and `(?=` only keep a part of the match from being printed.
            Syntax::Extended => source.replace("\\K", "").replace("(?=", "(?:"),
        };
        Self { source, regex: regex(&text, ignores_case) }
    }

    /// Only the keys are known, so one that looks for other text may match any line.
    pub(super) fn is_about_keys(&self) -> bool {
        self.source.contains(char::is_uppercase)
            || self.source.starts_with('^')
            || !self.source.contains(char::is_alphabetic)
    }

    /// A few characters may as well be in the real secret.
    pub(super) fn is_specific(&self) -> bool {
        self.source.len() > 3 || self.source.starts_with('^')
    }

    pub(super) fn surely_matches(&self, line: &str) -> bool {
        !line.starts_with(word::is_mark) && self.regex.as_ref().is_some_and(|regex| regex.is_match(&with_sample(line)))
    }

    /// The line, if it may match. Where its key is not known, that is taken to be the one that the pattern names.
    pub(super) fn pick(&self, line: &str) -> Option<String> {
        if !line.starts_with([UNKNOWN, SECRET]) {
            return (self.regex.is_none() || self.surely_matches(line)).then(|| line.into());
        }
        let has_class = self.source.contains('[');
        let is_name = |word: &&str| word.len() > 2;
        let mut words = self
            .source
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && (c != '-' || has_class))
            .filter(is_name)
            .peekable();
        if words.peek().is_none() {
            // Sections' headings and comments.
            return (!word::is_in(self.source, r"^\[ \[ ^\[.*\] ^\[.*\]$ ^#")).then(|| line.into());
        }
        // A whole name that is no secret's is harmless. One word, or the start of a name, may be in a secret's.
        let is_whole =
            |word: &str| word.split('_').filter(|part| !part.is_empty()).nth(1).is_some() && !word.ends_with('_');
        let key = words.find(|word| match names::kind(word) {
            Name::Setting => names::is_login_url(word),
            Name::Other => !is_whole(word),
            Name::Password | Name::Key => true,
        })?;
        Some(if line.starts_with(SECRET) { line.into() } else { format!("{key}={}", value_of(key)) })
    }
}

/// It matches bytes, so a match may end inside a character.
pub(super) fn regex(source: &str, ignores_case: bool) -> Option<Regex> {
    let syntax = syntax::Config::new().unicode(false).utf8(false).case_insensitive(ignores_case);
    Regex::builder().syntax(syntax).configure(Regex::config().nfa_size_limit(Some(1 << 16))).build(source).ok()
}

/// The text with its first match replaced, or all of them. `with` may name groups, as `${1}`.
pub(super) fn replaced(regex: &Regex, text: &str, with: &str, all: bool) -> String {
    let (text, mut replaced, mut at) = (text.as_bytes(), Vec::new(), 0);
    for groups in regex.captures_iter(text).take(if all { usize::MAX } else { 1 }) {
        let Some(found) = groups.get_match() else { break };
        replaced.extend(&text[at..found.start()]);
        groups.interpolate_bytes_into(text, with.as_bytes(), &mut replaced);
        at = found.end();
    }
    String::from_utf8_lossy(&[&replaced, &text[at..]].concat()).into()
}

/// Whether a search tool with this pattern may show a secret of a file with this stand-in.
pub fn may_show(pattern: &str, text: &str) -> bool {
    let pattern = Pattern::new(pattern, Syntax::Extended, true);
    text.lines().any(|line| line.contains(SECRET) && pattern.pick(line).is_some())
}

/// In a basic pattern, these are special only after a backslash.
fn extended(basic: &str) -> String {
    let (mut text, mut chars) = (String::new(), basic.chars());
    while let Some(c) = chars.next() {
        let is_swapped = |c: char| "|(){}+?".contains(c);
        match (c, chars.clone().next()) {
            ('\\', Some(next)) => {
                text.extend((!is_swapped(next)).then_some('\\').into_iter().chain(chars.next()));
            }
            _ => text.extend(is_swapped(c).then_some('\\').into_iter().chain([c])),
        }
    }
    text
}
