//! Changes a settings file's text, and leaves the rest of it as it was.

mod json;
mod toml;

pub use json::JsonText;

pub use self::toml::TomlText;

const BOM: &str = "\u{feff}";

/// A file's byte order mark, if it has one, and the rest.
fn split_bom(text: &str) -> (&'static str, &str) {
    text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest))
}

/// The line ending that a file uses.
fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}
