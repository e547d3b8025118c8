//! The files that no wildcard grants: credentials, `.git` internals, and agents' and Hookwell's settings.

use std::path::Path;

use crate::paths::credentials::{folded, is_likely};

/// With all that is below them.
const SETTINGS: [&str; 6] = [".git", ".hg", ".jj", ".mcp.json", ".hookwell", ".hookwell.toml"];

/// Whether a path in a workspace must be named by itself.
pub(crate) fn is_protected(relative: &Path) -> bool {
    let parts: Vec<_> = relative.iter().map(|part| folded(&part.to_string_lossy())).collect();
    let has = |place: &&str| parts.windows(place.split('/').count()).any(|run| place.split('/').eq(run));
    is_likely(relative) || hookwell_footprints::ALL.iter().flat_map(|agent| agent.settings).chain(&SETTINGS).any(has)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_and_settings_are_protected_at_any_depth() {
        for path in [
            ".env",
            "a/.env.local",
            ".GIT/config",
            "sub/.git",
            "a/tls.pem",
            ".claude/x/y",
            "a/.github/Hooks/x.json",
            ".config/gh/hosts.yml",
            ".dev.vars",
        ] {
            assert!(is_protected(path.as_ref()), "{path}");
        }
        for path in ["", ".env.example", ".gitignore", ".github/ci.yml", "src/key.rs", "CLAUDE.md", "gh/x"] {
            assert!(!is_protected(path.as_ref()), "{path}");
        }
    }
}
