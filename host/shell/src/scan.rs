//! Finds where words, quotes and substitutions end.
//!
//! rable keeps the quoting inside a word private, and does not look into
//! here-documents, backticks or `${…}`, so expansion needs these extents. They
//! also let `outline` measure the nesting before the parser recurses into it.

use crate::{Problem, Result};

const MAX_DEPTH: usize = 40;

/// Gives the offset after the `)` that ends the commands at an offset. That takes the grammar, which `outline` has.
type SkipCommands<'a> = fn(Scanner<'a>, usize) -> Result<usize>;

/// Each method takes the offset at which something starts, and gives the offset just after it.
pub(crate) struct Scanner<'a> {
    pub(crate) source: &'a str,
    depth: usize,
    skip_commands: SkipCommands<'a>,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(source: &'a str, skip_commands: SkipCommands<'a>) -> Self {
        Self { source, depth: 0, skip_commands }
    }

    pub(crate) fn byte(&self, at: usize) -> Option<u8> {
        self.source.as_bytes().get(at).copied()
    }

    /// The next line break, or the end.
    pub(crate) fn line_end(&self, at: usize) -> usize {
        self.source[at..].find('\n').map_or(self.source.len(), |length| at + length)
    }

    pub(crate) fn word(&mut self, start: usize) -> Result<usize> {
        let mut at = start;
        while let Some(byte) = self.byte(at) {
            at = match byte {
                b'<' | b'>' if self.byte(at + 1) == Some(b'(') => self.piece(at, false)?,
                // An array, or an extended glob.
                b'(' if at > start && b"=@?+*!".contains(&self.source.as_bytes()[at - 1]) => self.group(at + 1)?,
                b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>' => break,
                b'\\' | b'\'' | b'"' | b'$' | b'`' => self.piece(at, false)?,
                _ => at + 1,
            };
        }
        Ok(at)
    }

    /// One escape, quoted string or substitution, or else one byte.
    pub(crate) fn piece(&mut self, at: usize, quoted: bool) -> Result<usize> {
        match (&self.source.as_bytes()[at..], quoted) {
            ([b'\\', _, ..], _) => Ok(self.source.ceil_char_boundary(at + 2)),
            ([b'\'', ..], false) => self.source[at + 1..].find('\'').map(|end| at + end + 2).ok_or(Problem::Syntax),
            ([b'$', b'\'', ..], false) => self.escaped_until(at + 2, b'\''),
            ([b'`', ..], _) => self.escaped_until(at + 1, b'`'),
            ([b'"', ..], false) => self.pieces_until(at + 1, b'"'),
            ([b'$', b'{', ..], _) => self.pieces_until(at + 2, b'}'),
            ([b'$', b'(', b'(', ..], _) => {
                // `$((a) | b)` is a command that starts with a subshell.
                let inner = self.group(at + 3)?;
                if self.byte(inner) == Some(b')') { Ok(inner + 1) } else { self.commands(inner) }
            }
            ([b'$', b'(', ..], _) | ([b'<' | b'>', b'(', ..], false) => self.commands(at + 2),
            _ => Ok(at + 1),
        }
    }

    /// From inside a parenthesis that holds no commands.
    pub(crate) fn group(&mut self, mut at: usize) -> Result<usize> {
        self.nested(|scanner| {
            loop {
                at = match scanner.byte(at).ok_or(Problem::Syntax)? {
                    b')' => return Ok(at + 1),
                    b'(' => scanner.group(at + 1)?,
                    b' ' | b'\t' | b'\n' if scanner.byte(at + 1) == Some(b'#') => scanner.line_end(at + 1),
                    _ => scanner.piece(at, false)?,
                };
            }
        })
    }

    fn commands(&mut self, at: usize) -> Result<usize> {
        let depth = self.depth + 1;
        if depth > MAX_DEPTH {
            return Err(Problem::TooComplex);
        }
        (self.skip_commands)(Self { depth, ..*self }, at)
    }

    pub(crate) fn is_nested(&self) -> bool {
        self.depth > 0
    }

    fn pieces_until(&mut self, mut at: usize, closer: u8) -> Result<usize> {
        self.nested(|scanner| {
            while scanner.byte(at).ok_or(Problem::Syntax)? != closer {
                at = scanner.piece(at, closer == b'"')?;
            }
            Ok(at + 1)
        })
    }

    fn escaped_until(&self, mut at: usize, closer: u8) -> Result<usize> {
        loop {
            match self.byte(at).ok_or(Problem::Syntax)? {
                b'\\' => at += 2,
                byte if byte == closer => return Ok(at + 1),
                _ => at += 1,
            }
        }
    }

    fn nested(&mut self, scan: impl FnOnce(&mut Self) -> Result<usize>) -> Result<usize> {
        self.depth += 1;
        let end = if self.depth > MAX_DEPTH { Err(Problem::TooComplex) } else { scan(self) };
        self.depth -= 1;
        end
    }
}
