//! `hookwell new`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookwell_host::Manifest;

use super::project::{MANIFEST, Project};
use super::{languages, sdks};

/// The name in every template, which keeps each a project that tools can check.
const PLACEHOLDER: &str = "my-extension";

/// Makes a project in a new folder of this name, and returns the path of its guard from there.
pub fn create(name: &str, language: &str) -> Result<&'static str> {
    let lang = languages::named(language)?;
    let files = sdks::folder("guest-sdk/template").chain(sdks::folder(lang.template));
    let files: BTreeMap<_, _> = files.map(|(path, text)| (path, text.replace(PLACEHOLDER, name))).collect();
    if !files[MANIFEST].parse::<Manifest>().is_ok_and(|manifest| manifest.name() == name) {
        bail!("{name:?} is no name: use up to 32 of a-z, 0-9 and -, and start with a letter");
    }
    ensure!(hookwell_bundled::find(name).is_none(), "a bundled extension is called `{name}`; choose another name");
    let taken = || anyhow!("./{name} exists; choose another name, or move it away");
    ensure!(Path::new(name).symlink_metadata().is_err(), taken());

    // Filled beside its place, so that an interruption leaves no half of a project.
    let staging = tempfile::Builder::new().prefix(".hookwell-").tempdir_in(".").context("cannot write here")?;
    let root = staging.path().canonicalize()?.join(name);
    files.iter().try_for_each(|(path, text)| sdks::refresh(&root.join(path), text))?;
    (lang.unpack_sdk)(&Project::open(root.clone())?)?;
    fs::rename(root, name).with_context(|| format!("cannot make ./{name}"))?;
    Ok(lang.entry)
}
