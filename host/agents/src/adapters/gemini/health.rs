//! What keeps Gemini CLI from running hooks, and how to see whether it does.

use std::path::{Path, PathBuf};

use hookwell_executor::Shell;
use serde_json::{Value, json};

use super::extension;
use super::spec::{SETTINGS, SPEC};
use crate::adapter::{Ailment, Checkup, Folders, Probe, SERVER, Stage, is_set, variable, write_settings};
use crate::json::{is_on, items, settings};

const MANAGED: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/GeminiCli" } else { "/etc/gemini-cli" };
const SANDBOX: &str = "GEMINI_SANDBOX";

/// The administrator's settings, which beat all others, and the defaults, which all others beat.
fn system_files() -> [PathBuf; 2] {
    let named = |name, otherwise| variable(name).map_or(otherwise, PathBuf::from);
    let system = named("GEMINI_CLI_SYSTEM_SETTINGS_PATH", Path::new(MANAGED).join("settings.json"));
    [system.clone(), named("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", system.with_file_name("system-defaults.json"))]
}

fn trust_file(folders: &Folders) -> PathBuf {
    variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map_or(folders.of(&SPEC).join("trustedFolders.json"), Into::into)
}

fn enablement_file(folders: &Folders) -> PathBuf {
    extension::folder(folders).with_file_name("extension-enablement.json")
}

/// Each file of settings, the strongest first.
struct Layers([(Value, PathBuf); 4]);

impl Layers {
    fn read(folders: &Folders, folder: &Path) -> Self {
        let ([system, defaults], own) = (system_files(), folders.hook_file(&SPEC, None));
        Self([system, folder.join(SETTINGS), own, defaults].map(|path| (settings(&path), path)))
    }

    fn get(&self, pointer: &str) -> Option<(&Value, &Path)> {
        self.0.iter().find_map(|(settings, path)| Some((settings.pointer(pointer)?, path.as_path())))
    }

    fn is_managed(&self, file: &Path) -> bool {
        file == self.0[0].1 || file == self.0[3].1
    }

    /// What puts it into a container, in which it has no hooks. macOS's own sandbox keeps them.
    fn container(&self, folders: &Folders, folder: &Path) -> Option<String> {
        let is_container = |value: &Value| {
            let (is_on, command) =
                if value.is_object() { (value["enabled"] == true, &value["command"]) } else { (is_on(value), value) };
            let is_named = command.as_str().is_some_and(|it| !matches!(it, "1" | "true"));
            is_on && *command != "sandbox-exec" && (is_named || !cfg!(target_os = "macos"))
        };
        let in_environment = variable(SANDBOX).map(|value| (value.to_string_lossy().into_owned(), SANDBOX.into()));
        let in_file = || {
            let path = self.env_file(folders, folder)?;
            // Line by line, as it does not mind a stray quote in another one.
            let text = hookwell_host::disk::read_to_string(&path).ok()?;
            let pairs = text.split(['\r', '\n']).flat_map(|line| dotenvy::from_read_iter(line.as_bytes())).flatten();
            let (_, value) = pairs.filter(|(name, _)| name == SANDBOX).last()?;
            (!value.is_empty()).then(|| (value, format!("{SANDBOX} in {}", path.display())))
        };
        match in_environment.or_else(in_file) {
            Some((value, setting)) => is_container(&value.into()).then_some(setting),
            None => (self.get("/tools/sandbox").filter(|(value, _)| is_container(value)))
                .map(|(_, path)| format!("tools.sandbox in {}", path.display())),
        }
    }

    /// The one file that it takes variables from.
    fn env_file(&self, folders: &Folders, folder: &Path) -> Option<PathBuf> {
        let own = folders.of(&SPEC);
        let home = own.parent().filter(|_| !self.distrusts(folders, folder))?;
        let skips_local = self.get("/advanced/ignoreLocalEnv").is_some_and(|(value, _)| is_on(value));
        let files = |it: &Path| [Some(it.join(".gemini/.env")), (it == home || !skips_local).then(|| it.join(".env"))];
        folder.ancestors().chain([home]).flat_map(files).flatten().find(|path| path.exists()).filter(|it| it.is_file())
    }

    /// Whether the user has told it not to trust a folder. Of one that it does not know, it asks.
    fn distrusts(&self, folders: &Folders, folder: &Path) -> bool {
        let told = variable("GEMINI_CLI_TRUST_WORKSPACE");
        if is_set("GEMINI_RESTRICTED_MODE") || told.is_some() {
            return is_set("GEMINI_RESTRICTED_MODE") || told.is_some_and(|told| told == "false");
        }
        let rules = settings(&trust_file(folders));
        let covers = |(path, rule): &(&String, &Value)| {
            let path = Path::new(path);
            folder.starts_with(path.parent().filter(|_| *rule == "TRUST_PARENT").unwrap_or(path))
        };
        let nearest = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
        self.get("/security/folderTrust/enabled").is_none_or(|(enabled, _)| *enabled != false)
            && nearest.is_some_and(|(_, rule)| rule == "DO_NOT_TRUST")
    }

    /// Why Hookwell's extension is not loaded in a folder, if it is not.
    fn without_extension(&self, folders: &Folders, folder: &Path) -> Option<(String, &'static str)> {
        let enablement = settings(&enablement_file(folders));
        let covers = |rule: &&str| {
            let rule = rule.trim_start_matches('!');
            rule.strip_suffix('*').map_or(folder == Path::new(rule), |above| folder.starts_with(above))
        };
        let rule = items(&enablement[SERVER]["overrides"]).iter().filter_map(Value::as_str).rfind(covers);
        let allowed = self.get("/security/allowedExtensions").filter(|(list, _)| !items(list).is_empty());
        if extension::files(folders, Vec::new()).iter().any(|file| file.is_missing()) {
            Some(("its extension hookwell is not installed".into(), "Run `hookwell setup gemini`."))
        } else if rule.is_some_and(|rule| rule.starts_with('!')) {
            Some(("its extension hookwell is disabled".into(), "Run `gemini extensions enable hookwell`."))
        } else {
            let (_, path) = allowed.filter(|(list, _)| !items(list).iter().any(|it| it == SERVER))?;
            let cause = format!("security.allowedExtensions in {} leaves hookwell out", path.display());
            Some((cause, "Add \"hookwell\" to that list."))
        }
    }
}

impl Checkup for super::Gemini {
    fn managed_hooks(&self) -> Option<PathBuf> {
        Some(Path::new(MANAGED).join("settings.json"))
    }

    fn managed_switch(&self) -> Option<(PathBuf, [&'static str; 2])> {
        Some((self.managed_hooks()?, ["hooksConfig", "enabled"]))
    }

    fn switch_files(&self, folders: &Folders) -> Vec<PathBuf> {
        [&system_files()[..], &[extension::folder(folders), enablement_file(folders), trust_file(folders)]].concat()
    }

    fn obstacles(&self, folders: &Folders, _: &Path, folder: &Path) -> Vec<Ailment> {
        let (layers, mut found) = (Layers::read(folders, folder), Vec::new());
        if let Some((_, path)) =
            layers.get("/hooksConfig/enabled").filter(|(on, path)| **on == false && layers.is_managed(path))
        {
            found.push(Ailment::managed(path, "hooksConfig.enabled set to false"));
        }
        for (settings, path) in layers.0.iter().filter(|(_, path)| layers.is_managed(path)) {
            let is_disabled = items(&settings["hooksConfig"]["disabled"]).iter().any(|name| name == SERVER);
            found.extend(is_disabled.then(|| Ailment::managed(path, "\"hookwell\" in hooksConfig.disabled")));
        }
        found.extend(layers.container(folders, folder).map(|setting| {
            let cause = format!("Gemini CLI runs no hook in its container sandbox, which {setting} turns on");
            Ailment::new(
                cause,
                "Turn that off. For a container, run Gemini CLI and Hookwell together in one of your own.",
            )
        }));
        if let Some((why, fix)) =
            layers.without_extension(folders, folder).filter(|_| layers.distrusts(folders, folder))
        {
            let cause = format!("Gemini CLI does not trust the folder {}", folder.display());
            found.push(Ailment::new(format!("{cause}, where only extensions' hooks run, and {why}"), fix));
        }
        found
    }

    /// No flag overrides its login, so it runs on a copy of the user's settings, in a home folder of its own.
    fn probe(&self, folders: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        let layers = Layers::read(folders, stage.work);
        if let Some(setting) = layers.container(folders, stage.work) {
            return Err(format!("{setting} would start a container"));
        }
        let [(system, path), _, (own, own_path), _] = &layers.0;
        let logins = [&system["security"]["auth"]["selectedType"], &system["security"]["auth"]["enforcedType"]];
        if logins.iter().any(|login| login.as_str().is_some_and(|it| it != "gemini-api-key")) {
            return Err(format!("{} sets the login, so a test could reach your provider", path.display()));
        }
        let mut own = own.as_object().cloned().ok_or_else(|| format!("{} cannot be read", own_path.display()))?;
        own.remove("mcpServers");
        let security = own.entry("security").or_insert(json!({}));
        security.as_object_mut().map(|it| it.insert("auth".into(), json!({"selectedType": "gemini-api-key"})));
        own.insert("telemetry".into(), json!({"enabled": false}));
        own.insert("privacy".into(), json!({"usageStatisticsEnabled": false}));
        write_settings(&stage.scratch.join(SETTINGS), own)?;
        let variables = [
            ("GEMINI_API_KEY", "none"),
            ("GOOGLE_GEMINI_BASE_URL", stage.url),
            ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
            ("GEMINI_RESTRICTED_MODE", ""),
            ("GEMINI_TELEMETRY_ENABLED", "false"),
            ("GEMINI_CLI_NO_RELAUNCH", "true"),
        ];
        let command = (variables.iter().fold(stage.command(&SPEC)?, |command, (name, value)| command.env(name, value)))
            .env("GEMINI_CLI_HOME", stage.scratch)
            .args(["--model", "gemini-2.5-flash", "--allowed-mcp-server-names", "hookwell-doctor-none"]);
        Ok(Probe { command, litters: Vec::new() })
    }

    fn shell_start(&self) -> (Shell, &'static str, &'static str) {
        match variable("SHLVL") {
            // Its hooks' input is a socket, which a top-level bash takes for a remote login.
            None => (Shell::new("bash", ["-c"]), "[ ! -f ~/.bashrc ] || . ~/.bashrc", "~/.bashrc"),
            Some(_) => (Shell::new("bash", ["-c"]), ":", "~/.bashrc, or the file that `BASH_ENV` names"),
        }
    }
}
