//! `hookwell serve`: the runtime behind JSON-RPC on stdio, for as long as its parent lives.

mod message;
mod pool;

use std::time::Duration;

use anyhow::Result;
use hookwell_runtime::serve::protocol::{Initialize, VERSION};
use hookwell_runtime::serve::{Fault, Server, parse, schema};
use hookwell_runtime::{Config, Dirs};
use serde_json::value::RawValue;

use self::pool::Pool;
use crate::fetch::Fetched;

/// How long requests that were given up have to end, before the scopes are ended all the same.
const GRACE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = "The packages for Python and Node start this themselves.

Example:
  hookwell serve --schema > serve.schema.json")]
pub(crate) struct Args {
    /// Print the JSON Schema of the requests and their results, and exit
    #[arg(long)]
    schema: bool,
}

pub(super) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    if args.schema {
        return Ok(crate::ui::print_verbatim(&format!("{:#}\n", schema()))?);
    }
    let (orphaned, pool) = (orphaned(), Pool::start(dirs.clone())?);
    let has_client = tokio::select! {
        () = pool.end.cancelled() => false,
        () = orphaned => false,
        _ = hookwell_executor::termination() => true,
    };
    pool.end.cancel();
    let _ = tokio::time::timeout(GRACE, pool.unanswered.subscribe().wait_for(|count| *count == 0)).await;
    if let Some(Ok(server)) = pool.server.get() {
        server.close().await;
        // A client that is still there gives the state to its next server.
        if !has_client {
            server.discard();
        }
    }
    hookwell_executor::shutdown().await;
    Ok(())
}

/// The input ends with the parent, unless a process that the parent forked holds it open.
fn orphaned() -> impl Future<Output = ()> {
    #[cfg(unix)]
    let parent = std::os::unix::process::parent_id;
    #[cfg(not(unix))]
    let parent = || 0;
    let first = parent();
    async move {
        while parent() == first {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}

/// Answers `initialize`.
async fn open(dirs: &Dirs, params: &RawValue) -> Result<Server, Fault> {
    // Read by itself, since another version's options may be unknown here.
    let wanted = parse::<serde_json::Value>(params)?["protocol"].take();
    if wanted != VERSION {
        let own = env!("CARGO_PKG_VERSION");
        return Err(Fault::Options(format!(
            "Hookwell {own} speaks protocol {VERSION}, and the client asks for {wanted}"
        )));
    }
    let (options, mut fetched) =
        (parse::<Initialize>(params).map_err(|it| Fault::Options(it.to_string()))?, Vec::new());
    for source in options.extensions.iter().map(|it| &it.source) {
        let fetch = async {
            let Fetched { component, record } = Fetched::from(dirs, source, "".as_ref()).await?;
            if record.source.summary().is_some_and(|it| it.script().is_none()) {
                crate::compile::compile(dirs, &Config::default(), &component).await?;
            }
            anyhow::Ok((record, component))
        };
        fetched.push(
            fetch.await.map_err(|error| Fault::Options(format!("cannot use the extension {source}: {error:#}")))?,
        );
    }
    Server::open(dirs.clone(), options, fetched).await
}
