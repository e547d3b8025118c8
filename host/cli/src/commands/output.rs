//! Prints results.

use hookwell_host::text::plain;

/// `println!`, but a closed pipe is an error and no panic.
macro_rules! say {
    ($($argument:tt)*) => {
        std::io::Write::write_fmt(&mut std::io::stdout(), format_args!("{}\n", format_args!($($argument)*)))
    };
}
pub(crate) use say;

/// Prints JSON that is safe on a terminal too: serde_json escapes only ASCII's control characters.
pub(crate) fn print_json(value: &serde_json::Value) -> std::io::Result<()> {
    let escape = |piece: &str| piece.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<Vec<_>>().concat();
    let json = format!("{value:#}");
    let pieces =
        json.split_inclusive(|_| true).map(|piece| if plain(piece) == piece { piece.into() } else { escape(piece) });
    say!("{}", pieces.collect::<String>())
}

/// A number with its noun, in the plural if need be.
pub(crate) fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
