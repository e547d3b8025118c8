Footprint {
    name: "vscode",
    programs: "code code-insiders",
    folder: ".vscode",
    folder_variable: None,
    variable_stands_for: ".vscode",
    // Git needs `VSCODE_GIT_IPC_AUTH_TOKEN` to ask for a password, so `VSCODE_` is not withheld.
    variable_prefixes: &[],
    logins: &[],
    settings: &[".github/hooks", ".vscode/settings.json", ".vscode/mcp.json"],
    facts: &[("editors", "code code-insiders")],
}
