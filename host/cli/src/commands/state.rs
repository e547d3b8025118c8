//! `hookwell state`: what an extension has stored.

use anyhow::{Result, bail};
use hookwell_host::state::{Space, SqliteStore};
use hookwell_host::text::{cut_middle, one_line};
use hookwell_runtime::{ConfiguredHost, Dirs, HostOptions, Installed};
use serde_json::json;

use crate::ui::{consent, print_json};

const MAX_SHOWN: usize = 200;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hookwell state goal\n  hookwell state goal --clear")]
pub(crate) struct Args {
    /// The extension, as `hookwell list` names it
    name: String,
    /// Delete all of its state, in every thread and project
    #[arg(long)]
    clear: bool,
    /// Do not ask before deleting
    #[arg(long, requires = "clear")]
    yes: bool,
    /// Print JSON, with each value in full
    #[arg(long, conflicts_with = "clear")]
    json: bool,
}

pub(super) async fn run(dirs: &Dirs, Args { name, clear, yes, json }: Args) -> Result<()> {
    let configured = ConfiguredHost::in_project(dirs, HostOptions::dry_run(None))?;
    let Some(record) = configured.find(&name) else { bail!(Installed::load(dirs)?.not_installed(dirs, &name)) };
    let (store, owner) = (SqliteStore::new(dirs.state_file()), Space::owner(&record.name, &record.source.id()));
    let entries = store.entries(&owner).await?;
    if json {
        let row = |(space, key, value): &(Space, String, Vec<u8>)| match str::from_utf8(value) {
            Ok(text) => json!({"scope": space.scope, "id": space.id, "key": key, "text": text}),
            Err(_) => json!({"scope": space.scope, "id": space.id, "key": key, "bytes": value}),
        };
        return Ok(print_json(&json!({"entries": entries.iter().map(row).collect::<Vec<_>>()}))?);
    }
    if entries.is_empty() {
        return Ok(say!("{name} has no state.")?);
    }
    if clear {
        let question = format!("Delete all of {name}'s state? It cannot be brought back.");
        if !yes {
            show(&entries)?;
        }
        consent::require(yes, &question, "nothing was deleted")?;
        let count = store.forget(&owner).await?;
        return Ok(say!("Deleted {count} {} of {name}.", if count == 1 { "value" } else { "values" })?);
    }
    show(&entries)
}

fn show(entries: &[(Space, String, Vec<u8>)]) -> Result<()> {
    for group in entries.chunk_by(|one, next| one.0 == next.0) {
        let Space { scope, id, .. } = &group[0].0;
        say!("{}", format!("{scope} {}", one_line(id)).trim_end())?;
        for (_, key, value) in group {
            say!("  {} = {}", one_line(key), one_line(&cut_middle(&String::from_utf8_lossy(value), MAX_SHOWN)))?;
        }
    }
    Ok(())
}
