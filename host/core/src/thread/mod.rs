//! A thread: what happens in it, what is open in it, and the order in which gates are called.

pub(crate) mod calls;
pub(crate) mod event;
pub(crate) mod handles;
pub(crate) mod pipeline;
pub(crate) mod response;
pub(crate) mod state;
