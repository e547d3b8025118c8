//! An agent as data.

use hookwell_footprints::Footprint;
use hookwell_host::{Capabilities, Contributor, EventType};

use super::rules::Rules;
use super::tools::Tools;
use super::transcripts::Transcripts;

/// What differs between agents and needs no code.
#[non_exhaustive]
pub struct Spec {
    /// Its name, programs, logins and variables.
    pub footprint: &'static Footprint,
    /// Its product name.
    pub title: &'static str,
    /// The events that `setup` asks for. Any other passes.
    pub events: &'static [(&'static str, EventType)],
    /// Its tools. The first runs shell commands, and has the argument `command`.
    pub tools: Tools,
    /// The most that it obeys.
    pub capabilities: Capabilities,
    /// It hangs on a question that nobody answers, so it asks only with `ask = true` under `[agents.NAME]`.
    pub asks_if_allowed: bool,
    /// The gates that it never reaches.
    pub lacking: &'static [Contributor],
    /// The other agents' hooks that it runs too.
    pub also_runs: &'static [(&'static str, Level)],
    /// Names the project in a hook's environment.
    pub workspace_variable: Option<&'static str>,
    /// Names the thread in the environment of the user's own commands.
    pub thread_variable: Option<&'static str>,
    /// Whether it reads a project's settings when it starts below the project's root.
    pub finds_project_above: bool,
    /// Whether a probe tells anything of a project's hooks. It never runs in the project, whose own hooks would run.
    pub probes_projects: bool,
    /// Whether it trusts a hook by its position, so that removing one ends its trust in those after it.
    pub trusts_by_position: bool,
    /// What the user should know after `setup`, and with `true` only after `setup --project`.
    pub notes: &'static [(bool, &'static str)],
    /// Whether `setup` can let extensions' tools run without a question.
    pub can_allow_tools: bool,
    /// Whether Hookwell can check, import and run the hooks that were written for it.
    pub has_native_hooks: bool,
    /// The files in which hooks can be set or switched off: in its own folder, and in a project. `setup` writes the
    /// first of each.
    pub(crate) hook_files: [&'static [&'static str]; 2],
    /// The agent whose folder has the user's files, if that is another.
    pub(crate) shares_folder: Option<&'static Footprint>,
    /// Are set in the commands that it runs.
    pub(crate) shell_variables: &'static [&'static str],
    /// The keys in the `_meta` of its MCP calls.
    pub(crate) mcp_thread_key: Option<&'static str>,
    pub(crate) mcp_call_key: Option<&'static str>,
    /// The oldest version in which the guards work, and what an older one does.
    pub(crate) least_version: ([u64; 3], &'static str),
    /// A variable that makes `--version` quicker.
    pub(crate) quick_start: Option<&'static str>,
    pub(crate) transcripts: Option<Transcripts>,
    pub(crate) hooks: Rules,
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
        let [ask, rewrite, allow, abort, halt, context_before_tool] = [false; 6];
        Self {
            footprint: hookwell_footprints::of(name),
            title,
            events: &[],
            tools: Tools::new(&[]),
            capabilities: Capabilities { ask, rewrite, allow, abort, halt, context_before_tool, ..Capabilities::ALL },
            asks_if_allowed: false,
            lacking: &[Contributor::TurnItem],
            also_runs: &[],
            workspace_variable: None,
            thread_variable: None,
            finds_project_above: false,
            probes_projects: false,
            trusts_by_position: false,
            notes: &[],
            can_allow_tools: false,
            has_native_hooks: false,
            hook_files: [&[], &[]],
            shares_folder: None,
            shell_variables: &[],
            mcp_thread_key: None,
            mcp_call_key: None,
            least_version: ([0; 3], ""),
            quick_start: None,
            transcripts: None,
            hooks: Rules::NONE,
        }
    }

    /// The type of its event of this name.
    pub fn event_type(&self, name: &str) -> EventType {
        self.events.iter().find(|(known, _)| *known == name).map_or(EventType::Other, |&(_, it)| it)
    }
}
