//! Words that are only partly known.
//!
//! A word is a string, in which a mark stands for each part that is decided at
//! run time. Marks are Unicode noncharacters, so they survive being stored in a
//! variable, joined to a path or parsed again by `sh -c`.

/// Any text, perhaps empty, perhaps with slashes: an unknown variable or output.
pub const UNKNOWN: char = '\u{fdd0}';
/// Unknown text that came from the network.
pub const DOWNLOAD: char = '\u{fdd1}';
/// Part of some one name, never empty: `$$`, a date, what `mktemp` or a filter picks.
pub const NAME: char = '\u{fdd2}';
/// The glob `*`.
pub const STAR: char = '\u{fdd3}';
/// The glob `?`.
pub const ONE: char = '\u{fdd4}';
/// A glob in brackets.
pub const CLASS: char = '\u{fdd5}';
/// A whole path component that stands for any number of folders, as `find` searches them.
pub const DEEP: char = '\u{fdd6}';
/// Separates the elements of an array or of `"$@"`.
pub(crate) const BREAK: char = '\u{fdd7}';
/// Unknown text that the caller types in, once the command line runs.
pub const TYPED: char = '\u{fdd8}';
/// A secret, where [`leaks`](crate::leaks) follows one.
pub const SECRET: char = '\u{fdd9}';

/// Whether `c` is one of the marks.
pub fn is_mark(c: char) -> bool {
    (UNKNOWN..=SECRET).contains(&c)
}

/// Whether `c` may stand for anything at all.
pub fn is_unknown(c: char) -> bool {
    matches!(c, UNKNOWN | DOWNLOAD | TYPED | SECRET)
}

/// Whether `c` is a glob.
pub fn is_glob(c: char) -> bool {
    matches!(c, STAR | ONE | CLASS)
}

/// Whether the word's value is certain.
pub fn is_known(word: &str) -> bool {
    word.is_ascii() || !word.contains(is_mark)
}

/// Turns the `*`, `?` and `[…]` of a pattern into marks.
pub fn glob(pattern: &str) -> String {
    let mut marked = String::with_capacity(pattern.len());
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        marked.push(match c {
            '*' => STAR,
            '?' => ONE,
            '[' => match chars.clone().take(32).take_while(|c| !c.is_whitespace()).position(|c| c == ']') {
                Some(end @ 1..) => chars.nth(end).map_or(c, |_| CLASS),
                _ => c,
            },
            _ => c,
        });
    }
    marked
}

/// Whether one component of a path matches `name`. As in the shell, a glob
/// does not match a leading dot. Marks other than globs match nothing.
pub fn matches(pattern: &str, name: &str) -> bool {
    !(name.starts_with('.') && pattern.starts_with(is_glob)) && matches_hidden(pattern, name)
}

/// As [`matches`], but a glob matches a leading dot too.
pub fn matches_hidden(pattern: &str, name: &str) -> bool {
    let (mut pattern, mut name) = (pattern.chars(), name.chars());
    let mut last_star = None;
    loop {
        let next = pattern.next();
        if next == Some(STAR) {
            last_star = Some((pattern.clone(), name.clone()));
            continue;
        }
        match (next, name.next(), &mut last_star) {
            (None, None, _) => return true,
            (Some(p), Some(n), _) if p == n || is_glob(p) => {}
            (_, Some(_), Some((after_star, from))) => {
                from.next();
                (pattern, name) = (after_star.clone(), from.clone());
            }
            _ => return false,
        }
    }
}

/// The word for a message: marks made readable, on one line, cut in the middle if long.
pub fn shown(word: &str) -> String {
    const KEPT: usize = 40;
    let length = word.chars().count();
    let mut text = String::new();
    for (at, c) in word.chars().enumerate() {
        match c {
            _ if at == KEPT && length > 2 * KEPT => text.push('…'),
            _ if at > KEPT && at + KEPT < length => {}
            STAR => text.push('*'),
            ONE | CLASS => text.push('?'),
            DEEP => text.push_str("**"),
            _ if is_mark(c) || c.is_control() => text.push('…'),
            _ => text.push(c),
        }
    }
    text
}

/// Whether `word` is among the names in `list`, which are separated by spaces.
pub fn is_in(word: &str, list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|name| name == word.as_bytes())
}

/// The word as a shell's source has it, with a space after it.
pub fn quoted(word: &str) -> String {
    format!("'{}' ", word.replace('\'', r"'\''"))
}

/// A program and its arguments as a shell's source has them.
pub fn quoted_line(argv: &[String]) -> String {
    argv.iter().map(|word| quoted(word)).collect()
}

/// A program's name without the version at its end, as in `python3.12`.
pub fn unversioned(program: &str) -> &str {
    program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}
