//! `hookwell` commands that change anything.

use hookwell_shell::word;

use crate::judge::Judge;

/// Anything else is refused, so that a new subcommand is safe before it is listed.
const HARMLESS: &str = "help list try inspect log threads doctor replay runners completions \
                        new build test dev pack -h --help -V --version";

pub(crate) fn check(args: &[String], judge: &mut Judge) {
    let mut words = Vec::new();
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next().filter(|_| words.len() < 2) {
        match arg {
            "--home" => drop(args.next()),
            "--dirs" => drop(args.nth(2)),
            _ if arg.starts_with("--home=") => {}
            _ => words.push(arg),
        }
    }
    match words[..] {
        [] | ["config", "get"] | ["hooks", "check"] | ["config" | "hooks"] | ["config" | "hooks", "help"] => {}
        [subcommand, ..] if word::is_in(subcommand, HARMLESS) => {}
        [subcommand, "-h" | "--help"] if !subcommand.starts_with('-') => {}
        [subcommand, ..] => {
            // An unknown word could be anything, a secret too.
            let is_name = subcommand.len() < 16 && subcommand.bytes().all(|byte| byte.is_ascii_lowercase());
            let subcommand = if is_name { subcommand } else { "…" };
            let reason =
                "can change the user's guards, so only the user may run it. Give them the command and say why.";
            judge.object(judge.settings.hookwell_commands, format_args!("`hookwell {subcommand}` {reason}"));
        }
    }
}
