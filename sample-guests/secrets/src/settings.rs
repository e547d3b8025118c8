//! The settings of `hookwell.toml`, which describes each.

use std::path::Path;

use hookwell_guest::Decision;
use hookwell_guest::call::Place;
use serde::Deserialize;

/// A shorter piece would also be found in keys that nobody meant to allow.
const SHORTEST_PIECE: usize = 8;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Settings {
    pub(crate) write_key: Rule,
    pub(crate) write_marker: Rule,
    pub(crate) redact_output: bool,
    pub(crate) extra_prefixes: Vec<String>,
    allow_paths: Vec<String>,
    allow_keys: Vec<String>,
    ignore_kinds: Vec<String>,
}

impl Settings {
    pub(crate) fn allows_key(&self, kind: &str, key: &str) -> bool {
        self.ignore_kinds.iter().any(|ignored| ignored == kind)
            || self.allow_keys.iter().any(|piece| piece.len() >= SHORTEST_PIECE && key.contains(piece))
    }

    pub(crate) fn allows_path(&self, path: &str, place: &Place) -> bool {
        // The folders' own names are no globs.
        let below = |folder| shell_walk::path::below(path, folder);
        self.allow_paths.iter().any(|setting| {
            let (subject, glob) = match setting.strip_prefix("~/") {
                Some(glob) => (place.home.as_deref().and_then(below), glob),
                None if setting.starts_with('/') => (Some(path), setting.as_str()),
                None => (below(&place.workspace), setting.trim_start_matches("./")),
            };
            let folders = subject.into_iter().flat_map(|subject| Path::new(subject).ancestors());
            folders
                .filter_map(Path::to_str)
                .any(|it| !it.is_empty() && fast_glob::glob_match(glob.trim_end_matches('/'), it))
        })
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
