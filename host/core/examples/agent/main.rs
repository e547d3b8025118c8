//! A small coding agent that embeds Hookwell. `docs/guides/embedding.md` walks through it.
//!
//! ```sh
//! export OPENAI_BASE_URL=http://localhost:8080/v1 OPENAI_API_KEY=... OPENAI_MODEL=...
//! cargo run -p hookwell-host --example agent -- goal.wasm shell_guard.wasm
//! ```
//!
//! Each component gets all the grants that it asks for, so name only those that you trust.
//! `hookwell` passes the gates. The other modules are what any agent has.
#![expect(clippy::print_stdout, clippy::print_stderr, reason = "it is a program")]

mod chat;
mod hookwell;
mod model;
mod terminal;
mod tools;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use hookwell_host::Component;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[tokio::main]
async fn main() -> ExitCode {
    match start().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn start() -> Result<()> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
    rustls::crypto::ring::default_provider().install_default().map_err(|_| "cannot set up TLS")?;
    let mut chat = chat::Chat::new(model::Model::from_environment()?);
    let load = |path| Component::from_file(&path).map_err(|error| format!("{}: {error}", Path::new(&path).display()));
    let components = env::args_os().skip(1).map(load).collect::<std::result::Result<_, _>>()?;
    let caches = env::var("XDG_CACHE_HOME").or_else(|_| env::var("HOME").map(|home| home + "/.cache"));
    let cache = caches.map_err(|_| "set HOME or XDG_CACHE_HOME")? + "/hookwell-example";
    hookwell::run(components, &cache, &mut chat).await
}
