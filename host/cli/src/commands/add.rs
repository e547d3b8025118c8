//! `hookwell add`.

use anyhow::{Context, Result, bail, ensure};
use hookwell_host::Grant;
use hookwell_runtime::{ConfiguredHost, Dirs, HostOptions, Installed, Project, Record, Source};

use super::trust;
use crate::fetch::Fetched;
use crate::signature::Terms;
use crate::ui::consent;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell add auto-approve
  hookwell add my-guard.py
  hookwell add ./my_guard.wasm --yes
  hookwell add oci://registry.example/team/my-guard:1.0.0 --project
  hookwell add https://example.com/my-guard.py --signed-by author.pub
  hookwell add 'git+https://example.com/team/hooks.git@v1.0#guards/my-guard.py'")]
pub(crate) struct Args {
    /// A bundled extension's name, a script (.py, .js or .ts), a component, oci://REF, https://ADDRESS or git+URL#PATH
    #[arg(value_name = "NAME|FILE|SOURCE")]
    extension: String,
    /// Require this SHA-256, as `hookwell inspect` shows it
    #[arg(long, value_name = "DIGEST")]
    sha256: Option<String>,
    #[command(flatten)]
    terms: Terms,
    /// Pin it in this project's .hookwell.toml, for the whole team
    #[arg(long)]
    project: bool,
    /// Grant what it asks for without a question
    #[arg(long, short)]
    yes: bool,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let cannot = || format!("cannot add {}", args.extension);
    let fetched = Fetched::from(dirs, &args.extension, "".as_ref()).await.with_context(cannot)?;
    args.terms.check(&fetched.record).with_context(cannot)?;
    if let Some(pin) = &args.sha256 {
        let found = fetched.component.summary().sha256();
        ensure!(
            pin.trim().trim_start_matches("sha256:").eq_ignore_ascii_case(found),
            "{}: it has the SHA-256 {found}, and not {pin}",
            cannot()
        );
    }
    if args.project {
        return trust::add(dirs, fetched, &args.terms, args.yes).await.with_context(cannot);
    }
    let Fetched { component, record } = &fetched;
    let configured = ConfiguredHost::empty(dirs, HostOptions::dry_run(None))?;
    refuse_same_name(dirs, &configured.installed, record).with_context(cannot)?;

    // The user's own would run in the place of the project's.
    let project = Project::in_force_at(dirs, &std::env::current_dir()?).unwrap_or_default();
    let (own, of_project) =
        (configured.installed.find(&record.name), project.extensions.iter().find(|it| it.name == record.name));
    for old in own.into_iter().chain(of_project) {
        args.terms.agree(dirs, old, &fetched, (args.yes, true)).with_context(cannot)?;
    }
    if own.is_some_and(|old| old.source.id() != record.source.id()) {
        eprintln!(
            "note: it has moved. Your settings stay, but its stored state and secrets belong to the old address.\n"
        );
    } else if own.is_none() && of_project.is_some() && record.source.summary().is_some() {
        eprintln!(
            "note: it will run in the place of this project's {}. To change that one, add --project.\n",
            record.name
        );
    }
    eprintln!("{}\n", consent::screen(&fetched));
    let (question, otherwise) = (format!("Add {}?", record.name), format!("{} was not added", record.name));
    consent::require_for(&[component], args.yes, &question, &otherwise)?;
    fetched.check(&configured).await.with_context(cannot)?;

    let _lock = dirs.lock()?;
    install(dirs, &fetched)?;
    super::manage::set_enabled(dirs, &record.name, true)?;
    super::journal::of_extension(dirs, "add", &record.name);
    say!("Added {} {}{}.", record.name, component.manifest().version, record.source.pin())?;
    let is_set = |name: &&str| configured.tables(&record.name).any(|(table, _)| table.settings.contains_key(*name));
    let commands = record.grants.iter().filter(|grant| matches!(grant, Grant::Exec { .. })).filter_map(Grant::setting);
    for setting in commands.filter(|name| !is_set(name)) {
        say!("Tell it what to run, with {}.", dirs.advice(&format!("config set {}.{setting} COMMAND", record.name)))?;
    }
    Ok(super::secret::remind(dirs, record)?)
}

/// A stranger's file must not take the place, and the settings, of an extension that the user trusts.
fn refuse_same_name(dirs: &Dirs, installed: &Installed, record: &Record) -> Result<()> {
    let Record { name, source, .. } = record;
    // Each release has an address of its own, and only the signer shows that it is the same extension.
    let is_next = |old: &&Record| {
        matches!((&old.source, source), (Source::Web { .. }, Source::Web { .. }))
            && old.signer.is_some()
            && old.signer == record.signer
    };
    let other =
        installed.find(name).filter(|old| !is_next(old)).map(|old| old.source.id()).filter(|old| *old != source.id());
    let remove = dirs.advice(&format!("remove {name}"));
    other.map_or(Ok(()), |old| bail!("`{name}` is installed from another source ({old}); run {remove} first"))
}

/// The record is the one step that installs, so an interruption leaves the old state whole. Hold the lock on edits.
pub(super) fn install(dirs: &Dirs, Fetched { component, record }: &Fetched) -> Result<()> {
    let mut installed = Installed::load(dirs)?;
    refuse_same_name(dirs, &installed, record)?;
    record.keep_copy(dirs, component)?;
    match installed.extensions.iter_mut().find(|old| old.name == record.name) {
        Some(old) => old.clone_from(record),
        None => installed.extensions.push(record.clone()),
    }
    installed.save(dirs)?;
    hookwell_runtime::discard_unused(dirs);
    Ok(())
}
