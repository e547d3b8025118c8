//! Keeps to the syntax that sh, Bash and zsh all read alike, and in which no word is expanded.

use hookwell_shell::word;

/// In bytes. It bounds the paths that the host is asked to resolve.
const LONGEST: usize = 4_096;

/// Whether the line has only plain and quoted words, and `|`, `;`, `&&` and `||`.
///
/// That leaves out globs, as what they match cannot be seen from here: a file
/// whose name is an option, or a link that leads out of the workspace.
pub(crate) fn is_literal(line: &str) -> bool {
    // The walk looks through `time`, which is a program of its own in sh.
    let is_timed = line.split([';', '&', '|']).any(|command| command.split_whitespace().next() == Some("time"));
    if line.len() > LONGEST || line.contains(|c: char| c.is_control() || word::is_mark(c)) || is_timed {
        return false;
    }
    let (mut chars, mut quote, mut previous) = (line.chars(), None, ' ');
    while let Some(c) = chars.next() {
        let is_plain = match (quote, c) {
            (None, '\'' | '"') => quote.replace(c).is_none(),
            (Some(open), _) if c == open => quote.take().is_some(),
            (Some('\''), _) => true,
            (_, '\\') => chars.next().is_some(),
            (Some(_), _) => !matches!(c, '$' | '`'),
            (None, '&') => chars.next() == Some('&'),
            // As in `HEAD~2` and `--color=never`. At the start of a word, each expands in some shell.
            (None, '~' | '^' | '=') => previous.is_alphanumeric() || matches!(previous, '~' | '^'),
            (None, _) => c.is_alphanumeric() || " -_./:,+%@|;".contains(c),
        };
        if !is_plain {
            return false;
        }
        previous = c;
    }
    quote.is_none()
}
