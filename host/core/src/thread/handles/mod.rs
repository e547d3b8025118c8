//! The handles that an agent holds while a session, thread, turn or tool call lasts.

mod idle;
mod ledger;
mod queue;
mod session;
mod thread;
mod tool;
mod turn;

pub use idle::PendingWork;
pub(crate) use ledger::OpenThreads;
pub use session::Session;
pub use thread::{Aftermath, Thread};
pub use tool::{Admission, Completion, Question, RunningTool};
pub use turn::Turn;

use crate::Objection;

/// Why a scope was not opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScopeError {
    /// A prompt guard or a native hook denied the prompt, or asked about it.
    #[error("{0}")]
    Refused(Objection),
    /// A thread with this id is open in this host.
    #[error("the thread is open already")]
    AlreadyOpen,
    /// The scope around it has ended.
    #[error("its session, thread or turn has ended")]
    Ended,
}
