Footprint {
    name: "droid",
    programs: "droid",
    folder: ".factory",
    folder_variable: Some("FACTORY_HOME_OVERRIDE"),
    variable_stands_for: "",
    variable_prefixes: &["FACTORY_", "DROID_"],
    logins: &[
        ".factory/auth.v2.file",
        ".factory/auth.v2.key",
        ".factory/auth.encrypted",
        ".factory/mcp-oauth.v2.file",
        ".factory/mcp-oauth.v2.key",
    ],
    settings: &[".factory"],
    facts: &[
        ("options", "--settings= --append-system-prompt= --cwd= --auto= -m|--model= -v|-h|--version|--help"),
        ("errands", "doctor find mcp plugin search update"),
        ("hooks-path", ".factory/settings.json"),
        ("hook-keys", "hooks"),
        ("off-keys", "hooksDisabled allowManagedHooksOnly"),
        ("settings-variables", "FACTORY_ENV FACTORY_RUNTIME_SETTINGS_PATH FACTORY_ORG_MANAGED_SETTINGS_LOCAL_PATH \
                                FACTORY_ORG_MANAGED_SETTINGS_URL"),
    ],
}
