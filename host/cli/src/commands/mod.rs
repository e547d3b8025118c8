//! One file for each subcommand.

mod add;
mod allow;
mod author;
mod config;
mod doctor;
mod hooks;
mod imported;
mod init;
mod inspect;
mod journal;
mod list;
mod log;
mod manage;
mod mcp;
mod pause;
mod push;
mod replay;
mod review;
mod run;
mod runners;
mod secret;
mod serve;
mod setup;
mod sign;
mod stage;
mod state;
mod threads;
mod trust;
mod try_out;
mod undo;
mod uninstall;
mod update;

use std::io::{Read, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use hookwell_runtime::{Dirs, Error};

use crate::ui;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show what the extensions would do with a command or an event, and change nothing
    Try(try_out::Args),
    /// Add Hookwell to an agent's settings, or take it out again
    Setup(setup::Args),
    /// Start a project's .hookwell.toml, and set up the project's agents
    Init(init::Args),
    /// Install an extension: a bundled one, a script, or a component, from a file, a registry, the web or git
    Add(add::Args),
    /// Uninstall an extension, with its settings
    Remove(Named),
    /// Turn an installed extension on
    Enable(Named),
    /// Turn an extension off, and keep its settings
    Disable(Named),
    /// List the installed extensions, and the bundled ones that are not
    List(list::Args),
    /// Show what an extension could do, without installing it
    Inspect(inspect::Args),
    /// Fetch extensions again from where they came, and ask if they want more
    Update(update::Args),
    /// Review this project's .hookwell.toml, and put it in force
    Trust(trust::Args),
    /// Keep the secrets that Hookwell attaches to an extension's requests
    #[command(subcommand)]
    Secret(secret::Command),
    /// Show what an extension has stored, or delete it
    State(state::Args),
    /// Put files back as they were before an agent changed them
    Undo(undo::Args),
    /// Let a denied call through
    Allow(allow::Args),
    /// Turn enforcement off for a while
    Pause(pause::Args),
    /// End a pause
    Resume,
    /// Show or change a setting
    #[command(subcommand)]
    Config(config::Command),
    /// Show which extension or hook decided what, why, and in how long
    Log(log::Args),
    /// List the recent threads
    Threads(threads::Args),
    /// Show what the extensions would have done in past threads, and change nothing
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
    /// Sign a script or a component with your SSH key, in a file beside it
    Sign(sign::Args),
    /// Put imported hooks back, and take Hookwell out of every agent
    Uninstall(uninstall::Args),
    /// Print a shell's completions for this command
    #[command(after_help = "Example:\n  echo 'source <(hookwell completions bash)' >> ~/.bashrc")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Answer one event from an agent
    Hook(hookwell_hook::Args),
    /// Serve extensions' tools over MCP on stdio
    Mcp,
    /// Guard an agent that is written in any language, over JSON-RPC on stdio
    Serve(serve::Args),
    /// Supervise one async hook (`hook` runs this)
    #[command(hide = true)]
    Background,
    /// Compile one component (`add` runs this, with limits)
    #[command(hide = true)]
    Compile,
    /// Answer one question of an SDK's stand-in host, in JSON
    #[command(hide = true)]
    StandIn,
    /// Do one task that the small program cannot (`hook` runs this)
    #[command(hide = true)]
    Assist { task: String },
    /// Write the files that go into a package (scripts/package runs this)
    #[command(hide = true)]
    Stage(stage::Args),
}

#[derive(clap::Args)]
pub(crate) struct Named {
    /// The extension, as `hookwell list` names it
    name: String,
}

/// `whole` describes the whole command line.
pub(crate) async fn run(dirs: Result<Dirs, Error>, command: Command, whole: fn() -> clap::Command) -> Result<ExitCode> {
    if let Command::Completions { shell } = command {
        return Ok(ui::print_verbatim(&completions(shell, whole())?).map(|()| ExitCode::SUCCESS)?);
    }
    hookwell_runtime::progress::SHOWN_BY.get_or_init(|| &ui::progress::Terminal);
    let (dirs, done) = (&dirs?, |result: Result<()>| result.map(|()| ExitCode::SUCCESS));
    match command {
        Command::Hook(_) | Command::Completions { .. } => unreachable!("they were taken before"),
        Command::Run(args) => until_signal(run::run(dirs, args)).await,
        Command::Try(args) => done(try_out::run(dirs, args).await),
        Command::Setup(args) => done(setup::run(dirs, args).await),
        Command::Init(args) => done(init::run(dirs, args).await),
        Command::Add(args) => done(add::run(dirs, args).await),
        Command::Inspect(args) => done(inspect::run(dirs, args).await),
        Command::Update(args) => update::run(dirs, args).await,
        Command::Trust(args) => done(trust::run(dirs, args).await),
        Command::Secret(command) => done(secret::run(dirs, &command)),
        Command::State(args) => done(state::run(dirs, args).await),
        Command::Sign(args) => done(sign::run(dirs, args).await),
        Command::Push(args) => until_signal(async { done(push::run(dirs, args).await) }).await,
        Command::Undo(args) => undo::run(dirs, args).await,
        Command::Allow(args) => done(allow::run(dirs, args)),
        Command::Pause(args) => done(pause::start(dirs, args)),
        Command::Resume => done(pause::end(dirs)),
        Command::Config(command) => done(config::run(dirs, command).await),
        Command::Log(args) => done(log::run(dirs, &args)),
        Command::Threads(args) => done(threads::run(dirs, &args)),
        Command::Replay(args) => done(replay::run(dirs, args).await),
        Command::Doctor(args) => until_signal(doctor::run(dirs, &args)).await,
        Command::Uninstall(args) => done(uninstall::run(dirs, &args).await),
        Command::Remove(named) => done(manage::remove(dirs, &named.name)),
        Command::Enable(named) => done(manage::switch(dirs, &named.name, true)),
        Command::Disable(named) => done(manage::switch(dirs, &named.name, false)),
        Command::List(args) => done(list::run(dirs, args)),
        Command::Hooks(command) => done(hooks::run(dirs, command).await),
        Command::Review(args) => review::run(dirs, args).await,
        Command::Runners(args) => done(runners::run(dirs, args).await),
        Command::Author(command) => until_signal(author::run(dirs, command)).await,
        Command::Mcp => until_signal(async { done(mcp::run(dirs.clone()).await) }).await,
        Command::Serve(args) => done(serve::run(dirs, args).await),
        Command::Compile => done(crate::compile::serve(dirs).await),
        Command::Stage(args) => until_signal(async { done(stage::run(dirs, args, whole).await) }).await,
        Command::Assist { task } => until_signal(async { done(assist(dirs, &task).await) }).await,
        Command::StandIn => {
            let question = serde_json::from_reader(std::io::stdin().lock()).context("this is for an SDK to run")?;
            done(Ok(ui::print_verbatim(&hookwell_author::stand_in::answer(question)?.to_string())?))
        }
        Command::Background => {
            let job = serde_json::from_reader(std::io::stdin().lock()).context("this is for `hookwell hook` to run")?;
            done(Ok(hookwell_runtime::services::supervise(dirs, job, hookwell_executor::termination()).await?))
        }
    }
}

fn completions(shell: clap_complete::Shell, mut command: clap::Command) -> Result<String> {
    // The generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "hookwell", &mut script);
    Ok(String::from_utf8(script)?)
}

async fn assist(dirs: &Dirs, task: &str) -> Result<()> {
    let mut request = Vec::new();
    std::io::stdin().read_to_end(&mut request)?;
    Ok(std::io::stdout().write_all(&hookwell_runtime::services::assist(dirs, task, &request).await?)?)
}

/// path-guard refuses these commands too, but it may be off, and cannot see into a script.
fn refuse_agents(command: &str) -> Result<()> {
    let Some(agent) = hookwell_agents::Agent::running_this() else { return Ok(()) };
    anyhow::bail!("only the user may run `hookwell {command}`, and this is inside {agent}; use another terminal")
}

/// Whether one folder is the other, or inside it.
fn is_near(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

/// At a signal, ends the processes that `work` has started before this one ends.
async fn until_signal(work: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    // Its first poll installs the handlers, which must be there before any process is started.
    let mut termination = std::pin::pin!(hookwell_executor::termination());
    let ended = match futures_util::FutureExt::now_or_never(&mut termination) {
        Some(signal) => Err(signal),
        None => hookwell_executor::until(termination, work).await,
    };
    ended.unwrap_or_else(|signal| Ok(ExitCode::from(128 + signal as u8)))
}
