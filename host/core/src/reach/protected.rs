//! The files that no wildcard grants: credentials, `.git` internals, and agents' and Hookwell's settings.

use std::path::Path;

/// With all that is below them.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    ".git", ".hg", ".jj",
    ".claude", ".claude.json", ".codex", ".gemini", ".mcp.json", ".hookwell", ".hookwell.toml",
    ".aws", ".azure", ".docker", ".gnupg", ".kube", ".password-store", ".ssh", ".terraform.d",
    ".env", ".envrc", ".git-credentials", ".htpasswd", ".netrc", "_netrc", ".npmrc", ".pgpass", ".pypirc",
    ".vault-token", "credentials.json", "credentials.toml", "id_dsa", "id_ecdsa", "id_ed25519", "id_rsa",
    "secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml",
];
const ENDINGS: &[&str] = &[".env", ".jks", ".kdbx", ".key", ".keystore", ".p12", ".pem", ".pfx", ".tfstate", ".tfvars"];
/// Folders of `.config` that hold logins.
const IN_CONFIG: &[&str] = &["gcloud", "gh", "hookwell"];
const TEMPLATES: &[&str] = &["example", "sample", "template", "dist"];

/// Whether a path in a workspace must be named by itself. Case does not count, as on many systems it does not.
pub(crate) fn is_protected(relative: &Path) -> bool {
    let mut parent = String::new();
    relative.iter().any(|part| {
        // Windows drops dots and spaces at the end of a name.
        let name = part.to_string_lossy().trim_end_matches(['.', ' ']).to_lowercase();
        let protected = NAMES.contains(&name.as_str())
            || ENDINGS.iter().any(|ending| name.ends_with(ending))
            || name.strip_prefix(".env.").is_some_and(|rest| !TEMPLATES.contains(&rest))
            || (parent == ".config" && IN_CONFIG.contains(&name.as_str()));
        parent = name;
        protected
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_and_settings_are_protected_at_any_depth() {
        for path in
            [".env", "a/.env.local", ".GIT/config", "sub/.git", "a/tls.pem", ".claude/x/y", ".config/gh/hosts.yml"]
        {
            assert!(is_protected(path.as_ref()), "{path}");
        }
        for path in ["", ".env.example", ".gitignore", ".github/ci.yml", "src/key.rs", "CLAUDE.md", "gh/x"] {
            assert!(!is_protected(path.as_ref()), "{path}");
        }
    }
}
