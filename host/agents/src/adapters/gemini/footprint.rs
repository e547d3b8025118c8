Footprint {
    name: "gemini",
    programs: "gemini gemini-cli",
    folder: ".gemini",
    folder_variable: Some("GEMINI_CLI_HOME"),
    variable_stands_for: "",
    variable_prefixes: &["GEMINI_"],
    logins: &[".gemini/oauth_creds.json"],
    settings: &[".gemini"],
    facts: &[
        ("npm-scope", "@google/"),
        // Its sandbox is a container, which gets settings without hooks.
        ("options", "-s|--sandbox --scope= -t|--transport= -e|--env= -H|--header= -m|--model= -p|--prompt= -i= \
                     -a|--all -v|-h|--version|--help"),
        ("errands", "extension extensions hook hooks mcp skill skills"),
        ("hooks-path", ".gemini/settings.json"),
        ("hook-keys", "hooks hooksConfig"),
        ("off-variables", "GEMINI_SANDBOX GEMINI_RESTRICTED_MODE"),
        ("on-variables", "GEMINI_CLI_TRUST_WORKSPACE"),
        ("settings-variables", "GEMINI_CLI_SYSTEM_SETTINGS_PATH GEMINI_CLI_SYSTEM_DEFAULTS_PATH \
                                GEMINI_CLI_TRUSTED_FOLDERS_PATH"),
    ],
}
