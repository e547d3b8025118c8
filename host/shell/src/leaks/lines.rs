//! What a program prints of a file by the numbers of its lines, where those are known.

use super::pattern::{Pattern, Syntax};
use super::stand_in::nothing;
use crate::Options;

/// `None` for anything but the plain forms of `head`, `tail`, `sed -n` and `grep` with context.
pub(super) fn picked(program: &str, args: &[String], text: &str) -> Option<String> {
    let (lines, words): (Vec<_>, Vec<_>) = (text.lines().collect(), args.iter().map(String::as_str).collect());
    let count = match words[..] {
        [_] => Some("10"),
        ["-n", count, _] => Some(count),
        [option, _] => option.strip_prefix("-n").or(option.strip_prefix('-')),
        _ => None,
    };
    let number = |text: &str| text.parse::<usize>().ok();
    let ranges = match (program, &words[..]) {
        ("head", _) => vec![(1, number(count?)?)],
        ("tail", _) if count?.starts_with('+') => vec![(number(count?)?, usize::MAX)],
        ("tail", _) => vec![((lines.len() + 1).saturating_sub(number(count?)?), usize::MAX)],
        ("sed", ["-n", script, ..]) if words[2..].iter().all(|it| !it.starts_with('-')) => {
            let range = |step: &str| {
                let range = step.trim().strip_suffix('p')?;
                let (first, last) = range.split_once(',').unwrap_or((range, range));
                Some((number(first)?, if last == "$" { usize::MAX } else { number(last)?.max(number(first)?) }))
            };
            script.split(';').map(range).collect::<Option<_>>()?
        }
        ("grep" | "rg", _) => around_matches(program, args, &lines)?,
        _ => return None,
    };
    let is_picked = |number| ranges.iter().any(|&(first, last)| (first..=last).contains(&number));
    let picked: String = (1..).zip(lines).filter(|it| is_picked(it.0)).flat_map(|it| [it.1, "\n"]).collect();
    Some(if picked.is_empty() { nothing() } else { picked })
}

fn around_matches(program: &str, args: &[String], lines: &[&str]) -> Option<Vec<(usize, usize)>> {
    const SPEC: &str = "-A|-B|-C|--after-context|--before-context|--context= -i|-S|--ignore-case -E|--extended-regexp \
        -e|-f|-v|-F|-P|-o|-l|-c|-q|--regexp|--file|--invert-match|--fixed-strings|--perl-regexp|--other \
        -m|-g|-t|--glob|--type|--include|--exclude|--exclude-dir=";
    let options = Options::parse(args, SPEC);
    let reach = options.values("--context").map(|it| it.parse::<usize>().ok()).collect::<Option<Vec<_>>>()?;
    let reach = reach.into_iter().max().filter(|_| !options.has("--other"))?;
    let syntax = if program == "rg" || options.has("--extended-regexp") { Syntax::Extended } else { Syntax::Basic };
    let pattern = Pattern::new(options.operands.first()?, syntax, options.has("--ignore-case"));
    pattern.regex.as_ref()?;
    let matches = (1_usize..).zip(lines).filter(|it| pattern.surely_matches(it.1));
    Some(matches.map(|(at, _)| (at.saturating_sub(reach), at.saturating_add(reach))).collect())
}
