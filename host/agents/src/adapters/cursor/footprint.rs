Footprint {
    name: "cursor",
    // It is also installed as `agent`, which is the name of too many other programs.
    programs: "cursor cursor-agent",
    folder: ".cursor",
    folder_variable: None,
    variable_stands_for: ".cursor",
    variable_prefixes: &["CURSOR_"],
    logins: &[".config/cursor/auth.json", ".cursor/auth.json"],
    settings: &[".cursor"],
    facts: &[
        ("editors", "cursor"),
        ("options", "--model= -v|-h|--version|--help"),
        ("errands", "help login logout mcp status update upgrade whoami"),
        ("hooks-path", ".cursor/hooks.json"),
        ("branch-folders", "cursor"),
    ],
}
