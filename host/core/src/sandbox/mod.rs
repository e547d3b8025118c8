//! Everything that knows wasmtime: the engine, compiled code and a fresh instance for each call.

mod bindings;
mod cache;
mod compiler;
mod engine;
mod exports;
mod guest;
mod heap;
mod imports;
mod instance;
mod interpreter;
mod limiter;
mod linker;
mod snapshot;
mod ticker;
mod wasi;

pub use cache::{audit_cache, audit_shipped};
pub use compiler::{Machine, precompile};
pub(crate) use engine::{Code, Options, Sandbox};
pub(crate) use guest::Guest;
pub use heap::Heap;
pub use interpreter::{Interpreter, Program, Started};
