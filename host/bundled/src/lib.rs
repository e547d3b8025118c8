//! Hookwell's own extensions, built when this crate is.

use hookwell_host::{Component, Error, Extension, Grant};

/// One extension.
pub struct Bundled {
    /// Its name.
    pub name: &'static str,
    sha256: &'static str,
    bytes: &'static [u8],
}

static BUILT: &[Bundled] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// Those that a user can add.
pub static ALL: &[Bundled] = BUILT.split_at(BUILT.len() - 1).0;

/// The one that applies `[[rules]]`. Nobody adds it: it is on when there is a rule.
pub static RULES: &Bundled = &BUILT[BUILT.len() - 1];

/// Those that are on by default. Users get these grants without being asked, so they are spelt out.
pub const DEFAULTS: [(&str, &[Grant]); 3] = [
    ("shell-guard", &[Grant::SeeToolInput, Grant::SeeFileStatus, Grant::Deny]),
    ("path-guard", &[Grant::SeeToolInput, Grant::SeeFileStatus, Grant::SeeSecretNames, Grant::Deny, Grant::SeePrompts]),
    (
        "secrets",
        &[
            Grant::SeeToolInput,
            Grant::SeeToolOutput,
            Grant::SeeFileStatus,
            Grant::SeeSecretNames,
            Grant::Deny,
            Grant::RewriteOutput,
            Grant::RedactSecrets,
        ],
    ),
];

/// The one of this name.
pub fn find(name: &str) -> Option<&'static Bundled> {
    ALL.iter().find(|bundled| bundled.name == name)
}

/// The default guards with their grants, for a `Host` of your own.
pub fn default_guards() -> Result<Vec<Extension>, Error> {
    let found = DEFAULTS.into_iter().filter_map(|(name, grants)| Some((find(name)?, grants)));
    found.map(|(it, grants)| Ok(Extension::new(it.component()?).source("bundled").grants(grants.to_vec()))).collect()
}

impl Bundled {
    /// Its code and its manifest.
    pub fn component(&self) -> Result<Component, Error> {
        Component::embedded(self.bytes, self.sha256)
    }
}
