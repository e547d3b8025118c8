Footprint {
    name: "copilot",
    programs: "copilot",
    folder: ".copilot",
    folder_variable: Some("COPILOT_HOME"),
    variable_stands_for: ".copilot",
    variable_prefixes: &["COPILOT_"],
    logins: &[".copilot/config.json"],
    settings: &[".copilot", ".github/hooks", ".github/copilot", ".github/mcp.json"],
    facts: &[
        ("npm-scope", "@github/"),
        ("options", "-p|--prompt= -i= --model= --agent= --log-level= --log-dir= --all -v|-h|--version|--help"),
        // Those from `deploy` on belong to AWS's program of the same name.
        ("errands", "completion config help instruction login lsp mcp memories plugin sandbox sessions skill update \
                     version deploy env job pipeline secret storage svc task"),
        ("hooks-path", ".copilot/hooks"),
        ("hook-keys", "hooks"),
        ("off-keys", "disableAllHooks allowManagedHooksOnly"),
        ("branch-folders", "copilot"),
    ],
}
