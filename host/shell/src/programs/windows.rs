//! PowerShell and cmd. Their deletions and changes of folder are put into Bash's words, and so is a call of git.

use super::inner::Inner;
use crate::word::{self, NAME, UNKNOWN};

const TEMP: &str = "/appdata/local/temp/";

/// The script that `program` is given, if it is one of those two.
pub(super) fn script(program: &str, args: &[String]) -> Option<Inner> {
    let is_cmd = match program.to_ascii_lowercase().trim_end_matches(".exe") {
        "cmd" => true,
        "pwsh" | "powershell" => false,
        _ => return None,
    };
    let starts_script = |arg: &String| match arg.to_ascii_lowercase() {
        arg if is_cmd => word::is_in(&arg, "/c //c /k"),
        arg => arg.len() > 1 && "-command".starts_with(&arg),
    };
    // With no option before it, Windows PowerShell takes its operand for a script.
    let start = args.iter().position(starts_script).map(|at| at + 1).or((args.len() == 1 && !is_cmd).then_some(0))?;
    let (mut source, mut piped) = (String::new(), None);
    for (words, is_piped) in statements(&args[start..].join(" "), is_cmd) {
        let Some((name, args)) = words.split_first() else { continue };
        let given = piped.take();
        let is_switch = |arg: &str| arg.starts_with('/') && arg.split('/').all(|it| it.len() <= 1 || it.contains(':'));
        let is_option = |arg: &&String| arg.starts_with('-') || (is_cmd && is_switch(arg));
        let has = |option: &str| {
            let mut given = args.iter().filter(is_option).map(|arg| arg.to_ascii_lowercase().replace(":$true", ""));
            given.any(|arg| if is_cmd { arg.contains(option) } else { arg.len() > 1 && option.starts_with(&arg) })
        };
        let paths = paths(args, is_option);
        let argv: Vec<String> = match name.to_ascii_lowercase().trim_end_matches(".exe") {
            "cd" | "chdir" | "sl" | "set-location" => [vec!["cd".into()], paths].concat(),
            "pushd" | "push-location" => [vec!["pushd".into()], paths].concat(),
            "popd" | "pop-location" => vec!["popd".into()],
            "remove-item" | "ri" | "rm" | "rmdir" | "rd" | "del" | "erase" if !has("-whatif") => {
                let is_recursive = has(if is_cmd { "/s" } else { "-recurse" }) || (!is_cmd && has("-rf"));
                let is_filtered = !is_cmd && (has("-include") || has("-filter"));
                let picked =
                    |path: String| if is_filtered { format!("{}/{NAME}", path.trim_end_matches("/*")) } else { path };
                let paths = paths.into_iter().chain(given).map(picked);
                ["rm", if is_recursive { "-r" } else { "-f" }, "--"]
                    .map(String::from)
                    .into_iter()
                    .chain(paths)
                    .collect()
            }
            "get-childitem" | "gci" | "ls" | "dir" if is_piped => {
                let names = if has("-include") || has("-filter") || paths.len() > 1 { NAME } else { '*' };
                piped = Some(format!("{}/{names}", paths.first().map_or(".", String::as_str)));
                continue;
            }
            "git" => [&["git".into()], args].concat(),
            _ => {
                piped = given.filter(|_| is_piped).map(|path| format!("{}{NAME}", path.trim_end_matches(['*', NAME])));
                continue;
            }
        };
        source.extend(argv.iter().map(|arg| quoted(arg)).chain(["&& ".into()]));
    }
    (!source.is_empty()).then(|| Inner::Script(source + ":", Vec::new()))
}

/// A `*` stays a glob, and a `~` at the start the home folder.
fn quoted(word: &str) -> String {
    let (home, rest) =
        if word == "~" { ("~/", "") } else { word.strip_prefix("~/").map_or(("", word), |it| ("~/", it)) };
    home.to_owned() + &word::quoted(rest).replace('*', "'*'")
}

/// The operands, as this machine names them. Under WSL, each drive is a folder in `/mnt`.
fn paths(args: &[String], is_option: impl Fn(&&String) -> bool) -> Vec<String> {
    let takes_value = |arg: &str| word::is_in(&arg.to_ascii_lowercase(), "-include -exclude -filter -erroraction -ea");
    let is_value = |at: usize| at > 0 && takes_value(&args[at - 1]);
    let operands = args.iter().enumerate().filter(|(at, arg)| !is_option(arg) && !is_value(*at));
    let path = |(_, arg): (usize, &String)| {
        let path = arg.replace('\\', "/");
        let (first, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        let in_temp = path.to_ascii_lowercase().find(TEMP).map(|at| &path[at + TEMP.len()..]);
        match first.to_ascii_lowercase().as_str() {
            _ if let Some(inside) = in_temp => format!("/tmp/{inside}"),
            "~" | "$home" | "$env:home" | "$env:userprofile" | "%userprofile%" => format!("~{rest}"),
            "$env:temp" | "$env:tmp" | "%temp%" | "%tmp%" => format!("/tmp{rest}"),
            "$pwd" | "%cd%" => format!(".{rest}"),
            drive if drive.len() == 2 && drive.ends_with(':') => format!("/mnt/{}{rest}", &drive[..1]),
            _ => path,
        }
    };
    let unknown = |path: String| {
        let known = |part: &str| part.find(['$', '%']).map_or(part.into(), |at| format!("{}{UNKNOWN}", &part[..at]));
        path.split('/').map(known).collect::<Vec<_>>().join("/")
    };
    operands.map(path).map(unknown).collect()
}

/// Each statement's words, and whether a pipe follows it.
fn statements(source: &str, is_cmd: bool) -> Vec<(Vec<String>, bool)> {
    let (mut all, mut words, mut word, mut quote) = (Vec::new(), Vec::new(), String::new(), None);
    let (mut chars, mut is_target) = (source.chars().chain(['\n']).peekable(), false);
    while let Some(c) = chars.next() {
        match c {
            _ if quote == Some(c) => quote = None,
            _ if quote.is_some() => word.push(c),
            '"' | '\'' if c == '"' || !is_cmd => quote = Some(c),
            '#' if !is_cmd && word.is_empty() => while chars.next_if(|&c| c != '\n').is_some() {},
            // cmd needs no space before a switch.
            '/' if is_cmd && words.is_empty() && !word.is_empty() => words.push(std::mem::replace(&mut word, c.into())),
            ' ' | '\t' | '\r' | ',' | ';' | '|' | '&' | '\n' | '{' | '}' | '(' | ')' => {
                // A redirection is no operand.
                if !word.is_empty() {
                    let was_target = std::mem::replace(&mut is_target, word.ends_with('>') && c != '&');
                    words.extend(Some(std::mem::take(&mut word)).filter(|word| !was_target && !word.contains('>')));
                }
                if !matches!(c, ' ' | '\t' | '\r' | ',') {
                    all.push((std::mem::take(&mut words), c == '|'));
                }
            }
            _ => word.push(c),
        }
    }
    all
}
