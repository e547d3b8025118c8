//! Reads one word of a line.

use hookwell_shell::word::{ONE, STAR, is_in};

use crate::parse::Parser;
use crate::tree::{Part, Word};

impl Parser<'_> {
    /// The shell neither splits nor globs what an assignment's value expands to.
    pub(crate) fn word(&mut self, is_value: bool) -> Option<Word> {
        let (mut word, token) = (Word::new(), self.token());
        if is_in(token, "! != [ ]") || (!token.is_empty() && token.bytes().all(|byte| byte == b'=')) {
            return self.eat(token).then(|| vec![Part::Text(token.into())]);
        }
        if (token == "~" || token.starts_with("~/")) && self.eat("~") {
            word.push(Part::Variable { name: "HOME".into(), is_quoted: true });
        }
        let mut previous = ' ';
        while !self.is_at_break() {
            let c = self.next()?;
            let part = match c {
                '\'' => Part::Text(self.until('\'')?),
                '"' => {
                    self.quoted(&mut word)?;
                    text(None)
                }
                '\\' => text(Some(self.next().filter(|&c| c != '\n')?)),
                '$' => self.dollar(is_value)?,
                '{' if !is_value => self.braces()?,
                '*' if !is_value => text(Some(STAR)),
                '?' if !is_value => text(Some(ONE)),
                // As in `HEAD~2` and `--color=never`. At the start of a word, each expands in some shell.
                '~' | '^' | '=' if previous.is_alphanumeric() || matches!(previous, '~' | '^') => text(Some(c)),
                _ if c.is_alphanumeric() || "-_./:,+%@".contains(c) => text(Some(c)),
                _ => return None,
            };
            word.push(part);
            previous = c;
        }
        (!word.is_empty()).then_some(word)
    }

    fn quoted(&mut self, word: &mut Word) -> Option<()> {
        loop {
            word.push(match self.next()? {
                '"' => return Some(()),
                '`' => return None,
                '\\' if self.rest.starts_with('\n') => return None,
                '\\' if self.rest.starts_with(['"', '$', '\\', '`']) => text(self.next()),
                // As at the end of a regular expression.
                '$' if !self.rest.starts_with(['"', '|', ')', ' ', '\\']) => self.dollar(true)?,
                c => text(Some(c)),
            });
        }
    }

    fn dollar(&mut self, is_quoted: bool) -> Option<Part> {
        if is_quoted && !self.rest.starts_with("((") && self.eat("(") {
            let was_in_one = std::mem::replace(&mut self.is_in_substitution, true);
            let list = self.list().filter(|_| self.eat(")"))?;
            self.is_in_substitution = was_in_one;
            return (!self.rest.starts_with('[')).then_some(Part::Output(list));
        }
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        if self.eat("{") {
            let name = self.until('}').filter(|name| !name.is_empty() && name.chars().all(is_name))?;
            return Some(Part::Variable { name, is_quoted });
        }
        let length = self.rest.find(|c| !is_name(c)).unwrap_or(self.rest.len());
        let (name, rest) = self.rest.split_at(if self.rest.starts_with('?') { 1 } else { length });
        self.rest = rest;
        // To zsh, `$f[1]` and `$f:h` are parts of the value.
        let is_modified = rest.strip_prefix(':').is_some_and(|after| !after.starts_with([' ', '"', '$']));
        (!name.is_empty() && !is_modified && !rest.starts_with('['))
            .then(|| Part::Variable { name: name.into(), is_quoted })
    }

    /// Without a comma they are text, as in `{}` and `stash@{0}`.
    fn braces(&mut self) -> Option<Part> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./,".contains(c);
        let inside = self.until('}').filter(|inside| inside.chars().all(is_plain) && !inside.contains(".."))?;
        Some(if inside.contains(',') { Part::Choice(inside) } else { Part::Text(format!("{{{inside}}}")) })
    }

    fn until(&mut self, end: char) -> Option<String> {
        let (text, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(text.into())
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }
}

fn text(c: Option<char>) -> Part {
    Part::Text(c.into_iter().collect())
}
