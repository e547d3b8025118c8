//! `hookwell update`.

use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use hookwell_runtime::{ConfiguredHost, Dirs, HostOptions, Record, Source};

use super::add;
use crate::fetch::Fetched;
use crate::registry::{self, Registry};
use crate::signature::Terms;
use crate::ui::consent;
use crate::ui::consent::Difference;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell update
  hookwell update my-guard")]
pub(crate) struct Args {
    /// The extensions [default: all of yours]
    names: Vec<String>,
    #[command(flatten)]
    terms: Terms,
    /// Grant whatever more they ask for, and trust their new code, without a question
    #[arg(long, short)]
    yes: bool,
}

/// One that cannot be updated stays as it is, and holds up no other.
pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<ExitCode> {
    let configured = ConfiguredHost::empty(dirs, HostOptions::dry_run(None))?;
    let installed = &configured.installed;
    if let Some(name) = args.names.iter().find(|name| installed.find(name).is_none()) {
        let here = ConfiguredHost::in_project(dirs, HostOptions::dry_run(None)).ok();
        let Some(record) = here.as_ref().and_then(|here| here.find(name)) else {
            bail!(installed.not_installed(dirs, name))
        };
        let source = if let Source::Oci { .. } = record.source { record.source.id() } else { record.origin() };
        let add = dirs.advice(&format!("add {source} --project"));
        bail!("{name} is this project's, and its .hookwell.toml pins it; to pin a newer one, run {add}");
    }
    let mut code = ExitCode::SUCCESS;
    for old in installed.extensions.iter().filter(|it| args.names.is_empty() || args.names.contains(&it.name)) {
        if let Err(error) = update(&configured, old, &args.terms, args.yes).await {
            eprintln!("error: {} stays as it is: {error:#}", old.name);
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

async fn update(configured: &ConfiguredHost, old: &Record, terms: &Terms, yes: bool) -> Result<()> {
    let (dirs, name) = (&configured.dirs, &old.name);
    let fetched = Fetched::from(dirs, &old.location(), "".as_ref()).await?;
    let (Fetched { component, record }, before) = (&fetched, old.component(dirs)?);
    ensure!(record.name == *name, "its source now has an extension named {}", record.name);
    if record.source.summary().is_some() {
        terms.check(record)?;
    }
    terms.agree(dirs, old, &fetched, (yes, false))?;
    let version = &component.manifest().version;
    let newer = newer_release(dirs, record).await;
    let is_same = before.summary() == component.summary();
    // A script also moves to this release's interpreter.
    let has_copies = before.summary().file_names() == component.summary().file_names() && before.files().is_ok();
    if is_same && (&old.grants, &old.signer) == (&record.grants, &record.signer) && has_copies {
        let state = newer.map_or("is up to date.".into(), |it| format!("stays, as you added it by that version. {it}"));
        return Ok(say!("{name} {version} {state}")?);
    }
    let difference = Difference::between(&before, old, &fetched);
    eprintln!("{}\n", difference.text);
    if difference.grows {
        consent::require_for(&[component], yes, &format!("Grant {name} more?"), "you did not grant it more")?;
    } else if !is_same && component.summary().script().is_some() {
        consent::require_for(
            &[component],
            yes,
            &format!("Use the new text of {name}?"),
            "you did not agree to its text",
        )?;
    } else if !is_same
        && (record.grants.iter().any(|grant| consent::is_full_trust(grant) || grant.names_protected_file())
            || configured.tables(name).any(|(table, _)| table.gives_full_trust()))
    {
        eprintln!("Its code is new, and it has grants that need your full trust.\n");
        consent::require(yes, &format!("Trust the new code of {name}?"), "you did not trust its new code")?;
    }
    fetched.check(configured).await?;
    let _lock = dirs.lock()?;
    add::install(dirs, &fetched)?;
    say!("Updated {name} to {version}{}.", record.source.pin())?;
    newer.iter().try_for_each(|newer| say!("{newer}"))?;
    Ok(super::secret::remind(dirs, record)?)
}

/// What to say if the registry has a newer version than the one whose tag the record names.
async fn newer_release(dirs: &Dirs, record: &Record) -> Option<String> {
    let Source::Oci { reference, .. } = &record.source else { return None };
    let tag = Registry::open(registry::parse(reference).ok()?, "pull").await.ok()?.newer_tag().await?;
    Some(format!("{tag} is out; to get it, run {}.", dirs.advice(&format!("add {}:{tag}", record.source.id()))))
}
