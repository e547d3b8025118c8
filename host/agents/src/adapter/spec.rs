//! An agent as data.

use std::time::Duration;

use hookwell_footprints::Footprint;
use hookwell_host::{Capabilities, Contributor, EventType, with_defaults};

use super::rules::Rules;
use super::tools::Tools;
use super::transcripts::Transcripts;

with_defaults! {
    /// What differs between agents and needs no code.
    pub struct Spec {
        /// Its name, programs, logins and variables.
        pub footprint: &'static Footprint = &hookwell_footprints::ALL[0],
        /// Its product name.
        pub title: &'static str = "",
        /// The events that `setup` asks for. Any other passes.
        pub events: &'static [(&'static str, EventType)] = &[],
        /// Its tools. The first runs shell commands, and has the argument `command`.
        pub tools: Tools = Tools::new(&[]),
        /// The most that it obeys.
        pub capabilities: Capabilities = Capabilities::DENIAL,
        /// The versions that the tests run, if they run any.
        pub tested_with: &'static [&'static str] = &[],
        /// Which outputs a hook can replace.
        pub redaction: Redaction = Redaction::All,
        /// The arguments of its tool for reading that give the first line, and how many.
        pub lines_of_read: [&'static str; 2] = ["offset", "limit"],
        /// Where it does less than its capabilities say, each by its column in the table of agents.
        pub limits: &'static [(&'static str, &'static str)] = &[],
        /// The longest timeout that it takes for a hook.
        pub(crate) longest_timeout: Duration = Duration::MAX,
        /// The event at which it shows the notices that it could not show before.
        pub shows_notices_at: EventType = EventType::Stop,
        /// What a hook prints to say nothing.
        pub silence: &'static str = "{}\n",
        /// Whether a project can have hooks.
        pub has_project_hooks: bool = true,
        /// It hangs on a question that nobody answers, so it asks only with `ask = true` under `[agents.NAME]`.
        pub asks_if_allowed: bool = false,
        /// The gates that it never reaches.
        pub lacking: &'static [Contributor] = &[Contributor::TurnItem],
        /// The other agents' hooks that it runs too.
        pub also_runs: &'static [(&'static str, Level)] = &[],
        /// Names the project in a hook's environment.
        pub workspace_variable: Option<&'static str> = None,
        /// Names the thread in the environment of the user's own commands.
        pub thread_variable: Option<&'static str> = None,
        /// Whether it reads a project's settings when it starts below the project's root.
        pub finds_project_above: bool = false,
        /// Whether a probe tells anything of a project's hooks. It never runs there, as their other hooks would run.
        pub probes_projects: bool = false,
        /// Whether it trusts a hook by its position, so that removing one ends its trust in those after it.
        pub trusts_by_position: bool = false,
        /// What the user should know after `setup`, and with `true` only after `setup --project`.
        pub notes: &'static [(bool, &'static str)] = &[],
        /// Whether `setup` can let extensions' tools run without a question.
        pub can_allow_tools: bool = false,
        /// Whether Hookwell can check, import and run the hooks that were written for it.
        pub has_native_hooks: bool = false,
        /// The files in which hooks can be set or switched off: in its own folder, and in a project. `setup` writes the
        /// first of each.
        pub(crate) hook_files: [&'static [&'static str]; 2] = [&[], &[]],
        /// The agent whose folder has the user's files, if that is another.
        pub(crate) shares_folder: Option<&'static Footprint> = None,
        /// Are set in the commands that it runs.
        pub(crate) shell_variables: &'static [&'static str] = &[],
        /// The keys in the `_meta` of its MCP calls.
        pub(crate) mcp_thread_key: Option<&'static str> = None,
        pub(crate) mcp_call_key: Option<&'static str> = None,
        /// The oldest version in which the guards work, and what an older one does.
        pub(crate) least_version: ([u64; 3], &'static str) = ([0; 3], ""),
        /// A variable that makes `--version` quicker.
        pub(crate) quick_start: Option<&'static str> = None,
        pub(crate) transcripts: Option<Transcripts> = None,
        pub(crate) hooks: Rules = Rules::DEFAULTS,
    }
}

/// Which outputs an agent lets a hook replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redaction {
    /// Every one.
    All,
    /// That of a command or a read that succeeds. The text says which it does not.
    Most(&'static str),
    /// Not even those, so a call that would plainly show a secret is denied. The text says what it does allow.
    Little(&'static str),
}

/// Whose settings have a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The user's own.
    User,
    /// A project's shared ones.
    Project,
}

impl Spec {
    /// What an adapter starts from: an agent that obeys only a denial.
    pub(crate) const fn of(name: &str, title: &'static str) -> Self {
        Self { footprint: hookwell_footprints::of(name), title, ..Self::DEFAULTS }
    }

    /// Whether Hookwell reads its transcripts.
    pub fn has_transcripts(&self) -> bool {
        self.transcripts.is_some()
    }

    /// The type of its event of this name.
    pub fn event_type(&self, name: &str) -> EventType {
        self.events.iter().find(|(known, _)| *known == name).map_or(EventType::Other, |&(_, it)| it)
    }
}
