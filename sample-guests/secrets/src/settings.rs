//! The settings of `hookwell.toml`, which describes each.

use hookwell_guest::Decision;
use serde::Deserialize;

/// A shorter piece would also be found in keys that nobody meant to allow.
const SHORTEST_PIECE: usize = 8;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Settings {
    pub(crate) print_secret: Rule,
    pub(crate) write_key: Rule,
    pub(crate) write_marker: Rule,
    pub(crate) redact_output: bool,
    pub(crate) extra_prefixes: Vec<String>,
    allow_keys: Vec<String>,
    ignore_kinds: Vec<String>,
}

impl Settings {
    pub(crate) fn allows_key(&self, kind: &str, key: &str) -> bool {
        self.ignore_kinds.iter().any(|ignored| ignored == kind)
            || self.allow_keys.iter().any(|piece| piece.len() >= SHORTEST_PIECE && key.contains(piece))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    Pass,
    Ask,
    Deny,
}

impl Rule {
    pub(crate) fn decide(self, reason: String) -> Decision {
        match self {
            Self::Pass => Decision::Pass,
            Self::Ask => Decision::Ask(reason),
            Self::Deny => Decision::Deny(reason),
        }
    }
}
