//! The `hookwell` command. It parses, calls the libraries, and prints.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

#[macro_use]
mod ui;

mod args;
mod commands;
mod compile;
mod fetch;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod input;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod math;
mod registry;
mod signature;
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
mod start;

use std::process::ExitCode;

use hookwell_host::text::plain;

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let args = args::Args::of_hook(&words).unwrap_or_else(|| args::Args::or_exit(&words));
    if let Some(level) = std::env::var("HOOKWELL_TRACE").ok().and_then(|level| level.parse::<tracing::Level>().ok()) {
        let closes = tracing_subscriber::fmt::format::FmtSpan::CLOSE;
        tracing_subscriber::fmt().with_max_level(level).with_span_events(closes).with_writer(std::io::stderr).init();
    }
    let is_hook = matches!(args.command, commands::Command::Hook(_));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let result = runtime.map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(args.run());
        // A compilation that outlasted its gate must not hold up the answer, and a hook has nothing else to end.
        (if is_hook { std::mem::forget } else { tokio::runtime::Runtime::shutdown_background })(runtime);
        result
    });
    result.unwrap_or_else(|error: anyhow::Error| {
        eprintln!("error: {}", plain(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}
