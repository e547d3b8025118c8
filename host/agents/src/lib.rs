//! Claude Code, Codex and Gemini CLI for a Hookwell host: each [`Agent`]'s tools, its native [`hooks`], and an
//! [`Executor`] for extensions' commands.
//!
//! The items that are hidden from these docs read and write the agents' events, settings and transcripts for the
//! `hookwell` command. They follow those agents' formats, and may change in any release.

mod answer;
mod claude;
mod codex;
mod event;
mod executor;
mod fields;
mod files;
mod gemini;
mod health;
mod history;
pub mod hooks;
mod mentions;
mod outline;
mod output;
mod probe;
mod read;
#[doc(hidden)]
pub mod setup;
mod tools;
mod transcript;
mod version;

use std::fmt;
use std::str::FromStr;

pub use executor::Executor;
use fields::Fields;
use hookwell_host::{Contributor, Effects, ToolKind};
use serde::{Deserialize, Serialize};
#[doc(hidden)]
pub use {
    answer::{Answer, Effect, Printed},
    event::{EventKind, HookEvent, Moment, Opening, Ran},
    health::{Ailment, Health},
    history::{History, Past},
    probe::{Probe, Stage},
    read::{Unreadable, without_lone_surrogates},
    transcript::{News, TranscriptCursor},
};

/// The name under which Hookwell's MCP server is registered.
const SERVER: &str = "hookwell";

/// An agent CLI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Agent {
    /// Claude Code.
    Claude,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
}

/// What differs between agents and needs no code.
struct Facts {
    name: &'static str,
    title: &'static str,
    /// The events that `setup` wires. Any other passes.
    events: &'static [(&'static str, Moment)],
    shell_tool: &'static str,
    /// What comes before an MCP server's name in a tool's, and after it.
    mcp_affixes: (&'static str, &'static str),
    /// Names the project in a hook's environment.
    workspace_variable: Option<&'static str>,
    /// Names the thread in the environment of the user's own commands.
    thread_variable: &'static str,
    /// Is set in the commands that it runs.
    shell_variable: &'static str,
    /// Moves its settings, and whether to the folder itself or to a home folder with `.NAME` in it.
    folder_variable: (&'static str, bool),
    /// The oldest version in which the guards work, and what an older one does.
    least_version: (semver::Version, &'static str),
    /// Whether it reads only standard error after exit code 2.
    refusal_hides_json: bool,
    /// Whether a hook can spare a call its permission check, and end the turn in refusing a permission.
    obeys_allow: bool,
    obeys_abort: bool,
    /// Whether it reads a project's settings when it starts below the project's root.
    finds_project_above: bool,
    lacking: &'static [Contributor],
    hooks: hooks::rules::Rules,
}

/// What differs between agents.
trait Dialect: Sync {
    fn facts(&self) -> &'static Facts;

    /// The kind of a tool that is not an MCP server's.
    fn kind(&self, tool: &str) -> ToolKind;

    fn effects(&self, folder: &std::path::Path, tool: &str, input: &Fields<'_>) -> Result<Effects, String>;

    /// Fills in what is particular to this agent, after the common fields were read.
    fn refine(&self, _event: &mut HookEvent, _fields: &Fields<'_>) {}

    /// Reads what a tool gave back.
    fn ran(&self, tool: &str, fields: &Fields<'_>) -> Ran;

    fn encode(&self, answer: &Answer, reply: &mut answer::Reply<'_>);

    fn transcript_line(&self, line: &[u8]) -> Option<transcript::Line>;

    /// The transcripts of a thread's subagents, for an agent that keeps them beside the thread's own.
    fn subagent_transcripts(&self, _transcript: &std::path::Path) -> Vec<std::path::PathBuf> {
        Vec::new()
    }

    /// The folder below which its transcripts are.
    fn transcript_folder(&self, folders: &setup::Folders) -> std::path::PathBuf;

    /// Whether a transcript with this line can only be its own.
    fn wrote(&self, line: &serde_json::Value) -> bool;

    /// A transcript's workspace, for an agent that keeps that in another file.
    fn workspace_beside(&self, _transcript: &std::path::Path) -> Option<std::path::PathBuf> {
        None
    }

    /// Notes what a transcript's line says has happened, and tells whether it is of a known sort.
    fn recall(&self, line: &serde_json::Value, notes: &mut history::Notes) -> bool;

    fn settings(&self, folders: &setup::Folders, wiring: &setup::Wiring) -> Vec<setup::SettingsFile>;

    /// The files in which hooks can be set or switched off: the user's, and
    /// those of a project by relative paths.
    fn hook_files(&self, folders: &setup::Folders) -> Vec<std::path::PathBuf>;

    /// The other files and folders that can switch hooks off, such as an administrator's.
    fn switch_files(&self, folders: &setup::Folders) -> Vec<std::path::PathBuf>;

    /// What keeps it from calling the hooks in `file` when it starts in `folder`, besides the hooks' own entries.
    fn obstacles(&self, folders: &setup::Folders, file: &std::path::Path, folder: &std::path::Path) -> Vec<Ailment>;

    /// A headless run that can reach no provider, or why there can be none.
    fn probe(&self, folders: &setup::Folders, stage: &Stage<'_>) -> Result<Probe, String>;
}

impl Agent {
    /// Every agent.
    pub const ALL: &[Self] = &[Self::Claude, Self::Codex, Self::Gemini];

    fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Gemini => &gemini::Gemini,
        }
    }

    fn facts(self) -> &'static Facts {
        self.dialect().facts()
    }

    /// Its word on the command line, and to guests.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// The gates that it never reaches.
    pub fn lacking(self) -> &'static [Contributor] {
        self.facts().lacking
    }

    /// The name of its tool for shell commands, whose input is `{"command": …}`.
    #[doc(hidden)]
    pub fn shell_tool(self) -> &'static str {
        self.facts().shell_tool
    }

    /// Its name for a tool of Hookwell's MCP server.
    #[doc(hidden)]
    pub fn extension_tool(self, tool: &str) -> String {
        let (before, after) = self.facts().mcp_affixes;
        format!("{before}{SERVER}{after}{tool}")
    }

    /// The variable that names the project in a hook's environment, if it sets one.
    #[doc(hidden)]
    pub fn workspace_variable(self) -> Option<&'static str> {
        self.facts().workspace_variable
    }

    /// The variable that names the thread in the environment of the user's own commands.
    #[doc(hidden)]
    pub fn thread_variable(self) -> &'static str {
        self.facts().thread_variable
    }

    /// The agent whose shell this process runs in, as far as its variables tell.
    #[doc(hidden)]
    pub fn running_this() -> Option<Self> {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        Self::ALL.iter().copied().find(|agent| is_set(agent.thread_variable()) || is_set(agent.facts().shell_variable))
    }

    /// Whether an ask would reach a person. Codex cannot ask. Gemini CLI hangs
    /// if nobody is there and does not tell, so it takes the user's word.
    #[doc(hidden)]
    pub fn can_ask(self, user_opted_in: bool) -> bool {
        match self {
            Self::Claude => std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|value| value == "1"),
            Self::Codex => false,
            Self::Gemini => user_opted_in,
        }
    }

    /// The most that it does of an effect at this moment.
    #[doc(hidden)]
    pub fn obeyed(self, moment: Moment, effect: Effect) -> Effect {
        match effect {
            Effect::Allow if moment == Moment::BeforeTool && !self.facts().obeys_allow => Effect::Pass,
            Effect::Abort(reason) if !self.facts().obeys_abort => Effect::Deny(reason),
            effect => effect,
        }
    }

    /// How often in a row it goes on after a stop, if the model calls no tool in between.
    #[doc(hidden)]
    pub fn most_continuations(self) -> Option<u32> {
        (self == Self::Claude).then(claude::most_continuations).flatten()
    }

    /// Takes out of a call's input what the model words anew each time, in any agent.
    #[doc(hidden)]
    pub fn drop_wording(tool: &str, input: &mut serde_json::Value) {
        if let Some(fields) = input.as_object_mut().filter(|it| it.contains_key("command") && !tool.starts_with("mcp"))
        {
            fields.retain(|key, _| key != "description");
        }
    }

    /// The thread id and the call id in the `_meta` of an MCP call, as far as any agent sends them.
    #[doc(hidden)]
    pub fn ids_of_mcp_call(meta: &serde_json::Map<String, serde_json::Value>) -> (Option<&str>, Option<&str>) {
        let text = |key| meta.get(key).and_then(serde_json::Value::as_str);
        (text("sessionId"), text("claudecode/toolUseId"))
    }
}

impl fmt::Display for Agent {
    /// Its product name.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.facts().title)
    }
}

/// A name that is no agent's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown agent {0:?}")]
pub struct UnknownAgent(String);

impl FromStr for Agent {
    type Err = UnknownAgent;

    fn from_str(name: &str) -> Result<Self, UnknownAgent> {
        Self::ALL.iter().copied().find(|agent| agent.name() == name).ok_or_else(|| UnknownAgent(name.into()))
    }
}
