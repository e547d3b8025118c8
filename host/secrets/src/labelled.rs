//! Finds the values that stand after a secret's name in any text: YAML, JSON, code, a log or a header.

use std::ops::Range;

use crate::names::{self, Name};
use crate::values::{is_harmless, is_random};
use crate::words;

const LONGEST_NAME: usize = 64;
const LONGEST_VALUE: usize = 8_192;
/// Room for the alignment on either side of the `=` or `:`.
const WIDEST_GAP: usize = 40;

/// One name with its value.
#[derive(Debug)]
pub struct Labelled {
    /// Where the name is.
    pub name: Range<usize>,
    /// Where the secret is.
    pub value: Range<usize>,
}

/// The secrets, in order and without overlap.
///
/// Most text is code, where `token = nextToken` is no secret. So a value must look like one, unless `is_config` says
/// that the text is for keeping secrets in.
pub fn find(text: &str, is_config: bool) -> Vec<Labelled> {
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    while let Some(next) = bytes[at..].iter().position(|byte| matches!(byte, b'=' | b':' | b'>')) {
        let sign = at + next;
        at = sign + 1;
        let Some(name) = label(text, sign).filter(|name| names::may_be_secret(&text[name.clone()])) else {
            continue;
        };
        let Some((value, is_quoted)) = value_after(text, sign) else { continue };
        let (label, content) = (&text[name.clone()], &text[value.clone()]);
        let is_variable = name.end == sign && bytes[sign] == b'=' && !label.contains(char::is_lowercase);
        let is_secret = content.len() >= if is_config { 4 } else { 8 }
            && names::is_secret(label)
            && is_literal(content, is_quoted)
            && (is_config
                || looks_like_one(
                    label,
                    content,
                    is_variable,
                    is_quoted || bytes[sign] == b'>',
                    text[value.end..].starts_with([',', ';']),
                ))
            && !is_harmless(content);
        if is_secret || value.len() > LONGEST_NAME {
            at = value.end;
        }
        found.extend(is_secret.then_some(Labelled { name, value }));
    }
    found
}

/// The name that the value after a sign stands under.
fn label(text: &str, sign: usize) -> Option<Range<usize>> {
    let (bytes, name) = (text.as_bytes(), name_before(text.as_bytes(), sign)?);
    let before = &bytes[..name.start];
    match (&text[name.clone()], bytes[sign]) {
        // XML's `<password>`.
        (_, b'>') => before.ends_with(b"<").then_some(name),
        // A package's name, and a test's result.
        _ if before.ends_with(b"/") => None,
        ("PASS", b':') => None,
        // Kubernetes has the name on the line before.
        ("value", b':') => {
            let gap = before.iter().rev().take(WIDEST_GAP).take_while(|byte| byte.is_ascii_whitespace()).count();
            name_before(bytes, name.start - gap).filter(|name| bytes[..name.start].ends_with(b"name: "))
        }
        _ => Some(name),
    }
}

fn name_before(text: &[u8], sign: usize) -> Option<Range<usize>> {
    let back = |from: usize, most, is_skipped: fn(&u8) -> bool| {
        from - text[..from].iter().rev().take(most).take_while(|byte| is_skipped(byte)).count()
    };
    let end = back(sign, WIDEST_GAP, |byte| b" \t\"'\\]".contains(byte));
    let start = back(end, LONGEST_NAME, |byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte));
    (start < end).then_some(start..end)
}

fn value_after(text: &str, sign: usize) -> Option<(Range<usize>, bool)> {
    let rest = &text[sign + 1..text.floor_char_boundary(sign + LONGEST_VALUE)];
    // Ruby's and PHP's `=>`, and Go's `:=`. A comparison or a path has no value.
    let rest = match &text.as_bytes()[sign..] {
        [b'=', b'>', ..] | [b':', b'=', ..] => &rest[1..],
        [_, b'=' | b':', ..] => return None,
        _ => rest,
    };
    let gap = rest.bytes().take(WIDEST_GAP).take_while(|byte| b" \t\\".contains(byte)).count();
    let quote = rest[gap..].chars().next().filter(|c| matches!(c, '"' | '\''));
    let rest = &rest[gap + usize::from(quote.is_some())..];
    let rest = ["Bearer ", "bearer ", "Basic ", "basic ", "Token ", "token "]
        .iter()
        .find_map(|scheme| rest.strip_prefix(scheme))
        .unwrap_or(rest);
    let ends = |c: char| match quote {
        Some(quote) => c == quote || c == '\n',
        None => c.is_whitespace() || "\"'`,;\\".contains(c) || (c == '<' && text.as_bytes()[sign] == b'>'),
    };
    let mut value = rest[..rest.find(ends).unwrap_or(rest.len())].trim_end_matches('\\');
    // A URL's query goes on after the value.
    if quote.is_none() && value.contains('=') {
        value = value.split('&').next()?;
    }
    let start = value.as_ptr().addr() - text.as_ptr().addr();
    Some((start..start + value.len(), quote.is_some()))
}

/// As against a sentence, a URL or an expression.
fn is_literal(value: &str, is_quoted: bool) -> bool {
    let is_code =
        is_chain(value) || value.contains(['(', '[', '<', '{']) || value.contains("::") || value.contains("->");
    !value.contains(' ') && !value.contains("://") && (is_quoted || !is_code)
}

/// As `config.auth.token` is.
pub(crate) fn is_chain(value: &str) -> bool {
    let is_name = |part: &str| part.chars().all(|c| c.is_alphanumeric() || "_?$".contains(c)) && !is_random(part);
    value.contains('.') && value.split('.').all(is_name)
}

/// `goes_on` if a comma or a semicolon follows, as in code.
fn looks_like_one(name: &str, value: &str, is_variable: bool, is_quoted: bool, goes_on: bool) -> bool {
    let has = |class: fn(char) -> bool| value.contains(class);
    let is_mixed = has(char::is_numeric) && has(char::is_alphabetic);
    // Maps and lists have keys too.
    let is_any_key = name.eq_ignore_ascii_case("key") || name.eq_ignore_ascii_case("keys");
    let is_constant = value.contains('_') && !has(char::is_lowercase);
    let is_address = value.starts_with("0x") && value.len() == 42;
    match names::kind(name) {
        _ if is_any_key || is_constant || is_address || !value.is_ascii() => false,
        Name::Key if is_chain(value) || value.contains(['[', '(', '{', '\\']) => false,
        _ if is_random(value) => true,
        _ if !names::is_sure(name) => false,
        // As in `password = newPassword2` and `password: Base64String,`.
        _ if !is_quoted && !is_variable && (goes_on || words(value).any(names::is_secret)) => false,
        Name::Password => is_mixed || (is_variable && has(char::is_lowercase)),
        _ => is_variable && is_mixed && has(char::is_lowercase),
    }
}
