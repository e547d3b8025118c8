//! What Hookwell knows of paths. The host, the runners and the command share it, so that all give the same answers.
//!
//! It is a part of Hookwell, and may change in any release.

pub mod credentials;
mod links;
pub mod patterns;
pub mod repository;

pub use links::{Resolver, resolve, resolve_parent, tidy};
