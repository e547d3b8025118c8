//! The command line.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser};
use futures_util::future::LocalBoxFuture;
use hookwell_runtime::Dirs;

use crate::commands::{self, Command, hook};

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
    /// Keep all of Hookwell's files in this folder [default: $HOOKWELL_HOME, or the platform's folders]
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// The platform's folders, as `setup` pins them
    #[arg(long, hide = true, num_args = 3, value_names = ["CONFIG", "DATA", "CACHE"], conflicts_with = "home")]
    pub dirs: Option<Vec<PathBuf>>,
    #[command(subcommand)]
    pub command: Command,
}

impl Args {
    /// Parses the command line, and at a mistake says more than clap can.
    #[inline(never)]
    pub(crate) fn or_exit(words: &[OsString]) -> Self {
        let matches = Self::command().help_template(grouped_help()).try_get_matches();
        matches.and_then(|matches| Self::from_arg_matches(&matches)).unwrap_or_else(|mut error| {
            let has = |word: &str| words.iter().any(|it| it == word);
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

    /// The future is large, and each copy of it on the stack would cost a hook page faults.
    #[inline(never)]
    pub(crate) fn run(self) -> LocalBoxFuture<'static, Result<ExitCode>> {
        Box::pin(commands::run(Dirs::find(self.home, self.dirs), self.command, Self::command))
    }

    /// Reads `hook`'s command lines as `setup` writes them, for which setting up clap would be a tenth of the work.
    pub(crate) fn of_hook(words: &[OsString]) -> Option<Self> {
        let (project, words) = words.strip_suffix(&["--project".into()]).map_or((false, words), |rest| (true, rest));
        let [options @ .., command, agent] = words else { return None };
        let is_value = |word: &OsString| !word.is_empty() && !word.as_encoded_bytes().starts_with(b"-");
        let (home, dirs) = match options {
            [] => (None, None),
            [flag, home] if flag == "--home" && is_value(home) => (Some(home.into()), None),
            [flag, dirs @ ..] if flag == "--dirs" && dirs.len() == 3 && dirs.iter().all(is_value) => {
                (None, Some(dirs.iter().map(Into::into).collect()))
            }
            _ => return None,
        };
        let agent = agent.to_str().filter(|_| command == "hook")?.parse().ok()?;
        Some(Self { home, dirs, command: Command::Hook(hook::Args { agent, project, managed: false }) })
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of_hook(args: Args) -> Option<String> {
        let Command::Hook(hook::Args { agent, project, .. }) = args.command else { return None };
        Some(format!("{:?} {:?} {agent} {project}", args.home, args.dirs))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn the_short_way_reads_what_setup_writes_and_never_otherwise_than_clap(
            line in "(--home (a|hook|-h|) |--dirs a (b |-b |b b )?c )?(hook|try) (codex|other)( --project| -h)?",
        ) {
            let words: Vec<OsString> = line.split(' ').map(Into::into).collect();
            let by_clap = Args::try_parse_from([&["hookwell".into()], &words[..]].concat()).ok().and_then(of_hook);
            prop_assert_eq!(Args::of_hook(&words).and_then(of_hook), by_clap);
        }
    }
}
