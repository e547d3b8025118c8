//! Gives a word its values: braces, tildes, parameters, substitutions, splitting and globs.

use crate::scan::Scanner;
use crate::scope::Scope;
use crate::walker::{STEP, Walker};
use crate::word::{self, BREAK, NAME, SECRET, STAR, UNKNOWN};
use crate::{Result, outline, path};

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    /// A command's word, which is split and globbed.
    Bare,
    /// The value of an assignment, which is not.
    Value,
    Double,
    Document,
}

/// The words that one word of source becomes.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    current: Option<String>,
}

impl Fields {
    fn push(&mut self, text: &str) {
        self.current.get_or_insert_default().push_str(text);
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }

    fn push_expansion(&mut self, value: &str, quoting: Quoting) {
        let is_bare = quoting == Quoting::Bare;
        for (index, field) in value.split(|c| c == BREAK || (is_bare && matches!(c, ' ' | '\t' | '\n'))).enumerate() {
            if index > 0 {
                self.end();
            }
            if !is_bare {
                self.push(field);
            } else if !field.is_empty() {
                self.push(&word::glob(field));
            }
        }
    }

    fn joined(mut self) -> String {
        self.end();
        if self.done.len() == 1 { self.done.remove(0) } else { self.done.join(" ") }
    }
}

impl Walker<'_> {
    pub(crate) fn expand_words(&mut self, words: &[String], scope: &Scope) -> Result<Vec<String>> {
        let mut fields = Fields::default();
        let mut alternatives = Vec::new();
        for word in words {
            let mut word = std::borrow::Cow::from(word);
            loop {
                if !self.split_braces(&word, &mut alternatives)? {
                    self.pieces(&word, Quoting::Bare, scope, &mut fields)?;
                    fields.end();
                }
                let Some(next) = alternatives.pop() else { break };
                word = next.into();
            }
        }
        self.spend(fields.done.len().saturating_sub(words.len()) * STEP)?;
        Ok(fields.done)
    }

    pub(crate) fn expand_value(&mut self, word: &str, scope: &Scope) -> Result<String> {
        self.expand_joined(word, Quoting::Value, scope)
    }

    pub(crate) fn expand_document(&mut self, body: &str, scope: &Scope) -> Result<String> {
        match self.expand_joined(body, Quoting::Document, scope) {
            // Prose with a stray backtick. The shell runs what came before it, and so have we.
            Err(crate::Problem::Syntax) => Ok(UNKNOWN.into()),
            result => result,
        }
    }

    fn expand_joined(&mut self, text: &str, quoting: Quoting, scope: &Scope) -> Result<String> {
        let mut fields = Fields::default();
        self.pieces(text, quoting, scope, &mut fields)?;
        Ok(fields.joined())
    }

    /// Pushes the alternatives of the first `{a,b}` or `{1..9}` to close, last one first.
    fn split_braces(&mut self, word: &str, alternatives: &mut Vec<String>) -> Result<bool> {
        if !word.contains('{') {
            return Ok(false);
        }
        self.spend(word.len())?;
        let (mut scanner, mut at) = (outline::scanner(word), 0);
        // The offsets of the braces that are open, and of the commas inside them.
        let mut marks: Vec<usize> = Vec::new();
        while let Some(byte) = scanner.byte(at) {
            if byte == b'{' || (byte == b',' && !marks.is_empty()) {
                marks.push(at);
            } else if byte == b'}'
                && let Some(open) = marks.iter().rposition(|&mark| scanner.byte(mark) == Some(b'{'))
            {
                let (before, after) = (&word[..marks[open]], &word[at + 1..]);
                if open + 1 < marks.len() {
                    marks.push(at);
                    for pair in marks[open..].windows(2).rev() {
                        self.spend(word.len() + STEP)?;
                        alternatives.push([before, &word[pair[0] + 1..pair[1]], after].concat());
                    }
                    return Ok(true);
                }
                if is_sequence(&word[marks[open] + 1..at]) {
                    alternatives.push(format!("{before}{NAME}{after}"));
                    return Ok(true);
                }
                marks.truncate(open);
            }
            at = scanner.piece(at, false)?;
        }
        Ok(false)
    }

    fn pieces(&mut self, text: &str, quoting: Quoting, scope: &Scope, fields: &mut Fields) -> Result<()> {
        self.spend(text.len())?;
        self.deeper(|walker| {
            let is_quoted = matches!(quoting, Quoting::Double | Quoting::Document);
            let mut scanner = outline::scanner(text);
            let mut at = if is_quoted { 0 } else { tilde(text, scope, fields) };
            while at < text.len() {
                let rest = &text[at..];
                let is_special =
                    |byte| matches!(byte, b'\\' | b'$' | b'`') || (!is_quoted && b"'\"<>(".contains(&byte));
                let plain = rest.bytes().position(is_special).unwrap_or(rest.len());
                at = match quoting {
                    _ if plain == 0 => walker.piece(&mut scanner, at, quoting, scope, fields)?,
                    Quoting::Bare => {
                        fields.push(&word::glob(&rest[..plain]));
                        at + plain
                    }
                    _ => {
                        fields.push(&rest[..plain]);
                        at + plain
                    }
                };
            }
            Ok(())
        })
    }

    /// Expands the escape, quoted string or substitution at `at`, and gives its end.
    fn piece(
        &mut self,
        scanner: &mut Scanner,
        at: usize,
        quoting: Quoting,
        scope: &Scope,
        fields: &mut Fields,
    ) -> Result<usize> {
        let is_quoted = matches!(quoting, Quoting::Double | Quoting::Document);
        let text = scanner.source;
        let mut end = scanner.piece(at, is_quoted)?;
        let inside = |open: usize| &text[at + open..end - 1];
        let mut expansion = None;
        match &text.as_bytes()[at..end] {
            b"\\\n" => {}
            b"\\\"" if quoting == Quoting::Double => fields.push("\""),
            [b'\\', next, ..] if !is_quoted || b"\\$`".contains(next) => fields.push(&text[at + 1..end]),
            [b'\'', ..] => fields.push(inside(1)),
            [b'$', b'\'', ..] => fields.push(&unescape(inside(2))),
            [b'"', ..] => {
                fields.push("");
                self.pieces(inside(1), Quoting::Double, scope, fields)?;
            }
            [b'$', b'(', b'(', .., b')', b')'] => {
                self.expand_joined(inside(2), Quoting::Document, scope)?;
                expansion = Some(NAME.into());
            }
            [b'$', b'(', ..] => expansion = Some(self.substitute(inside(2), scope)?),
            [b'`', ..] => expansion = Some(self.substitute(&unescape_backticks(inside(1)), scope)?),
            [b'$', b'{', ..] => expansion = Some(self.parameter(inside(2), scope)?),
            [direction @ (b'<' | b'>'), b'(', ..] => {
                let stdin = if *direction == b'>' { self.stdin.clone() } else { None };
                let output = self.with_stdin(stdin, |walker| walker.substitute(inside(2), scope))?;
                let file = format!("/dev/fd/{}", self.files.len() + 63);
                self.files.insert(file.clone(), output.into());
                expansion = Some(file);
            }
            b"$" if !is_quoted && scanner.byte(end) == Some(b'"') => {}
            b"$" => match name_length(&text[end..], false) {
                0 => fields.push("$"),
                length => {
                    expansion = Some(scope.get(&text[end..end + length]));
                    end += length;
                }
            },
            b"(" if quoting == Quoting::Bare => {
                // An extended glob, or the expression of `(( … ))`.
                end = scanner.group(end)?;
                self.summary.substitutions = true;
                self.expand_joined(&text[at..end], Quoting::Document, scope)?;
                let current = fields.current.get_or_insert_default();
                // To zsh, `*(D)` is all that is there.
                let is_qualifier = end == text.len() && is_wide_qualifier(&text[at + 1..end]);
                let mark = match current.pop() {
                    Some('!') => STAR,
                    Some(STAR) if is_qualifier => STAR,
                    _ => NAME,
                };
                current.push(mark);
            }
            _ => fields.push(&text[at..end]),
        }
        if let Some(value) = expansion {
            self.summary.substitutions = true;
            self.spend(value.len() + STEP)?;
            fields.push_expansion(&value, quoting);
        }
        Ok(end)
    }

    fn substitute(&mut self, source: &str, scope: &Scope) -> Result<String> {
        let around = self.places.as_mut().map(|places| std::mem::take(&mut places.redirects));
        let mut output = self.capture(|walker| walker.shell(source, scope.fork()))?;
        self.places.iter_mut().zip(around).for_each(|(places, around)| places.redirects = around);
        output.truncate(output.trim_end_matches('\n').len());
        Ok(output)
    }

    /// The value of what stands between `${` and `}`.
    fn parameter(&mut self, inside: &str, scope: &Scope) -> Result<String> {
        let (is_indirect, inside) =
            inside.strip_prefix('!').filter(|it| !it.is_empty()).map_or((false, inside), |it| (true, it));
        let (name, rest) = inside.split_at(name_length(inside, true));
        if is_indirect && rest.starts_with(['[', '@', '*']) {
            return Ok(UNKNOWN.into());
        }
        let rest = rest.strip_prefix("[@]").or(rest.strip_prefix("[*]")).unwrap_or(rest);
        let value = if is_indirect { scope.get(&scope.get(name)) } else { scope.get(name) };
        if rest.is_empty() {
            return Ok(value);
        }
        let length = match rest.as_bytes() {
            [b':', b'-' | b'=' | b'?' | b'+', ..] | [b'%', b'%', ..] | [b'#', b'#', ..] => 2,
            [b'-' | b'=' | b'?' | b'+' | b'%' | b'#', ..] => 1,
            _ => 0,
        };
        let (operator, operand) = rest.split_at(length);
        let operand = self.expand_value(operand, scope)?;
        let is_literal = word::is_known(&operand) && !operand.contains(['*', '?', '[']);
        Ok(match operator {
            _ if name == "#" => NAME.into(),
            ":-" | ":=" if value.is_empty() => operand,
            ":-" | ":=" | ":?" | "-" | "=" | "?" => value,
            ":+" if value.is_empty() => value,
            ":+" | "+" => operand,
            "%" | "%%" if is_literal => value.strip_suffix(&operand).unwrap_or(&value).into(),
            "#" | "##" if is_literal => value.strip_prefix(&operand).unwrap_or(&value).into(),
            "##" if operand == "*/" => path::name(&value).into(),
            "%" if operand == "/*" => value.rsplit_once('/').map_or(&*value, |(folder, _)| folder).into(),
            "%" if operand == ".*" => value.rsplit_once('.').map_or(&*value, |(stem, _)| stem).into(),
            "" if value == SECRET.to_string() && is_long_part(rest) => value,
            _ => UNKNOWN.into(),
        })
    }
}

/// Whether this, as in `${KEY:0:40}`, takes enough of a secret to matter.
fn is_long_part(range: &str) -> bool {
    let length = range.strip_prefix(':').and_then(|range| range.split_once(':')?.1.trim().parse::<usize>().ok());
    length.is_some_and(|length| length > crate::leaks::HARMLESS_LENGTH)
}

/// Expands a leading `~`, also after `NAME=`, and gives the offset after it.
fn tilde(text: &str, scope: &Scope, fields: &mut Fields) -> usize {
    let name = name_length(text, false);
    let start = if text[name..].starts_with("=~") { name + 1 } else { 0 };
    let Some(rest) = text[start..].strip_prefix('~') else { return 0 };
    let user = rest.split('/').next().unwrap_or(rest);
    let folder = match user {
        "+" => scope.get("PWD"),
        "-" => scope.get("OLDPWD"),
        _ if user.is_empty() || user == scope.get("USER") => scope.get("HOME"),
        "root" => "/root".into(),
        _ if user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) => format!("/home/{user}"),
        _ => return 0,
    };
    fields.push(&text[..start]);
    fields.push(&folder);
    start + 1 + user.len()
}

/// The length of the parameter's name that `text` starts with.
pub(crate) fn name_length(text: &str, in_braces: bool) -> usize {
    match text.as_bytes().first() {
        Some(b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => 1,
        Some(b'0'..=b'9') if !in_braces => 1,
        _ => text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count(),
    }
}

fn is_sequence(inside: &str) -> bool {
    let is_bound = |bound: &str| bound.parse::<i64>().is_ok() || (bound.len() == 1 && bound != ".");
    inside.len() < 64 && inside.contains("..") && inside.split("..").all(is_bound)
}

fn unescape_backticks(source: &str) -> String {
    let mut plain = String::new();
    let mut chars = source.chars().peekable();
    while let Some(c) = chars.next() {
        plain.push(chars.next_if(|next| c == '\\' && matches!(next, '\\' | '`' | '$')).unwrap_or(c));
    }
    plain
}

/// Decodes the escapes of `$'…'`, `printf` and `echo -e`.
pub(crate) fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let (skipped, radix, most) = match after.as_bytes().first() {
            Some(b'x') => (1, 16, 2),
            Some(b'u') => (1, 16, 4),
            _ => (0, 8, 3),
        };
        let end = skipped + after[skipped..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let coded = u32::from_str_radix(&after[skipped..end], radix).ok().and_then(char::from_u32);
        let (c, length) = match (coded.filter(|c| !word::is_mark(*c)), after.as_bytes().first()) {
            (Some(c), _) => (c, end),
            (_, Some(b'n')) => ('\n', 1),
            (_, Some(b't')) => ('\t', 1),
            (_, Some(b'r')) => ('\r', 1),
            (_, Some(&byte @ (b'\\' | b'\'' | b'"'))) => (byte.into(), 1),
            _ => ('\\', 0),
        };
        plain.push(c);
        rest = &after[length..];
    }
    plain + rest
}

/// Whether this is the rest of zsh's qualifiers for a glob, and leaves it all of the files or folders.
fn is_wide_qualifier(group: &str) -> bool {
    group.trim_end_matches(')').chars().all(|c| "DN./^@-".contains(c))
}
