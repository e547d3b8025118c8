//! Takes known values, and the passwords of URLs and options, out of a text.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError};
use hookwell_secrets::values;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::Known;

/// A shorter value counts only right after its name.
const SHORTEST: usize = 6;
/// A shorter value counts only as a whole word.
const SHORTEST_INSIDE_A_WORD: usize = 12;
/// The start of a key counts too, as programs print "just the first few characters".
const START: usize = 20;
const IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub(crate) struct Redactor<'a> {
    values: AhoCorasick,
    /// For each of their patterns, the length of the name before the value.
    names: Vec<usize>,
    is_allowed: &'a dyn Fn(&str) -> bool,
}

impl<'a> Redactor<'a> {
    pub(crate) fn new(known: &[Known], is_allowed: &'a dyn Fn(&str) -> bool) -> Result<Self, BuildError> {
        let mut patterns = BTreeMap::new();
        for Known { name, value } in known.iter().filter(|it| !is_allowed(&it.value)) {
            if value.len() < SHORTEST {
                let forms = ["=", "=\"", "='", "\": \"", "': '"].map(|sign| format!("{name}{sign}"));
                patterns.extend(forms.map(|start| (format!("{start}{value}"), start.len())));
            } else {
                patterns.extend(spellings(value).map(|spelling| (spelling, 0)));
            }
        }
        // Any faster kind takes longer to build than most outputs take to search.
        let values = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(patterns.keys())?;
        Ok(Self { values, names: patterns.into_values().collect(), is_allowed })
    }

    /// The text with markers, if it has a secret. A password that `input` has is one that the model knows already.
    pub(crate) fn redact(&self, text: &str, input: &str) -> Option<String> {
        const MAX_INPUT: usize = 16 << 10;
        let values = self.values.find_overlapping_iter(text).map(|it| it.start() + self.names[it.pattern()]..it.end());
        let values = values.filter(|span| match &text[span.clone()] {
            value if values::is_plain_word(value) => is_whole_word(text, span) && stands_as_a_value(text, span),
            value => value.len() >= SHORTEST_INSIDE_A_WORD || is_whole_word(text, span),
        });
        let is_new =
            |password: &str| !(self.is_allowed)(password) && (input.len() > MAX_INPUT || !input.contains(password));
        let logins = hookwell_secrets::logins::find(text).into_iter().filter(|span| is_new(&text[span.clone()]));
        let mut spans: Vec<_> = values.map(|it| (it, "secret")).chain(logins.map(|it| (it, "password"))).collect();
        spans.sort_by_key(|(span, _)| span.start);
        spans.dedup_by(|(next, _), (kept, _)| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        (!spans.is_empty()).then(|| hookwell_secrets::redacted(text, spans))
    }
}

/// The value as it is, as JSON and URLs have it, and each line of one that has `\n` for its line breaks.
fn spellings(value: &str) -> impl Iterator<Item = String> {
    let json = serde_json::Value::from(value).to_string();
    let lines = value.split("\\n").flat_map(str::lines).filter(|it| it.len() >= START && !it.starts_with("-----"));
    let start = value.get(..START).filter(|start| values::is_random(start) && !start.starts_with("eyJ"));
    let encoded = [utf8_percent_encode(value, IN_URLS).into(), percent_decode_str(value).decode_utf8_lossy()];
    let plain = [value, &json[1..json.len() - 1]].into_iter().chain(lines).chain(start).map(String::from);
    plain.chain(encoded.map(String::from)).filter(|it| it.len() >= SHORTEST).collect::<Vec<_>>().into_iter()
}

/// As against a word of code or prose: it follows a `=` or a `:`, or is alone on its line.
fn stands_as_a_value(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (text[..span.start].trim_end_matches([' ', '"', '\'']), &text[span.end..]);
    let is_alone =
        (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with(['\n', '\r']));
    is_alone || (before.ends_with(['=', ':']) && !after.starts_with(['.', '(', '_', '/'])) || before.ends_with("-p")
}

fn is_whole_word(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    // An attached option, an escape and a colour all end in a letter.
    let is_parted = ["-p", "\\n", "\\t", "[K", "1m", "0m"].iter().any(|end| before.ends_with(end));
    (is_parted || !before.ends_with(char::is_alphanumeric)) && !after.starts_with(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn redact(values: &[(&str, &str)], text: &str) -> String {
        let known: Vec<_> =
            values.iter().map(|&(name, value)| Known { name: name.into(), value: value.into() }).collect();
        let redacted =
            Redactor::new(&known, &|value| value.contains("allowed")).unwrap().redact(text, "typed-by-the-model1");
        redacted.unwrap_or(text.into()).replace("[redacted-by-hookwell:", "[")
    }

    #[test]
    fn a_value_is_found_in_each_spelling() {
        let values =
            [("A", "p@ss\"w/rd 9"), ("PIN_PASSWORD", "k9x2"), ("B", "sunshine"), ("C", "Zk8Qw3Lm9Xp2Rt7Vb4Nc6Hd1")];
        for (text, expected) in [
            ("p@ss\"w/rd 9 p@ss\\\"w/rd 9 p%40ss%22w%2Frd%209", "[secret] [secret] [secret]"),
            ("k9x2 PIN_PASSWORD=k9x2", "k9x2 PIN_PASSWORD=[secret]"),
            (
                "import sunshine; a = sunshine.b; -psunshine A=sunshine\nsunshine",
                "import sunshine; a = sunshine.b; -p[secret] A=[secret]\n[secret]",
            ),
            ("Zk8Qw3Lm9Xp2Rt7Vb4Nc... xZk8Qw3Lm9Xp2Rt7Vb4Nc6Hd1", "[secret]... x[secret]"),
            ("a://u:sunshine@h b://u:Other9pw@h", "a://u:[secret]@h b://u:[password]@h"),
            ("a://u:allowed-9x@h a://u:typed-by-the-model1@h", "a://u:allowed-9x@h a://u:typed-by-the-model1@h"),
        ] {
            assert_eq!(redact(&values, text), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_value_survives_even_where_they_overlap(
            values in prop::collection::vec("[XY7é]{12,16}", 1..6),
            text in "[XY7é \n]{0,60}",
            at in 0..60_usize,
        ) {
            let (before, after) = text.split_at(text.floor_char_boundary(at));
            let known: Vec<_> = values.iter().map(|value| ("KEY", value.as_str())).collect();
            let redacted = redact(&known, &[before, &values.concat(), after].concat());
            prop_assert!(values.iter().all(|value| !redacted.contains(value)), "{redacted}");
            prop_assert_eq!(redacted.matches('\n').count(), text.matches('\n').count());
        }
    }
}
