//! Checks a command's arguments.
//!
//! A word is never trusted for its position. One that starts with `-` must be a
//! listed option even after `--` or another option, and every word must be
//! harmless as a path. So it does not matter which way a program reads it.

use crate::word::is_in;

/// Options are separated by spaces. `-abc` lists three flags, `-n=` lists letters whose value
/// may be attached, and `--name` may come with `=value`. No listed option names a file in its value.
#[derive(Clone, Copy)]
pub enum Rule {
    /// It opens no file, whatever it is given.
    Text,
    /// These options, and files.
    Files(&'static [&'static str]),
    /// These options alone, as an operand would be written or created.
    Options(&'static str),
    /// As `Options`; or `--list` first, which makes operands patterns.
    Refs(&'static str),
    /// These whole words, and paths.
    Find(&'static str),
    /// `-n`, a range of lines to print, and files.
    Sed,
    /// The user's own entry, whose options we do not know.
    Trusted,
}

impl Rule {
    /// The words that may be paths, or `None` if the arguments are not known to be read-only.
    pub fn paths<'a>(self, arguments: &[&'a str]) -> Option<Vec<&'a str>> {
        let mut options = arguments.iter().copied().filter(|word| word.starts_with('-'));
        // With no operand, a program reads the folder that it is in.
        let mut paths = [&["."], arguments].concat();
        let fits = match (self, arguments) {
            (Self::Text, _) => return Some(Vec::new()),
            (Self::Files(lists), _) => options.all(|word| is_in(word, "- --") || is_listed(word, &lists.join(" "))),
            (Self::Refs(list), ["--list" | "-l", ..]) => options.all(|word| is_listed(word, list)),
            (Self::Options(list) | Self::Refs(list), _) => arguments.iter().all(|word| is_listed(word, list)),
            (Self::Find(list), _) => options.all(|word| is_in(word, list) || word[1..].starts_with(char::is_numeric)),
            (Self::Sed, ["-n", script, ..]) => prints_lines(script) && options.count() == 1,
            (Self::Sed, _) => false,
            (Self::Trusted, _) => {
                paths.extend(arguments.iter().filter_map(|word| Some(word.split_once('=')?.1)));
                // Where the path in `-xf/etc/passwd` begins, only the program knows.
                options.filter_map(|word| word.split('=').next()).all(|name| !name.contains(['/', '.']))
            }
        };
        fits.then_some(paths)
    }
}

fn is_listed(word: &str, list: &str) -> bool {
    if word.starts_with("--") {
        // No abbreviation, since `--out` is `--output`.
        return word.split('=').next().is_some_and(|name| is_in(name, list));
    }
    let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) else { return false };
    let has = |letter: char, valued: bool| {
        let mut groups = list.split(' ').filter(|group| !group.starts_with("--") && group.ends_with('=') == valued);
        letter.is_ascii_alphanumeric() && groups.any(|group| group.contains(letter))
    };
    letters.chars().find(|&letter| !has(letter, false)).is_none_or(|letter| has(letter, true))
}

/// `12p`, `10,40p` or `5,$p`, or several of them. Other commands can write files and run programs.
fn prints_lines(script: &str) -> bool {
    let is_line = |line: &str| line == "$" || line.parse::<u64>().is_ok();
    script.split(';').all(|part| part.trim().strip_suffix('p').is_some_and(|range| range.split(',').all(is_line)))
}
