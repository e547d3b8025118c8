//! The `hookwell` command: one more embedder of `hookwell-host`.

#[macro_use]
mod terminal;

mod allowances;
mod args;
mod author;
mod background;
mod bundled;
mod commands;
mod config;
mod consent;
mod decision_log;
mod dirs;
mod edit;
mod embedded;
mod expiry;
mod fetch;
mod files;
mod fingerprint;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod installed;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod math;
mod notifier;
mod pause;
mod probe;
mod progress;
mod project;
mod registry;
mod reviewers;
mod scrub;
mod secrets;
mod threads;
mod vet;

use std::process::ExitCode;

use hookwell_host::text::plain;

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let args = args::Args::of_hook(&words).unwrap_or_else(|| args::Args::or_exit(&words));
    if let Some(level) = std::env::var("HOOKWELL_TRACE").ok().and_then(|level| level.parse::<tracing::Level>().ok()) {
        let closes = tracing_subscriber::fmt::format::FmtSpan::CLOSE;
        tracing_subscriber::fmt().with_max_level(level).with_span_events(closes).with_writer(std::io::stderr).init();
    }
    let is_hook = matches!(args.command, args::Command::Hook(_));
    let run = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let result = runtime.block_on(commands::run(args));
        // A compilation that outlasted its gate must not hold up the answer, and a hook has nothing else to end.
        if is_hook {
            std::mem::forget(runtime)
        } else {
            runtime.shutdown_background()
        }
        result
    };
    run().unwrap_or_else(|error: anyhow::Error| {
        eprintln!("error: {}", plain(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
