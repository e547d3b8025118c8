//! Machine code that one process makes for another: for a package to carry, or for the small program, which is built
//! with `--cfg hookwell_small` and has no compiler.

use std::path::Path;
use std::sync::Arc;

use wasmtime::component::Component;
use wasmtime::{Config, Engine};

use super::cache::{self, Entry};
use crate::{Error, Failure, blob};

/// The most that a memory in the pool can have, and the address space for each where that is scarce.
pub(super) const SMALL_MEMORY: usize = 256 << 20;

/// Has a component compiled by [`precompile`].
pub(crate) type Compiler = Arc<dyn Fn(&[u8]) -> Result<Vec<u8>, String> + Send + Sync>;

/// Where machine code is to run.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    /// On this processor, with all its features.
    This,
    /// On every processor of this kind, as part of a package. It ends with its digest.
    Any,
}

/// All the settings that machine code depends on.
pub(super) fn config() -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .wasm_memory64(false)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(cfg!(windows));
    #[cfg(not(hookwell_small))]
    config.strategy(wasmtime::Strategy::Cranelift);
    // With wasmtime's 4 GiB for each memory the hardware checks its bounds, but no instance starts under `ulimit -v`.
    if is_address_space_scarce() {
        let size = SMALL_MEMORY as u64;
        config.memory_reservation(size).memory_reservation_for_growth(size).memory_guard_size(64 << 10);
    }
    config
}

fn is_address_space_scarce() -> bool {
    #[cfg(unix)]
    {
        use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
        if !getrlimit(Resource::RLIMIT_AS).is_ok_and(|(limit, _)| limit == RLIM_INFINITY) {
            return true;
        }
    }
    usize::BITS < 64
}

/// Returns the name under which a host looks for the code, and the code.
#[doc(hidden)]
pub fn precompile(wasm: &[u8], machine: Machine) -> Result<(String, Vec<u8>), Error> {
    let compiled = || -> wasmtime::Result<_> {
        let mut config = config();
        if machine == Machine::Any {
            // wasmtime looks at this processor only if it is given no target.
            config.target(&target_lexicon::HOST.to_string())?;
        }
        let engine = Engine::new(&config)?;
        let name = Entry::code(&blob::sha256(wasm)).file_name(cache::engine_key(&engine));
        let mut code = in_place(&engine, wasm)?.1;
        if machine == Machine::Any {
            cache::digest::append(&mut code);
        }
        Ok((name, code))
    };
    compiled().map_err(|error| Error::Start(Failure::Load(format!("{error:#}"))))
}

/// The code, and its bytes for the cache.
pub(super) fn compile(
    engine: &Engine,
    compiler: Option<&Compiler>,
    wasm: &[u8],
) -> wasmtime::Result<(Component, Vec<u8>)> {
    let Some(compiler) = compiler else { return in_place(engine, wasm) };
    let bytes = compiler(wasm).map_err(wasmtime::Error::msg)?;
    #[expect(unsafe_code, reason = "wasmtime cannot check compiled code")]
    // SAFETY: the compiler is part of the program, and returns what wasmtime made.
    Ok((unsafe { Component::deserialize(engine, &bytes) }?, bytes))
}

#[cfg(not(hookwell_small))]
fn in_place(engine: &Engine, wasm: &[u8]) -> wasmtime::Result<(Component, Vec<u8>)> {
    let code = Component::from_binary(engine, wasm)?;
    code.serialize().map(|bytes| (code, bytes))
}

#[cfg(hookwell_small)]
fn in_place(_: &Engine, _: &[u8]) -> wasmtime::Result<(Component, Vec<u8>)> {
    wasmtime::bail!("this program has no compiler")
}

/// The code that a package carries, if it has that of this component for this engine.
pub(super) fn shipped(engine: &Engine, folder: &Path, sha256: &str) -> Option<Component> {
    let file = Some(folder.join(Entry::code(sha256).file_name(cache::engine_key(engine)))).filter(|it| it.exists())?;
    #[expect(unsafe_code, reason = "wasmtime cannot check compiled code")]
    // SAFETY: the folder is part of the program. Installers replace files, and do not write to them.
    let loaded = unsafe { Component::deserialize_file(engine, file) };
    loaded.inspect_err(|error| tracing::warn!(%error, "cannot use the package's machine code")).ok()
}
