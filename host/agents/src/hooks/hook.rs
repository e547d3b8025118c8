//! One native hook that Hookwell runs.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use hookwell_host::text::{cut_middle, plain};
use hookwell_host::{Confine, Confinement, EventName, EventType, OnFailure};
use serde::{Deserialize, Serialize};

use super::matcher;
use crate::Agent;

const DEFAULT_CONTEXT_TOKENS: u32 = 2_500;
const BYTES_PER_TOKEN: usize = 4;

/// One native hook, as a `[[hooks]]` table of Hookwell's config has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct NativeHook {
    /// The agent that it was written for, whose protocol it speaks.
    #[schemars(with = "String", extend("enum" = Agent::those(|spec| spec.has_native_hooks)))]
    pub agent: Agent,
    /// That agent's name for the event.
    pub event: String,
    /// Which tools or causes it runs for, by that agent's rules. Default: all.
    pub matcher: Option<String>,
    /// A command line, or a program if there are `args`.
    pub command: String,
    /// The arguments of a program that is started with no shell.
    pub args: Option<Vec<String>>,
    /// The shell, and its arguments before the command line. Default: the agent's.
    pub shell: Option<Vec<String>>,
    /// What messages call it. Default: its command.
    pub name: Option<String>,
    /// How long it may run. Default: the agent's limit for this event.
    pub timeout_ms: Option<NonZeroU32>,
    /// Whether it runs in the background, and so decides nothing. Default: no.
    #[serde(rename = "async")]
    pub background: Option<bool>,
    /// What happens to the call if the hook fails. Default: `pass`, as in the agents.
    #[schemars(with = "Option<String>", extend("enum" = OnFailure::ALL))]
    pub on_failure: Option<OnFailure>,
    /// Whether it runs. Default: yes.
    pub enabled: Option<bool>,
    /// Whether it gets every variable but providers' keys and agents' tokens, or only a few. Default: every,
    /// unless it is confined.
    pub inherit_env: Option<bool>,
    /// Variables that it gets all the same.
    pub pass_env: Option<Vec<String>>,
    /// Variables that are set for it.
    pub env: Option<BTreeMap<String, String>>,
    /// Confines it to reading the workspace, or to changing it too. Default: it has all your rights.
    #[schemars(with = "Option<String>", extend("enum" = ["read", "write"]))]
    pub confine: Option<Confine>,
    /// More files and folders that it may read while confined.
    pub may_read: Option<Vec<String>>,
    /// More that it may change.
    pub may_write: Option<Vec<String>>,
    /// Whether it may use the network while confined. Default: no.
    pub network: Option<bool>,
    /// How much of its context, or of a reason, the model gets. The whole goes to a file. Default: 2,500.
    pub context_tokens: Option<NonZeroU32>,
    /// The settings file that it was moved from.
    pub imported_from: Option<PathBuf>,
    /// The fields that it had there and that only the agent reads.
    pub kept: Option<BTreeMap<String, String>>,
    /// Where it is configured, for messages.
    #[serde(skip)]
    pub source: String,
    /// Whether a project has it. If it is confined, it then gets no script outside the repository just by naming it.
    #[serde(skip)]
    pub is_projects: bool,
}

/// A hook that could never run as it is written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{hook} cannot run: {cause}")]
#[non_exhaustive]
pub struct InvalidHook {
    /// Its title.
    pub hook: String,
    /// What is wrong with it.
    pub cause: String,
}

impl NativeHook {
    /// A command line for this agent's event, with every default.
    pub fn new(agent: Agent, event: impl Into<String>, command: impl Into<String>) -> Self {
        let (matcher, args, shell, name, timeout_ms, background, on_failure, enabled) = Default::default();
        let (inherit_env, pass_env, env, context_tokens, imported_from, kept, source) = Default::default();
        let (confine, may_read, may_write, network) = Default::default();
        let (event, command) = (event.into(), command.into());
        #[rustfmt::skip]
        return Self {
            agent, event, matcher, command, args, shell, name, timeout_ms, background, on_failure, enabled,
            inherit_env, pass_env, env, confine, may_read, may_write, network, context_tokens, imported_from, kept,
            source, is_projects: false,
        };
    }

    /// Fails for a hook that is on and could never run.
    pub fn check(&self) -> Result<(), InvalidHook> {
        let checked = if self.enabled == Some(false) { Ok(()) } else { self.can_run() };
        checked.map_err(|cause| InvalidHook { hook: self.title(), cause })
    }

    /// All that it may reach. `None` if it has all the user's rights.
    pub fn confinement(&self) -> Result<Option<Confinement>, String> {
        let paths = [&self.may_read, &self.may_write].map(|it| it.as_deref().unwrap_or_default());
        Confinement::of(self.confine, paths, self.network == Some(true))
    }

    /// Gives it all the user's rights.
    pub fn unconfine(&mut self) {
        self.inherit_env = self.inherit_env.or(self.confine.map(|_| false));
        (self.confine, self.may_read, self.may_write, self.network) = Default::default();
    }

    /// Whether it can have no effect outside, and so may run in a dry run.
    pub fn only_reads(&self) -> bool {
        !self.is_background() && self.confinement().is_ok_and(|it| it.is_some_and(|it| it.only_reads()))
    }

    pub(super) fn can_run(&self) -> Result<(), String> {
        self.confinement()?;
        let agent = self.agent;
        if !agent.spec().has_native_hooks {
            return Err(format!("Hookwell cannot run hooks that were written for {agent}"));
        }
        // A hook may stop a compaction, which Hookwell could not pass on.
        let events = agent.spec().events.iter().filter(|it| it.1 != EventType::Notice(EventName::BeforeCompaction));
        let names: Vec<_> = events.map(|(name, _)| *name).collect();
        if !names.contains(&self.event.as_str()) {
            return Err(format!("Hookwell gets no {:?} event from {agent}, only {}", self.event, names.join(", ")));
        }
        let cause = match self {
            Self { command, .. } if command.trim().is_empty() => "its command is empty",
            Self { shell: Some(shell), .. } if shell.is_empty() => "`shell` needs a program, as in [\"zsh\", \"-c\"]",
            Self { shell: Some(_), args: Some(_), .. } => "a program with `args` is started with no `shell`",
            _ if self.is_background() && self.fails_closed() => "an async hook cannot deny, so it cannot fail closed",
            _ => return self.matcher.as_ref().map_or(Ok(()), |text| matcher::check(agent, &self.event, text)),
        };
        Err(cause.into())
    }

    /// The command with its arguments, as one harmless line.
    pub fn command_line(&self) -> String {
        let words = [&self.command].into_iter().chain(self.args.iter().flatten());
        plain(&words.map(String::as_str).collect::<Vec<_>>().join(" ")).replace('\n', "\\n")
    }

    /// Its name or command, and where it is configured.
    pub fn title(&self) -> String {
        let name = self.name.as_ref().map_or_else(|| self.command_line(), |name| plain(name).replace('\n', " "));
        let source = if self.source.is_empty() { String::new() } else { format!(" ({})", plain(&self.source)) };
        format!("the hook `{}`{source}", cut_middle(&name, 120))
    }

    /// Whether running `other` too would add nothing.
    pub(super) fn does_all_of(&self, other: &Self) -> bool {
        (self.agent, &self.name, &self.command, &self.args) == (other.agent, &other.name, &other.command, &other.args)
            && self.env == other.env
            && self.confinement() == other.confinement()
            && (other.is_background() || !self.is_background())
            && (self.fails_closed() || !other.fails_closed())
    }

    pub(super) fn timeout(&self) -> Duration {
        let default = || (self.agent.spec().hooks.default_timeout)(&self.event);
        self.timeout_ms.map_or_else(default, |ms| Duration::from_millis(ms.get().into()))
    }

    /// How long it really gets, if its `timeout-ms` is past the end of a gate that may take `gate_time`.
    pub fn cut_short(&self, gate_time: Duration) -> Option<Duration> {
        let most = crate::gate_time(self.agent.spec().event_type(&self.event)).min(gate_time);
        let is_late = self.timeout_ms.is_some() && self.timeout() > most;
        (is_late && self.enabled != Some(false) && !self.is_background()).then_some(most)
    }

    pub(super) fn is_background(&self) -> bool {
        self.background == Some(true)
    }

    pub(super) fn fails_closed(&self) -> bool {
        self.on_failure == Some(OnFailure::Deny)
    }

    pub(super) fn context_limit(&self) -> usize {
        BYTES_PER_TOKEN.saturating_mul(self.context_tokens.map_or(DEFAULT_CONTEXT_TOKENS, NonZeroU32::get) as usize)
    }
}
