//! Says why a TOML file that a person typed cannot be read, where the parser's own message does not.

use std::ops::Range;

/// The parser's message about a span of the text, with what it leaves out.
pub fn toml_cause(message: &str, text: &str, span: Range<usize>) -> String {
    if let Some(key) = text.get(span.clone()).filter(|_| message == "duplicate key") {
        return format!("duplicate key `{key}`: it stands further up too, so merge the two");
    }
    let header = text.get(span.start..).and_then(|rest| rest.strip_prefix('[')?.split_once(']'));
    if let Some((name, _)) = header.filter(|_| message == "invalid type: map, expected a sequence") {
        return format!("there can be several of these, so write [[{name}]]");
    }
    // The parser may point at the start or the end of a word that holds the character.
    let (before, after) = text.split_at_checked(span.start).unwrap_or_default();
    let word = before.chars().rev().take_while(in_word).chain(after.chars().take_while(in_word));
    // One before a string makes the parser stumble only at the string's second word.
    let before_strings =
        before.rsplit('\n').next().unwrap_or_default().split(['"', '\'', '#']).next().unwrap_or_default();
    match word.chain(before_strings.chars().filter(in_word)).find_map(|c| Some((look_alike(c)?, u32::from(c)))) {
        Some((name, code)) => format!("{message}: there is {name} here (U+{code:04X}), as in pasted text"),
        None => message.into(),
    }
}

fn in_word(c: &char) -> bool {
    !c.is_ascii_whitespace()
}

fn look_alike(c: char) -> Option<&'static str> {
    match c {
        '‘' | '’' | '“' | '”' | '„' => Some("a curly quote"),
        '\u{200b}'..='\u{200d}' | '\u{2060}' => Some("an invisible character"),
        _ if c.is_whitespace() => Some("a special space"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(text: &str) -> String {
        let error = text.parse::<toml::Table>().unwrap_err();
        toml_cause(error.message(), text, error.span().unwrap())
    }

    #[test]
    fn a_character_that_looks_like_another_is_named() {
        for (text, named) in [
            ("mode\u{a0}= 'shadow'", "a special space here (U+00A0)"),
            ("mode =\u{a0}'shadow'", "a special space here (U+00A0)"),
            ("deny =\u{a0}'Use pnpm.'", "a special space here (U+00A0)"),
            ("version =\u{a0}1", "a special space here (U+00A0)"),
            ("a = 1\n\u{3000}mode = 'shadow'", "a special space here (U+3000)"),
            ("mode = “shadow”", "a curly quote here (U+201C)"),
            ("mode = \"shadow”\n", "a curly quote here (U+201D)"),
            ("mo\u{200b}de = 'shadow'", "an invisible character here (U+200B)"),
        ] {
            assert!(cause(text).contains(named), "{text:?}: {}", cause(text));
        }
    }

    #[test]
    fn one_away_from_the_fault_is_not_blamed() {
        assert_eq!(cause("a = '“fine”'\nb = shadow # it’s"), cause("b = shadow"));
    }
}
