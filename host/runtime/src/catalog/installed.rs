//! `installed.json`: which extensions the user has, and what they consented to.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hookwell_bundled as bundled;
use hookwell_host::files::{self, Care};
use hookwell_host::{Component, Contributor, EventType, Grant, Summary};
use serde::{Deserialize, Serialize};

use crate::{Dirs, Error, Result, Signer};

/// How a reference in a registry starts.
pub const SCHEME: &str = "oci://";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Installed {
    /// In the order in which they were added.
    pub extensions: Vec<Record>,
    /// The default guards that this user has been given. One that they removed stays removed.
    #[serde(default = "first_defaults")]
    given: Vec<String>,
}

/// The default guards of the releases whose file has no such list.
fn first_defaults() -> Vec<String> {
    vec!["shell-guard".into(), "path-guard".into()]
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub source: Source,
    pub grants: BTreeSet<Grant>,
    /// Whose signature it had when it was fetched. It is checked only then, since the summary pins the same bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signer: Option<Signer>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Source {
    /// It follows the binary, but gets only the grants of the record.
    Bundled,
    /// A copy of this file, which runs only with the summary's SHA-256.
    File { path: PathBuf, component: Summary },
    /// The same for what a registry had at this reference, which was the artifact with this digest.
    Oci { reference: String, digest: String, component: Summary },
    /// The same for what was at this address.
    Web { address: String, component: Summary },
    /// The same for a file of a git repository, as this commit has it. With no revision it follows the default branch.
    Git { repository: String, revision: Option<String>, path: String, commit: String, component: Summary },
}

impl Installed {
    pub fn load(dirs: &Dirs) -> Result<Self> {
        let stored = files::read_stored(&dirs.installed_file(), FORMAT).map_err(|error| match error.is_damage() {
            true => Error::from(error).advise("move that file away, and add your extensions again"),
            false => error.into(),
        });
        let mut installed: Self = stored?.unwrap_or_else(Self::defaults);
        for record in Self::defaults().extensions {
            if !installed.given.contains(&record.name) {
                installed.given.push(record.name.clone());
                installed.extensions.extend(installed.find(&record.name).is_none().then_some(record));
            }
        }
        // An upgrade gives a default guard what a new user's has. `revoke` in the config takes a grant away.
        for record in installed.extensions.iter_mut().filter(|it| matches!(it.source, Source::Bundled)) {
            let defaults = bundled::DEFAULTS.iter().filter(|(name, _)| *name == record.name);
            record.grants.extend(defaults.flat_map(|(_, grants)| grants.iter().cloned()));
        }
        Ok(installed)
    }

    pub(crate) fn defaults() -> Self {
        let record = |(name, grants): (&str, &[Grant])| (name.into(), grants.iter().cloned().collect());
        Self {
            extensions: bundled::DEFAULTS
                .map(record)
                .map(|(name, grants)| Record { name, source: Source::Bundled, grants, signer: None })
                .into(),
            given: bundled::DEFAULTS.map(|(name, _)| name.into()).into(),
        }
    }

    pub fn save(&self, dirs: &Dirs) -> Result<()> {
        Ok(files::write_stored(&dirs.installed_file(), FORMAT, self, Care::Private)?)
    }

    pub fn find(&self, name: &str) -> Option<&Record> {
        self.extensions.iter().find(|record| record.name == name)
    }

    pub fn not_installed(&self, dirs: &Dirs, name: &str) -> String {
        match bundled::find(name) {
            Some(_) => format!("`{name}` is not installed; run {}", dirs.advice(&format!("add {name}"))),
            None if self.extensions.is_empty() => format!("no extension {name:?} is installed, and no other either"),
            None => {
                let names: Vec<_> = self.extensions.iter().map(|record| record.name.as_str()).collect();
                format!("no extension {name:?} is installed; there are: {}", names.join(", "))
            }
        }
    }
}

impl Record {
    pub fn component(&self, dirs: &Dirs) -> Result<Component> {
        Ok(match self.source.summary() {
            None if self.name == bundled::RULES.name => bundled::RULES.component()?,
            None => bundled::find(&self.name).ok_or(Error::NotBundled)?.component()?,
            Some(summary) => Component::stored(dirs.components().join(&summary.file_names()[0]), summary.clone())?,
        })
    }

    pub fn is_default_guard(&self) -> bool {
        matches!(self.source, Source::Bundled) && bundled::DEFAULTS.iter().any(|it| it.0 == self.name)
    }

    /// Whether it is sure to have nothing to do at such an event. Its manifest is not read for this.
    pub fn is_idle_at(&self, event: EventType) -> bool {
        match (self.source.summary(), self.name.as_str()) {
            (Some(summary), _) => are_idle(summary.contributors(), event),
            (None, "shell-guard" | "path-guard") => are_idle(&[Contributor::Guard], event),
            (None, "secrets") => are_idle(&[Contributor::OutputRewriter], event),
            (None, _) => false,
        }
    }

    /// Where it came from, as `hookwell add` takes it.
    pub fn location(&self) -> String {
        match &self.source {
            Source::Bundled => self.name.clone(),
            Source::File { path, .. } => path.to_string_lossy().into(),
            Source::Oci { reference, .. } => format!("{SCHEME}{reference}"),
            Source::Web { address, .. } => address.clone(),
            Source::Git { repository, revision: Some(revision), path, .. } => {
                format!("git+{repository}@{revision}#{path}")
            }
            Source::Git { .. } => self.source.id(),
        }
    }

    /// The same, for a shell.
    pub fn origin(&self) -> String {
        hookwell_host::text::quote(&self.location())
    }

    /// Whether it is bundled, or signed by one of these.
    pub fn is_signed_by(&self, signers: &[Signer]) -> bool {
        matches!(self.source, Source::Bundled) || self.signer.as_ref().is_some_and(|it| signers.contains(it))
    }

    /// Stores the component, which must come before any record that names it.
    pub fn keep_copy(&self, dirs: &Dirs, component: &Component) -> Result<()> {
        let copies = if self.source.summary().is_some() { component.files()? } else { Vec::new() };
        for (path, content) in copies.iter().map(|(name, content)| (dirs.components().join(name), content)) {
            // Scripts share their interpreter, and a running hook may be reading it.
            if !(path.is_file() && std::fs::read(&path).is_ok_and(|there| there == **content)) {
                files::write(&path, content, Care::Private)?;
            }
        }
        Ok(())
    }
}

fn are_idle<'a>(contributors: impl IntoIterator<Item = &'a Contributor>, event: EventType) -> bool {
    contributors.into_iter().all(|it| match event {
        EventType::AfterTool => it.is_guarding() && *it != Contributor::OutputRewriter,
        EventType::Notice(_) => it.is_guarding(),
        _ => false,
    })
}

impl Source {
    /// With the name, this says whose state is whose.
    pub fn id(&self) -> String {
        match self {
            Self::Bundled => "bundled".into(),
            Self::File { path, .. } => format!("file:{}", path.display()),
            // Without the tag, so that state and secrets stay from one version to the next.
            Self::Oci { reference, .. } => {
                let name = reference.split('@').next().unwrap_or_default();
                let untagged =
                    name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(name, |(name, _)| name);
                format!("{SCHEME}{untagged}")
            }
            Self::Web { address, .. } => address.clone(),
            Self::Git { repository, path, .. } => format!("git+{repository}#{path}"),
        }
    }

    /// `None` for a bundled extension.
    pub fn summary(&self) -> Option<&Summary> {
        match self {
            Self::Bundled => None,
            Self::File { component, .. }
            | Self::Oci { component, .. }
            | Self::Web { component, .. }
            | Self::Git { component, .. } => Some(component),
        }
    }

    /// The end of a sentence that tells which artifact was installed.
    pub fn pin(&self) -> String {
        match self {
            Self::Bundled | Self::File { .. } => String::new(),
            Self::Oci { digest, .. } => format!(", pinned to {digest}"),
            Self::Web { component, .. } | Self::Git { component, .. } => {
                format!(", pinned to sha256:{}", component.sha256())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_default_guard_comes_once_and_then_stays_removed() {
        let home = tempfile::tempdir().unwrap();
        let dirs = Dirs::find(Some(home.path().into()), None).unwrap();
        let names = || Installed::load(&dirs).unwrap().extensions.into_iter().map(|it| it.name).collect::<Vec<_>>();
        let first =
            r#"{"version": 1, "extensions": [{"name": "path-guard", "source": {"kind": "bundled"}, "grants": []}]}"#;
        files::write(&dirs.installed_file(), first.as_bytes(), Care::Private).unwrap();
        assert_eq!(names(), ["path-guard", "secrets"]);

        let mut installed = Installed::load(&dirs).unwrap();
        installed.extensions.pop();
        installed.save(&dirs).unwrap();
        assert_eq!(names(), ["path-guard"]);
    }

    #[test]
    fn the_bundled_extensions_that_are_said_to_be_idle_are_those_that_are() {
        for bundled in bundled::ALL {
            let record =
                Record { name: bundled.name.into(), source: Source::Bundled, grants: BTreeSet::new(), signer: None };
            let notice = EventType::Notice(hookwell_host::EventName::Notification);
            for event in [EventType::BeforeTool, EventType::AfterTool, notice] {
                let truth = are_idle(bundled.component().unwrap().contributors(), event);
                assert_eq!(record.is_idle_at(event), truth, "{} at {event:?}", bundled.name);
            }
        }
    }
}
