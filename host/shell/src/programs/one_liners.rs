//! Shell lines that stand as literals in a short program of another language.

use super::inner::Inner;
use crate::Options;
use crate::word::{NAME, is_in, quoted, quoted_line, unversioned};

struct Language {
    /// The options that give it code, and those others that take a value.
    options: &'static str,
    /// The functions that run their first argument, by the last part of their names.
    runners: &'static str,
    /// Without one of these in the code, such a name on its own is somebody else's function.
    imports: &'static [&'static str],
    comment: &'static str,
}

fn language(program: &str) -> Option<Language> {
    let (options, runners, imports, comment): (_, _, &[_], _) = match unversioned(program) {
        "python" | "pypy" => (
            "-c|--eval= -W|-X=",
            "system popen run call check_call check_output Popen getoutput getstatusoutput",
            &["from os ", "from subprocess "],
            "#",
        ),
        "node" | "nodejs" | "bun" => ("-e|-p|--print|--eval= -r=", "execSync exec", &["child_process"], "//"),
        "ruby" | "perl" => ("-e|-E|--eval= -r|-I|-M=", "system exec spawn", &[""], "#"),
        "php" => ("-r|--eval= -d=", "system exec shell_exec passthru", &[""], "//"),
        _ => return None,
    };
    Some(Language { options, runners, imports, comment })
}

/// What the code of an interpreter's `-c` or `-e` hands to a shell, as far as it is spelt out.
pub(super) fn commands(program: &str, args: &[String]) -> Vec<Inner> {
    let Some(language) = language(program) else { return Vec::new() };
    let (options, _) = Options::leading(args, language.options);
    options.values("--eval").flat_map(|code| in_code(code, &language)).collect()
}

fn in_code(whole: &str, language: &Language) -> Vec<Inner> {
    let is_imported = language.imports.iter().any(|it| whole.contains(it));
    let (mut code, mut lines) = (whole, Vec::new());
    while let Some(first) = code.chars().next() {
        let name = &code[..code.find(|c| !is_in_name(c)).unwrap_or(code.len())];
        let rest = &code[name.len().max(first.len_utf8())..];
        let runs = is_in(name, language.runners) && is_systems(&whole[..whole.len() - code.len()], is_imported);
        lines.extend(runs.then(|| line(rest)).flatten());
        code = match literal(code) {
            Some((_, after)) => after,
            None if code.starts_with(language.comment) => code.split_once('\n').map_or("", |(_, after)| after),
            None => rest,
        };
    }
    let start = folder(whole).map(|folder| format!("cd {}|| exit\n", quoted(&folder))).unwrap_or_default();
    lines.into_iter().map(|line| Inner::Script(start.clone() + &line, Vec::new())).collect()
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the function after this code is the system's. Patterns and databases have an `exec` too.
fn is_systems(before: &str, is_imported: bool) -> bool {
    let Some(owner) = before.strip_suffix('.').or(before.strip_suffix("->")) else { return is_imported };
    let mut names = owner.trim_end_matches([')', '\'', '"']).rsplit(|c| !is_in_name(c));
    names.next().is_some_and(|name| is_in(name, "os subprocess sp child_process cp Kernel Process"))
}

/// The folder that the code moves to, or gives its commands. One that is not spelt out is taken for a subfolder.
fn folder(code: &str) -> Option<String> {
    let mut named = ["chdir", "cwd"].into_iter().flat_map(|name| code.split(name).skip(1));
    let after = named.find(|after| !after.starts_with("()"))?.trim_start_matches(['(', '=', ':', ' ']);
    Some(literal(after).map_or(NAME.into(), |(folder, _)| folder))
}

/// One literal is a line for the shell. Several, or a list of them, are a program and its arguments.
fn line(call: &str) -> Option<String> {
    let mut rest = call.trim_start().trim_start_matches(['(', ' ']);
    let (is_list, mut words) = (rest.starts_with('['), Vec::new());
    rest = rest.trim_start_matches(['[', ' ']);
    while let Some((text, after)) = literal(rest.strip_prefix(['r', 'f']).unwrap_or(rest)) {
        // Anything that is joined to it, or filled into it, would change its meaning.
        let is_filled = rest.starts_with('f') && text.contains('{');
        let after = after.trim_start();
        let is_whole = after.is_empty() || after.starts_with([',', ')', ']', ';']) || after.starts_with("or ");
        (is_whole && !is_filled).then_some(())?;
        words.push(text);
        rest = after.strip_prefix(',').unwrap_or(after).trim_start();
    }
    match &words[..] {
        _ if is_list && !rest.starts_with(']') => None,
        [] => None,
        [line] if !is_list => Some(line.clone()),
        _ => Some(quoted_line(&words)),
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
