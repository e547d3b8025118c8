//! Shell lines that stand as literals in a short program of another language.

use super::inner::Inner;
use crate::Options;
use crate::word::is_in;

/// The functions that run their first argument, by the last part of their names.
fn runners(program: &str) -> Option<&'static str> {
    Some(match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "pypy" => "system popen run call check_call check_output Popen getoutput getstatusoutput",
        "node" | "nodejs" | "bun" => "execSync exec",
        "ruby" | "perl" => "system exec spawn",
        "php" => "system exec shell_exec passthru",
        _ => return None,
    })
}

/// What the code of an interpreter's `-c` or `-e` hands to a shell, as far as it is spelt out.
pub(super) fn commands(program: &str, args: &[String]) -> Vec<Inner> {
    let Some(runners) = runners(program) else { return Vec::new() };
    let (options, _) = Options::leading(args, "-c|-e|-E|--print|--eval= -r= -W|-X|-I|-M=");
    let code = options.values(if program.starts_with("php") { "-r" } else { "--eval" });
    code.flat_map(|code| in_code(code, runners)).collect()
}

fn in_code(whole: &str, runners: &str) -> Vec<Inner> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let (mut code, mut found) = (whole, Vec::new());
    while let Some(first) = code.chars().next() {
        let name = &code[..code.find(|c| !is_in_name(c)).unwrap_or(code.len())];
        let rest = &code[name.len().max(first.len_utf8())..];
        let runs = is_in(name, runners) && is_systems(&whole[..whole.len() - code.len()]);
        found.extend(runs.then(|| argument(rest)).flatten());
        code = literal(code).map_or(rest, |(_, rest)| rest);
    }
    found
}

/// Whether the function after this code is the system's. Patterns and databases have an `exec` too.
fn is_systems(before: &str) -> bool {
    let Some(owner) = before.strip_suffix('.').or(before.strip_suffix("->")) else { return true };
    let mut names = owner.trim_end_matches([')', '\'', '"']).rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    names.next().is_some_and(|name| is_in(name, "os subprocess sp child_process cp Kernel Process"))
}

/// One literal is a line for the shell. Several, or a list of them, are a program and its arguments.
fn argument(call: &str) -> Option<Inner> {
    let mut rest = call.trim_start().trim_start_matches(['(', '[', ' ']);
    let mut words = Vec::new();
    while let Some((text, after)) = literal(rest) {
        // Anything that is joined to it would change its meaning.
        let after = after.trim_start();
        (after.is_empty() || after.starts_with([',', ')', ']', ';'])).then_some(())?;
        words.push(text);
        rest = after.strip_prefix(',').unwrap_or(after).trim_start();
    }
    match words.len() {
        0 => None,
        1 => Some(Inner::Script(words.pop()?, Vec::new())),
        _ => Some(Inner::Command(words)),
    }
}

/// The value of the string that the code starts with, and the code after it.
fn literal(code: &str) -> Option<(String, &str)> {
    let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|quote| code.starts_with(quote))?;
    let (mut chars, mut text) = (code[quote.len()..].chars(), String::new());
    while !chars.as_str().starts_with(quote) {
        match (chars.next(), chars.clone().next()) {
            (None, _) => return Some((String::new(), "")),
            (Some('\\'), Some(next @ ('\\' | '\'' | '"' | '`' | 'n'))) => {
                text.push(if next == 'n' { '\n' } else { next });
                chars.next();
            }
            (Some(c), _) => text.push(c),
        }
    }
    Some((text, &chars.as_str()[quote.len()..]))
}
