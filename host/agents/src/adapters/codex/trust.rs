//! What Codex remembers of each hook that the user has reviewed: `[hooks.state."FILE:event_name:GROUP:INDEX"]`.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::adapter::Skip;

/// A handler counts as reviewed only in a group with no matcher.
pub(super) fn skips(
    config: &Path,
    file: &Path,
    (event, group, index): (&str, usize, usize),
    handler: &Value,
) -> Option<Skip> {
    let words = event.chars().flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
    let (event, config) = (words.skip(1).collect::<String>(), crate::json::settings(config));
    let key = |file: &Path| format!("{}:{event}:{group}:{index}", file.display());
    let state = [key(file), key(&file.canonicalize().unwrap_or_default())].map(|key| &config["hooks"]["state"][key]);
    // Codex hashes this form, with the keys in order.
    let hooks =
        [json!({"async": false, "command": handler["command"], "timeout": handler["timeout"], "type": "command"})];
    let hash = format!("sha256:{:x}", Sha256::digest(json!({"event_name": event, "hooks": hooks}).to_string()));
    match state.into_iter().find(|state| !state.is_null()) {
        Some(state) if state["enabled"] == false => Some(Skip::TurnedOff("Turn it on with /hooks in Codex.")),
        Some(state) if state["trusted_hash"] == hash => None,
        _ => Some(Skip::NotTrusted(
            "Start `codex`, and on the screen \"Hooks need review\" choose \"Trust all and continue\".",
        )),
    }
}
