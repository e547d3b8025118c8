//! Gets an extension from where the user names it: the binary, a file or a registry.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use hookwell_author::{MANIFEST, load_script, newer_source};
use hookwell_bundled as bundled;
use hookwell_host::text::plain;
use hookwell_host::{Component, Contributor, Error, Failure, Language, Place, Script};
use hookwell_runtime::{ConfiguredHost, Dirs, Record, SCHEME, Source, step};

use crate::registry::{self, Registry};

/// A component, and the record that would install it with all that it asks for.
pub(crate) struct Fetched {
    pub component: Component,
    pub record: Record,
}

impl Fetched {
    /// `named` is a bundled extension's name, an `oci://` reference, or a path from `folder`.
    pub(crate) async fn from(dirs: &Dirs, named: &str, folder: &Path) -> Result<Self> {
        if let Some(bundled) = bundled::find(named) {
            return Ok(Self::new(bundled.component()?, Source::Bundled));
        }
        if named.starts_with(SCHEME) {
            let mut registry = Registry::open(registry::parse(named)?, "pull").await?;
            // With no tag in its record, `update` finds the newest version again.
            let mut reference = registry.reference.whole();
            if !registry::names_version(named) {
                registry.choose_newest().await;
                reference = format!("{}/{}", registry.reference.registry(), registry.reference.repository());
            }
            let (component, digest) = registry.pull(dirs).await?;
            let summary = component.summary().clone();
            return Ok(Self::new(component, Source::Oci { reference, digest, component: summary }));
        }
        let path = folder.join(named);
        let in_dist = path.parent().filter(|it| it.ends_with("dist")).and_then(Path::parent);
        let sources = in_dist.filter(|it| it.join(MANIFEST).exists());
        if path.is_dir() {
            bail!("it is a folder; name the component that `hookwell build` makes, dist/NAME.wasm");
        }
        let explain = |error| match error {
            Error::Read { cause, .. } if cause.kind() != std::io::ErrorKind::NotFound => {
                anyhow!("cannot read {}: {cause}", path.display())
            }
            Error::Read { .. } if sources.is_some() => anyhow!("there is no file {named} yet; run `hookwell build`"),
            Error::Read { .. } if named.contains(['.', '/']) => anyhow!("there is no file {named}"),
            Error::Read { .. } => {
                let names: Vec<_> = bundled::ALL.iter().map(|bundled| bundled.name).collect();
                anyhow!("there is no such file, and the bundled extensions are: {}", names.join(", "))
            }
            error => error.into(),
        };
        let component = match Language::of(&path) {
            Some(_) => load_script(dirs, Script::from_file(&path).map_err(explain)?).await?,
            None => Component::from_file(&path).map_err(explain)?,
        };
        if let Some(newer) = sources.and_then(|root| newer_source(root, &path)) {
            let (newer, named) = (newer.to_string_lossy(), plain(named));
            eprintln!("note: {} is newer than {named}. `hookwell build` makes that again.", plain(&newer));
        }
        let source = Source::File { path: path.canonicalize()?, component: component.summary().clone() };
        Ok(Self::new(component, source))
    }

    pub(crate) fn new(component: Component, source: Source) -> Self {
        let manifest = component.manifest();
        Self { record: Record { name: manifest.name().into(), source, grants: manifest.grants.clone() }, component }
    }

    /// Compiles and starts it, with what `configured` has set for it.
    pub(crate) async fn check(&self, configured: &ConfiguredHost) -> Result<()> {
        self.component.manifest().check_new()?;
        let check = async {
            // A script brings no code to compile.
            if self.record.source.summary().is_some_and(|it| it.script().is_none()) {
                crate::compile::compile(&configured.dirs, &configured.config, &self.component).await?;
            }
            configured.check(&self.record, self.component.clone()).await?;
            self.check_tools(configured).await
        };
        match self.component.summary().script() {
            Some(_) => check.await,
            None => step(&format!("Compiling {}", self.record.name), check).await,
        }
    }

    /// An extension with one wrong tool offers none, and no agent would say why.
    async fn check_tools(&self, configured: &ConfiguredHost) -> Result<()> {
        if !self.component.contributors().contains(&Contributor::Tools) {
            return Ok(());
        }
        let gates = configured.gates(Place::new("."));
        gates.tools().await;
        let mut reports = gates.take_recorded().0.into_iter().filter(|it| it.extension == self.record.name);
        match reports.find_map(|report| report.failure) {
            Some(Failure::BadResult(cause)) => bail!("its tools cannot be offered: {}", plain(&cause)),
            _ => Ok(()),
        }
    }
}
