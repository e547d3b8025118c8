//! Gets a component from where the user names it: the binary, a file or a registry.

use std::path::Path;

use anyhow::{Result, anyhow};
use hookwell_host::{Component, Error};

use crate::author::progress::step;
use crate::bundled;
use crate::embedded::Embedded;
use crate::installed::{Record, Source};
use crate::registry::{self, Registry};

/// A component, and the record that would install it with all that it asks for.
pub(crate) struct Fetched {
    pub component: Component,
    pub record: Record,
}

impl Fetched {
    /// `named` is a bundled extension's name, an `oci://` reference, or a path from `folder`.
    pub(crate) async fn from(named: &str, folder: &Path) -> Result<Self> {
        if let Some(bundled) = bundled::find(named) {
            return Ok(Self::new(bundled.component()?, Source::Bundled));
        }
        if named.starts_with(registry::SCHEME) {
            let registry = Registry::open(registry::parse(named)?).await?;
            let (component, digest) = registry.pull().await?;
            let (reference, summary) = (registry.reference.whole(), component.summary().clone());
            return Ok(Self::new(component, Source::Oci { reference, digest, component: summary }));
        }
        let path = folder.join(named);
        let component = Component::from_file(&path).map_err(|error| match error {
            Error::Read { cause, .. } if cause.kind() == std::io::ErrorKind::NotFound => {
                let names: Vec<_> = bundled::ALL.iter().map(|bundled| bundled.name).collect();
                anyhow!("there is no such file, and the bundled extensions are: {}", names.join(", "))
            }
            error => error.into(),
        })?;
        let source = Source::File { path: path.canonicalize()?, component: component.summary().clone() };
        Ok(Self::new(component, source))
    }

    pub(crate) fn new(component: Component, source: Source) -> Self {
        let manifest = component.manifest();
        Self { record: Record { name: manifest.name().into(), source, grants: manifest.grants.clone() }, component }
    }

    /// Compiles and starts it, with what `embedded` has set for it.
    pub(crate) async fn check(&self, embedded: &Embedded) -> Result<()> {
        let check = async {
            if self.record.source.summary().is_some() {
                crate::vet::compile(&embedded.dirs, &embedded.config, &self.component).await?;
            }
            embedded.check(&self.record, self.component.clone()).await
        };
        step(&format!("Compiling {}", self.record.name), check).await
    }
}
