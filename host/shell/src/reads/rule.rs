//! Checks a command's arguments.
//!
//! A word is never trusted for its position. One that starts with `-` must be a
//! listed option even after `--` or another option, and every word must be
//! harmless as a path. So it does not matter which way a program reads it.
//! Only a script or a pattern is known by its position, where what comes before it leaves no doubt.

use crate::word::is_in;

/// Gives the words after a script, if that and the options before it only read.
type AfterScript = for<'a, 'b> fn(&'b [&'a str]) -> Option<&'b [&'a str]>;

/// Options are separated by spaces. `-abc` lists three flags, `-n=` lists letters whose value
/// may be attached, and `--name` may come with `=value`. No listed option names a file in its value.
#[derive(Clone, Copy)]
pub enum Rule {
    /// It opens no file, whatever it is given.
    Text,
    /// These options, and files.
    Files(&'static [&'static str]),
    /// These options, a pattern, and files.
    Search(&'static str),
    /// It opens no file, and this says which arguments are harmless.
    Form(fn(&[&str]) -> bool),
    /// These options alone, as an operand would be written or created.
    Options(&'static str),
    /// As `Options`; or first an option such as `--list`, after which no operand is created.
    Refs(&'static str),
    /// These whole words, and paths.
    Words(&'static str),
    /// Options, a script, and files.
    Script(AfterScript),
    /// The user's own entry, whose options we do not know.
    Trusted,
}

impl Rule {
    /// The words that may be paths, or `None` if the arguments are not known to be read-only.
    pub fn paths<'a>(self, arguments: &[&'a str]) -> Option<Vec<&'a str>> {
        let mut options = arguments.iter().copied().filter(|word| word.starts_with('-'));
        // With no operand, a program reads the folder that it is in.
        let mut paths = [&["."], arguments].concat();
        let fits = match self {
            Self::Text => return Some(Vec::new()),
            Self::Form(is_harmless) => return is_harmless(arguments).then(Vec::new),
            Self::Files(lists) => options.all(|word| is_in(word, "- --") || is_listed(word, &lists.join(" "))),
            Self::Search(list) => {
                if let Some(at) = pattern_at(arguments) {
                    paths.remove(at + 1);
                }
                options.all(|word| is_in(word, "- --") || is_listed(word, list))
            }
            Self::Refs(list) if lists_refs(arguments) => options.all(|word| is_listed(word, list)),
            Self::Options(list) | Self::Refs(list) => arguments.iter().all(|word| is_listed(word, list)),
            Self::Words(list) => options.all(|word| is_in(word, list) || word[1..].starts_with(char::is_numeric)),
            Self::Script(after_script) => {
                let files = after_script(arguments)?;
                paths = [&["."], files].concat();
                !files.iter().any(|word| word.starts_with('-'))
            }
            Self::Trusted => {
                paths.extend(arguments.iter().filter_map(|word| Some(word.split_once('=')?.1)));
                // Where the path in `-xf/etc/passwd` begins, only the program knows.
                options.filter_map(|word| word.split('=').next()).all(|name| !name.contains(['/', '.']))
            }
        };
        fits.then_some(paths)
    }
}

/// The first operand is a pattern or an option's value, unless the pattern is given another way or not needed.
fn pattern_at(arguments: &[&str]) -> Option<usize> {
    let moves_it = |word: &&str| match word.strip_prefix("--") {
        Some(long) => matches!(long, "" | "files") || long.starts_with("regexp"),
        None => word.strip_prefix('-').is_some_and(|letters| letters.is_empty() || letters.contains('e')),
    };
    arguments.iter().position(|word| !word.starts_with('-')).filter(|_| !arguments.iter().any(moves_it))
}

fn lists_refs(arguments: &[&str]) -> bool {
    let first = arguments.iter().find(|word| !is_in(word, "-a -r -v -vv --all --remotes"));
    first.is_some_and(|word| is_in(word, "-l --list --contains --merged --no-merged --points-at"))
}

pub(super) fn is_listed(word: &str, list: &str) -> bool {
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
