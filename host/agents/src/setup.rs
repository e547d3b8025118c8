//! What has to stand in an agent's settings for it to call Hookwell. The files are edited elsewhere.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwell_host::AbortReason;
use serde_json::{Map, Value, json};

pub use crate::files::Folders;
use crate::{Agent, Moment, SERVER};

/// Ends every hook command of ours, so that it is known again wherever the binary has moved.
const MARK: &str = "# added by hookwell setup";

/// The timeout in the agent's settings. It never changes, since that would end
/// Codex's trust, and it leaves room for a native hook's usual 600 s.
const AGENT_TIMEOUT: Duration = Duration::from_secs(660);
/// At an interrupt and at the end of a session the user is waiting, and Codex warns at every start about any more.
const END_TIMEOUT: Duration = Duration::from_secs(3);

/// How an agent is to call Hookwell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wiring {
    /// The program and the arguments that come before a subcommand.
    pub launcher: Vec<String>,
    /// The project whose shared settings are wired, in the place of the user's.
    pub project: Option<PathBuf>,
    /// Whether the user agreed that extensions' tools run without a question.
    pub allow_tools: bool,
    /// The agent's version, if it is known.
    pub version: Option<semver::Version>,
}

/// Whose settings have a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The user's own.
    User,
    /// A project's shared ones.
    Project,
}

/// One of an agent's files, and what belongs in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SettingsFile {
    /// The file: TOML if it ends so, else JSON.
    pub path: PathBuf,
    /// Ours in it.
    pub entries: Vec<Entry>,
    /// The folder of Hookwell's own that it is in, if it is. That goes when it is empty.
    pub own_folder: Option<PathBuf>,
    /// A JSON pointer to a list in which the user can switch hooks off by name, and the name of ours.
    pub disabled: Option<(&'static str, &'static str)>,
}

/// Something of ours in a settings file.
#[derive(Clone, Debug)]
pub enum Entry {
    /// A handler for an event, in a group of its own after the others. See [`is_ours`].
    Hook(&'static str, Value),
    /// A table at this path, with at least these fields.
    Table([&'static str; 2], Map<String, Value>),
    /// A string in the list at this path, if the flag is set. It is removed with the rest either way.
    Item([&'static str; 2], String, bool),
    /// All that a file of Hookwell's own holds.
    Whole(Value),
}

/// Whether a hook's command is one that `setup` wrote.
pub fn is_ours(command: &str) -> bool {
    command.contains(MARK)
}

/// Whether a hook with this matcher gets every event, in every agent.
pub(crate) fn matches_all(matcher: Option<&str>) -> bool {
    matches!(matcher, None | Some("" | "*" | ".*"))
}

impl Wiring {
    /// For the user's own settings.
    pub fn new(launcher: Vec<String>) -> Self {
        Self { launcher, project: None, allow_tools: false, version: None }
    }

    /// One handler for each of the agent's events. `finish` adds what is particular to the agent.
    pub(crate) fn hooks(&self, agent: Agent, finish: impl Fn(&mut Value, Moment, Duration)) -> Vec<Entry> {
        let hook = |&(event, moment): &(&'static str, Moment)| {
            let mut handler = json!({"type": "command", "command": self.command(agent, moment)});
            finish(&mut handler, moment, moment.timeout());
            Entry::Hook(event, handler)
        };
        agent.facts().events.iter().map(hook).collect()
    }

    /// The MCP server's table, under the agent's key for servers.
    pub(crate) fn server(&self, key: &'static str, allowance: Option<(&str, Value)>) -> Entry {
        let (program, options) = self.launcher.split_first().expect("a launcher has a program");
        let arguments: Vec<_> = options.iter().map(String::as_str).chain(["mcp"]).collect();
        let mut fields = Map::from_iter([("command".into(), json!(program)), ("args".into(), json!(arguments))]);
        fields.extend(allowance.filter(|_| self.allow_tools).map(|(key, value)| (key.into(), value)));
        Entry::Table([key, SERVER], fields)
    }

    /// The shell decides what a missing or crashed binary means, as agents
    /// differ: exit 2 with a reason denies in all of them, and 0 lets a stop through.
    fn command(&self, agent: Agent, moment: Moment) -> String {
        let launcher: Vec<_> = self.launcher.iter().map(|word| quote(word)).collect();
        let flag = if self.project.is_some() { " --project" } else { "" };
        let hook = format!("{} hook {}{flag}", launcher.join(" "), agent.name());
        let guarded = if moment.is_guarded() {
            let more =
                if agent == Agent::Gemini && self.project.is_none() { " and its extension hookwell" } else { "" };
            let advice = format!(
                "Hookwell is missing or crashed, so this is denied. \
                 Reinstall it, or delete its hooks from the settings of this agent{more}."
            );
            format!("{hook} || {{ [ $? = 2 ] || echo '{advice}' >&2; exit 2; }}")
        } else {
            format!("{hook} 2>/dev/null || true")
        };
        if self.project.is_none() {
            return format!("{guarded} {MARK}");
        }
        let warning =
            json!({"systemMessage": "This project uses Hookwell, which is not installed. Its guards are off."});
        let warn = if moment == Moment::SessionStart { format!("; echo '{warning}'") } else { String::new() };
        format!("if command -v {} >/dev/null; then {guarded}; else cat >/dev/null{warn}; fi {MARK}", launcher[0])
    }
}

/// Quotes a word for `sh`. A `$` is set apart, since Gemini CLI expands `$NAME` in its settings, quoted or not.
pub fn quote(word: &str) -> String {
    if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-:@".contains(&byte)) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''").replace('$', "$''"))
}

impl SettingsFile {
    pub(crate) fn new(path: PathBuf, entries: Vec<Entry>) -> Self {
        Self { path, entries, own_folder: None, disabled: None }
    }
}

impl Moment {
    fn timeout(self) -> Duration {
        if matches!(self, Self::SessionEnd | Self::Abort(AbortReason::Interrupted)) {
            END_TIMEOUT
        } else {
            AGENT_TIMEOUT
        }
    }

    /// How long Hookwell may take. It ends before the agent's own timeout, which fails open.
    pub fn gate_time(self) -> Duration {
        self.timeout() - self.timeout() / 11
    }
}

#[doc(hidden)]
impl Agent {
    /// The files to edit, the one with the hooks first.
    pub fn settings(self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        self.dialect().settings(folders, wiring)
    }

    /// Whether the user's own setup is from before all its files existed, so that `setup` must run again.
    pub fn lacks_files(self, folders: &Folders) -> bool {
        let files = self.settings(folders, &Wiring::new(vec!["hookwell".into()]));
        files.iter().any(|file| file.own_folder.is_some() && !file.path.exists())
    }

    /// Whether one of its files has a hook that `setup` wrote, and if so, whether that is a project's.
    pub fn wired_in(self, file: &Path) -> Option<Level> {
        let text = file.is_file().then(|| std::fs::read_to_string(file).ok())?.filter(|text| is_ours(text))?;
        let has = |end: &str| text.contains(&format!(" hook {}{end}", self.name()));
        has(" ").then(|| if has(" --project") { Level::Project } else { Level::User })
    }

    /// What the user should know after `setup`.
    pub fn notes_after_setup(self, wiring: &Wiring) -> Vec<String> {
        match self {
            Self::Claude => Vec::new(),
            Self::Codex => crate::codex::notes(wiring),
            Self::Gemini => crate::gemini::notes(),
        }
    }

    /// Whether the agent trusts a hook by its position, so that removing one ends its trust in those after it.
    pub fn trusts_by_position(self) -> bool {
        self == Self::Codex
    }
}

/// A project's file if a project is wired, else the user's.
pub(crate) fn either(wiring: &Wiring, in_project: impl AsRef<Path>, of_user: PathBuf) -> PathBuf {
    wiring.project.as_ref().map_or(of_user, |project| project.join(in_project))
}
