Footprint {
    name: "qwen",
    programs: "qwen qwen-code",
    folder: ".qwen",
    folder_variable: Some("QWEN_HOME"),
    variable_stands_for: ".qwen",
    variable_prefixes: &["QWEN_"],
    logins: &[".qwen/oauth_creds.json", ".qwen/mcp-oauth-tokens.json"],
    settings: &[".qwen"],
    facts: &[
        ("npm-scope", "@qwen-code/"),
        ("options", "--bare|--safe-mode|--no-hooks -s|--sandbox -m|--model= -p|--prompt= -i= -e= -o= -r= -a|--all \
                     -v|-h|--version|--help"),
        ("errands", "auth extensions hooks mcp sessions update"),
        ("hooks-path", ".qwen/settings.json"),
        ("hook-keys", "hooks"),
        ("off-keys", "disableAllHooks"),
        ("off-variables", "QWEN_CODE_SIMPLE QWEN_CODE_SAFE_MODE"),
        ("settings-variables", "QWEN_CODE_SYSTEM_SETTINGS_PATH QWEN_CODE_SYSTEM_DEFAULTS_PATH \
                                QWEN_CODE_TRUSTED_FOLDERS_PATH"),
    ],
}
