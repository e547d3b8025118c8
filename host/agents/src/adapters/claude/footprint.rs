Footprint {
    name: "claude",
    programs: "claude claude-code",
    folder: ".claude",
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    variable_stands_for: ".claude",
    variable_prefixes: &["CLAUDE_"],
    logins: &[".claude/.credentials.json"],
    settings: &[".claude", ".claude.json"],
    facts: &[
        ("npm-scope", "@anthropic-ai/"),
        ("options", "--managed-settings|--settings= --setting-sources= --bare|--safe-mode|--restricted|--no-hooks \
                     -s|--scope= -t|--transport= -e|--env= -H|--header= --model= -n|--name= --system-prompt= \
                     --append-system-prompt= -a|--all -v|-h|--version|--help"),
        ("errands", "auth config doctor install mcp plugin plugins setup-token update upgrade"),
        ("hooks-path", ".claude/settings.json"),
        ("hook-keys", "hooks"),
        ("off-keys", "disableAllHooks allowManagedHooksOnly"),
        ("off-variables", "CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_CODE_RESTRICTED \
                           CLAUDE_CODE_PERSONAL_HOOKS_OFF CLAUDE_CODE_RESTRICT_PERSONAL_CONFIG"),
        ("settings-variables", "CLAUDE_CODE_MANAGED_SETTINGS_PATH CLAUDE_CODE_REMOTE_SETTINGS_PATH"),
        ("branch-folders", "claude"),
        ("traits", "searches-for-names"),
    ],
}
