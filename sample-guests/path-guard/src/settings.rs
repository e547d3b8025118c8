//! The settings of `hookwell.toml`, which also holds their defaults.

guard_host::settings! {
    read_credentials, write_credentials, change_hooks, hookwell_commands;
    allow_paths: Vec<String>, secret_paths: Vec<String>, read_only_paths: Vec<String>
}
