Footprint {
    name: "opencode",
    programs: "opencode opencode-ai",
    folder: ".config/opencode",
    folder_variable: Some("XDG_CONFIG_HOME"),
    variable_stands_for: ".config",
    variable_prefixes: &["OPENCODE_"],
    logins: &[
        ".local/share/opencode/auth.json",
        ".local/share/opencode/mcp-auth.json",
        ".local/share/opencode/opencode.db",
        ".local/state/opencode/service.json",
    ],
    settings: &[".opencode", "opencode.json", "opencode.jsonc"],
    facts: &[
        ("options", "--pure|--no-hooks -m|--model= -s|--session= --agent= --prompt= --format= -f|--file= --title= \
                     --log-level= --port= --hostname= --command= --dir= --variant= -v|-h|--version|--help"),
        ("errands", "auth completion db debug export import mcp models plug plugin providers session stats uninstall \
                     update upgrade"),
        ("hooks-path", ".config/opencode/plugins/hookwell.js"),
        ("off-variables", "OPENCODE_PURE OPENCODE_DISABLE_PROJECT_CONFIG OPENCODE_CONFIG_PROJECT_DISABLE"),
        ("settings-variables", "OPENCODE_CONFIG OPENCODE_CONFIG_CONTENT OPENCODE_CONFIG_DIR OPENCODE_TEST_HOME"),
    ],
}
