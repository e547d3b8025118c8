//! Joins a guest to its imports.

use std::sync::OnceLock;

use wasmtime::Engine;
use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime_wasi::cli::{WasiCli, WasiCliView};
use wasmtime_wasi::p2::bindings::{cli, random};
use wasmtime_wasi::random::{WasiRandom, WasiRandomView};

use super::bindings::{Extension, imported};
use super::imports::Data;

/// An import of an interpreter, which the usual linker would be set up for in vain.
const UNUSUAL: &str = "wasi:filesystem/";

/// Setting up the whole of WASI takes longer than a call, which a process that
/// lives for one event feels. A compiled guest mostly imports a small part of it.
#[derive(Default)]
pub(super) struct Linkers {
    usual: OnceLock<Linker<Data>>,
    whole: OnceLock<Linker<Data>>,
}

impl Linkers {
    pub(super) fn link(&self, code: &Component) -> wasmtime::Result<InstancePre<Data>> {
        let engine = code.engine();
        if !code.component_type().imports(engine).any(|(name, _)| name.starts_with(UNUSUAL))
            && let Ok(linked) = self.usual(engine)?.instantiate_pre(code)
        {
            return Ok(linked);
        }
        self.whole(engine)?.instantiate_pre(code)
    }

    fn usual(&self, engine: &Engine) -> wasmtime::Result<&Linker<Data>> {
        if let Some(usual) = self.usual.get() {
            return Ok(usual);
        }
        let mut usual = Linker::new(engine);
        wasmtime_wasi::p2::add_to_linker_proxy_interfaces_async(&mut usual)?;
        cli::environment::add_to_linker::<_, WasiCli>(&mut usual, Data::cli)?;
        cli::exit::add_to_linker::<_, WasiCli>(&mut usual, Data::cli)?;
        cli::terminal_input::add_to_linker::<_, WasiCli>(&mut usual, Data::cli)?;
        cli::terminal_output::add_to_linker::<_, WasiCli>(&mut usual, Data::cli)?;
        cli::terminal_stdin::add_to_linker::<_, WasiCli>(&mut usual, Data::cli)?;
        cli::terminal_stdout::add_to_linker::<_, WasiCli>(&mut usual, Data::cli)?;
        cli::terminal_stderr::add_to_linker::<_, WasiCli>(&mut usual, Data::cli)?;
        random::insecure_seed::add_to_linker::<_, WasiRandom>(&mut usual, Data::random)?;
        imported::call::add_to_linker::<_, HasSelf<_>>(&mut usual, |data| data)?;
        imported::log::add_to_linker::<_, HasSelf<_>>(&mut usual, |data| data)?;
        imported::settings::add_to_linker::<_, HasSelf<_>>(&mut usual, |data| data)?;
        imported::state::add_to_linker::<_, HasSelf<_>>(&mut usual, |data| data)?;
        imported::types::add_to_linker::<_, HasSelf<_>>(&mut usual, |data| data)?;
        Ok(self.usual.get_or_init(|| usual))
    }

    fn whole(&self, engine: &Engine) -> wasmtime::Result<&Linker<Data>> {
        if let Some(whole) = self.whole.get() {
            return Ok(whole);
        }
        let mut whole = Linker::new(engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut whole)?;
        Extension::add_to_linker::<_, HasSelf<_>>(&mut whole, |data| data)?;
        Ok(self.whole.get_or_init(|| whole))
    }
}
