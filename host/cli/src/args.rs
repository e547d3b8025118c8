//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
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
    /// Check that Hookwell is in force, and say how to mend what is not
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
    #[command(
        after_help = "Example:\n  hookwell completions bash > ~/.local/share/bash-completion/completions/hookwell"
    )]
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
