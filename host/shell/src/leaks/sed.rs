//! Runs the common part of `sed` on lines that hold a secret.

use super::pattern::{Pattern, Syntax, replaced};
use super::stand_in::{nothing, with_sample, without_sample};
use crate::Options;
use crate::word::{self, SECRET, UNKNOWN};

const SPEC: &str = "-e|--expression= -f|--file= -n|--quiet|--silent -E|-r|--regexp-extended";

enum Address<'a> {
    All,
    Matching(Pattern<'a>, bool),
    /// By number, or a range: it may or may not be this line.
    Some,
}

enum Action<'a> {
    Substitute { pattern: Pattern<'a>, with: String, all: bool, prints: bool },
    Delete,
    Print,
    Add,
    Quit,
}

type Script<'a> = Vec<(Address<'a>, Action<'a>)>;

pub(super) fn apply(program: &str, args: &[String], input: &str) -> Option<String> {
    let options = Options::parse(args, SPEC);
    let (script, is_quiet) = (script(&options, program == "perl")?, options.has("--silent"));
    let mut output = String::new();
    for line in input.lines() {
        let printed =
            if line.contains(SECRET) { run(&script, line, is_quiet) } else { vec![line.into(); (!is_quiet).into()] };
        output.extend(printed.iter().flat_map(|line| [line, "\n"]));
    }
    Some(if output.is_empty() { nothing() } else { output })
}

/// Whether `sed -i` or `perl -pi` with these arguments leaves each secret of a file with this stand-in as it is.
pub fn keeps_secrets(program: &str, args: &[String], text: &str) -> bool {
    // BSD's `-i ''`, and a suffix whose letters are no options.
    let args: Vec<_> = args.iter().filter(|arg| !arg.is_empty() && !arg.starts_with("-i.")).cloned().collect();
    let options = Options::parse(&args, SPEC);
    let Some(script) = script(&options, program == "perl").filter(|_| !options.has("--silent")) else { return false };
    let spares = |(address, action): &(Address, Action), line: &str| match (address, action) {
        (_, Action::Print | Action::Add) => true,
        (_, Action::Quit) => false,
        (Address::Matching(pattern, true), _) if misses(pattern, line) && pattern.is_about_keys() => true,
        (_, Action::Substitute { pattern, with, all, .. }) if pattern.is_specific() => {
            pattern.regex.as_ref().is_some_and(|regex| {
                let (key, changed) =
                    (line.split('=').next().unwrap_or(line), replaced(regex, &with_sample(line), with, *all));
                misses(pattern, line)
                    || (changed.contains(&with_sample(&SECRET.to_string())) && changed.starts_with(&format!("{key}=")))
            })
        }
        _ => false,
    };
    text.lines().filter(|line| line.contains(SECRET)).all(|line| script.iter().all(|step| spares(step, line)))
}

fn misses(pattern: &Pattern, line: &str) -> bool {
    pattern.regex.as_ref().is_some_and(|regex| !regex.is_match(&with_sample(line)))
}

/// All that may be printed of a line.
fn run(script: &Script, line: &str, is_quiet: bool) -> Vec<String> {
    let (mut line, mut printed) = (line.to_owned(), Vec::new());
    for (address, action) in script {
        let (may_apply, applies) = match address {
            Address::All => (true, true),
            Address::Some => (true, false),
            Address::Matching(pattern, true) => (pattern.pick(&line).is_some(), pattern.surely_matches(&line)),
            Address::Matching(pattern, false) => (!pattern.surely_matches(&line), pattern.pick(&line).is_none()),
        };
        match action {
            Action::Delete if applies => return printed,
            Action::Print if may_apply => printed.push(line.clone()),
            Action::Substitute { pattern, with, all, prints } if may_apply => {
                let sample = with_sample(&line.replace(UNKNOWN, "ANY"));
                let regex = pattern.regex.as_ref().filter(|regex| regex.is_match(&sample));
                let changed = regex.map(|regex| without_sample(&replaced(regex, &sample, with, *all)));
                printed.extend(changed.clone().or_else(|| pattern.pick(&line)).filter(|_| *prints));
                // Each step may make the line longer.
                line = changed.filter(|changed| applies && changed.len() < 4_096).unwrap_or(line);
            }
            _ => {}
        }
    }
    printed.extend((!is_quiet).then_some(line));
    printed
}

fn script<'a>(options: &Options<'a>, is_perl: bool) -> Option<Script<'a>> {
    let syntax = if is_perl || options.has("--regexp-extended") { Syntax::Extended } else { Syntax::Basic };
    let mut sources: Vec<_> = options.values("--expression").collect();
    sources.extend(options.operands.first().filter(|_| sources.is_empty()));
    let mut script = Vec::new();
    for mut rest in sources {
        while let (false, start) =
            (rest.trim_matches([';', ' ', '\n']).is_empty(), rest.trim_start_matches([';', ' ', '\n']))
        {
            let (address, after) = address(start, syntax)?;
            let (action, after) = action(after.trim_start(), syntax)?;
            script.push((address, action));
            rest = after;
        }
    }
    (!options.has("--file") && script.len() <= 32).then_some(script)
}

fn address(text: &str, syntax: Syntax) -> Option<(Address<'_>, &str)> {
    let (address, rest) = match text.strip_prefix('/') {
        Some(rest) => {
            let (source, rest) = delimited(rest, '/')?;
            let (ignores_case, rest) = rest.strip_prefix('I').map_or((false, rest), |rest| (true, rest));
            let (is_wanted, rest) = rest.trim_start().strip_prefix('!').map_or((true, rest), |rest| (false, rest));
            (Address::Matching(Pattern::new(source, syntax, ignores_case), is_wanted), rest)
        }
        None => match text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '$') {
            rest if rest.len() == text.len() => return Some((Address::All, text)),
            rest => (Address::Some, rest),
        },
    };
    match rest.strip_prefix(',') {
        Some(end) if !end.contains(',') || end.len() < 256 => Some((Address::Some, self::address(end, syntax)?.1)),
        _ => Some((address, rest)),
    }
}

fn action(text: &str, syntax: Syntax) -> Option<(Action<'_>, &str)> {
    let mut chars = text.chars();
    Some(match chars.next()? {
        'd' => (Action::Delete, chars.as_str()),
        'p' => (Action::Print, chars.as_str()),
        'q' => (Action::Quit, chars.as_str()),
        'a' | 'i' => (Action::Add, ""),
        'c' => (Action::Delete, ""),
        's' => {
            let delimiter = chars.next()?;
            let (source, rest) = delimited(chars.as_str(), delimiter)?;
            let (with, rest) = delimited(rest, delimiter)?;
            let (flags, rest) = rest.split_at(rest.find(|c| !"gpiI".contains(c)).unwrap_or(rest.len()));
            let pattern = Pattern::new(source, syntax, flags.contains(['i', 'I']));
            let (all, prints) = (flags.contains('g'), flags.contains('p'));
            (Action::Substitute { pattern, with: replacement(with), all, prints }, rest)
        }
        _ => return None,
    })
}

/// The text up to a delimiter that is not escaped, and what follows that.
fn delimited(text: &str, delimiter: char) -> Option<(&str, &str)> {
    let mut is_escaped = false;
    let end = text.find(|c| {
        let was_escaped = is_escaped;
        is_escaped = c == '\\' && !was_escaped;
        c == delimiter && !was_escaped
    })?;
    Some((&text[..end], &text[end + delimiter.len_utf8()..]))
}

/// As [`replaced`] takes it.
fn replacement(text: &str) -> String {
    let (mut with, mut chars) = (String::new(), text.chars().take(256));
    while let Some(c) = chars.next() {
        match (c, (c == '\\').then(|| chars.next()).flatten()) {
            (_, Some(group @ '0'..='9')) => with.extend(['$', '{', group, '}']),
            ('&', _) => with += "${0}",
            // Perl's `$1`. To sed that is text, which is then taken to show more than it does.
            ('$', _) if chars.clone().next().is_some_and(|next| next.is_ascii_digit()) => {
                with.extend(['$', '{'].into_iter().chain(chars.next()).chain(['}']))
            }
            ('$', _) | (_, Some('$')) => with += "$$",
            (_, escaped) => with.extend(escaped.or(Some(c)).filter(|&c| c == SECRET || !word::is_mark(c))),
        }
    }
    with
}
