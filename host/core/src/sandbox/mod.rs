//! Everything that knows wasmtime: the engine, compiled code and a fresh instance for each call.

mod alarm;
mod bindings;
mod cache;
mod engine;
mod exports;
mod guest;
mod imports;
mod limiter;
mod linker;
mod ticker;
mod wasi;

pub use cache::audit_cache;
pub(crate) use engine::{Options, Sandbox};
pub(crate) use guest::Guest;
