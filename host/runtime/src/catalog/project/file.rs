//! `.hookwell.toml`: the rules, checks, extensions and hooks that a project adds.

use hookwell_agents::hooks::NativeHook;
use serde::Deserialize;
use toml::Spanned;

use crate::Result;
use crate::config::{Check, Origin, Rule, RuleConfig, Signer, Tables, known_format};

/// A project's `.hookwell.toml`.
#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ProjectFile {
    /// The file's format.
    #[serde(rename = "version", deserialize_with = "known_format")]
    #[schemars(with = "u32", extend("default" = 1, "const" = 1))]
    _version: (),
    /// The oldest Hookwell that can use this file.
    #[serde(rename = "min-version")]
    _min_version: Option<String>,
    /// The SSH public keys of which one must have signed each of its extensions, but for the bundled ones.
    #[schemars(with = "Option<Vec<String>>")]
    pub allowed_signers: Option<Vec<Signer>>,
    /// The extensions that the project adds, by name.
    #[schemars(with = "std::collections::BTreeMap<String, crate::config::ExtensionConfig>")]
    pub extensions: Tables,
    /// The native hooks that it adds.
    #[schemars(with = "Vec<NativeHook>")]
    pub hooks: Vec<Spanned<NativeHook>>,
    /// Calls to deny, to ask about or to approve.
    #[serde(rename = "rules")]
    #[schemars(with = "Vec<RuleConfig>")]
    listed_rules: Vec<Spanned<RuleConfig>>,
    /// Commands to run after an edit or before a stop.
    #[schemars(with = "Vec<Check>")]
    pub checks: Vec<Spanned<Check>>,
    #[serde(skip)]
    pub rules: Vec<Rule>,
    #[serde(skip)]
    pub origin: Origin,
}

/// Read by itself, since a file for a newer Hookwell may have keys that this one does not know.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Needs {
    min_version: Option<Spanned<String>>,
}

impl ProjectFile {
    pub fn parse(origin: Origin) -> Result<Self> {
        const OWN: &str = env!("CARGO_PKG_VERSION");
        if let Some(least) = origin.parse::<Needs>()?.min_version {
            let fault = |cause: String| origin.fault(least.span(), cause);
            let needed = semver::VersionReq::parse(&format!(">={least}"));
            let needed = needed.map_err(|_| fault(format!("`min-version` is a version, such as \"{OWN}\"")))?;
            if !OWN.parse().is_ok_and(|own| needed.matches(&own)) {
                let cause = format!("this project needs Hookwell {least} or newer, and this is {OWN}; upgrade it");
                return Err(fault(cause));
            }
        }
        let file: Self = origin.parse()?;
        origin.verify_checks(&file.checks)?;
        origin.verify_tables(&file.extensions, true)?;
        Ok(Self { rules: origin.rules(&file.listed_rules)?, origin, ..file })
    }

    /// Whether it has a hook or a check that is to be confined.
    pub fn confines(&self) -> bool {
        self.hooks.iter().any(|it| it.get_ref().confine.is_some())
            || self.checks.iter().any(|it| it.get_ref().confinement().is_some())
    }

    pub(super) fn unconfine(&mut self) {
        self.hooks.iter_mut().for_each(|it| it.get_mut().unconfine());
        self.checks.iter_mut().for_each(|it| it.get_mut().unconfine());
    }
}
