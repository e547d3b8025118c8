//! Likely mistakes in a hook's command line.

use std::collections::BTreeSet;

use crate::Agent;

/// No agent sets these, though many examples use them.
const IMAGINED: [&str; 7] = [
    "CLAUDE_TOOL_INPUT",
    "CLAUDE_TOOL_NAME",
    "CLAUDE_TOOL_OUTPUT",
    "CLAUDE_FILE_PATH",
    "CLAUDE_FILE_PATHS",
    "TOOL_INPUT",
    "TOOL_NAME",
];

const INTERPRETERS: [&str; 7] = ["bash", "sh", "zsh", "python", "python3", "node", "ruby"];

/// One use of a variable that the shell will expand.
struct Expansion<'a> {
    name: &'a str,
    /// Whether the shell splits its value into words.
    splits: bool,
    /// `${NAME:-…}` and the like.
    has_fallback: bool,
}

pub(super) fn mistakes(agent: Agent, command: &str) -> BTreeSet<String> {
    let rules = &agent.spec().hooks;
    let mistake = |Expansion { name, splits, has_fallback }| {
        if splits && rules.path_variables.contains(&name) {
            return Some(format!(
                "${name} is not in double quotes, so the hook fails in a folder with a space in its path"
            ));
        }
        if has_fallback || command.contains(&format!("{name}=")) {
            return None;
        }
        if IMAGINED.contains(&name) {
            return Some(format!("{agent} does not set ${name}; the event is JSON on standard input"));
        }
        rules.unset_variables.contains(&name).then(|| format!("{agent} does not set ${name}, so it is empty"))
    };
    let relative = relative_script(command)
        .filter(|_| rules.cwd_moves)
        .map(|script| format!("{script} is a relative path, so the hook fails once {agent} works in another folder"));
    expansions(command).into_iter().filter_map(mistake).chain(relative).collect()
}

/// The variables that the shell will expand.
pub(super) fn variables(command: &str) -> impl Iterator<Item = &str> {
    expansions(command).into_iter().map(|expansion| expansion.name).collect::<BTreeSet<_>>().into_iter()
}

/// The script that the command starts, if its path is relative.
fn relative_script(command: &str) -> Option<&str> {
    let mut words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    let script = words.find(|word| !INTERPRETERS.contains(word))?;
    let is_plain = |c: char| c.is_alphanumeric() || "./_-".contains(c);
    (script.contains('/') && !script.starts_with(['/', '-']) && script.chars().all(is_plain)).then_some(script)
}

/// Follows the shell's quoting, which starts anew inside `$(…)`.
fn expansions(command: &str) -> Vec<Expansion<'_>> {
    let mut found = Vec::new();
    // For the command and each substitution that is open in it: the quote that is open there.
    let (mut quote, mut outer) = (None, Vec::new());
    let (mut word_start, mut escaped) = (0, false);
    for (at, c) in command.char_indices() {
        match (c, quote) {
            _ if std::mem::take(&mut escaped) => {}
            ('\'' | '"', None) => quote = Some(c),
            (_, Some(open)) if c == open => quote = None,
            (_, Some('\'')) => {}
            ('\\', _) => escaped = true,
            ('(', _) if quote.is_none() || command[..at].ends_with('$') => {
                outer.push(quote.take());
                word_start = at + 1;
            }
            (')', None) => quote = outer.pop().flatten(),
            (' ' | '\t' | '\n' | ';' | '&' | '|', None) => word_start = at + 1,
            ('$', _) => {
                let (braced, rest) =
                    command[at + 1..].strip_prefix('{').map_or((false, &command[at + 1..]), |rest| (true, rest));
                let (name, after) = rest.split_at(name_length(rest));
                let word = &command[word_start..];
                let is_assignment = word[name_length(word)..].starts_with('=');
                let has_fallback = braced && !after.starts_with('}');
                found.push(Expansion { name, splits: quote.is_none() && !is_assignment, has_fallback });
            }
            _ => {}
        }
    }
    found
}

/// No name is longer than this, and a limit keeps the scan linear.
fn name_length(text: &str) -> usize {
    text.bytes().take(64).take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}
