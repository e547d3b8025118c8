//! `hookwell new`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookwell_host::Manifest;

use super::carried;
use super::languages::{self, Language};
use super::project::{MANIFEST, Project};
use crate::commands::output::say;

/// The name in every template, which keeps each a project that tools can check.
const PLACEHOLDER: &str = "my-extension";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell new no-publish --lang python
  cd no-publish && hookwell test")]
pub(crate) struct Args {
    /// The extension's name, and its new folder's: up to 32 of a-z, 0-9 and -
    name: String,
    /// Its language
    #[arg(long, value_parser = languages::parser())]
    lang: &'static dyn Language,
}

pub(super) fn run(Args { name, lang }: Args) -> Result<()> {
    let template = lang.template();
    let files = carried::folder("guest-sdk/template").chain(carried::folder(&template));
    let files: BTreeMap<_, _> = files.map(|(path, text)| (path, text.replace(PLACEHOLDER, &name))).collect();
    if !files[MANIFEST].parse::<Manifest>().is_ok_and(|manifest| manifest.name() == name) {
        bail!("{name:?} is no name: use up to 32 of a-z, 0-9 and -, and start with a letter");
    }
    ensure!(crate::bundled::find(&name).is_none(), "a bundled extension is called `{name}`; choose another name");
    let taken = || anyhow!("./{name} exists; choose another name, or move it away");
    ensure!(Path::new(&name).symlink_metadata().is_err(), taken());

    // Filled beside its place, so that an interruption leaves no half of a project.
    let staging = tempfile::Builder::new().prefix(".hookwell-").tempdir_in(".").context("cannot write here")?;
    let root = staging.path().canonicalize()?.join(&name);
    files.iter().try_for_each(|(path, text)| carried::refresh(&root.join(path), text))?;
    lang.unpack_sdk(&Project::open(root.clone())?)?;
    fs::rename(root, &name).with_context(|| format!("cannot make ./{name}"))?;

    say!("Made {name}, a guard in {name}/{}. Next:\n", lang.entries()[0])?;
    Ok(say!("  cd {name}\n  hookwell test\n  hookwell add dist/{name}.wasm")?)
}
