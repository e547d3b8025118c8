//! The uses of `sed` that only print. Its other commands can write files and run programs.

use super::pattern;
use crate::word::is_in;

/// The files that it reads.
pub(super) fn files<'a, 'b>(mut arguments: &'b [&'a str]) -> Option<&'b [&'a str]> {
    let mut has_script = false;
    loop {
        arguments = match arguments {
            [flag, rest @ ..] if is_in(flag, "-n -E -r -nE -En -nr -rn --quiet") => rest,
            ["-e" | "-ne", script, rest @ ..] if only_prints(script) => {
                has_script = true;
                rest
            }
            files if has_script => return Some(files),
            [script, files @ ..] => return only_prints(script).then_some(files),
            [] => return None,
        };
    }
}

fn only_prints(script: &str) -> bool {
    crate::word::is_known(script) && skip_commands(script) == Some("")
}

fn skip_commands(mut script: &str) -> Option<&str> {
    loop {
        let rest = skip_address(script)?;
        let rest = rest.strip_prefix(',').map_or(Some(rest), skip_address)?.trim_start_matches(['!', ' ']);
        if let Some(block) = rest.strip_prefix('{') {
            script = block;
            continue;
        }
        let rest = match rest.strip_prefix('s') {
            Some(substitution) => skip_substitution(substitution)?,
            None => rest.strip_prefix(['p', 'd', 'q', '=']).unwrap_or(rest),
        };
        let rest = rest.trim_start_matches([' ', '}']);
        let Some(next) = rest.strip_prefix(';') else { return Some(rest) };
        script = next;
    }
}

fn skip_address(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(' ');
    match text.strip_prefix('/') {
        Some(expression) => pattern::skip(expression, '/'),
        None => Some(text.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '$' | '+'))),
    }
}

fn skip_substitution(text: &str) -> Option<&str> {
    let delimiter = text.chars().next().filter(|&c| "/|#@,".contains(c))?;
    let flags = pattern::skip(pattern::skip(&text[1..], delimiter)?, delimiter)?;
    Some(flags.trim_start_matches(|c: char| c.is_ascii_digit() || "gIp".contains(c)))
}
