//! JSON and TOML as agents write and read them. Nothing here knows an agent.

mod fields;
mod outline;
mod pieces;

use std::borrow::Cow;
use std::path::Path;

pub(crate) use fields::Fields;
pub(crate) use outline::Outline;
pub(crate) use pieces::Pieces;
use serde_json::Value;

/// How a settings file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// JSON, perhaps with comments.
    Json,
    /// TOML.
    Toml,
}

impl Syntax {
    /// TOML if the file's name ends so, else JSON.
    pub fn of(path: &Path) -> Self {
        if path.extension().is_some_and(|extension| extension == "toml") { Self::Toml } else { Self::Json }
    }
}

/// JSON as people edit it: with comments and trailing commas, and nothing else.
pub(crate) const AS_EDITED: jsonc_parser::ParseOptions = jsonc_parser::ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What a settings file holds. It is null if the file cannot be read.
pub(crate) fn settings(path: &Path) -> Value {
    let text = hookwell_host::disk::read_to_string(path).unwrap_or_default();
    let text = without_lone_surrogates(text.trim_start_matches('\u{feff}'));
    match Syntax::of(path) {
        Syntax::Toml => toml::from_str(&text).unwrap_or_default(),
        Syntax::Json => jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap_or_default(),
    }
}

/// Whether a setting or a variable switches something on.
pub(crate) fn is_on(value: &Value) -> bool {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    !matches!(text.as_str(), "" | "0" | "false" | "no" | "off" | "null")
}

/// The items of a list. Anything else has none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A message's text, whether it is a string or a list of parts.
pub(crate) fn text_of(content: &Value) -> String {
    let parts = content.as_str().into_iter().chain(items(content).iter().filter_map(|part| part["text"].as_str()));
    parts.collect::<Vec<_>>().join("\n")
}

/// JavaScript writes half of a surrogate pair as an escape, which no Rust string
/// can hold. It becomes U+FFFD, as it does when the agent passes the text on.
pub fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(text);
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at >= next {
            next = match unit(at) {
                Some(0xd800..=0xdbff) if matches!(unit(at + 6), Some(0xdc00..=0xdfff)) => at + 12,
                Some(0xd800..=0xdfff) => {
                    mended.to_mut().replace_range(at..at + 6, "\\ufffd");
                    at + 6
                }
                _ => at + 2,
            };
        }
    }
    mended
}
