//! Keeps keys out of a record. A provider may echo one in an error, and a reviewer may read one.

use std::sync::LazyLock;

use hookwell_executor::Environment;
use regex_lite::Regex;

const MASK: &str = "[redacted]";
/// A shorter value is a local server's placeholder, and masking it would spoil the text.
const SHORTEST: usize = 7;
const MAX_DETAIL: usize = 2_000;

/// A key from a CLI's own login, and a password in an address.
static SHAPES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\bsk-[\w-]{20,}|(://)[^\s/@:"\\]+:[^\s/@"\\]+(@)"#).expect("it is valid"));

pub(crate) struct Keys(Vec<String>);

impl Keys {
    /// The values of providers' keys in this process, and of these variables.
    pub(crate) fn find(names: &[String]) -> Self {
        let harmless = Environment::inherit();
        let secrets =
            std::env::vars_os().filter(|(name, _)| !harmless.passes(name) || names.iter().any(|it| **it == *name));
        Self::new(secrets.map(|(_, value)| value.to_string_lossy().into_owned()))
    }

    fn new(values: impl Iterator<Item = String>) -> Self {
        // A variable may hold headers, of which each last word is the secret.
        let last_words = |value: String| -> Vec<String> {
            value.lines().filter_map(|line| line.split_whitespace().last()).map(String::from).collect()
        };
        let mut keys: Vec<_> = values.flat_map(last_words).filter(|key| key.len() >= SHORTEST).collect();
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        Self(keys)
    }

    pub(crate) fn mask(&self, text: &str) -> String {
        let text = self.0.iter().fold(text.to_owned(), |text, key| text.replace(key, MASK));
        let mask = |word: &str| match word.contains("sk-") || word.contains("://") {
            true => SHAPES.replace_all(word, format!("${{1}}{MASK}${{2}}")).into_owned(),
            false => word.to_owned(),
        };
        text.split_inclusive(' ').map(mask).collect()
    }

    /// Masked first, so that the cut leaves no part of a key.
    pub(crate) fn detail(&self, text: &str) -> String {
        let text = self.mask(text.trim());
        if text.len() > MAX_DETAIL { format!("{} […]", &text[..text.floor_char_boundary(MAX_DETAIL)]) } else { text }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn keys_are_masked_by_value_and_by_shape_and_prose_stays() {
        let keys = Keys::new(["ollama", "X-Team: red\nAuthorization: Bearer gateway-1"].map(String::from).into_iter());
        let text =
            format!("ollama gateway-1 (sk-{}) http://me:pw@host/a risk-based-access-control-list", "a".repeat(30));
        assert_eq!(
            keys.mask(&text),
            "ollama [redacted] ([redacted]) http://[redacted]@host/a risk-based-access-control-list"
        );
    }

    #[test]
    fn json_with_an_address_and_a_mailbox_stays_whole() {
        let json = r#"{"site":"http://host:80","mail":"me@host"}"#;
        assert_eq!(Keys(Vec::new()).mask(json), json);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_part_of_a_key_survives_the_cut(padding in 1950..2010usize, key in "[A-Z0-9]{8,40}") {
            let keys = Keys::new([key.clone()].into_iter());
            let detail = keys.detail(&format!("{}{key}é{key}", "x".repeat(padding)));
            prop_assert!(!detail.contains(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit()));
        }
    }
}
