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
const NOT_INSTALLED: &str = "This project uses Hookwell, which is not installed. Its guards are off.";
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
    pub(crate) layout: Layout,
    /// A JSON pointer to a list in which the user can switch hooks off by name.
    pub(crate) disabled: Option<&'static str>,
}

/// How a file holds its hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Under `hooks` and each event, in groups.
    Grouped,
    /// The same with no groups, and the file has `"version": 1`.
    Flat,
    /// In groups, with the events at the top of the file.
    Bare,
    /// In the one list `hooks`, each with its `event`.
    Listed,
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
    /// The same for a plugin's text.
    Plugin(String),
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
    gate_time_within(event, Duration::MAX)
}

/// The same for an agent that waits no longer than this.
pub(crate) fn gate_time_within(event: EventType, longest: Duration) -> Duration {
    let timeout = timeout(event).min(longest);
    timeout.saturating_sub((timeout / 11).max(Duration::from_millis(250)))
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
            Entry::Hook(
                name,
                handler(self.command(spec, refusal, event), timeout(event).min(spec.longest_timeout).as_secs(), event),
            )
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

    fn hook(&self, spec: &Spec) -> String {
        let launcher: Vec<_> = self.launcher.iter().map(|word| quote(word)).collect();
        let flag = self.project.as_ref().map_or(if self.is_managed { " --managed" } else { "" }, |_| " --project");
        format!("{} hook {}{flag}", launcher.join(" "), spec.footprint.name)
    }

    /// The command of a plugin, which itself denies if that fails.
    pub(crate) fn plugin_command(&self, spec: &Spec) -> String {
        let (hook, warning) = (self.hook(spec), json!({"notices": [NOT_INSTALLED]}));
        let absent = format!("case $(cat) in *'\"UserPromptSubmit\"'*) echo '{warning}';; *) echo '{{}}';; esac");
        match self.project {
            Some(_) => {
                format!("if command -v {} >/dev/null; then exec {hook}; else {absent}; fi {MARK}", self.launcher[0])
            }
            None => format!("exec {hook} {MARK}"),
        }
    }

    /// The shell decides what a missing or crashed binary means, as agents differ. A stop always gets through.
    fn command(&self, spec: &Spec, refusal: Refusal, event: EventType) -> String {
        let hook = self.hook(spec);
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
        let warning = json!({"systemMessage": NOT_INSTALLED});
        let warn = if event == EventType::SessionStart { format!("; echo '{warning}'") } else { String::new() };
        format!(
            "if command -v {} >/dev/null; then {guarded}; else cat >/dev/null{warn}; fi {MARK}",
            quote(&self.launcher[0])
        )
    }
}

/// A handler with the index of its group, and its own in that group if the layout has groups.
type Handler<'a> = (usize, Option<usize>, &'a Value);

impl SettingsFile {
    pub(crate) fn new(path: PathBuf, entries: Vec<Entry>) -> Self {
        Self { path, entries, own_folder: None, layout: Layout::Grouped, disabled: None }
    }

    /// The path to the list that has an event's handlers.
    pub(crate) fn hooks_at<'a>(&self, event: &'a str) -> Vec<&'a str> {
        match self.layout {
            Layout::Grouped | Layout::Flat => vec!["hooks", event],
            Layout::Bare => vec![event],
            Layout::Listed => vec!["hooks"],
        }
    }

    /// That list in these settings, and our handlers for the event in it, as [`our_handlers`] gives them.
    pub(crate) fn handlers<'a>(&self, settings: &'a Value, event: &str) -> (&'a Value, Vec<Handler<'a>>) {
        let list = self.hooks_at(event).into_iter().fold(settings, |at, key| &at[key]);
        (list, our_handlers(list).filter(|it| self.layout != Layout::Listed || it.2["event"] == event).collect())
    }

    /// The events for which these settings have any hook.
    pub(crate) fn events<'a>(&self, settings: &'a Value) -> std::collections::BTreeSet<&'a str> {
        let top = if self.layout == Layout::Bare { settings } else { &settings["hooks"] };
        let keys = top.as_object().into_iter().flat_map(|it| it.keys()).map(String::as_str);
        keys.chain(items(top).iter().filter_map(|it| it["event"].as_str())).collect()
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
