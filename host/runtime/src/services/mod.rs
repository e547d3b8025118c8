//! What extensions and native hooks reach outside: the desktop, reviewers, and processes in the background.

pub(crate) mod background;
mod notifier;
mod reviewers;

pub(crate) use background::Detached;
pub use background::supervise;
pub(crate) use notifier::Desktop;
pub(crate) use reviewers::ForExtensions;
pub use reviewers::ask_in_turn;
