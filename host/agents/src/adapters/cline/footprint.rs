Footprint {
    name: "cline",
    programs: "cline",
    folder: ".cline",
    folder_variable: Some("CLINE_DIR"),
    variable_stands_for: ".cline",
    variable_prefixes: &["CLINE_"],
    logins: &[".cline/data/settings/providers.json", ".cline/data/connectors/settings.json"],
    settings: &[".cline", ".clinerules/hooks"],
    facts: &[
        ("options", "--config|--no-hooks -c|--cwd= --id= -P|--provider= -k|--key= -m|--model= -s|--system= \
                     -t|--timeout= --auto-approve= --data-dir= -V|-h|--version|--help"),
        ("errands", "auth config doctor history mcp plugin skill update version"),
        ("hooks-path", ".cline/plugins/hookwell.js"),
        ("hook-keys", "disabledPlugins"),
        ("settings-variables", "CLINE_GLOBAL_SETTINGS_PATH CLINE_PLUGIN_MODE CLINE_PLUGIN_IMPORT_TIMEOUT_MS \
                                CLINE_PLUGIN_BOOTSTRAP_PATH CLINE_PLUGIN_RUNTIME_DIR"),
    ],
}
