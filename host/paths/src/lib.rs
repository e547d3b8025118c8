//! What Hookwell knows of paths. The host, the runners and the command share it, so that all give the same answers.
//!
//! It is a part of Hookwell, and may change in any release.

pub mod case;
pub mod credentials;
mod firmlinks;
mod folders;
mod links;
pub mod patterns;
pub mod repository;

pub use folders::{holds, is_too_wide, temp_folders};
pub use links::{Resolver, has_link, resolve, resolve_parent, tidy};
