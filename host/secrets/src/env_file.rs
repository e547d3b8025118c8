//! Reads an env file for its secrets.
//!
//! A loader stops at a line that it cannot parse, skips comments and fills in variables. This does none of those: what
//! counts is the text that `cat` would show.

use crate::names::{self, Name};
use crate::{Secret, values};

/// The secrets of a file, those in comments too. A value of several lines gives one for each line, and only the first
/// has the name.
pub fn secrets(text: &str) -> Vec<Secret<'_>> {
    let (mut found, mut settings) = (Vec::new(), Vec::new());
    let mut rest = text.trim_start_matches('\u{feff}');
    while !rest.is_empty() {
        let line_end = rest.find(['\n', '\r']).map_or(rest.len(), |at| at + 1);
        let line = rest[..line_end].trim_start_matches(['#', ' ', '\t']);
        let Some((name, after)) = assignment(line) else {
            found.extend(unnamed(line));
            rest = &rest[line_end..];
            continue;
        };
        let start = line_end - after.len();
        let (value, length) = value(&rest[start..], after.len(), !rest.trim_start().starts_with('#'));
        let (first, others) = value.split_once('\n').unwrap_or((value, ""));
        let before = found.len();
        found.extend(crate::variable::secrets(name, first.trim_end()));
        // An env file is for secrets, so a key is one under any name but a public one.
        if found.len() == before && !names::is_public(name) {
            let last = first.split_whitespace().next_back().filter(|it| is_key(it));
            found.extend(last.into_iter().chain(values::in_url(first.trim_end())).map(|value| Secret { name, value }));
        }
        for line in others.lines().map(str::trim) {
            let is_secret = names::is_secret(name) && line.len() > 15 && !line.starts_with("-----");
            found.extend(is_secret.then_some(Secret { name: "", value: line }).or_else(|| unnamed(line)));
        }
        let (end, comment_end) = (start + length, line_end.max(start + length));
        found.extend(unnamed(rest[end..comment_end].trim_start_matches(['#', ' '])).map(|it| Secret { name, ..it }));
        settings.extend((names::kind(name) == Name::Setting && found.len() == before).then_some(value));
        rest = &rest[comment_end..];
    }
    // A password that is also the user's or the database's name is on every other line of the project.
    settings.sort_unstable();
    found.retain(|secret| values::is_random(secret.value) || settings.binary_search(&secret.value).is_err());
    found
}

/// What the line of a secret's name starts with, if that is not the name: `# ` or `export `.
pub fn lead(text: &str, name: &str) -> Option<&'static str> {
    let before = &text[..name.as_ptr().addr().checked_sub(text.as_ptr().addr()).filter(|at| *at < text.len())?];
    let lead = before.rsplit(['\n', '\r']).next()?.trim_start_matches(['\u{feff}', ' ', '\t']);
    ["# ", "export "].into_iter().find(|known| lead.starts_with(known.trim_end()))
}

/// The name, and what follows the `=` or `:`.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let line = ["export ", "declare -x ", "set "].iter().find_map(|word| line.strip_prefix(word)).unwrap_or(line);
    let line = line.trim_start_matches([' ', '\t']);
    let (name, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c))?);
    let rest = rest.trim_start_matches([' ', '\t']);
    let after = rest.strip_prefix('=').or_else(|| rest.strip_prefix(": "))?.trim_start_matches([' ', '\t']);
    // The last line of a key in base64 may end in `=`.
    let is_padding = after.trim_start_matches('=').trim().is_empty() && values::is_random(name);
    (!name.is_empty() && !is_padding).then_some((name, after))
}

/// The value that the text starts with, and how much of the text it takes.
fn value(text: &str, line_length: usize, may_go_on: bool) -> (&str, usize) {
    const LONGEST: usize = 16 << 10;
    let line = &text[..line_length];
    if let Some(quote) = line.chars().next().filter(|c| matches!(c, '"' | '\'')) {
        let inside = &text[1..if may_go_on { text.floor_char_boundary(LONGEST).max(line_length) } else { line_length }];
        let close = inside.match_indices(quote).map(|(at, _)| at).find(|&at| !inside[..at].ends_with('\\'));
        // A quote that was left open must not swallow the keys after it.
        let is_its_own =
            |&at: &usize| at < line_length || !inside[..at].lines().skip(1).any(|it| assignment(it).is_some());
        return match close.filter(is_its_own) {
            Some(close) => (&inside[..close], close + 2),
            None => (line[1..].trim_end(), line_length),
        };
    }
    let value = if line.starts_with("# ") { "" } else { line.split(" #").next().unwrap_or(line).trim_end() };
    (value, value.len())
}

/// A key on its own, or after a word or two.
fn unnamed(line: &str) -> Option<Secret<'_>> {
    let last = line.split_whitespace().next_back().filter(|_| line.split_whitespace().nth(3).is_none())?;
    let value = crate::logins::find(line).pop().map(|span| &line[span]).or(Some(last).filter(|it| is_key(it)))?;
    Some(Secret { name: "", value })
}

fn is_key(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-.:".contains(&byte));
    is_plain && !text.contains("://") && values::is_random(text) && !values::is_harmless(text)
}
