//! Contributors that put text before the model.

use super::Answer;
use crate::__bindings::{Adapter, context, idle_turn, stop_check};
use crate::{Error, File, Item, MomentName, Result, Slot, ToolCall, ToolOutput};

/// Checks the agent's work when it is about to stop. It may run commands. Needs `idle-turns` and `see:file-status`.
pub trait StopCheck {
    /// Returns what the model is to fix, or `None` to let it stop.
    fn check_stop(stop: &Stop) -> Result<Option<String>>;
}

/// The work that is to be checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stop {
    /// What the agent has changed since the user's prompt, or since all checks last passed.
    pub files: Vec<File>,
    /// How often this extension has sent the model back since then.
    pub retries: u32,
}

/// Adds text to the model's prompt. Needs the grant `context`.
pub trait Context {
    /// Returns the fragments for this moment, which may be none.
    fn context(moment: &Moment) -> Result<Vec<Fragment>>;
}

/// Starts a turn when the thread is idle. Needs the grant `idle-turns`.
pub trait IdleTurn {
    /// May be asked several times for one turn, and has no effects: state is read-only.
    fn propose(idle: &Idle) -> Result<Option<Proposal>>;

    /// The last word on this extension's own proposal. The turn may still give
    /// way to the user; [`TurnLifecycle`](crate::TurnLifecycle) tells whether it started.
    fn confirm(_proposal: &Proposal) -> Result<bool> {
        Ok(true)
    }
}

/// When context is asked for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Moment {
    /// Which moment it is.
    pub name: MomentName,
    /// At the start of a turn, the user's prompt. Needs the grant `see:prompts`.
    pub prompt: Option<String>,
    /// After a tool, the call.
    pub call: Option<ToolCall>,
    /// After a tool, its output. Needs the grant `see:tool-output`.
    pub output: Option<ToolOutput>,
}

/// Text for one slot of the prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fragment {
    /// Where it goes.
    pub slot: Slot,
    /// What it says.
    pub text: String,
}

impl Fragment {
    /// Text for any slot.
    pub fn new(slot: Slot, text: impl Into<String>) -> Self {
        Self { slot, text: text.into() }
    }

    /// Text for [`Slot::UserContext`].
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Slot::UserContext, text)
    }
}

/// An idle thread.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Idle {
    /// How many idle turns have run since the user's last prompt.
    pub turns_in_a_row: u32,
}

/// What an idle turn starts with. A blank one is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proposal {
    /// Hidden from the user, and labelled with the extension's name.
    Context(String),
    /// Sent as it is. Needs the grant `idle-turns:raw`.
    Raw(Item),
}

impl<T: Context> context::wit::Guest for Adapter<T> {
    fn contribute(moment: context::wit::Moment) -> Answer<Vec<context::wit::Fragment>> {
        let fragments = T::context(&Moment {
            name: moment.name.into(),
            prompt: moment.prompt,
            call: moment.call.map(ToolCall::from_wit),
            output: moment.output.map(ToolOutput::from_wit),
        });
        let into_wit =
            |Fragment { slot, text }| context::wit::Fragment { slot: slot.as_str().into(), text, extra: String::new() };
        Ok(fragments.map_err(Error::into_wit)?.into_iter().map(into_wit).collect())
    }
}

impl<T: IdleTurn> idle_turn::wit::Guest for Adapter<T> {
    fn propose(idle: idle_turn::wit::Idle) -> Answer<Option<idle_turn::wit::Proposal>> {
        let proposal = T::propose(&Idle { turns_in_a_row: idle.turns_in_a_row }).map_err(Error::into_wit)?;
        Ok(proposal.map(|proposal| idle_turn::wit::Proposal {
            input: match proposal {
                Proposal::Context(text) => idle_turn::wit::Input::Context(text),
                Proposal::Raw(item) => idle_turn::wit::Input::Raw(item.into_wit()),
            },
            extra: String::new(),
        }))
    }

    fn confirm(proposal: idle_turn::wit::Proposal) -> Answer<idle_turn::wit::Confirmation> {
        let proposal = match proposal.input {
            idle_turn::wit::Input::Context(text) => Proposal::Context(text),
            idle_turn::wit::Input::Raw(item) => Proposal::Raw(Item::from_wit(item)),
        };
        let start = T::confirm(&proposal).map_err(Error::into_wit)?;
        Ok(idle_turn::wit::Confirmation { start, extra: String::new() })
    }
}

impl<T: StopCheck> stop_check::wit::Guest for Adapter<T> {
    fn check(stop: stop_check::wit::Stop) -> Answer<stop_check::wit::Answer> {
        let stop = Stop { files: stop.files.into_iter().map(File::from_wit).collect(), retries: stop.retries };
        Ok(stop_check::wit::Answer { problem: T::check_stop(&stop).map_err(Error::into_wit)?, extra: String::new() })
    }
}
