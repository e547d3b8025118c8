//! The administrator's policy. It is applied by a host of its own, beside the user's, so whatever a user or a project
//! sets can only add to it.

mod apply;

use std::path::{Path, PathBuf};

pub(crate) use apply::apply;
pub use apply::{Occasion, dry_run};
use hookwell_bundled as bundled;
use hookwell_host::files::{self, FileError};
use hookwell_host::{Component, Contributor, Extension, Host, Limits};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::catalog::installed::{Record, Source};
use crate::config::{ExtensionConfig, Mode, Origin, Rule, RuleConfig, Signer, Tables, known_format};
use crate::{Dirs, Error, Result};

/// No flag or variable names another.
pub const FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/Hookwell" } else { "/etc/hookwell" };
/// What an allowance knows it by. No extension can have this name.
pub(crate) const NAME: &str = "the managed policy";
/// It has no state, so nothing else could work.
const GUARDING: [Contributor; 3] = [Contributor::Guard, Contributor::PromptGuard, Contributor::OutputRewriter];

/// The machine's `policy.toml`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    /// The file's format.
    #[serde(rename = "version", deserialize_with = "known_format")]
    #[schemars(with = "u32", extend("default" = 1, "const" = 1))]
    _version: (),
    /// Where users' extensions may come from, besides the bundled ones. Default: anywhere.
    #[schemars(with = "Option<Vec<String>>")]
    allowed_sources: Option<Vec<Spanned<String>>>,
    /// The SSH public keys of which one must have signed each of those. Default: none is needed.
    #[schemars(with = "Option<Vec<String>>")]
    allowed_signers: Option<Vec<Signer>>,
    /// The ways in which users may get past this policy.
    users_may: Vec<Way>,
    /// The guards that run for everyone, by name.
    #[schemars(with = "std::collections::BTreeMap<String, ExtensionConfig>")]
    pub extensions: Tables,
    /// Calls to deny or to ask about.
    #[serde(rename = "rules")]
    #[schemars(with = "Vec<RuleConfig>")]
    listed_rules: Vec<Spanned<RuleConfig>>,
    #[serde(skip)]
    pub rules: Vec<Rule>,
    #[serde(skip)]
    pub origin: Origin,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Way {
    Allow,
    Disable,
    Pause,
    Shadow,
}

/// Fails unless only root can change a file, or put another in its place.
pub fn require_roots(path: &Path) -> Result<()> {
    #[cfg(unix)]
    for part in path.canonicalize().map_err(FileError::io("find", path))?.ancestors().chain(path.ancestors()) {
        use std::os::unix::fs::MetadataExt;
        let found = part.metadata().map_err(FileError::io("read", part))?;
        // In a sticky folder, nobody can replace what root owns.
        let is_open = found.mode() & 0o022 != 0 && !(found.is_dir() && found.mode() & 0o1000 != 0 && part != path);
        if found.uid() != 0 || is_open {
            return Err(Error::NotRoots { path: path.into(), part: part.into() });
        }
    }
    Ok(())
}

/// The user picks where the agent starts and what is a repository, so a relative path counts below any folder.
fn anywhere(entry: &str) -> String {
    let (sign, path) = entry.strip_prefix('!').map_or(("", entry), |rest| ("!", rest));
    if path.starts_with(['/', '~', '$']) {
        entry.into()
    } else {
        format!("{sign}/**/{}", path.trim_start_matches("./"))
    }
}

impl Policy {
    pub(crate) fn lets_users(&self, way: Way) -> bool {
        self.users_may.contains(&way)
    }

    pub fn path() -> PathBuf {
        Path::new(FOLDER).join("policy.toml")
    }

    /// Its own folders, which only root can write.
    pub fn dirs() -> Result<Dirs> {
        Dirs::find(Some(FOLDER.into()), None)
    }

    /// `None` if the machine has none.
    pub fn load() -> Result<Option<Self>> {
        let path = Self::path();
        let Some(text) = files::read_text(&path)? else { return Ok(None) };
        require_roots(&path)?;
        Self::parse(Origin { path, text }).map(Some)
    }

    fn parse(origin: Origin) -> Result<Self> {
        let policy: Self = origin.parse()?;
        let mut rules = origin.rules(&policy.listed_rules)?;
        let paths = rules.iter_mut().filter_map(|rule| rule.setting.get_mut("paths")?.as_array_mut());
        paths.flatten().for_each(|path| *path = anywhere(path.as_str().unwrap_or_default()).into());
        if let Some(rule) = rules.iter().find(|rule| rule.action == "approve") {
            return Err(origin.fault(rule.span.clone(), "a managed rule denies or asks; approving is for each user"));
        }
        let starts = ["/", crate::SCHEME, "https://", "git+"];
        let is_wrong = |it: &&Spanned<String>| !starts.iter().any(|start| it.get_ref().starts_with(start));
        if let Some(source) = policy.allowed_sources.iter().flatten().find(is_wrong) {
            let cause = "a source is an absolute folder, or as oci://HOST/NAMESPACE, https://HOST/PATH or git+URL";
            return Err(origin.fault(source.span(), cause));
        }
        origin.verify_tables(&policy.extensions, false)?;
        Ok(Self { rules, origin, ..policy })
    }

    /// Fails if a user's extension comes from a source or a signer that is not allowed.
    pub fn admit(&self, record: &Record) -> Result<()> {
        if !self.allowed_signers.as_deref().is_none_or(|signers| record.is_signed_by(signers)) {
            return Err(Error::SignerRefused(self.origin.path.clone()));
        }
        let (Some(allowed), false) = (&self.allowed_sources, matches!(record.source, Source::Bundled)) else {
            return Ok(());
        };
        let id = record.source.id();
        let has = |start: &Spanned<String>| {
            let rest = id.trim_start_matches("file:").strip_prefix(start.get_ref().trim_end_matches(['/', '*']));
            rest.is_some_and(|rest| {
                rest.is_empty() || rest.starts_with('/') || (id.starts_with("git+") && rest.starts_with('#'))
            })
        };
        let listed = || allowed.iter().map(|it| format!(", {it}")).collect();
        allowed
            .iter()
            .any(has)
            .then_some(())
            .ok_or_else(|| Error::SourceRefused { source_id: record.location(), allowed: listed() })
    }

    /// Adds its rules and its guards to a host, but for those that `is_off` names. No code is loaded yet.
    fn fill(&self, host: &Host, is_off: impl Fn(&str) -> bool) -> Result<()> {
        self.all(is_off)?
            .into_iter()
            .try_for_each(|(name, extension)| host.add_lazily(extension).map_err(|it| self.blame(name, it)))
    }

    fn all(&self, is_off: impl Fn(&str) -> bool) -> Result<Vec<(&str, Extension)>> {
        let mut all = Vec::new();
        if !self.rules.is_empty() && !is_off(bundled::RULES.name) {
            let rules: Vec<_> = self.rules.iter().map(|rule| rule.setting.clone()).collect();
            let extension = Extension::new(bundled::RULES.component()?).grant_wanted().setting("own", rules);
            all.push((bundled::RULES.name, extension, self.extensions.get(bundled::RULES.name)));
        }
        for (name, table) in self.extensions.iter().filter(|it| it.0.get_ref() != bundled::RULES.name) {
            let component = Self::component(name.get_ref(), table).map_err(|it| self.origin.fault(name.span(), it))?;
            all.extend(
                (!is_off(name.get_ref()))
                    .then(|| (name.get_ref().as_str(), Extension::new(component).grant_wanted(), Some(table))),
            );
        }
        all.retain(|(.., table)| table.is_none_or(|it| it.enabled != Some(false)));
        let laid = |(name, extension, table): (_, _, Option<&ExtensionConfig>)| {
            let (mut limits, is_shadow) = (Limits::default(), table.is_some_and(|it| it.mode == Some(Mode::Shadow)));
            (
                name,
                table
                    .into_iter()
                    .fold(extension, |it, table| table.apply(it, &mut limits))
                    .limits(limits)
                    .shadow(is_shadow),
            )
        };
        Ok(all.into_iter().map(laid).collect())
    }

    fn component(name: &str, table: &ExtensionConfig) -> Result<Component, String> {
        let source = table.source.as_ref().map_or(name, |it| it.get_ref());
        let component = match bundled::find(source) {
            Some(bundled) => bundled.component().map_err(Error::from),
            None if source.starts_with('/') => {
                require_roots(source.as_ref()).and_then(|()| Ok(Component::from_file(source)?))
            }
            None => {
                return Err(format!(
                    "{name} is not bundled, so it needs the absolute path of a component as its `source`"
                ));
            }
        };
        let component = component.map_err(|error| error.to_string())?;
        let pin = table.sha256.as_ref().map(|it| it.get_ref().trim_start_matches("sha256:"));
        match component.contributors().iter().find(|it| !GUARDING.contains(it)) {
            Some(other) => {
                Err(format!("{name} has the gate `{other}`, and only guards and output rewriters can be required"))
            }
            None if component.manifest().name() != name => {
                Err(format!("its source is named {}", component.manifest().name()))
            }
            None if pin.is_some_and(|pin| !pin.eq_ignore_ascii_case(component.summary().sha256())) => {
                Err(format!("{source} has the SHA-256 {}", component.summary().sha256()))
            }
            None => Ok(component),
        }
    }

    fn blame(&self, name: &str, error: hookwell_host::Error) -> Error {
        self.extensions.get(name).and_then(|table| table.blame(&self.origin, name, &error)).unwrap_or(error.into())
    }

    /// Starts each of its extensions in an empty host, which compiles them, and tries its rules' examples.
    pub async fn check(&self, host: &Host) -> Result<()> {
        for (name, extension) in self.all(|_| false)? {
            host.add(extension).await.map_err(|error| self.blame(name, error))?;
        }
        crate::examples::check(host, &self.rules, &self.origin, &std::env::current_dir()?).await
    }
}
