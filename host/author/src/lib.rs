//! The tools for those who write an extension: start one, build it, pack it and test it.
//!
//! It serves the `hookwell` command, and may change in any release. Its errors are for an author to read.

mod build;
mod interpreter;
mod languages;
mod new;
mod pack;
mod project;
pub mod scenario;
mod sdks;
mod sections;
pub mod stand_in;
mod toolchain;
mod watch;

pub use build::{When, build, current};
pub use interpreter::{load_script, stage_interpreters};
pub use languages::names as languages;
pub use new::{KINDS, create, create_script};
pub use pack::pack;
pub use project::{MANIFEST, Project, newer_source, scenario_of, shown};
pub use sdks::{packed_sdks, wit};
pub use watch::Watch;
