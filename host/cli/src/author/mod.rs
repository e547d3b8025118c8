//! The commands for those who write an extension.

mod build;
mod carried;
mod dev;
mod languages;
mod new;
mod pack;
mod project;
mod scenario;
mod test;
mod toolchain;

use std::process::ExitCode;

use anyhow::Result;

pub(crate) use self::build::current;
pub(crate) use self::project::{MANIFEST, newer_source};
use crate::dirs::Dirs;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Start an extension: a small guard, its manifest and a test
    New(new::Args),
    /// Build the extension in this folder, into dist/NAME.wasm
    Build(build::Args),
    /// Build the extension, and run its scenarios in the sandbox
    Test(test::Args),
    /// Build and test the extension whenever a file is saved
    Dev(dev::Args),
    /// Make a component from another toolchain an extension, with this folder's manifest
    Pack(pack::Args),
}

pub(crate) async fn run(dirs: &Dirs, command: Command) -> Result<ExitCode> {
    let work = async {
        match command {
            Command::New(args) => new::run(args).map(|()| true),
            Command::Build(args) => build::run(dirs, args).await.map(|()| true),
            Command::Test(args) => test::run(dirs, args).await,
            Command::Dev(args) => dev::run(dirs, args).await.map(|()| true),
            Command::Pack(args) => pack::run(dirs, args).await.map(|()| true),
        }
    };
    tokio::select! {
        biased;
        // Compilers run in sessions of their own, which Ctrl-C does not reach.
        signal = hookwell_executor::termination() => {
            hookwell_executor::shutdown().await;
            Ok(ExitCode::from(128 + signal as u8))
        }
        succeeded = work => Ok(if succeeded? { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
    }
}
