//! Tells secrets from settings, by their names and their values.
//!
//! ```
//! let found = hookwell_secrets::env_file::secrets("PORT=3000\nDB_URL=postgres://app:k3Zq8wLx@db/shop\n");
//! assert_eq!(found, [hookwell_secrets::Secret { name: "DB_URL", value: "k3Zq8wLx" }]);
//! ```
//!
//! The host and the bundled guards share this crate, so that all mean the same by a secret. It does no I/O. It is a
//! part of Hookwell, and may change in any release.

pub mod env_file;
pub mod labelled;
pub mod logins;
pub mod names;
pub mod values;
pub mod variable;

/// What comes between the `[` of a marker and the kind of secret that it stands for.
pub const MARKER_STEM: &str = "redacted-by-hookwell:";

/// A secret, and the name that it stands under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Secret<'a> {
    /// Empty if it has none.
    pub name: &'a str,
    /// Only the secret part: of a URL, the password.
    pub value: &'a str,
}

/// The text with a marker in place of each span. Spans are in order and do not overlap, and each comes with its kind.
pub fn redacted<'a>(text: &str, spans: impl IntoIterator<Item = (std::ops::Range<usize>, &'a str)>) -> String {
    let (mut redacted, mut at) = (String::with_capacity(text.len()), 0);
    for (span, kind) in spans {
        redacted.extend([&text[at..span.start], "[", MARKER_STEM, kind, "]"]);
        at = span.end;
        // The lines after a private key keep their numbers.
        redacted.extend(text[span].matches('\n'));
    }
    redacted + &text[at..]
}

/// Whether `word` is among those of `list`, in any case.
fn is_in(word: &str, list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|known| known.eq_ignore_ascii_case(word.as_bytes()))
}

/// The words and the numbers of a name, as `api`, `Key` and `2` are in `_apiKey2`.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut previous = rest.chars().next()?;
        let ends = |c: char| {
            let before = std::mem::replace(&mut previous, c);
            !c.is_alphanumeric() || c.is_numeric() != before.is_numeric() || (c.is_uppercase() && before.is_lowercase())
        };
        let word;
        (word, rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        Some(word)
    })
}
