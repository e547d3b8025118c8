//! What has to stand in an agent's settings for it to call Hookwell. `install` edits the files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwell_host::text::quote;
use hookwell_host::{AbortReason, EventType};
use serde_json::{Map, Value, json};

use super::spec::Spec;
use super::tools::SERVER;
use crate::json::items;

/// Ends every hook command of ours, so that it is known again wherever the binary has moved.
const MARK: &str = "# added by hookwell setup";
const CRASHED: &str = "Hookwell is missing or crashed, so this is denied. Reinstall it, or delete its hooks from the settings of this agent";

/// How an agent is to call Hookwell.
#[derive(Clone, Debug)]
pub struct Wiring {
    /// The program and the arguments that come before a subcommand.
    pub launcher: Vec<String>,
    /// The project whose shared settings are set up, in the place of the user's.
    pub project: Option<PathBuf>,
    /// Whether the hooks are the administrator's.
    pub is_managed: bool,
    /// Whether the user agreed that extensions' tools run without a question.
    pub allow_tools: bool,
    /// The agent's version, if it is known.
    pub version: Option<semver::Version>,
}

/// One of an agent's files, and what belongs in it.
#[derive(Clone, Debug)]
pub struct SettingsFile {
    /// The file: TOML if it ends so, else JSON.
    pub path: PathBuf,
    /// The folder of Hookwell's own that it is in, if it is. That goes when it is empty.
    pub own_folder: Option<PathBuf>,
    pub(crate) entries: Vec<Entry>,
    /// Handlers stand in no groups, and the file has `"version": 1`.
    pub(crate) is_flat: bool,
    /// A JSON pointer to a list in which the user can switch hooks off by name.
    pub(crate) disabled: Option<&'static str>,
}

/// Something of ours in a settings file.
#[derive(Clone, Debug)]
pub(crate) enum Entry {
    /// A handler for an event, after the others.
    Hook(&'static str, Value),
    /// A table at this path, with at least these fields.
    Table([&'static str; 2], Map<String, Value>),
    /// A string in the list at this path, if the flag is set. It is removed with the rest either way.
    Item([&'static str; 2], String, bool),
    /// A switch at this path, which is turned on and stays so.
    Switch([&'static str; 2]),
    /// All that a file of Hookwell's own holds.
    Whole(Value),
}

/// What a hook's shell does where a guard stands and Hookwell is missing or has crashed.
#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    /// Exits with 2. The text ends the advice.
    Exit(&'static str),
    /// Prints this answer, with the advice in it. Hookwell's own exit code 2 is passed on.
    Print(fn(EventType, &str) -> Value),
}

/// Whether a hook's command is one that `setup` wrote.
pub fn is_ours(command: &str) -> bool {
    command.contains(MARK)
}

/// A handler's command, if `setup` wrote it.
pub(crate) fn our_command(handler: &Value) -> Option<&str> {
    [&handler["command"], &handler["bash"]].into_iter().filter_map(Value::as_str).find(|command| is_ours(command))
}

/// Our handlers among an event's, each with its index and its index in that group, if it is in one.
pub(crate) fn our_handlers(list: &Value) -> impl Iterator<Item = (usize, Option<usize>, &Value)> {
    let all = items(list).iter().enumerate().flat_map(|(group, content)| {
        let inner = items(&content["hooks"]).iter().enumerate().map(move |(index, it)| (group, Some(index), it));
        inner.chain([(group, None, content)])
    });
    all.filter(|(.., handler)| our_command(handler).is_some())
}

/// The timeout in the agent's settings. It never changes, since that would end some agents' trust in the hook, and it
/// leaves room for a native hook's usual 600 s. At an interrupt and at the end of a session the user is waiting.
fn timeout(event: EventType) -> Duration {
    Duration::from_secs(if matches!(event, EventType::SessionEnd | EventType::Abort(AbortReason::Interrupted)) {
        3
    } else {
        660
    })
}

/// How long Hookwell may take at an event. It ends before the agent's own timeout, which fails open.
pub fn gate_time(event: EventType) -> Duration {
    timeout(event) - timeout(event) / 11
}

impl Wiring {
    /// For the user's own settings or a project's, with `hookwell` from the PATH.
    pub fn new(project: Option<&Path>) -> Self {
        Self {
            launcher: vec!["hookwell".into()],
            project: project.map(Into::into),
            is_managed: false,
            allow_tools: false,
            version: None,
        }
    }

    /// A project's file if a project is set up, else the user's.
    pub(crate) fn either(&self, in_project: &str, of_user: PathBuf) -> PathBuf {
        self.project.as_ref().map_or(of_user, |project| project.join(in_project))
    }

    /// One handler for each of the agent's events, made from its command and its timeout in seconds.
    pub(crate) fn hooks(
        &self,
        spec: &Spec,
        refusal: Refusal,
        handler: impl Fn(String, u64, EventType) -> Value,
    ) -> Vec<Entry> {
        let hook = |&(name, event): &(&'static str, EventType)| {
            Entry::Hook(name, handler(self.command(spec, refusal, event), timeout(event).as_secs(), event))
        };
        spec.events.iter().filter(|(_, event)| !self.is_managed || event.is_guarded()).map(hook).collect()
    }

    /// The MCP server's table, under the agent's key for servers, with these further fields.
    pub(crate) fn server<'a>(&self, key: &'static str, more: impl IntoIterator<Item = (&'a str, Value)>) -> Entry {
        let (program, options) = self.launcher.split_first().expect("a launcher has a program");
        let arguments: Vec<_> = options.iter().map(String::as_str).chain(["mcp"]).collect();
        let fields = [("command", json!(program)), ("args", json!(arguments))].into_iter().chain(more);
        Entry::Table([key, SERVER], fields.map(|(key, value)| (key.into(), value)).collect())
    }

    /// The shell decides what a missing or crashed binary means, as agents differ. A stop always gets through.
    fn command(&self, spec: &Spec, refusal: Refusal, event: EventType) -> String {
        let launcher: Vec<_> = self.launcher.iter().map(|word| quote(word)).collect();
        let flag = self.project.as_ref().map_or(if self.is_managed { " --managed" } else { "" }, |_| " --project");
        let hook = format!("{} hook {}{flag}", launcher.join(" "), spec.footprint.name);
        let guarded = match refusal {
            _ if !event.is_guarded() => format!("{hook} 2>/dev/null || true"),
            Refusal::Exit(more) => format!("{hook} || {{ [ $? = 2 ] || echo '{CRASHED}{more}.' >&2; exit 2; }}"),
            Refusal::Print(answer) => {
                format!("{hook} || {{ [ $? = 2 ] && exit 2; echo '{}'; }}", answer(event, &format!("{CRASHED}.")))
            }
        };
        if self.project.is_none() {
            return format!("{guarded} {MARK}");
        }
        let warning =
            json!({"systemMessage": "This project uses Hookwell, which is not installed. Its guards are off."});
        let warn = if event == EventType::SessionStart { format!("; echo '{warning}'") } else { String::new() };
        format!("if command -v {} >/dev/null; then {guarded}; else cat >/dev/null{warn}; fi {MARK}", launcher[0])
    }
}

impl SettingsFile {
    pub(crate) fn new(path: PathBuf, entries: Vec<Entry>) -> Self {
        Self { path, entries, own_folder: None, is_flat: false, disabled: None }
    }

    /// Whether it belongs in a folder of Hookwell's own, and is not there.
    pub(crate) fn is_missing(&self) -> bool {
        self.own_folder.is_some() && !self.path.exists()
    }

    /// What to say if these settings switch our hooks off by name.
    pub(crate) fn disabled_in(&self, settings: &Value) -> Option<String> {
        let list = self
            .disabled
            .filter(|at| settings.pointer(at).is_some_and(|list| items(list).iter().any(|it| it == SERVER)))?;
        Some(format!("{} has {SERVER:?} in {}", self.path.display(), list[1..].replace('/', ".")))
    }
}
