//! What a credential's name says about what is in it.

use hookwell_shell::path;
use hookwell_shell::word::is_in;

pub(crate) fn is_env_file(path: &str) -> bool {
    let name = path::name(path).to_ascii_lowercase();
    name.contains(".env") || name.starts_with(".dev.vars") || name == ".flaskenv"
}

/// Most files of these names are plain configuration, so one counts only if it does hold a secret.
pub(crate) fn counts_by_content(path: &str) -> bool {
    let name = path::name(path);
    name.starts_with(".envrc")
        || is_in(name, ".flaskenv .npmrc")
        || name.contains(".tfvars")
        || name.contains(".tfstate")
}

/// Whether its lines are `KEY=value`.
pub(crate) fn has_keys(path: &str) -> bool {
    is_env_file(path) || path.ends_with(".tfvars") || path.ends_with(".aws/credentials")
}

/// Whether its name says that it is for development or tests, and not only for this machine.
pub(crate) fn is_for_sharing(path: &str) -> bool {
    let has = |list| path::name(path).split(['.', '-', '_']).any(|part| is_in(part, list));
    is_env_file(path) && has("development dev test testing ci") && !has("local vars")
}
