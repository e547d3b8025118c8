//! Decides about a whole command line.

use hookwell_shell::Start;
use hookwell_shell::reads::{self, Rule};
use serde::Deserialize;

use crate::bounds::Bounds;
use crate::doubt::Doubt;
use crate::literal;

/// The settings of `hookwell.toml`, which describes each.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Settings {
    pub(crate) commands: Vec<String>,
    pub(crate) extra_commands: Vec<String>,
}

pub(crate) fn check(line: &str, settings: &Settings, mut bounds: Bounds) -> Result<(), Doubt> {
    if !literal::is_literal(line) {
        return Err(Doubt::Syntax);
    }
    // The walk takes each `cd` to succeed, so `bounds` keeps track of folders instead.
    let start = Start { cwd: "/", workspace: "/", home: None, temp: None, variables: &[] };
    let mut commands = Vec::new();
    let summary = hookwell_shell::walk(line, &start, &mut |command| commands.push(command.argv.to_vec()));
    if !summary.is_plain() || commands.is_empty() {
        return Err(Doubt::Syntax);
    }
    commands.iter().try_for_each(|argv| check_command(argv, settings, &mut bounds))
}

fn check_command(argv: &[String], settings: &Settings, bounds: &mut Bounds) -> Result<(), Doubt> {
    let mut words: Vec<_> = argv.iter().map(String::as_str).collect();
    if words.starts_with(&["git", "--no-pager"]) {
        words.remove(1);
    }
    let entries = settings.commands.iter().chain(&settings.extra_commands);
    let entries = entries.map(|entry| entry.split_whitespace().collect::<Vec<_>>());
    // The longest entry decides, so `git` on the list does not undo the care taken over `git diff`.
    let entry = entries.filter(|entry| !entry.is_empty() && words.starts_with(entry)).max_by_key(Vec::len);
    let (entry, arguments) = words.split_at(entry.ok_or(Doubt::Unlisted)?.len());
    match (entry, arguments) {
        (["cd"], [folder]) => bounds.enter(folder),
        (["cd"], _) => Err(Doubt::Argument),
        // A folder below the root may be a repository of its own, whose configuration names programs to run.
        (["git", ..], _) if !bounds.is_at_root() => Err(Doubt::Path),
        _ => {
            let paths = reads::rule(&entry.join(" ")).unwrap_or(Rule::Trusted).paths(arguments);
            paths.ok_or(Doubt::Argument)?.into_iter().try_for_each(|path| bounds.check(path))
        }
    }
}
