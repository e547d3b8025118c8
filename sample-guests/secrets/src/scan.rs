//! Finds the keys in a text, in one pass.

use std::ops::Range;

use crate::formats::{self, Format, OPEN, PRIVATE_KEY};
use crate::placeholder::is_placeholder;
use crate::private_key;
use crate::settings::Settings;

/// Room for the quotes and the alignment between a label and its value.
const WIDEST_ASSIGNMENT: usize = 24;

#[derive(Debug)]
pub(crate) struct Key {
    pub(crate) kind: &'static str,
    pub(crate) span: Range<usize>,
}

/// The keys that the settings do not allow, in order and without overlap.
pub(crate) fn keys(text: &str, settings: &Settings) -> Vec<Key> {
    all(text, settings).into_iter().filter_map(|(key, counts)| counts.then_some(key)).collect()
}

/// All text of a known format, and whether it counts: placeholders and allowed keys do not.
pub(crate) fn all(text: &str, settings: &Settings) -> Vec<(Key, bool)> {
    let custom: Vec<_> = settings
        .extra_prefixes
        .iter()
        .filter(|prefix| !prefix.is_empty())
        .map(|prefix| formats::custom(prefix))
        .collect();
    let bytes = text.as_bytes();
    let mut keys = Vec::new();
    let (mut at, mut floor) = (0, 0);
    while at < bytes.len() {
        if bytes[at] != b'-' && custom.is_empty() && formats::candidates(&bytes[at..]).next().is_none() {
            at += 1;
            continue;
        }
        let block = private_key::block(bytes, at, floor);
        let Some((key, real)) =
            block.map(|span| (Key { kind: PRIVATE_KEY, span }, true)).or_else(|| token(bytes, at, &custom))
        else {
            at += 1;
            continue;
        };
        // Skipping a placeholder too means that no long body is read twice.
        (at, floor) = (key.span.end, key.span.end);
        let counts = real && !settings.allows_key(key.kind, &text[key.span.clone()]);
        keys.push((key, counts));
    }
    keys
}

/// The text of a known format that starts at `at`, and whether it is a real key.
fn token(text: &[u8], at: usize, custom: &[Format]) -> Option<(Key, bool)> {
    let (before, rest) = text.split_at(at);
    let read = |format: &Format| {
        // The last byte rules out most candidates, and spares wasm a call of `memcmp`.
        let prefix = format.prefix.as_bytes();
        if rest.get(prefix.len() - 1) != prefix.last()
            || !rest.starts_with(prefix)
            || !(format.labelled || is_boundary(before))
        {
            return None;
        }
        let body = body(text, at + prefix.len(), format)?;
        let real = !is_placeholder(&text[body.clone()], format.alphabet);
        let start = if format.labelled { body.start } else { at };
        Some((Key { kind: format.kind, span: start..body.end }, real))
    };
    formats::candidates(rest).find_map(read).or_else(|| custom.iter().find_map(read))
}

fn body(text: &[u8], mut start: usize, format: &Format) -> Option<Range<usize>> {
    if format.labelled {
        let between = text[start..].iter().take(WIDEST_ASSIGNMENT).take_while(|byte| b" \t\"'\\=:>,".contains(byte));
        start += Some(between.count()).filter(|&length| length > 0)?;
    }
    let rest = &text[start..];
    let run = format.alphabet.run(&rest[..rest.len().min(format.longest.saturating_add(1))]);
    // A full stop at the end is the sentence's.
    let length = run - usize::from(rest[..run].ends_with(b"."));
    let goes_on = format.longest != OPEN && rest.get(length).is_some_and(u8::is_ascii_alphanumeric);
    ((format.shortest..=format.longest).contains(&length) && !goes_on).then_some(start..start + length)
}

/// Whether a word can start after this text. Escapes end in a letter or digit, yet part words.
fn is_boundary(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't']
        | [.., b'%', _, _]
        | [.., b'\\', b'x', _, _]
        | [.., b'\\', b'u', _, _, _, _] => true,
        [.., last] if last.is_ascii_alphanumeric() => ends_with_colour(before),
        _ => true,
    }
}

/// As `grep --color` puts in front of a match.
fn ends_with_colour(text: &[u8]) -> bool {
    let [rest @ .., b'm' | b'K'] = text else { return false };
    rest.iter().rev().take(24).find(|&&byte| !byte.is_ascii_digit() && byte != b';') == Some(&b'[')
}
