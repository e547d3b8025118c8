//! What keeps an agent from calling Hookwell, and the headless run with which `doctor` sees whether it does.

use std::path::{Path, PathBuf};

use hookwell_executor::{Command, Environment, Shell};
use serde_json::Value;

use super::folders::Folders;
use super::spec::Spec;

/// What `doctor` and path-guard need to know of an agent. Each function has a default.
pub(crate) trait Checkup {
    /// The other files and folders that can switch hooks off, such as an administrator's.
    fn switch_files(&self, _folders: &Folders) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The administrator's file of hooks, if it has one.
    fn managed_hooks(&self) -> Option<PathBuf> {
        None
    }

    /// The administrator's file in which a switch keeps users from turning all hooks off, and the path to that switch.
    fn managed_switch(&self) -> Option<(PathBuf, [&'static str; 2])> {
        None
    }

    /// What keeps it from calling the hooks in `file` when it starts in `folder`, besides the hooks' own entries.
    fn obstacles(&self, _folders: &Folders, _file: &Path, _folder: &Path) -> Vec<Ailment> {
        Vec::new()
    }

    /// Why it skips the handler at this event, group and index of a file, if it does.
    fn skips(&self, _folders: &Folders, _file: &Path, _at: (&str, usize, usize), _handler: &Value) -> Option<Skip> {
        None
    }

    /// A headless run that can reach no provider, or why there can be none.
    fn probe(&self, _folders: &Folders, _stage: &Stage<'_>) -> Result<Probe, String> {
        Err("Hookwell cannot start it for a test".into())
    }

    /// The shell that runs its hooks, a line that starts that shell as it does, and the files that the shell reads.
    fn shell_start(&self) -> (Shell, &'static str, &'static str) {
        (Shell::sh(), ":", "the file that `BASH_ENV` or `ENV` names")
    }
}

/// How Hookwell stands in an agent's settings.
#[derive(Clone, Debug)]
pub struct Health {
    /// The file that has its hooks.
    pub file: PathBuf,
    /// The project whose file that is, if it is not the user's own.
    pub project: Option<PathBuf>,
    /// The command that is run before a tool, if it is safe to run: a project's file could hold anything.
    pub command: Option<String>,
    /// What keeps the agent from calling it.
    pub ailments: Vec<Ailment>,
    /// Whether it has no hook before a compaction, which no guard needs.
    pub misses_compactions: bool,
}

/// Something that keeps an agent from calling Hookwell.
#[derive(Clone, Debug)]
pub struct Ailment {
    /// What is wrong. It may quote a file.
    pub cause: String,
    /// What the user can do, if that is not to run `setup` again.
    pub fix: Option<String>,
    /// It goes by what agents are known to do, so a probe that succeeds overrules it.
    pub is_guess: bool,
}

impl Ailment {
    pub(crate) fn new(cause: String, fix: impl Into<String>) -> Self {
        Self { cause, fix: Some(fix.into()), is_guess: false }
    }

    /// One for each of these files in which the switch at this JSON pointer turns all hooks off.
    pub(crate) fn switched_off(files: impl IntoIterator<Item = PathBuf>, switch: &str) -> Vec<Self> {
        let is_off = |path: &PathBuf| crate::json::settings(path).pointer(switch).is_some_and(crate::json::is_on);
        let name = switch[1..].replace('/', ".");
        let ailment =
            |path: PathBuf| Self::new(format!("{} has {name}, so hooks do not run", path.display()), "Take it out.");
        files.into_iter().filter(is_off).map(ailment).collect()
    }

    /// One for each of these variables that is set, and turns all hooks off.
    pub(crate) fn switched_off_by(variables: &[&str]) -> Vec<Self> {
        let ailment = |name| Self::new(format!("{name} is set, so hooks do not run"), "Unset it.");
        variables.iter().filter(|name| super::is_set(name)).map(ailment).collect()
    }

    /// An administrator's setting.
    pub(crate) fn managed(file: &Path, setting: &str) -> Self {
        let cause = format!("The managed settings in {} have {setting}, so your own hooks do not run", file.display());
        let fix = "Ask your administrator to allow users' hooks, or to put Hookwell's hooks into the managed settings.";
        Self::new(cause, fix)
    }
}

/// Why an agent skips a handler, each with what the user can do.
#[derive(Clone, Copy)]
pub(crate) enum Skip {
    TurnedOff(&'static str),
    NotTrusted(&'static str),
}

/// What a probe is given.
#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    /// An empty folder to start in.
    pub work: &'a Path,
    /// One for any files of the probe's own.
    pub scratch: &'a Path,
    /// A server on loopback. It takes the place of the provider, and of any proxy.
    pub url: &'a str,
    /// How the agent is set up.
    pub health: &'a Health,
}

/// How to start the agent. It reads its prompt from standard input.
pub struct Probe {
    /// The command.
    pub command: Command,
    /// Folders of the user's in which the run may leave something that is named after its thread or its folder.
    pub litters: Vec<PathBuf>,
}

impl Stage<'_> {
    /// Whatever else the agent would fetch ends at the same server.
    pub(crate) fn proxies(&self) -> impl Iterator<Item = (String, String)> {
        let values = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].map(|name| (name, self.url));
        let both_cases = |(name, value): (&str, &str)| [name.into(), name.to_lowercase()].map(|it| (it, value.into()));
        values.into_iter().chain([("NO_PROXY", "127.0.0.1")]).flat_map(both_cases)
    }

    /// Copies the file with the user's hooks to this path in the scratch folder.
    pub(crate) fn copy_hooks(&self, to: &str) -> Result<(), String> {
        let text = hookwell_host::disk::read_to_string(&self.health.file).map_err(|error| error.to_string())?;
        self.write(to, text)
    }

    /// Hookwell's own handlers in the user's file, by their events and in groups.
    pub(crate) fn our_hooks(&self) -> Value {
        let settings = crate::json::settings(&self.health.file);
        let group = |(.., handler): (_, _, &Value)| serde_json::json!({"hooks": [handler]});
        let events = settings["hooks"].as_object().into_iter().flatten().filter(|it| it.1.is_array());
        events.map(|(event, list)| (event.clone(), super::our_handlers(list).map(group).collect::<Value>())).collect()
    }

    /// Writes a file in the scratch folder.
    pub(crate) fn write(&self, path: &str, text: impl ToString) -> Result<(), String> {
        use hookwell_host::files::{Care, write};
        write(&self.scratch.join(path), text.to_string().as_bytes(), Care::Hasty).map_err(|error| error.to_string())
    }

    /// A probe of an agent that has the scratch folder for its home, so none of the user's settings or logins.
    /// `script` is for `sh`, and has the agent's program as `$0`.
    pub(crate) fn apart(&self, spec: &Spec, script: &str, variables: &[(&str, &str)]) -> Result<Probe, String> {
        let program = spec.program().ok_or("it is not on your PATH")?;
        let command = Command::new("/bin/sh")
            .args(["-c", script])
            .arg(program)
            .cwd(self.work)
            .environment(Environment::allow(["PATH"]));
        let command = command.env("HOME", self.scratch).env("TMPDIR", self.scratch).env("PWD", self.work);
        let own = variables.iter().map(|&(name, value)| (name.into(), value.into()));
        Ok(Probe {
            command: self.proxies().chain(own).fold(command, |it, (name, value)| it.env(name, value)),
            litters: Vec::new(),
        })
    }

    pub(crate) fn command(&self, spec: &Spec) -> Result<Command, String> {
        let program = spec.program().ok_or("it is not on your PATH")?;
        let command = Command::new(program).cwd(self.work).environment(Environment::inherit()).env("PWD", self.work);
        Ok(self.proxies().fold(command, |command, (name, value)| command.env(name, value)))
    }
}

/// Writes a file of settings for a probe.
pub(crate) fn write_settings(path: &Path, settings: impl Into<Value>) -> Result<(), String> {
    use hookwell_host::files::{Care, write};
    write(path, settings.into().to_string().as_bytes(), Care::Hasty).map_err(|error| error.to_string())
}
