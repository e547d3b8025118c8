//! Tells whether a shell line is safe to approve: each of its parts only reads the workspace, or is vouched for.
//!
//! Every check lists what is allowed, so what nobody thought of goes to the user.
//!
//! `parse` and `words` read a line into a `tree`. `judge` follows its control flow, `expand` and `glob` give words
//! their values, and `simple` checks each command, with `names` and `find` for those that run another. `bounds` knows
//! what may be read.

mod bounds;
mod doubt;
mod expand;
mod find;
mod glob;
mod judge;
mod names;
mod parse;
mod simple;
#[cfg(test)]
mod tests;
mod tree;
mod words;

pub use doubt::Doubt;
pub use judge::{Settings, check, check_with};
