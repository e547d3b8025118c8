//! What keeps Copilot CLI from running hooks, and how to see whether it does.

use std::path::{Path, PathBuf};

use hookwell_executor::Shell;

use super::spec::SPEC;
use crate::adapter::{Ailment, Checkup, Folders, Probe, Stage, write_settings};
use crate::json::settings;

impl Checkup for super::Copilot {
    fn managed_hooks(&self) -> Option<PathBuf> {
        Some("/etc/github-copilot/policy.d/hookwell.json".into())
    }

    fn switch_files(&self, folders: &Folders) -> Vec<PathBuf> {
        vec![folders.of(&SPEC).join("hooks"), ".github/hooks".into()]
    }

    fn obstacles(&self, folders: &Folders, _: &Path, folder: &Path) -> Vec<Ailment> {
        Ailment::switched_off(folders.hook_files_in(&SPEC, folder), "/disableAllHooks")
    }

    /// It runs with no login and no other hook, on a copy of the user's hook in a folder of its own.
    fn probe(&self, folders: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        let home = stage.scratch.join("copilot");
        write_settings(&home.join("hooks/hookwell.json"), settings(&stage.health.file))?;
        let is_off = settings(&folders.of(&SPEC).join("settings.json"))["disableAllHooks"] == true;
        write_settings(&home.join("settings.json"), serde_json::json!({"disableAllHooks": is_off}))?;
        let variables = [
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_AUTO_UPDATE", "false"),
            ("COPILOT_MODEL", "none"),
            ("COPILOT_PROVIDER_TYPE", "openai"),
            ("COPILOT_PROVIDER_BASE_URL", &format!("{}/v1", stage.url)),
            ("COPILOT_PROVIDER_API_KEY", "none"),
        ];
        let command = (variables.iter().fold(stage.command(&SPEC)?, |command, (name, value)| command.env(name, value)))
        .env("COPILOT_HOME", home)
        .args(
            "--allow-all-tools -s --disable-builtin-mcps --no-custom-instructions --no-auto-update --log-level none"
                .split(' '),
        );
        Ok(Probe { command, litters: Vec::new() })
    }

    fn shell_start(&self) -> (Shell, &'static str, &'static str) {
        (Shell::new("bash", ["-c"]), ":", "the file that `BASH_ENV` names")
    }
}
