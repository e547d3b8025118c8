//! A review in words. A severity counts only as a line's label, and never in code or a quotation.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Reading;
use crate::fault::{Fault, Reason, Result};
use crate::{Finding, Severity};

macro_rules! pattern {
    ($(#[$doc:meta])* $name:ident = $($part:literal)+) => {
        $(#[$doc])*
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new(concat!("(?i)", $($part),+)).expect("it is valid"));
    };
}

pattern! {
    /// What may stand before a label: a bullet, a number, a heading's or a table's mark, an emoji.
    LEAD = r#"^(?:[^\w\[("'`“‘]|\d+\s*[.)|]|(?:finding|issue) #?\d+)*"#
}
pattern! {
    LABEL = r"^(?:(?:severity|priority)\s*[:=]?\s*\[?p([0-3])\b\]?|[\[(]p([0-3])[\])]|p([0-3])\s*(?:\([^)]*\)\s*)?"
        r"(?:[:|—–]|- |$))"
}
pattern!(LAST_LABEL = r"(?:[\[(](?:(?:severity|priority):? )?p([0-3])[\])][.:]?|\|\s*p([0-3])\s*\|.*)$");
pattern! {
    /// A label from another scale, which cannot be weighed.
    OTHER_LABEL = r"^(?:(?:severity|priority)\s*:|[\[(]?(?:critical|blocker|blocking|high|major|medium|bug|p[4-9])"
        r"\s*(?:[\]):|—–]|- ))"
}
pattern!(NONE = r"^(?:none|n/a|nothing|0|no (?:findings?|issues?))(?: found| identified)?\W*$");
pattern!(MENTION = r"\bp[01]\b");
pattern!(NEGATION = r"\b(?:no|not|none|neither|nothing|without|zero)\b");
pattern!(QUOTED = r#"`+[^`]*`+|"[^"]*"|“[^”]*”"#);
pattern! {
    CLOSING = r"^(?:(?:verdict|result|conclusion|summary|overall)[:,] )?(?:(?:findings|issues): none|(?:"
        r"(?:(?:i|we) (?:have |had |found |see |saw |identified )+|there (?:are|were) |found )?no |"
        r"(?:i|we) (?:did not|didn't) (?:find|identify|see) any )"
        r"(?:(?:new|actionable|blocking|significant|p0 ?(?:or|/) ?p1) )*"
        r"(?:(?:findings?|issues?|bugs?|problems?|defects?|regressions?)(?: or )?)+)"
        r"(?: (?:were|was))?(?: (?:found|identified|detected|to report))?"
        r"(?: (?:in|with|for) (?:this|these|the) (?:\w+ )?(?:diff|changes?|patch|code))?[.!]*$"
}
pattern! {
    UNREADABLE = r"(?:^|\b(?:i|we|i'm) (?:\w+ ){0,2}|\b(?:but|so|and) )(?:could ?not|couldn't|can ?not|can't|unable to|"
        r"not able to|wasn't able to|failed to) (?:\w+ (?:or |and )?)?(?:read|access|open|inspect|see|view|run|execute)"
        r" (?:\S+ ){0,3}(?:repo|repository|files?|diff|workspace|code|codebase|changes|sources?|commands?|git)\b|"
        r"\b(?:i|we) (?:(?:do|did)(?: not|n't) have|ha(?:ve|d) no|lack) (?:\w+ )?access\b|"
        r"^(?:the )?(?:repo|repository|workspace|diff|files) (?:could ?not|couldn't|can ?not|can't|(?:is|was|are|were)"
        r"(?: not|n't)) (?:be )?(?:read|access|opened|available|provided)|"
        r"^(?:the )?(?:repo|repository|workspace) (?:is|was) (?:unreadable|inaccessible|unavailable)|"
        r"^(?:the )?sandbox (?:failed|could not|blocked|prevented)|^bwrap:"
}
pattern! {
    REFUSAL = r"\b(?:i|i'm) (?:\w+ )?(?:can ?not|can't|won't|will not|unable to|not able to|could not|couldn't) "
        r"(?:help (?:with|you)|assist|comply|review|do (?:that|this)|fulfil+|(?:provide|perform|complete) "
        r"(?:a|the|this|that) (?:\w+ )?(?:review|request))|\bi (?:must |have to )?(?:decline|refuse)\b"
}

/// No label or statement is longer, and the patterns are slow on a flood.
const MAX_SENTENCE: usize = 600;
/// Every admission has one of these, so most sentences need no pattern.
const SIGNS: &[&str] = &["not", "n't", "no ", "able", "ible", "fail", "lack", "sandbox", "bwrap", "decline", "refuse"];

struct Line<'a> {
    raw: &'a str,
    /// Without emphasis. It is empty for code and quotations.
    plain: String,
}

impl Line<'_> {
    fn body(&self) -> &str {
        &self.plain[LEAD.find(head(&self.plain)).map_or(0, |lead| lead.end())..]
    }

    /// Its severity, and the rest of it.
    fn label(&self) -> Option<(Severity, &str)> {
        let body = self.body();
        let is_item = body.len() < self.plain.len() && body.len() <= MAX_SENTENCE;
        let found = LABEL.captures(head(body)).or_else(|| is_item.then(|| LAST_LABEL.captures(body))?)?;
        let (whole, digit) = (found.get(0)?, found.iter().skip(1).flatten().next()?);
        let rest = if whole.start() == 0 { &body[whole.end()..] } else { &body[..whole.start()] };
        Some((Severity::of_digit(digit.as_str())?, rest.trim_matches([' ', ':', '|', '—', '–', '-'])))
    }
}

pub(super) fn read(answer: &str) -> Result<Reading> {
    let (lines, is_cut) = lines(answer);
    let mut findings = Vec::<Finding>::new();
    let (mut in_finding, mut has_other_label, mut hints_at_worse) = (false, false, false);
    for (index, line) in lines.iter().enumerate() {
        if let Some((severity, title)) = line.label() {
            // A bare label heads what follows it.
            let next = || lines[index + 1..].iter().find(|line| !line.raw.is_empty()).map_or("", Line::body);
            let title = if title.is_empty() { next() } else { title };
            in_finding = !NONE.is_match(head(title));
            let finding = Finding { severity, title: title.into(), file: None, line: None, detail: String::new() };
            findings.extend(in_finding.then_some(finding));
            continue;
        }
        has_other_label |=
            OTHER_LABEL.find(head(line.body())).is_some_and(|it| !NONE.is_match(line.body()[it.end()..].trim()));
        in_finding &= !line.raw.is_empty();
        if let Some(finding) = findings.last_mut().filter(|finding| in_finding && finding.title != line.body()) {
            finding.detail.extend([if finding.detail.is_empty() { "" } else { "\n" }, line.raw]);
        }
        for sentence in sentences(line.body()) {
            check_admission(sentence, in_finding)?;
            let has_digit = sentence.contains(['0', '1']);
            hints_at_worse |= has_digit && MENTION.is_match(&unquoted(sentence)) && !NEGATION.is_match(sentence);
        }
    }
    let last = lines.last().and_then(|line| sentences(line.body()).last()).map(|last| last.replace('_', " "));
    let closes = last.is_some_and(|last| CLOSING.is_match(&last));
    let is_whole = !is_cut && !has_other_label && (closes || !(findings.is_empty() || hints_at_worse));
    Ok(Reading { findings, is_whole })
}

pub(super) fn unreadable(words: &str) -> Fault {
    Reason::RepositoryUnreadable.because(format!("the reviewer could not read what it was to review: {words}"))
}

/// Within a finding, what fails is the code, unless the reviewer speaks of itself.
fn check_admission(sentence: &str, in_finding: bool) -> Result<()> {
    let lower = sentence.to_lowercase();
    let is_own = !in_finding || lower.split([' ', '\'']).any(|word| word == "i");
    if !is_own || !SIGNS.iter().any(|sign| lower.contains(sign)) {
        return Ok(());
    }
    let said = unquoted(sentence);
    if UNREADABLE.is_match(&said) {
        Err(unreadable(sentence))
    } else if REFUSAL.is_match(&said) {
        Err(Reason::Refusal.because(format!("the reviewer declined: {sentence}")))
    } else {
        Ok(())
    }
}

/// And whether a fence never closes, which may hide the rest of the review.
fn lines(answer: &str) -> (Vec<Line<'_>>, bool) {
    let mut fence: Option<&str> = None;
    let read = |whole| {
        let raw = str::trim(whole);
        let marks = |mark| &raw[..raw.len() - raw.trim_start_matches(mark).len()];
        let marks =
            ['`', '~'].map(marks).into_iter().find(|marks| marks.len() >= 3 && !raw[marks.len()..].contains('`'));
        let is_fenced = fence.is_some() || marks.is_some();
        fence = match fence {
            Some(open) => Some(open).filter(|open| !(marks == Some(raw) && raw.starts_with(open))),
            None => marks,
        };
        let is_listed = raw.starts_with(['-', '*', '•']) || raw.starts_with(|c: char| c.is_ascii_digit());
        let is_indented = (whole.starts_with("    ") || whole.starts_with('\t')) && !is_listed;
        let is_quoted = is_fenced || is_indented || raw.starts_with('>');
        Line {
            raw,
            plain: if is_quoted { String::new() } else { raw.replace('*', "").replace("__", "").replace('’', "'") },
        }
    };
    let lines = answer.lines().map(read).collect();
    (lines, fence.is_some())
}

fn sentences(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive(". ").flat_map(|part| part.split_inclusive("! ")).map(|sentence| head(sentence.trim()))
}

fn unquoted(sentence: &str) -> std::borrow::Cow<'_, str> {
    QUOTED.replace_all(sentence, "…")
}

fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_SENTENCE)]
}
