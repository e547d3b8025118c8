//! Prints results.

use std::io::{ErrorKind, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hookwell_host::text::plain;

use super::terminal::{self, GREEN, NO_COLOUR, RED, YELLOW};

/// `println!` for harmless text, and a failure is an error and no panic. A reader that has left is none: the command
/// still does its work, and keeps its exit code.
macro_rules! say {
    ($($argument:tt)*) => {
        $crate::ui::print(format_args!("{}\n", format_args!($($argument)*)))
    };
}

static READER_HAS_LEFT: AtomicBool = AtomicBool::new(false);

pub(crate) fn print(text: std::fmt::Arguments<'_>) -> std::io::Result<()> {
    print_verbatim(&terminal::rendered(&text.to_string()))
}

/// For what a program reads.
pub(crate) fn print_verbatim(text: &str) -> std::io::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => READER_HAS_LEFT.store(true, Relaxed),
        written => written?,
    }
    Ok(())
}

/// For a command that would print for ever.
pub(crate) fn is_read() -> bool {
    !READER_HAS_LEFT.load(Relaxed)
}

pub(crate) fn print_json(value: &serde_json::Value) -> std::io::Result<()> {
    print_verbatim(&(harmless_json(&format!("{value:#}")) + "\n"))
}

/// The same JSON, safe on a terminal too: serde_json escapes only ASCII's control characters.
pub(crate) fn harmless_json(json: &str) -> String {
    let escape = |piece: &str| piece.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<Vec<_>>().concat();
    json.split_inclusive(|_| true)
        .map(|piece| if plain(piece) == piece { piece.into() } else { escape(piece) })
        .collect()
}

/// A decision or an answer, in its colour on a terminal. Space around the word is kept.
pub(crate) fn painted(word: &str) -> String {
    match word.trim() {
        "deny" | "failed" | "block" | "abort" | "problem" | "ignored" => format!("{RED}{word}{NO_COLOUR}"),
        "pass" | "allow" | "ok" => format!("{GREEN}{word}{NO_COLOUR}"),
        "ask" | "rewrite" | "warning" => format!("{YELLOW}{word}{NO_COLOUR}"),
        _ => word.into(),
    }
}

/// A line of a diff, in its colour on a terminal.
pub(crate) fn painted_diff(line: &str) -> String {
    let line = line.replace([RED, GREEN, YELLOW, NO_COLOUR], "\u{fffd}");
    match line.chars().next() {
        Some('-') => format!("{RED}{line}{NO_COLOUR}"),
        Some('+') => format!("{GREEN}{line}{NO_COLOUR}"),
        _ => line,
    }
}
