//! What keeps Codex from running hooks, and how to see whether it does.

use std::path::{Path, PathBuf};

use hookwell_executor::Shell;
use serde_json::Value;

use super::spec::SPEC;
use super::trust;
use crate::adapter::{Ailment, Checkup, Folders, Probe, Skip, Stage};
use crate::json::settings;

const MANAGED: &str = "/etc/codex";
/// It beats the command line too.
const OVERRULING: &str = "managed_config.toml";
const OVERRIDES: [&str; 9] = [
    "model_provider=\"hookwell_doctor\"",
    "features.plugins=false",
    "features.apps=false",
    "features.memories=false",
    "features.shell_snapshot=false",
    "notify=[]",
    "analytics.enabled=false",
    "otel={exporter=\"none\",trace_exporter=\"none\",metrics_exporter=\"none\"}",
    "history.persistence=\"none\"",
];

fn managed(name: &str) -> (Value, PathBuf) {
    let path = Path::new(MANAGED).join(name);
    (settings(&path), path)
}

/// It runs hooks in the shell of the user's account, whatever `SHELL` says.
fn shell() -> Shell {
    #[cfg(unix)]
    if let Ok(Some(user)) = nix::unistd::User::from_uid(nix::unistd::getuid()) {
        return Shell::new(user.shell, ["-c"]);
    }
    Shell::sh()
}

impl Checkup for super::Codex {
    fn managed_hooks(&self) -> Option<PathBuf> {
        Some(Path::new(MANAGED).join("hooks.json"))
    }

    fn managed_switch(&self) -> Option<(PathBuf, [&'static str; 2])> {
        Some((Path::new(MANAGED).join("requirements.toml"), ["features", "hooks"]))
    }

    fn switch_files(&self, _: &Folders) -> Vec<PathBuf> {
        vec![MANAGED.into()]
    }

    fn obstacles(&self, folders: &Folders, _: &Path, _: &Path) -> Vec<Ailment> {
        let own = settings(&folders.of(&SPEC).join("config.toml"));
        let mut found = Vec::new();
        for name in ["requirements.toml", OVERRULING, "config.toml"] {
            let (settings, path) = managed(name);
            // The user's config beats the system's.
            let counts = name != "config.toml" || own["features"]["hooks"].is_null();
            let is_off = counts && settings["features"]["hooks"] == false;
            found.extend(is_off.then(|| Ailment::managed(&path, "features.hooks = false")));
            let only_managed = name == "requirements.toml" && settings["allow_managed_hooks_only"] == true;
            found.extend(only_managed.then(|| Ailment::managed(&path, "allow_managed_hooks_only")));
        }
        found
    }

    fn skips(&self, folders: &Folders, file: &Path, at: (&str, usize, usize), handler: &Value) -> Option<Skip> {
        trust::skips(&folders.of(&SPEC).join("config.toml"), file, at, handler)
    }

    fn probe(&self, folders: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        let (overruling, path) = managed(OVERRULING);
        if let Some(key) = ["model_provider", "profile", "mcp_servers"].iter().find(|key| !overruling[key].is_null()) {
            return Err(format!(
                "{} sets `{key}`, so a test could reach your provider or start a server",
                path.display()
            ));
        }
        let own = folders.of(&SPEC).join("config.toml");
        let configs = [settings(&own), managed("config.toml").0];
        let profile = |config: &Value| config["profiles"][config["profile"].as_str().unwrap_or_default()].clone();
        if configs.iter().any(|config| !profile(config)["model_provider"].is_null()) {
            return Err("your `profile` names a provider, which a test could reach".into());
        }
        let names =
            configs.iter().filter_map(|config| config["mcp_servers"].as_object()).flat_map(|servers| servers.keys());
        // As a table, since it would split a name at a dot.
        let off = || toml::Value::from(toml::Table::from_iter([("enabled".into(), false.into())]));
        let servers = toml::Value::from(names.map(|name| (name.clone(), off())).collect::<toml::Table>());
        let provider = format!(
            "model_providers.hookwell_doctor={{name=\"none\",base_url=\"{}/v1\",wire_api=\"responses\",\
         request_max_retries=0,stream_max_retries=0}}",
            stage.url
        );
        let overrides = OVERRIDES.map(String::from).into_iter().chain([provider, format!("mcp_servers={servers}")]);
        let command = (stage.command(&SPEC)?)
            .args(["exec", "-", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"])
            .args(overrides.flat_map(|setting| ["-c".into(), setting]));
        Ok(Probe { command, litters: Vec::new() })
    }

    fn shell_start(&self) -> (Shell, &'static str, &'static str) {
        (shell(), ":", "~/.zshenv, config.fish, or the file that `BASH_ENV` names")
    }
}
