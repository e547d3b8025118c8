//! The command line.

use std::fmt::Write;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::commands::Command;

/// The commands, as `--help` lists them.
const GROUPS: [(&str, &str); 7] = [
    ("Get started", "setup init try doctor"),
    ("Every day", "undo log allow pause resume config threads replay run"),
    ("Extensions", "list inspect add remove enable disable update trust secret state"),
    ("Hooks and reviews", "hooks review runners"),
    ("Write an extension", "new build test dev pack push sign"),
    ("This program", "completions uninstall help"),
    ("Run by agents", "hook mcp serve"),
];

/// Sandboxed WebAssembly extensions for coding agents
#[derive(Parser)]
#[command(name = "hookwell", version, after_help = crate::ui::examples("  hookwell try 'git push --force'   See what the guards would do
  hookwell setup AGENT             Put them to work in your agent
  hookwell add auto-approve         Be asked less often"))]
pub(crate) struct Args {
    #[command(flatten)]
    pub folders: hookwell_hook::Folders,
    #[command(subcommand)]
    pub command: Command,
}

impl Args {
    /// Parses the command line, and at a mistake says more than clap can.
    pub(crate) fn or_exit() -> Self {
        let matches = Self::command().help_template(grouped_help()).try_get_matches();
        matches.and_then(|matches| Self::from_arg_matches(&matches)).unwrap_or_else(|mut error| {
            let has = |word: &str| std::env::args_os().any(|it| it == word);
            let tip = match error.kind() {
                ErrorKind::UnknownArgument if has("try") => {
                    "put the command in quotes: hookwell try 'git reset --hard'"
                }
                ErrorKind::UnknownArgument if has("uninstall") => "to uninstall one extension, use `hookwell remove`",
                ErrorKind::InvalidSubcommand if has("install") => "to install an extension, use `hookwell add`",
                ErrorKind::InvalidSubcommand if has("status") => "see `hookwell doctor` and `hookwell list`",
                _ => error.exit(),
            };
            error.remove(ContextKind::SuggestedSubcommand);
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
            error.exit()
        })
    }
}

/// clap has no groups of commands.
fn grouped_help() -> String {
    let (mut command, mut help) = (Args::command(), "{about}\n\n{usage-heading} {usage}\n".to_owned());
    command.build();
    let style = *command.get_styles().get_header();
    for (heading, names) in GROUPS {
        let _ = writeln!(help, "\n{style}{heading}:{style:#}");
        for found in names.split(' ').filter_map(|name| command.find_subcommand(name)) {
            let _ = writeln!(help, "  {:12} {}", found.get_name(), found.get_about().cloned().unwrap_or_default());
        }
    }
    format!("{help}\n{style}Options:{style:#}\n{{options}}{{after-help}}")
}
