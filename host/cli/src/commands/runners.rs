//! `hookwell runners`.

use anyhow::Result;
use futures_util::future::join_all;
use hookwell_host::text::plain;
use hookwell_runners::{Capabilities, Kind, Reason};
use hookwell_runtime::{Config, Dirs};
use serde::Serialize;

use crate::ui::print_json;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    name: Kind,
    capabilities: Capabilities,
    available: bool,
    reason: Option<Reason>,
    detail: String,
    configured: bool,
    model: Option<&'a str>,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let config = &Config::load(dirs)?.review;
    let rows = Kind::ALL.iter().map(async |&name| {
        let found = config.runner(name, dirs).availability().await;
        Row {
            name,
            capabilities: name.capabilities(),
            available: found.is_ok(),
            reason: found.as_ref().err().map(|fault| fault.reason),
            detail: found.unwrap_or_else(|fault| fault.detail),
            configured: config.is_configured(name),
            model: config.model(name),
        }
    });
    let rows = join_all(rows).await;
    if args.json {
        return Ok(print_json(&serde_json::json!({"runners": rows}))?);
    }
    say!("{:13}  {:22}  {:10}  {:10}  STATE", "RUNNER", "KIND", "REPOSITORY", "CONFIGURED")?;
    for Row { name, capabilities: Capabilities { label, repository, .. }, available, detail, configured, .. } in rows {
        let (state, configured) =
            (if available { "available" } else { "unavailable" }, if configured { "yes" } else { "no" });
        let detail = plain(&detail).replace('\n', " ");
        say!("{name:13}  {label:22}  {repository:10}  {configured:10}  {state}: {detail}")?;
    }
    Ok(())
}
