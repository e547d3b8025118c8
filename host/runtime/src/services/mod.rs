//! What extensions and native hooks reach outside: the desktop, reviewers, and processes in the background.
#![cfg_attr(hookwell_small, expect(dead_code, unused_imports, reason = "the whole program does that work for it"))]

mod assistant;
pub(crate) mod background;
mod notifier;
mod reviewers;

#[cfg(not(hookwell_small))]
pub use assistant::assist;
pub use assistant::equip;
pub(crate) use background::Detached;
pub use background::supervise;
pub(crate) use notifier::Desktop;
pub(crate) use reviewers::ForExtensions;
pub use reviewers::ask_in_turn;
