//! `hookwell update`.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use hookwell_host::text::plain;

use super::{add, say};
use crate::consent::{self, Difference};
use crate::dirs::Dirs;
use crate::embedded::{Embedded, Purpose};
use crate::fetch::Fetched;
use crate::installed::Record;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell update
  hookwell update my-guard")]
pub(crate) struct Args {
    /// The extensions [default: all of yours]
    names: Vec<String>,
    /// Grant whatever more they ask for without a question
    #[arg(long, short)]
    yes: bool,
}

/// One that cannot be updated stays as it is, and holds up no other.
pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<ExitCode> {
    let embedded = Embedded::empty(dirs, Purpose::dry_run(None))?;
    let installed = &embedded.installed;
    for name in &args.names {
        ensure!(installed.find(name).is_some(), installed.not_installed(dirs, name));
    }
    let mut code = ExitCode::SUCCESS;
    for old in installed.extensions.iter().filter(|it| args.names.is_empty() || args.names.contains(&it.name)) {
        if let Err(error) =
            update(&embedded, old, args.yes).await.with_context(|| format!("{} stays as it is", old.name))
        {
            eprintln!("error: {}", plain(&format!("{error:#}")));
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

async fn update(embedded: &Embedded, old: &Record, yes: bool) -> Result<()> {
    let (dirs, name) = (&embedded.dirs, &old.name);
    let fetched = Fetched::from(&old.location(), "".as_ref()).await?;
    let (Fetched { component, record }, before) = (&fetched, old.component(dirs)?);
    ensure!(record.name == *name, "its source now has an extension named {}", record.name);
    let version = &component.manifest().version;
    if before.summary() == component.summary() && old.grants == record.grants && before.bytes().is_ok() {
        return Ok(say!("{name} {version} is up to date.")?);
    }
    let difference = Difference::between(&before, &old.grants, component);
    eprintln!("{difference}\n");
    if difference.grows {
        consent::require(yes, &format!("Grant {name} more?"), "you did not grant it more")?;
    }
    fetched.check(embedded).await?;
    let _lock = dirs.lock()?;
    add::install(dirs, &fetched)?;
    say!("Updated {name} to {version}{}.", record.source.pin())?;
    Ok(super::secret::remind(dirs, record)?)
}
