//! `.hookwell.toml`: the extensions and hooks that a project adds.

use anyhow::Result;
use hookwell_agents::hooks::NativeHook;
use serde::Deserialize;
use toml::Spanned;

use crate::config::{Origin, Tables, known_format};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ProjectFile {
    #[serde(rename = "version", deserialize_with = "known_format")]
    _version: (),
    #[serde(rename = "min-version")]
    _min_version: Option<String>,
    pub extensions: Tables,
    pub hooks: Vec<Spanned<NativeHook>>,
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
    pub(crate) fn parse(origin: Origin) -> Result<Self> {
        const OWN: &str = env!("CARGO_PKG_VERSION");
        if let Some(least) = origin.parse::<Needs>()?.min_version {
            let fault = |cause: String| origin.fault(least.span(), cause);
            let needed = semver::VersionReq::parse(&format!(">={least}"));
            if !needed
                .map_err(|_| fault(format!("`min-version` is a version, such as \"{OWN}\"")))?
                .matches(&OWN.parse()?)
            {
                return Err(fault(format!(
                    "this project needs Hookwell {least} or newer, and this is {OWN}; upgrade it"
                )));
            }
        }
        let file: Self = origin.parse()?;
        Ok(Self { origin, ..file })
    }
}
