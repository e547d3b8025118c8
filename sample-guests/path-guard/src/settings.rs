//! The settings of `hookwell.toml`, which also holds their defaults.

use serde::Deserialize;

/// What a rule does when it applies, from the mildest.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Action {
    Pass,
    Ask,
    Deny,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Settings {
    pub(crate) read_credentials: Action,
    pub(crate) write_credentials: Action,
    pub(crate) change_hooks: Action,
    pub(crate) hookwell_commands: Action,
    pub(crate) allow_paths: Vec<String>,
    pub(crate) secret_paths: Vec<String>,
    pub(crate) read_only_paths: Vec<String>,
}
