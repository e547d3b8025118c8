//! `hookwell secret`: the values that the host attaches to an extension's requests.

use std::io::{IsTerminal, Read};

use anyhow::{Context, Result, bail, ensure};
use hookwell_host::Grant;
use hookwell_runtime::{ConfiguredHost, Dirs, HostOptions, Record, Secrets};

const MAX_SIZE: u64 = 16 << 10;

#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  hookwell secret set my-tracker token
  gh auth token | hookwell secret set my-tracker token")]
pub(crate) enum Command {
    /// Store a secret, from standard input
    Set(Named),
    /// Delete a secret
    Remove(Named),
}

#[derive(clap::Args)]
pub(crate) struct Named {
    /// The extension
    extension: String,
    /// The secret, as its manifest names it
    name: String,
}

/// The names of the secrets that it was granted, each with its host.
fn granted(record: &Record) -> impl Iterator<Item = (&String, &String)> {
    record
        .grants
        .iter()
        .filter_map(|it| if let Grant::Secret { name, host, .. } = it { Some((name, host)) } else { None })
}

pub(crate) fn run(dirs: &Dirs, command: &Command) -> Result<()> {
    let (Command::Set(Named { extension, name }) | Command::Remove(Named { extension, name })) = command;
    let configured = ConfiguredHost::in_project(dirs, HostOptions::dry_run(None))?;
    let record = configured.find(extension).with_context(|| configured.installed.not_installed(dirs, extension))?;
    let value = match (command, granted(record).find(|(granted, _)| *granted == name)) {
        (Command::Remove(_), _) => None,
        (Command::Set(_), Some((_, host))) => Some(read_value(&format!("{name}, for requests to {host}: "))?),
        (Command::Set(_), None) => bail!("{extension} has no secret {name:?}; see `hookwell inspect {extension}`"),
    };
    let _lock = dirs.lock()?;
    let mut secrets = Secrets::load(dirs)?;
    match value {
        Some(value) => drop(secrets.of(record).insert(name.clone(), value)),
        None => drop(secrets.of(record).remove(name).with_context(|| format!("{extension} has no stored {name:?}"))?),
    }
    secrets.save(dirs)?;
    Ok(say!("{} {extension}'s {name}.", if matches!(command, Command::Set(_)) { "Stored" } else { "Deleted" })?)
}

fn read_value(prompt: &str) -> Result<String> {
    let mut value = String::new();
    if std::io::stdin().is_terminal() {
        eprint!("{prompt}");
        value = console::Term::stderr().read_secure_line()?;
    } else {
        std::io::stdin().take(MAX_SIZE + 1).read_to_string(&mut value).context("cannot read the secret")?;
    }
    let is_whole = value.len() as u64 <= MAX_SIZE;
    let value = value.trim_start_matches('\u{feff}').trim();
    let is_one_line = !value.is_empty() && !value.contains(char::is_control);
    ensure!(is_whole && is_one_line, "a secret is one line of at most 16 KiB");
    Ok(value.into())
}

/// Tells how to give an extension the secrets, or the runner, that it lacks.
pub(super) fn remind(dirs: &Dirs, record: &Record) -> std::io::Result<()> {
    if hookwell_runtime::Config::load(dirs).is_ok_and(|config| config.review.fails(&record.grants)) {
        say!("It has no runner to ask yet. {}", hookwell_runtime::config::how_to_choose(dirs))?;
    }
    let mut secrets = Secrets::load(dirs).unwrap_or_default();
    granted(record).filter(|(name, _)| !secrets.of(record).contains_key(*name)).try_for_each(|(name, host)| {
        say!("To give it its {name} for {host}, run {}.", dirs.advice(&format!("secret set {} {name}", record.name)))
    })
}
