//! What keeps Claude Code from running hooks, and how to see whether it does.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::spec::SPEC;
use crate::adapter::{Ailment, Checkup, Folders, Probe, Stage, is_set, write_settings};
use crate::json::{is_on, items, settings};

const MANAGED: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };
/// Each of these starts it without the user's hooks.
const SWITCHES: [&str; 3] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"];
const PROVIDERS: &str = "BEDROCK VERTEX FOUNDRY MANTLE GATEWAY ANTHROPIC_AWS ANTHROPIC_GOOGLE_CLOUD";
/// Settings with text in them that names no program, server or plugin.
const INERT: &str = "permissions model outputStyle language attribution companyAnnouncements cleanupPeriodDays \
    enabledMcpjsonServers disabledMcpjsonServers effortLevel spinnerVerbs availableModels";
type Fits = fn(&Value) -> bool;
/// Settings that people often mistype. With a value of another type, it drops the whole file.
const TYPES: [(&str, Fits, &str); 5] = [
    ("a number", Value::is_number, "cleanupPeriodDays"),
    ("an object", Value::is_object, "statusLine env permissions enabledPlugins sandbox attribution fileSuggestion"),
    ("a string", Value::is_string, "model apiKeyHelper outputStyle language"),
    ("a list", Value::is_array, "enabledMcpjsonServers disabledMcpjsonServers companyAnnouncements"),
    (
        "true or false",
        Value::is_boolean,
        "includeCoAuthoredBy alwaysThinkingEnabled enableAllProjectMcpServers disableAllHooks respectGitignore \
         spinnerTipsEnabled",
    ),
];

fn managed(folders: &Folders) -> impl Iterator<Item = (Value, PathBuf)> {
    let more = hookwell_host::files::ending_in("json", &Path::new(MANAGED).join("managed-settings.d"));
    let files = [Path::new(MANAGED).join("managed-settings.json"), folders.of(&SPEC).join("remote-settings.json")];
    files.into_iter().chain(more).map(|path| (settings(&path), path))
}

/// Gives the scratch folder the project's hook, and those of its settings that can start nothing.
fn copy_project_settings(stage: &Stage<'_>) -> Result<(), String> {
    let command = stage.health.command.as_ref().ok_or("the hook is not as `setup` writes it")?;
    let mut copy = settings(&stage.health.file).as_object().cloned().unwrap_or_default();
    copy.retain(|key, value| value.is_boolean() || value.is_number() || INERT.split(' ').any(|it| it == key));
    copy.insert("hooks".into(), json!({"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command}]}]}));
    write_settings(&stage.work.join(".claude/settings.json"), copy)
}

impl Checkup for super::Claude {
    fn managed_hooks(&self) -> Option<PathBuf> {
        Some(Path::new(MANAGED).join("managed-settings.json"))
    }

    fn switch_files(&self, folders: &Folders) -> Vec<PathBuf> {
        vec![MANAGED.into(), folders.of(&SPEC).join("remote-settings.json")]
    }

    fn obstacles(&self, folders: &Folders, file: &Path, folder: &Path) -> Vec<Ailment> {
        let mut found = Vec::new();
        for (settings, path) in managed(folders) {
            let only_plugins = &settings["strictPluginOnlyCustomization"];
            let keys = ["allowManagedHooksOnly", "disableAllHooks"].into_iter().filter(|key| settings[key] == true);
            let has_hooks = *only_plugins == true || items(only_plugins).iter().any(|it| it == "hooks");
            let keys = keys.chain(has_hooks.then_some("strictPluginOnlyCustomization"));
            let keys = keys.chain(SWITCHES.into_iter().filter(|name| is_on(&settings["env"][name])));
            found.extend(keys.map(|key| Ailment::managed(&path, key)));
        }
        for (settings, path) in folders.hook_files_in(&SPEC, folder).iter().map(|path| (settings(path), path.display()))
        {
            for name in SWITCHES.into_iter().filter(|name| is_on(&settings["env"][name])) {
                found.push(Ailment::new(format!("{path} has {name} in `env`, so no hook runs"), "Take it out."));
            }
        }
        for name in SWITCHES.into_iter().filter(|name| is_set(name)) {
            found.push(Ailment::new(format!("{name} is set, so Claude Code runs no hook"), "Unset that variable."));
        }
        let own = settings(file);
        for (expected, fits, keys) in TYPES {
            for key in keys.split_whitespace().filter(|key| own.get(key).is_some_and(|value| !fits(value))) {
                let cause =
                    format!("`{key}` in {} should be {expected}, so Claude Code drops the whole file", file.display());
                found.push(Ailment { is_guess: true, ..Ailment::new(cause, format!("Fix `{key}`, or take it out.")) });
            }
        }
        found
    }

    fn probe(&self, folders: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        if stage.health.project.is_some() {
            copy_project_settings(stage)?;
        }
        let blank = PROVIDERS.split(' ').map(|name| format!("CLAUDE_CODE_USE_{name}"));
        let blank =
            blank.chain(["ANTHROPIC_UNIX_SOCKET", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"].map(Into::into));
        let aims: Vec<_> =
            blank.map(|name| (name, String::new())).chain([("ANTHROPIC_BASE_URL".into(), stage.url.into())]).collect();
        // Managed settings beat every other kind.
        for (settings, path) in managed(folders) {
            if let Some((name, _)) = aims.iter().find(|(name, _)| is_on(&settings["env"][name])) {
                return Err(format!("{} sets {name}, so a test could reach your provider", path.display()));
            }
        }
        let others = [
            ("ANTHROPIC_API_KEY", "none"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
            ("CLAUDE_CODE_ENABLE_TELEMETRY", "0"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ];
        let all =
            aims.into_iter().chain(stage.proxies()).chain(others.map(|(name, value)| (name.into(), value.into())));
        let variables: Map<_, _> = all.map(|(name, value)| (name, value.into())).collect();
        let set = |command: hookwell_executor::Command, (name, value): (&String, &Value)| {
            command.env(name, value.as_str().unwrap_or_default())
        };
        // The `env` of the user's settings beats the environment, and `--settings` beats that.
        let command = (variables.iter().fold(stage.command(&SPEC)?, set))
            .args(["-p", "--no-session-persistence", "--strict-mcp-config", "--tools", ""])
            .args(["--settings", &json!({"env": variables, "apiKeyHelper": ""}).to_string()]);
        Ok(Probe { command, litters: ["projects", "session-env"].map(|name| folders.of(&SPEC).join(name)).into() })
    }
}
