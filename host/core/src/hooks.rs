//! Native hooks: commands that run outside the sandbox, with the user's rights.
//!
//! The host starts no process. It tells a [`NativeHooks`] what happens, and merges the answers with the
//! extensions'. `hookwell-agents` has one that runs hooks written for the agents that it knows.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::native::async_trait;
use crate::{AbortReason, Event, Fragment, Json, Objection, Place, Prompt, ToolOutput, ToolRequest, Verdict};

/// Who starts the turn that follows a blocked stop, as extensions are told. No extension can have this name.
pub const STARTER: &str = "native-hook";

/// Stops that hooks can block in a row.
pub const MAX_CONTINUATIONS: u32 = 25;

/// Runs native hooks, for [`HostBuilder::hooks`](crate::HostBuilder::hooks).
#[async_trait]
pub trait NativeHooks: Send + Sync + 'static {
    /// Runs the hooks that match, in parallel and for at most `time`. Their answers are in configured order.
    async fn run(&self, place: &Place, occasion: Occasion<'_>, time: Duration) -> Vec<HookAnswer>;

    /// Hands over the answers of this thread's background hooks that have ended. Those with
    /// context must wait for a call with `with_context`. Default: none.
    fn take_finished(&self, _place: &Place, _with_context: bool) -> Vec<HookAnswer> {
        Vec::new()
    }
}

/// What hooks are run for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Occasion<'a> {
    /// A new thread starts.
    ThreadStart,
    /// An earlier thread goes on.
    ThreadResume,
    /// A thread goes on after a compaction.
    Compacted,
    /// The user submitted a prompt.
    Prompt(&'a Prompt),
    /// A tool is about to run, with this input as rewriters left it.
    BeforeTool(&'a ToolRequest),
    /// The agent would ask the user about a call.
    Permission(&'a ToolRequest),
    /// A tool has run.
    AfterTool(&'a ToolRequest, &'a ToolOutput),
    /// The model has answered.
    Stop {
        /// What it said last, if that is known.
        last_message: Option<&'a str>,
        /// The turns in a row that the user did not start.
        in_a_row: u32,
    },
    /// A turn ended early.
    Abort(AbortReason),
    /// A rarer event.
    Event(&'a Event),
    /// A thread stops.
    ThreadStop,
}

/// What one hook decides. The strings are reasons.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum HookDecision {
    /// No objection.
    #[default]
    Pass,
    /// The call needs no question to the user.
    Allow,
    /// The user decides.
    Ask(String),
    /// Refuses a prompt or a call. After a tool the model gets the reason, and at a stop it goes on with it.
    Deny(String),
}

/// All that came of one hook. Its text must be fit for a terminal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct HookAnswer {
    /// Names the hook to the user.
    pub hook: String,
    /// What it decides.
    pub decision: HookDecision,
    /// It wants the turn to end, for this reason.
    pub halt: Option<String>,
    /// Before a tool: the whole new input.
    pub input: Option<Json>,
    /// After a tool: the text that takes the output's place.
    pub output: Option<Vec<String>>,
    /// That text stands for a block or a failure, and so beats any other hook's rewrite.
    pub withholds: bool,
    /// That new output in the agent's own form, if the hook gave one.
    pub response: Option<Json>,
    /// For the model.
    pub context: Option<String>,
    /// For the user.
    pub messages: Vec<String>,
    /// What was odd about the answer, for the user to read once.
    pub warnings: Vec<String>,
    /// Why it gave no answer. The messages tell of it too.
    pub failure: Option<String>,
    /// That failure is an exit code which blocks, so that the decision stands.
    pub blocks_by_exit: bool,
    /// How long it ran.
    pub duration: Duration,
}

/// What all hooks decide together.
#[derive(Clone, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct Hooked {
    /// Deny beats ask beats pass. The reasons of all that deny are joined.
    pub verdict: Verdict,
    /// One allowed the call, and neither a hook nor a guard objects.
    pub allowed: bool,
    /// One wants the turn to end.
    pub halt: Option<Objection>,
    /// The first new input, in configured order.
    pub input: Option<Json>,
    /// The first new output, or the first that withholds. Give it to output rewriters in the place of the tool's.
    pub output: Option<Vec<String>>,
    /// That output in the agent's own form, if the hook gave one.
    pub response: Option<Json>,
    /// What they add to the prompt.
    pub context: Vec<Fragment>,
}

impl HookAnswer {
    /// The answer of a hook that said nothing.
    pub fn new(hook: impl Into<String>) -> Self {
        Self { hook: hook.into(), ..Self::default() }
    }
}

impl Hooked {
    /// Why a prompt must not reach the model, if so.
    pub fn refusal(&self) -> Option<&Objection> {
        match &self.verdict {
            Verdict::Ask(objection) | Verdict::Deny(objection) => Some(objection),
            Verdict::Pass => self.halt.as_ref(),
        }
    }

    /// At a stop: what the model is to go on with. A halt beats a block.
    pub fn continuation(&self) -> Option<&Objection> {
        self.refusal().filter(|_| self.halt.is_none())
    }
}
