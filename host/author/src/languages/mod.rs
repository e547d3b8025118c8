//! The languages that `new` and `build` know. Adding one is one module, and a folder in `guest-sdk/`.

mod c;
pub(crate) mod js;
pub(crate) mod python;
mod rust;

use std::pin::Pin;

use anyhow::{Context, Result, bail};

use super::project::Project;
use super::toolchain::Toolchains;

const ALL: &[Language] = &[rust::RUST, python::PYTHON, js::JS, js::TS, c::C];

pub(crate) struct Language {
    /// As `--lang` takes it.
    name: &'static str,
    /// The file, from a project's root, that marks it as in this language.
    pub entry: &'static str,
    /// The folder of the SDK that `new` lays over `guest-sdk/template`.
    pub template: &'static str,
    /// Whether a build with no changes is quick and gives the same bytes. If not, `test` and `dev` skip it
    /// while none of the project's files has changed.
    pub is_incremental: bool,
    /// Puts the SDK into the project's work folder, for editors and compilers. It starts no process.
    pub unpack_sdk: fn(&Project) -> Result<()>,
    /// Installs what is missing, and returns a component. The caller embeds the manifest, and validates it.
    pub compile: for<'a> fn(&'a Project, &'a Toolchains) -> Compiling<'a>,
}

type Compiling<'a> = Pin<Box<dyn Future<Output = Result<Vec<u8>>> + 'a>>;

/// The languages that a project can be started in.
pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|language| language.name)
}

pub(crate) fn named(name: &str) -> Result<&'static Language> {
    ALL.iter().find(|language| language.name == name).context("no such language")
}

pub(crate) fn of(project: &Project) -> Result<&'static Language> {
    let found: Vec<_> = ALL.iter().filter(|language| project.root.join(language.entry).is_file()).collect();
    match found[..] {
        [language] => Ok(language),
        [one, other, ..] => bail!("cannot tell the language, as there is both {} and {}", one.entry, other.entry),
        [] => bail!(
            "cannot tell the language, as {} has none of {}; for another toolchain's component, use `hookwell pack`",
            project.root.display(),
            ALL.iter().map(|language| language.entry).collect::<Vec<_>>().join(", ")
        ),
    }
}
