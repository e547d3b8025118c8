Footprint {
    name: "pi",
    programs: "pi pi-coding-agent",
    folder: ".pi/agent",
    folder_variable: Some("PI_CODING_AGENT_DIR"),
    variable_stands_for: ".pi/agent",
    variable_prefixes: &["PI_"],
    logins: &[".pi/agent/auth.json", ".pi/agent/mcp-auth.json"],
    settings: &[".pi"],
    facts: &[
        ("npm-scope", "@earendil-works/"),
        ("options", "--no-extensions|-ne|--agent-dir|--no-hooks --mode= --provider= --model= --api-key= \
                     --system-prompt= --append-system-prompt= -n|--name= --session= -t|--tools= -e|--extension= \
                     -v|-h|--version|--help"),
        ("errands", "auth config install list mcp remove uninstall update"),
        ("hooks-path", ".pi/agent/extensions/hookwell.js"),
    ],
}
