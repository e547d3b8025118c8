//! The uses of `awk` that only print.

use super::pattern;
use crate::word::{self, is_in};

/// Its words and variables, apart from the short ones.
const NAMES: &str =
    "BEGIN END FILENAME FNR FS NF NR OFS ORS RLENGTH RSTART length printf sprintf substr tolower toupper";

/// No lower-case name up to this length reaches a file or a program, as `system` and `getline` do.
const SHORT: usize = 5;

/// The files that it reads.
pub(super) fn files<'a, 'b>(arguments: &'b [&'a str]) -> Option<&'b [&'a str]> {
    match arguments {
        [first, ..] if !word::is_known(first) => None,
        ["-F", separator, rest @ ..] if word::is_known(separator) => files(rest),
        [option, rest @ ..] if option.len() > 2 && option.starts_with("-F") => files(rest),
        [program, files @ ..] if !program.starts_with('-') => check(program).map(|()| files),
        _ => None,
    }
}

fn check(mut program: &str) -> Option<()> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (mut previous, mut prints) = (';', false);
    while let Some(c) = program.chars().next() {
        let rest = &program[c.len_utf8()..];
        program = match c {
            '"' => skip_string(rest)?,
            // Anywhere else, versions differ over whether it divides.
            '/' if "({},;!~&|".contains(previous) => pattern::skip(rest, '/')?,
            '|' => rest.strip_prefix('|')?,
            // After `print` it names a file to write.
            '>' if !prints => rest,
            ';' | '}' => {
                prints = false;
                rest
            }
            _ if c.is_ascii_digit() || " \t\n{()[]$,.<=!~&+-*%?:".contains(c) => rest,
            _ => {
                let (name, rest) = program.split_at(program.find(|c| !is_name(c)).unwrap_or(program.len()));
                let is_short = (1..=SHORT).contains(&name.len()) && !name.contains(char::is_uppercase);
                prints |= name.contains("print");
                (is_short || is_in(name, NAMES)).then_some(rest)?
            }
        };
        previous = if c.is_whitespace() { previous } else { c };
    }
    Some(())
}

fn skip_string(text: &str) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next().filter(|&c| c != '\n')? {
            '\\' => drop(chars.next()?),
            '"' => return Some(chars.as_str()),
            _ => {}
        }
    }
}
