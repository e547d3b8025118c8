//! How an agent reads and runs its hooks. An adapter with native hooks fills this in.

use std::collections::BTreeMap;
use std::time::Duration;

use hookwell_host::hooks::{HookAnswer, Occasion};
use hookwell_host::{Place, with_defaults};
use serde_json::Value;

use super::said::Said;

with_defaults! {
    pub(crate) struct Rules {
        /// Every event that a hook can have, and what its matcher is held against.
        pub events: &'static [(&'static str, Subject)] = &[],
        /// What a `timeout` of 1 means.
        pub timeout_unit: Duration = Duration::from_secs(1),
        pub default_timeout: fn(event: &str) -> Duration = |_| Duration::from_secs(60),
        pub matching: Matching = Matching::Regex,
        /// The tools that matchers are most often written for, and other names that the agent takes for them.
        pub tools: &'static [&'static str] = &[],
        /// The handler types besides `command`.
        pub other_handlers: &'static [&'static str] = &[],
        /// Keys beside the events that are settings.
        pub settings_keys: &'static [&'static str] = &[],
        /// If set, any other top-level key or handler type makes the agent drop its file of hooks.
        pub only_top_keys: Option<&'static [&'static str]> = None,
        /// Whether it starts a handler with `args` directly.
        pub has_args: bool = false,
        pub reads_comments: bool = false,
        pub reads_byte_order_mark: bool = false,
        /// Whether a command that is listed twice runs twice.
        pub runs_duplicates: bool = false,
        /// Whether a hook's working folder moves with the agent's.
        pub cwd_moves: bool = false,
        /// Variables with a path in them, which the shell splits unless they are quoted.
        pub path_variables: &'static [&'static str] = &[],
        /// Variables that people expect, and that it does not set.
        pub unset_variables: &'static [&'static str] = &[],
        /// The keys of a value that switches all hooks off, and that value.
        pub switch: (&'static [&'static str], bool) = (&[], false),
        /// The fields of a handler, besides the usual ones, that Hookwell has too.
        pub handler_fields: &'static [&'static str] = &[],
        /// Why the rest of the settings keep a handler from being imported.
        pub stays: fn(settings: &Value, event: &str, handler: &Value) -> Option<String> = |_, _, _| None,
        pub shell: &'static str = "bash",
        /// What the shell gets for a command, given the agent's variables.
        pub command_line: fn(&str, &BTreeMap<String, String>) -> String = |line, _| line.into(),
        /// The variables in which a hook finds the workspace, and the thread's id.
        pub workspace_variables: &'static [&'static str] = &[],
        pub thread_variables: &'static [&'static str] = &[],
        /// Other names by which a matcher matches a tool.
        pub aliases: &'static [(&'static str, &'static str)] = &[],
        /// Whether its regexes can look around and refer back.
        pub has_javascript_regex: bool = true,
        /// Adds what is particular to the agent to an event that is made for its hooks.
        pub own_fields: fn(&mut Value, &Place, Occasion<'_>) = |_, _, _| {},
        /// What it makes of a hook's exit and output. An error completes "The hook …".
        pub read: fn(&Said<'_>, &mut HookAnswer) -> Result<(), String> = |_, _| Ok(()),
    }
}

impl Rules {
    pub(crate) fn subject(&self, event: &str) -> Option<Subject> {
        self.events.iter().find(|(name, _)| *name == event).map(|&(_, subject)| subject)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    /// The matcher is ignored.
    Nothing,
    Tool,
    /// One of these words.
    Word(&'static [&'static str]),
    /// Something that cannot be listed.
    Text,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Matching {
    /// Plain names between these separators match whole. Anything else is a regex, unanchored.
    Names(&'static [char]),
    /// A tool's matcher is always a regex, unanchored. Any other must equal its subject.
    Regex,
}
