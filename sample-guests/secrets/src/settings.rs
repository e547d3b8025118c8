//! The settings of `hookwell.toml`, which describes each.

/// A shorter piece would also be found in keys that nobody meant to allow.
const SHORTEST_PIECE: usize = 8;

guard_host::settings! {
    print_secret, write_key, write_marker;
    redact_output: bool, extra_prefixes: Vec<String>, allow_keys: Vec<String>, ignore_kinds: Vec<String>
}

impl Settings {
    pub(crate) fn allows_key(&self, kind: &str, key: &str) -> bool {
        self.ignore_kinds.iter().any(|ignored| ignored == kind)
            || self.allow_keys.iter().any(|piece| piece.len() >= SHORTEST_PIECE && key.contains(piece))
    }
}
