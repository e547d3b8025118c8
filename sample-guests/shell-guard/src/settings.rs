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
    pub(crate) git_discard: Action,
    pub(crate) git_stash: Action,
    pub(crate) git_force_push: Action,
    pub(crate) git_delete_branch: Action,
    pub(crate) delete_workspace: Action,
    pub(crate) delete_outside: Action,
    pub(crate) overwrite_disk: Action,
    pub(crate) reset_database: Action,
    pub(crate) delete_data: Action,
    pub(crate) delete_volumes: Action,
    pub(crate) destroy_infrastructure: Action,
    pub(crate) delete_repository: Action,
    pub(crate) rewrite_history: Action,
    pub(crate) run_download: Action,
    pub(crate) interactive_shell: Action,
    pub(crate) unresolved_target: Action,
    pub(crate) unreadable_command: Action,
    pub(crate) allow_paths: Vec<String>,
    pub(crate) protect_paths: Vec<String>,
}
