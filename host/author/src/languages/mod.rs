//! The languages that `new` and `build` know. Adding one is one module, and a folder in `guest-sdk/`.

mod c;
mod js;
mod python;
mod rust;

use anyhow::{Context, Result, bail};
use async_trait::async_trait;

use super::project::Project;
use super::toolchain::Toolchains;

const ALL: &[&dyn Language] = &[&rust::Rust, &python::Python, &js::JS, &js::TS, &c::C];

#[async_trait(?Send)]
pub(crate) trait Language: Sync {
    /// As `--lang` takes it.
    fn name(&self) -> &'static str;

    /// The files, from a project's root, of which any marks it as in this language. `new` names the first.
    fn entries(&self) -> &'static [&'static str];

    /// The folder of the SDK that `new` lays over `guest-sdk/template`.
    fn template(&self) -> String {
        format!("guest-sdk/{}/template", self.name())
    }

    /// Puts the SDK into the project's work folder, for editors and compilers. It starts no process.
    fn unpack_sdk(&self, project: &Project) -> Result<()>;

    /// Whether a build with no changes is quick and gives the same bytes. If not, `test` and `dev` skip it
    /// while none of the project's files has changed.
    fn is_incremental(&self) -> bool {
        false
    }

    /// Installs what is missing, and returns a component. The caller embeds the manifest, and validates it.
    async fn compile(&self, project: &Project, toolchains: &Toolchains) -> Result<Vec<u8>>;
}

/// The languages that a project can be started in.
pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|language| language.name())
}

pub(crate) fn named(name: &str) -> Result<&'static dyn Language> {
    ALL.iter().copied().find(|language| language.name() == name).context("no such language")
}

pub(crate) fn of(project: &Project) -> Result<&'static dyn Language> {
    let entry = |language: &dyn Language| language.entries().iter().find(|entry| project.root.join(entry).is_file());
    let mut found = ALL.iter().filter_map(|&language| Some((language, entry(language)?)));
    match (found.next(), found.next()) {
        (Some((language, _)), None) => Ok(language),
        (Some((_, one)), Some((_, other))) => bail!("cannot tell the language, as there is both {one} and {other}"),
        (None, _) => {
            let entries: Vec<_> = ALL.iter().flat_map(|language| language.entries()).copied().collect();
            bail!(
                "cannot tell the language, as {} has none of {}; for another toolchain's component, use `hookwell pack`",
                project.root.display(),
                entries.join(", ")
            )
        }
    }
}
