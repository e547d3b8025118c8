//! The `hookwell` command. It parses, calls the libraries, and prints.

#[macro_use]
mod ui;

mod args;
mod commands;
mod compile;
mod fetch;
mod registry;
mod signature;

use std::process::ExitCode;

use clap::CommandFactory;
use hookwell_host::text::plain;

use crate::args::Args;

fn main() -> ExitCode {
    hookwell_hook::trace_if_asked();
    if let Some((folders, args)) = hookwell_hook::parse() {
        // It has its own answer to every error.
        return hookwell_hook::answer(folders.find(), args);
    }
    let Args { folders, command } = Args::or_exit();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let result = runtime.map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(Box::pin(commands::run(folders.find(), command, Args::command)));
        runtime.shutdown_background();
        result
    });
    result.unwrap_or_else(|error: anyhow::Error| {
        eprintln!("error: {}", plain(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}
