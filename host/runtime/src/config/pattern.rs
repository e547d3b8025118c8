//! Reads each sort of a rule's patterns. The error says why one would not match what its writer meant.

use hookwell_paths::patterns;

fn refuse_pasted(text: &str) -> Result<(), String> {
    let is_odd = |c: &char| (c.is_whitespace() && *c != ' ') || "“”‘’–—\u{200b}".contains(*c);
    let odd = text.chars().find(is_odd).map(|c| format!("it has the character U+{:04X}, as pasted text may", c as u32));
    odd.map_or(Ok(()), Err)
}

/// Its words, with a tab between them.
pub(super) fn command(text: &str) -> Result<String, String> {
    refuse_pasted(text)?;
    let mut words = shlex::split(text).ok_or("a quote is not closed")?;
    // More words may follow in any case.
    words.pop_if(|last| last == "*");
    let is_operator =
        |word: &String| word.contains([';', '|']) || word.starts_with(['&', '>', '<']) || word.contains("&&");
    let is_regex = |word: &String| word.strip_suffix(".*").is_some_and(|start| !start.contains(['.', '/']));
    let is_text = |program: &str| {
        program.starts_with("*-") || program.bytes().all(|byte| byte.is_ascii_uppercase()) && program.len() > 2
    };
    let cause = match words.first().map(String::as_str) {
        None => "it names no program",
        Some(_) if words.iter().any(is_operator) => {
            "a pattern is one program and its words; give several as a list, as in [\"npm i\", \"yarn\"]"
        }
        Some(program) if program.contains('(') => "write only the program and its words, as in \"npm install\"",
        Some(_)
            if text.starts_with('^') || text.ends_with('$') || words.iter().any(is_regex) || text.contains("\\s") =>
        {
            "it is no regular expression; `*` stands for any text in a word"
        }
        Some(program) if program.contains('=') || program.starts_with('-') || is_text(program) => {
            "it must start with a program, as in \"git push --dry-run\", since no rule matches mere text"
        }
        Some(program)
            if program.ends_with(',') || text.contains(", ") || (text.contains('{') && text.contains(',')) =>
        {
            "give several commands as a list, as in [\"npm i\", \"yarn\"]"
        }
        Some(_) => return Ok(words.join("\t")),
    };
    Err(cause.into())
}

pub(super) fn approvable(text: &str) -> Result<String, String> {
    let text = text.trim_end_matches(" *");
    if text.split(' ').next().is_some_and(|program| program.contains('*')) {
        return Err("a rule that approves names its program in full".into());
    }
    let only_runs_itself =
        ["", " -c"].iter().all(|more| hookwell_shell::runs::takes_arguments(&format!("{text}{more}")));
    only_runs_itself.then(String::new).ok_or("it runs whatever follows it, so this would approve any command".into())
}

pub(super) fn path(text: &str) -> Result<String, String> {
    if text.contains(", ") {
        return Err("give several paths as a list, as in [\"*.ts\", \"*.js\"]".into());
    }
    patterns::check(text).map(|()| text.into()).map_err(|cause| cause.to_string())
}

pub(super) fn mcp(text: &str) -> Result<String, String> {
    let is_right = text.split('/').all(|it| !it.is_empty()) && text.matches('/').count() <= 1;
    let is_right = is_right && !text.starts_with("mcp__") && !text.contains([',', ':', '|']);
    refuse_pasted(text).and(is_right.then(|| text.into()).ok_or("write a server, or \"server/tool\"".into()))
}

pub(super) fn host(text: &str) -> Result<String, String> {
    let is_right = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_*".contains(&byte));
    let host = is_right.then(|| text.trim_matches('.').to_ascii_lowercase());
    host.ok_or("write only the host, in ASCII, as in \"example.com\"".into())
}

pub(super) fn branch(text: &str) -> Result<String, String> {
    let is_right = !text.contains([' ', '~', '^', ':', '?', '[', '\\', ',', '|']) && !text.starts_with("origin/");
    let name = is_right.then(|| text.trim_start_matches("refs/heads/").into());
    refuse_pasted(text)
        .and(name.ok_or("write a local branch's name, or several as a list; `*` stands for any text".into()))
}
