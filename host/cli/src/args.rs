//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Parser, Subcommand};
use hookwell_agents::Agent;

use crate::author;
use crate::commands::{
    add, allow, config, doctor, hook, hooks, inspect, list, log, push, replay, review, run, runners, secret, setup,
    threads, trust, try_out, uninstall, update,
};

/// Sandboxed WebAssembly extensions for Claude Code, Codex and Gemini CLI
#[derive(Parser)]
#[command(
    name = "hookwell",
    version,
    after_help = "Examples:
  hookwell try 'git reset --hard'   See what the guards would do
  hookwell setup claude             Put them to work in Claude Code
  hookwell add secrets              Keep keys from the model too"
)]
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
    pub(crate) fn or_exit(words: &[OsString]) -> Self {
        Self::try_parse().unwrap_or_else(|mut error| {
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
        Some(Self { home, dirs, command: Command::Hook(hook::Args { agent, project }) })
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show what the extensions would do with a command or an event, and run nothing
    Try(try_out::Args),
    /// Wire Hookwell into an agent's settings, or take it out again
    Setup(setup::Args),
    /// Install an extension: a bundled one, a file, or one from a registry
    Add(add::Args),
    /// Uninstall an extension, with its settings
    Remove(Named),
    /// Turn an installed extension on
    Enable(Named),
    /// Turn an extension off, and keep its settings
    Disable(Named),
    /// List the installed extensions, and the bundled ones that are not
    List(list::Args),
    /// Show what an extension could do, and run none of it
    Inspect(inspect::Args),
    /// Fetch extensions again from where they came, and ask if they want more
    Update(update::Args),
    /// Review this project's .hookwell.toml, and put it in force
    Trust(trust::Args),
    /// Keep the secrets that Hookwell attaches to an extension's requests
    #[command(subcommand)]
    Secret(secret::Command),
    /// Let a denied call through
    Allow(allow::Args),
    /// Turn enforcement off for a while
    Pause(allow::PauseArgs),
    /// End a pause
    Resume,
    /// Show or change a setting
    #[command(subcommand)]
    Config(config::Command),
    /// Show which extension or hook decided what, why, and in how long
    Log(log::Args),
    /// List the recent threads
    Threads(threads::Args),
    /// Show what the extensions would have done in past threads, and run nothing
    Replay(replay::Args),
    /// Check that Hookwell is in force, and say how to fix what is not
    Doctor(doctor::Args),
    /// Run an extension's command
    Run(run::Args),
    /// Work with the native hooks in an agent's settings
    #[command(subcommand)]
    Hooks(hooks::Command),
    /// Ask another model to review the working tree's changes, or a prompt
    Review(review::Args),
    /// List the outside reviewers, what each can see, and whether it is available
    Runners(runners::Args),
    #[command(flatten)]
    Author(author::Command),
    /// Upload an extension to an OCI registry
    Push(push::Args),
    /// Put imported hooks back, and take Hookwell out of every agent
    Uninstall(uninstall::Args),
    /// Print a shell's completions for this command
    #[command(after_help = "Example:\n  echo 'source <(hookwell completions bash)' >> ~/.bashrc")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Answer one event from an agent (the agent runs this)
    Hook(hook::Args),
    /// Serve extensions' tools over MCP on stdio (the agent runs this)
    Mcp,
    /// Supervise one async hook (`hook` runs this)
    #[command(hide = true)]
    Background,
    /// Compile one component (`add` runs this, with limits)
    #[command(hide = true)]
    Compile,
}

#[derive(clap::Args)]
pub(crate) struct Named {
    /// The extension, as `hookwell list` names it
    pub name: String,
}

pub(crate) fn agent_parser() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::ALL.iter().map(|agent| agent.name())).try_map(|name| name.parse::<Agent>())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of_hook(args: Args) -> Option<String> {
        let Command::Hook(hook::Args { agent, project }) = args.command else { return None };
        Some(format!("{:?} {:?} {agent} {project}", args.home, args.dirs))
    }

    proptest! {
        #![proptest_config(crate::seeded())]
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
