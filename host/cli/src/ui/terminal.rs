//! Keeps all that is printed for people from controlling their terminal. A path or a message can hold anything.

use hookwell_host::text::plain;

/// Noncharacters that stand for a colour until the text has been made harmless. They can do no more than that.
pub(crate) const RED: char = '\u{fde0}';
pub(crate) const GREEN: char = '\u{fde1}';
pub(crate) const YELLOW: char = '\u{fde2}';
pub(crate) const NO_COLOUR: char = '\u{fde3}';

/// The standard macro, for harmless text.
macro_rules! eprintln {
    ($($argument:tt)*) => { eprint!("{}\n", format_args!($($argument)*)) };
}

/// The same.
macro_rules! eprint {
    ($($argument:tt)*) => { std::eprint!("{}", hookwell_host::text::plain(&format!($($argument)*))) };
}

/// Harmless text for standard output, in colour if that is a terminal.
pub(crate) fn rendered(text: &str) -> String {
    let mut rendered = String::new();
    for piece in plain(text).split(NO_COLOUR) {
        let (before, word) = piece.split_at(piece.find([RED, GREEN, YELLOW]).unwrap_or(piece.len()));
        let (style, mut word) = (console::Style::new().bold(), word.chars());
        rendered += before;
        rendered += &match word.next() {
            Some(RED) => style.red().apply_to(word.as_str()).to_string(),
            Some(GREEN) => style.green().apply_to(word.as_str()).to_string(),
            Some(_) => style.yellow().apply_to(word.as_str()).to_string(),
            None => String::new(),
        };
    }
    rendered
}
