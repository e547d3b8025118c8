//! The texts that stand for files and variables with secrets in them.

use crate::word::{NAME, SECRET, UNKNOWN};

/// What a secret is taken to be while a filter works on it. No pair of its characters comes twice.
const SAMPLE: &str = "Zq7Jx4Wv9Kz2Qj8Xw5Vk3Zj6Qx1Jw0Kv";
/// So many characters of a key tell which key it is, and are of no other use.
pub(crate) const HARMLESS_LENGTH: usize = 10;

/// Stands for all the other lines of a file. Where it is still there, the file was not picked from.
fn other_lines() -> String {
    format!("{NAME}={NAME}\n")
}

/// A file of `KEY=value` lines, in which these keys hold secrets. The empty name is a line with no key.
pub fn of_keys(keys: &[String]) -> String {
    let line = |key: &String| if key.is_empty() { format!("{SECRET}\n") } else { format!("{key}={}\n", value_of(key)) };
    keys.iter().map(line).chain([other_lines()]).collect()
}

/// The same where any key may.
pub fn of_unknown_keys() -> String {
    format!("{UNKNOWN}={SECRET}\n{}", other_lines())
}

/// A file of any other form.
pub fn of_unknown_text() -> String {
    format!("{SECRET}\n{}", other_lines())
}

/// The value of a key or a variable that holds a secret.
pub fn value_of(name: &str) -> String {
    let lower = name.to_ascii_lowercase();
    if !["url", "uri", "dsn"].iter().any(|end| lower.ends_with(end)) {
        return SECRET.into();
    }
    let scheme = ["redis", "mongodb", "mysql", "amqp"].into_iter().find(|scheme| lower.contains(&scheme[..4]));
    // PostgreSQL has two spellings, and a search may be for either.
    let (scheme, rest) = scheme.map_or(("postgres", "?postgresql://"), |scheme| (scheme, ""));
    format!("{scheme}://user:{SECRET}@localhost:5432/db{rest}")
}

pub(super) fn is_whole(text: &str) -> bool {
    text.contains(SECRET) && text.contains(other_lines().trim_end())
}

pub(super) fn with_sample(line: &str) -> String {
    line.replace(SECRET, SAMPLE)
}

/// Puts the mark back wherever enough of the sample is left.
pub(super) fn without_sample(line: &str) -> String {
    let (mut marked, mut rest) = (String::new(), line);
    while let Some(first) = rest.chars().next() {
        let from = rest.get(..2).and_then(|pair| SAMPLE.find(pair)).map_or("", |at| &SAMPLE[at..]);
        let same = rest.bytes().zip(from.bytes()).take_while(|(a, b)| a == b).count();
        marked.push(match same {
            0 => first,
            1..=HARMLESS_LENGTH => UNKNOWN,
            _ => SECRET,
        });
        rest = &rest[same.max(first.len_utf8())..];
    }
    marked
}

/// What a filter prints if it keeps no secret.
pub(super) fn nothing() -> String {
    format!("{UNKNOWN}\n")
}
