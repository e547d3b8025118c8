//! Everything that knows wasmtime: the engine, compiled code and a fresh instance for each call.

mod alarm;
mod bindings;
mod cache;
mod engine;
mod exports;
mod guest;
mod heap;
mod imports;
mod interpreter;
mod limiter;
mod linker;
mod snapshot;
mod ticker;
mod wasi;

pub use cache::audit_cache;
pub(crate) use engine::{Options, Sandbox};
pub(crate) use guest::{Code, Guest};
pub use heap::Heap;
pub use interpreter::{Interpreter, Program, Started};
