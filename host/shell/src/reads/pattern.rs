//! Finds the end of a regular expression in a script of `sed` or `awk`.

/// What follows the `delimiter` that ends the expression, if every version of the program ends it there.
pub(super) fn skip(text: &str, delimiter: char) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next().filter(|&c| c != '\n')? {
            '\\' => drop(chars.next().filter(|&c| c != '\n')?),
            '[' => chars = skip_brackets(chars.as_str(), delimiter)?.chars(),
            c if c == delimiter => return Some(chars.as_str()),
            _ => {}
        }
    }
}

/// Versions differ over a delimiter in brackets, and over `\]`.
fn skip_brackets(text: &str, delimiter: char) -> Option<&str> {
    let mut rest = text.strip_prefix('^').unwrap_or(text);
    if rest.starts_with(']') {
        return None;
    }
    loop {
        let (inside, after) = rest.split_at(rest.find(['[', ']'])?);
        if inside.contains([delimiter, '\n']) || inside.ends_with('\\') {
            return None;
        }
        let Some(class) = after.strip_prefix("[:") else { return after.strip_prefix(']') };
        rest = class.trim_start_matches(|c: char| c.is_ascii_lowercase()).strip_prefix(":]")?;
    }
}
