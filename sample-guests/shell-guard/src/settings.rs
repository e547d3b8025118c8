//! The settings of `hookwell.toml`, which also holds their defaults.

guard_host::settings! {
    git_discard, git_stash, git_force_push, git_delete_branch, delete_workspace, delete_outside, overwrite_disk,
    reset_database, delete_data, delete_volumes, destroy_infrastructure, delete_repository, rewrite_history,
    run_download, interactive_shell, unresolved_target, unreadable_command;
    allow_paths: Vec<String>, protect_paths: Vec<String>
}
