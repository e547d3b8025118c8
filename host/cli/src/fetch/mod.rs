//! Gets an extension from where the user names it: the binary, a file, a registry, an address or a git repository.

mod git;
mod web;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use hookwell_author::{MANIFEST, load_script, newer_source};
use hookwell_bundled as bundled;
use hookwell_host::files::FileError;
use hookwell_host::text::plain;
use hookwell_host::{Component, Contributor, Error, Failure, Grant, Language, Place, Script, Summary};
use hookwell_runtime::{ConfiguredHost, Dirs, Record, SCHEME, Source, step};

use crate::registry::{self, Registry};
use crate::signature;

/// A file from another machine, and what was beside it as its signature.
struct Download {
    name: String,
    bytes: Vec<u8>,
    signature: Option<Vec<u8>>,
}

impl Download {
    fn max_size(name: &str) -> usize {
        Language::of(name).map_or(Component::MAX_SIZE, |_| Script::MAX_SIZE)
    }

    async fn open(self, dirs: &Dirs, source: impl FnOnce(Summary) -> Source) -> Result<Fetched> {
        let component = match Language::of(&self.name) {
            None => Component::from_bytes(self.bytes)?,
            Some(_) => {
                let text = std::str::from_utf8(&self.bytes).context("its script is not UTF-8 text")?;
                load_script(dirs, Script::new(&self.name, text)?).await?
            }
        };
        let source = source(component.summary().clone());
        Fetched::new(component, source).signed(self.signature.as_deref())
    }
}

/// Whether it is fetched from another machine.
pub(crate) fn is_remote(named: &str) -> bool {
    named.starts_with(SCHEME) || named.starts_with(git::SCHEME) || web::is_named(named)
}

/// A component, and the record that would install it with all that it asks for.
pub(crate) struct Fetched {
    pub component: Component,
    pub record: Record,
}

impl Fetched {
    /// `named` is a bundled extension's name, something [remote](is_remote), or a path from `folder`. Any signature
    /// that it has is checked.
    pub(crate) async fn from(dirs: &Dirs, named: &str, folder: &Path) -> Result<Self> {
        Self::get(dirs, named, folder, true).await
    }

    /// The same for one that is not to be installed. An author's file may have changed since they signed it.
    pub(crate) async fn to_try(dirs: &Dirs, named: &str) -> Result<Self> {
        Self::get(dirs, named, "".as_ref(), false).await
    }

    async fn get(dirs: &Dirs, named: &str, folder: &Path, is_strict: bool) -> Result<Self> {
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
            let signature = registry.signature_of(&component).await.context("cannot get its signature")?;
            let fetched = Self::new(component, Source::Oci { reference, digest, component: summary });
            let fetched = fetched.signed(signature.as_deref())?;
            // No signature covers a tag, so a registry could put an old release under a new one.
            if let Some(tag) = registry.tag_other_than(&fetched.component).filter(|_| fetched.record.signer.is_some()) {
                bail!("the tag {tag} has what was signed as version {}", fetched.component.manifest().version);
            }
            return Ok(fetched);
        }
        if web::is_named(named) {
            let (address, download) = web::fetch(named).await?;
            return download.open(dirs, |component| Source::Web { address, component }).await;
        }
        if named.starts_with(git::SCHEME) {
            let place = git::Place::parse(named)?;
            let ((commit, download), git::Place { repository, revision, path }) = (place.fetch().await?, place);
            return download
                .open(dirs, |component| Source::Git { repository, revision, path, commit, component })
                .await;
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
            Error::Read { .. } if named.starts_with("git@") => anyhow!("{}", git::FORM),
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
        // `update` has only the path with its links resolved.
        let beside = signature::beside(&path.canonicalize()?);
        let is_plain = beside.metadata().is_ok_and(|it| it.is_file() && it.len() <= signature::MAX_SIZE as u64);
        let signature = is_plain.then(|| std::fs::read(&beside)).transpose().map_err(FileError::io("read", &beside))?;
        let signature = signature.filter(|it| is_strict || signature::verify(&component, it).is_ok());
        let advice = |error| anyhow!("{error:#}. If it is yours, sign it again or delete {}", beside.display());
        Self::new(component, source).signed(signature.as_deref()).map_err(advice)
    }

    /// Where the system cannot confine, the record has each command with full trust, and consent shows that.
    pub(crate) fn new(component: Component, source: Source) -> Self {
        let (manifest, confines) = (component.manifest(), hookwell_executor::why_not_confining().is_none());
        let grants = manifest.grants.iter().map(if confines { Grant::clone } else { Grant::unconfined }).collect();
        Self { record: Record { name: manifest.name().into(), source, grants, signer: None }, component }
    }

    /// The copy that Hookwell has of an extension, as if it were fetched again.
    pub(crate) fn stored(dirs: &Dirs, record: &Record) -> Result<Self> {
        let Self { component, record: new } = Self::new(record.component(dirs)?, record.source.clone());
        Ok(Self { component, record: Record { signer: record.signer.clone(), ..new } })
    }

    fn signed(mut self, signature: Option<&[u8]>) -> Result<Self> {
        self.record.signer = signature::verify(&self.component, signature.unwrap_or_default())?;
        Ok(self)
    }

    /// Compiles and starts it, with what `configured` has set for it.
    pub(crate) async fn check(&self, configured: &ConfiguredHost) -> Result<()> {
        self.component.manifest().check_new()?;
        let check = async {
            // A script brings no code to compile.
            if self.record.source.summary().is_some_and(|it| it.script().is_none()) {
                crate::compile::compile(&configured.dirs, &configured.config, &self.component).await?;
            }
            configured.check_candidate(&self.record, self.component.clone()).await?;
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
