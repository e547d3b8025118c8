//! One file for each subcommand.

pub(crate) mod add;
pub(crate) mod allow;
pub(crate) mod config;
pub(crate) mod doctor;
mod errand;
pub(crate) mod hook;
pub(crate) mod hooks;
pub(crate) mod inspect;
pub(crate) mod list;
pub(crate) mod log;
mod manage;
mod mcp;
pub(crate) mod output;
pub(crate) mod push;
pub(crate) mod replay;
pub(crate) mod review;
pub(crate) mod run;
pub(crate) mod runners;
pub(crate) mod secret;
pub(crate) mod setup;
pub(crate) mod threads;
pub(crate) mod trust;
pub(crate) mod try_out;
pub(crate) mod uninstall;
pub(crate) mod update;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use futures_util::future::LocalBoxFuture;
use output::say;

use crate::args::{Args, Command};
use crate::dirs::Dirs;

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let dirs = Dirs::find(args.home, args.dirs);
    match args.command {
        // It has its own answer to every error.
        Command::Hook(args) => until_signal(hook::run(dirs, args)).await,
        command => others(dirs, command).await,
    }
}

/// Kept apart, so that a hook touches none of their stack.
#[inline(never)]
fn others(dirs: Result<Dirs>, command: Command) -> LocalBoxFuture<'static, Result<ExitCode>> {
    Box::pin(dispatch(dirs, command))
}

async fn dispatch(dirs: Result<Dirs>, command: Command) -> Result<ExitCode> {
    let done = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    match command {
        Command::Hook(_) => unreachable!("`run` takes it"),
        Command::Run(args) => until_signal(run::run(&dirs?, args)).await,
        Command::Try(args) => done(try_out::run(&dirs?, args).await),
        Command::Setup(args) => done(setup::run(&dirs?, args).await),
        Command::Add(args) => done(add::run(&dirs?, args).await),
        Command::Inspect(args) => done(inspect::run(&dirs?, args).await),
        Command::Update(args) => update::run(&dirs?, args).await,
        Command::Trust(args) => done(trust::run(&dirs?, args).await),
        Command::Secret(command) => done(secret::run(&dirs?, &command)),
        Command::Push(args) => until_signal(async { done(push::run(&dirs?, args).await) }).await,
        Command::Allow(args) => done(allow::run(&dirs?, args)),
        Command::Pause(args) => done(allow::pause(&dirs?, args)),
        Command::Resume => done(allow::resume(&dirs?)),
        Command::Config(command) => done(config::run(&dirs?, command)),
        Command::Log(args) => done(log::run(&dirs?, &args)),
        Command::Threads(args) => done(threads::run(&dirs?, &args)),
        Command::Replay(args) => done(replay::run(&dirs?, args).await),
        Command::Doctor(args) => until_signal(doctor::run(&dirs?, &args)).await,
        Command::Uninstall(args) => done(uninstall::run(&dirs?, &args).await),
        Command::Completions { shell } => done(completions(shell)),
        Command::Remove(named) => done(manage::remove(&dirs?, &named.name)),
        Command::Enable(named) => done(manage::switch(&dirs?, &named.name, true)),
        Command::Disable(named) => done(manage::switch(&dirs?, &named.name, false)),
        Command::List(args) => done(list::run(&dirs?, args)),
        Command::Hooks(command) => done(hooks::run(&dirs?, command).await),
        Command::Review(args) => review::run(&dirs?, args).await,
        Command::Runners(args) => done(runners::run(&dirs?, args).await),
        Command::Author(command) => crate::author::run(&dirs?, command).await,
        Command::Mcp => until_signal(async { done(mcp::run(dirs?).await) }).await,
        Command::Background => done(crate::background::supervise(&dirs?).await),
        Command::Compile => done(crate::vet::serve(&dirs?).await),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut <Args as clap::CommandFactory>::command(), "hookwell", &mut script);
    Ok(output::print(format_args!("{}", String::from_utf8(script)?))?)
}

/// Whether one folder is the other, or inside it.
fn is_near(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

/// At a signal, ends the processes that `work` has started before this one ends.
async fn until_signal(work: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    let signal = tokio::select! {
        // Work that never waits has started no process, and does not pay for the handlers.
        biased;
        code = work => {
            // A gate whose time ran out has dropped its runs, which may still be ending.
            hookwell_executor::shutdown().await;
            return code;
        }
        signal = hookwell_executor::termination() => signal,
    };
    hookwell_executor::shutdown().await;
    Ok(ExitCode::from(128 + signal as u8))
}
