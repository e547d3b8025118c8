//! What Codex remembers of each hook that the user has reviewed. It knows a hook by its file and position.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::setup::Folders;

/// One `[hooks.state."FILE:event_name:GROUP:INDEX"]` of the user's `config.toml`.
pub(crate) struct HookState {
    position: String,
    pub enabled: bool,
    trusted_hash: Option<String>,
}

impl HookState {
    pub(crate) fn is_for(&self, event: &str, group: usize, index: usize) -> bool {
        self.position.replace('_', "") == format!("{}:{group}:{index}", event.to_lowercase())
    }

    /// Whether the user has reviewed this very handler, in a group with no matcher.
    pub(crate) fn trusts(&self, handler: &Value) -> bool {
        let event = self.position.split(':').next().unwrap_or_default();
        let (command, timeout) = (&handler["command"], &handler["timeout"]);
        // Codex hashes this form, with the keys in order.
        let hooks = [json!({"async": false, "command": command, "timeout": timeout, "type": "command"})];
        let reviewed = json!({"event_name": event, "hooks": hooks}).to_string();
        self.trusted_hash == Some(format!("sha256:{:x}", Sha256::digest(reviewed)))
    }
}

/// The states of the hooks in `file`.
pub(crate) fn hook_states(folders: &Folders, file: &Path) -> Vec<HookState> {
    let config = std::fs::read_to_string(folders.of(crate::Agent::Codex).join("config.toml")).unwrap_or_default();
    let config: toml::Table = config.parse().unwrap_or_default();
    let states = config.get("hooks").and_then(|hooks| hooks.get("state")?.as_table());
    let spellings = [file.to_owned(), file.canonicalize().unwrap_or_default()].map(|it| format!("{}:", it.display()));
    let read = |(key, state): (&String, &toml::Value)| {
        let position = spellings.iter().find_map(|prefix| key.strip_prefix(prefix))?.into();
        let enabled = state.get("enabled").and_then(toml::Value::as_bool) != Some(false);
        let trusted_hash = state.get("trusted_hash").and_then(toml::Value::as_str).map(Into::into);
        Some(HookState { position, enabled, trusted_hash })
    };
    states.into_iter().flatten().filter_map(read).collect()
}
