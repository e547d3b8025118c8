//! What the model sees in a key's place.

use std::ops::Range;

use hookwell_secrets::{MARKER_STEM as STEM, labelled};

use crate::formats::{self, NAMED_SECRET};
use crate::scan::{self, Key};
use crate::settings::Settings;

/// The kinds in the host's own markers.
const OF_THE_HOST: [&str; 2] = ["secret", "password"];
/// A longer input is not searched for each secret.
const MAX_INPUT: usize = 16 << 10;

/// The parts with their secrets replaced, or `None` if they have none.
pub(crate) fn redact(parts: &[String], input: &str, settings: &Settings) -> Option<Vec<String>> {
    if !settings.redact_output {
        return None;
    }
    let keys: Vec<_> = parts.iter().map(|part| secrets(part, input, settings)).collect();
    let replace = |(part, keys): (&String, Vec<Key>)| {
        hookwell_secrets::redacted(part, keys.into_iter().map(|it| (it.span, it.kind)))
    };
    keys.iter().any(|keys| !keys.is_empty()).then(|| parts.iter().zip(keys).map(replace).collect())
}

/// The keys of known formats, and what else stands after a secret's name, unless the model wrote that itself.
fn secrets(text: &str, input: &str, settings: &Settings) -> Vec<Key> {
    let known = scan::all(text, settings);
    let is_other = |span: &Range<usize>| {
        let next = known.partition_point(|(key, _)| key.span.end <= span.start);
        known.get(next).is_none_or(|(key, _)| key.span.start >= span.end)
    };
    let is_new =
        |value: &str| !settings.allows_key(NAMED_SECRET, value) && (input.len() > MAX_INPUT || !input.contains(value));
    let named = labelled::find(text, false)
        .into_iter()
        .map(|it| it.value)
        .filter(|it| is_other(it) && is_new(&text[it.clone()]));
    let mut keys: Vec<_> = named.map(|span| Key { kind: NAMED_SECRET, span }).collect();
    keys.extend(known.into_iter().filter_map(|(key, counts)| counts.then_some(key)));
    keys.sort_by_key(|key| key.span.start);
    keys
}

/// The kind that the first marker in `text` stands for. Its brackets do not
/// count, as a command may escape them. Prose about markers names no real kind.
pub(crate) fn find(text: &str) -> Option<&'static str> {
    text.split(STEM).skip(1).find_map(|rest| formats::kinds().chain(OF_THE_HOST).find(|kind| rest.starts_with(kind)))
}

/// Without its opening bracket, an unquoted marker is not taken for a glob.
pub(crate) fn unbracketed(command: &str) -> String {
    command.replace(&format!("[{STEM}"), STEM)
}
