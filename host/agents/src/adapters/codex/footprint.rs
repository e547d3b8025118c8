Footprint {
    name: "codex",
    programs: "codex",
    folder: ".codex",
    folder_variable: Some("CODEX_HOME"),
    variable_stands_for: ".codex",
    variable_prefixes: &["CODEX_"],
    logins: &[".codex/auth.json"],
    settings: &[".codex"],
    facts: &[
        ("npm-scope", "@openai/"),
        // It runs only the hooks that the user's config says were reviewed.
        ("options", "-c|--config= --disable= --enable= --env= --url= -p|--profile= -m|--model= -C|--cd= -s= -a= -o= \
                     --ignore-user-config|--no-hooks --dangerously-bypass-hook-trust|--keep-hooks --all \
                     -V|-h|--version|--help"),
        ("errands", "completion doctor features help login logout mcp plugin update"),
        ("hooks-path", ".codex/hooks.json"),
        ("hook-features", "hooks codex_hooks"),
        ("hook-keys", "hooks.state"),
        ("off-keys", "allow_managed_hooks_only"),
        ("branch-folders", "codex"),
        ("traits", "feeds-commands waits-silently approval-lifts-sandbox"),
    ],
}
