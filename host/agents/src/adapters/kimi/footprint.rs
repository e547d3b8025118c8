Footprint {
    name: "kimi",
    programs: "kimi kimi-code",
    folder: ".kimi-code",
    folder_variable: Some("KIMI_CODE_HOME"),
    variable_stands_for: ".kimi-code",
    variable_prefixes: &["KIMI_"],
    logins: &[".kimi-code/credentials"],
    settings: &[".kimi-code"],
    facts: &[
        ("npm-scope", "@moonshot-ai/"),
        ("options", "-m|--model= -p|--prompt= --output-format= --skills-dir= --agent= --agent-file= --add-dir= \
                     -V|-h|--version|--help"),
        ("errands", "doctor export login migrate provider session update upgrade"),
        ("hooks-path", ".kimi-code/config.toml"),
    ],
}
