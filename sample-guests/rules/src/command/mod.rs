//! Matches a rule's command against a program and its arguments.

use hookwell_shell::word::{is_in, unversioned};
use hookwell_shell::{path, spelling};

use crate::rule::{Fit, matches};

/// These run the file or the program that their first operand names.
const RUNNERS: &str = ". bash bun corepack dash node perl php pnpm python ruby sh source tsx yarn zsh";
/// These run what follows `--`.
const LOADERS: &str = "aws-vault doppler dotenv dotenvx infisical mise op";
/// What follows one of these is a list. After any other word the next operand is taken for a subcommand.
const TAKE_LISTS: &str = "add delete i install push remove rm uninstall update upgrade";
/// What the shell reader puts for text that is not known.
pub(crate) const UNKNOWN: char = '…';

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// For an exception: no other operand comes between the pattern's words.
    Narrow,
    Wide,
    /// Also, an operand that is not known is any word.
    Guessing,
}

/// The ways to read a run: as it is, and as the script, the module or the program that it is given to run.
pub(crate) fn readings<'a>(program: &'a str, args: &'a [String]) -> impl Iterator<Item = (&'a str, &'a [String])> {
    let inner = match unversioned(&spelling::program(program)) {
        name if program == "." || is_in(name, RUNNERS) => args.iter().position(|arg| !arg.starts_with('-')),
        name if is_in(name, LOADERS) => args.iter().position(|arg| arg == "--").map(|at| at + 1),
        _ => None,
    };
    let inner = inner.and_then(|at| args[at..].split_first());
    [(program, args)].into_iter().chain(inner.map(|(program, args)| (path::name(program), args)))
}

/// How well a program fits a rule that denies or asks.
pub(crate) fn fit(pattern: &str, program: &str, args: &[String]) -> Fit {
    match () {
        () if fits(pattern, program, args, Manner::Wide) => Fit::Yes,
        () if args.iter().any(|it| it.contains(UNKNOWN)) && fits(pattern, program, args, Manner::Guessing) => {
            Fit::Maybe
        }
        () => Fit::No,
    }
}

/// Whether it is one of that rule's exceptions.
pub(crate) fn is_excepted(pattern: &str, program: &str, args: &[String]) -> bool {
    fits(pattern, program, args, Manner::Narrow)
}

/// Whether a command starts with exactly these words, as it must to be approved.
pub(crate) fn starts_with(pattern: &str, words: &[&str]) -> bool {
    let is_its = |wanted, word: &str| matches(wanted, word) && (!word.starts_with('-') || wanted.starts_with('-'));
    pattern.split('\t').enumerate().all(|(at, wanted)| words.get(at).is_some_and(|word| is_its(wanted, word)))
}

fn fits(pattern: &str, program: &str, args: &[String], manner: Manner) -> bool {
    let (name, rest) = pattern.split_once('\t').unwrap_or((pattern, ""));
    let (name, program) = (path::name(name), program.strip_suffix(".exe").unwrap_or(program));
    // Some file systems take any case.
    let (name, known) = (spelling::folded(name), spelling::program(program));
    if ![&*spelling::folded(program), &known, unversioned(&known)].iter().any(|it| matches(&name, it)) {
        return false;
    }
    let options = &args[..args.iter().position(|arg| arg == "--").unwrap_or(args.len())];
    let (mut words, mut operands) = (rest.split('\t').filter(|word| !word.is_empty()).peekable(), Vec::new());
    while let Some(word) = words.next() {
        if !is_option(word) {
            operands.push(word);
            continue;
        }
        let (option, attached) = word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
        let next = words.peek().copied().filter(|next| attached.is_none() && !is_option(next));
        // In `--force origin` the next word is an operand, and in `--context *prod*` it can only be a value.
        let is_value = |next: &&str| next.contains('*') || has_value(options, option, next, manner);
        match attached.or(next.filter(is_value).and_then(|_| words.next())) {
            Some(value) if has_value(options, option, value, manner) => {}
            None if has_option(options, option) => {}
            _ => return false,
        }
    }
    has_operands(args, &operands, manner)
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && !matches!(word, "-" | "--")
}

/// `-rf` is also `-fr`, and `-r -v -f`.
fn has_option(args: &[String], option: &str) -> bool {
    let is_cluster =
        |word: &str| word.strip_prefix('-').is_some_and(|it| it.bytes().all(|c| c.is_ascii_alphanumeric()));
    let has_letter = |letter| args.iter().any(|arg| is_cluster(arg) && arg.contains(letter));
    // Some programs take a long option with one dash or two.
    let is_same = |name: &str| {
        matches(option, name) || (name.len() > 4 && name.trim_start_matches('-') == option.trim_start_matches('-'))
    };
    args.iter().filter(|arg| is_option(arg)).any(|arg| is_same(arg.split('=').next().unwrap_or(arg)))
        || (option.len() <= 4 && is_cluster(option) && option.chars().skip(1).all(has_letter))
}

fn has_value(args: &[String], option: &str, value: &str, manner: Manner) -> bool {
    let given = args.iter().enumerate().filter_map(|(at, arg)| match arg.strip_prefix(option)? {
        "" => args.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix('=').or((option.len() == 2).then_some(rest)),
    });
    given.into_iter().any(|it| is_word(value, it, manner))
}

fn is_word(pattern: &str, word: &str, manner: Manner) -> bool {
    matches(pattern, word) || (manner == Manner::Guessing && word.contains(UNKNOWN) && may_be(word, pattern))
}

fn may_be(word: &str, pattern: &str) -> bool {
    pattern.contains('*') || matches(&word.replace(UNKNOWN, "*"), pattern)
}

/// They come in a row from the program's first operand, but for a path or an item of a list. A word after an option
/// may be that option's value.
fn has_operands(args: &[String], wanted: &[&str], manner: Manner) -> bool {
    // Whether so many of them can have been found, for each number.
    let (mut found, mut may_be_value) = (vec![false; wanted.len() + 1], false);
    found[0] = true;
    let may_be_later = |count: usize| {
        wanted[count].contains(['/', '.', '*']) || wanted[..count].iter().any(|word| is_in(word, TAKE_LISTS))
    };
    for arg in args {
        if is_option(arg) || arg == "--" || arg.starts_with('+') && found[1..].iter().all(|it| !it) {
            may_be_value = is_option(arg) && !arg.contains('=');
            continue;
        }
        let manner = if may_be_value && manner == Manner::Guessing { Manner::Wide } else { manner };
        for count in (0..wanted.len()).rev() {
            // In `git push origin HEAD:main`, the branch is `main`.
            let target =
                arg.rsplit([':', '+']).next().filter(|_| manner != Manner::Narrow && wanted[..count].contains(&"push"));
            found[count + 1] |= found[count] && (is_word(wanted[count], arg, manner) || target == Some(wanted[count]));
            found[count] &= may_be_value || (manner != Manner::Narrow && may_be_later(count));
        }
        may_be_value = false;
    }
    found[wanted.len()]
}

#[cfg(test)]
mod tests;
