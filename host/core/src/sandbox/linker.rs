//! Joins a guest to its imports.

use std::sync::OnceLock;

use wasmtime::Engine;
use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime_wasi::cli::{WasiCli, WasiCliView};
use wasmtime_wasi::p2::bindings::{cli, random};
use wasmtime_wasi::random::{WasiRandom, WasiRandomView};

use super::bindings::{Extension, imported};
use super::imports::Data;

/// Setting up the whole of WASI takes longer than a call, which a process that
/// lives for one event feels. A compiled guest mostly imports a small part of it, or none.
#[derive(Default)]
pub(super) struct Linkers([OnceLock<Linker<Data>>; 3]);

/// How much a linker offers. Each has all that the one before it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Offer {
    NoWasi,
    Usual,
    Whole,
}

impl Linkers {
    pub(super) fn link(&self, code: &Component) -> wasmtime::Result<InstancePre<Data>> {
        let engine = code.engine();
        let guess = code.component_type().imports(engine).map(|(name, _)| Offer::likely_for(name)).max();
        let guess = guess.unwrap_or(Offer::NoWasi);
        match self.linker(engine, guess)?.instantiate_pre(code) {
            Err(_) if guess < Offer::Whole => self.linker(engine, Offer::Whole)?.instantiate_pre(code),
            linked => linked,
        }
    }

    fn linker(&self, engine: &Engine, offer: Offer) -> wasmtime::Result<&Linker<Data>> {
        let slot = &self.0[offer as usize];
        if let Some(linker) = slot.get() {
            return Ok(linker);
        }
        let mut linker = Linker::new(engine);
        offer.add_to(&mut linker)?;
        Ok(slot.get_or_init(|| linker))
    }
}

impl Offer {
    fn likely_for(import: &str) -> Self {
        match import.strip_prefix("wasi:") {
            None => Self::NoWasi,
            // Only an interpreter imports this.
            Some(interface) if interface.starts_with("filesystem/") => Self::Whole,
            Some(_) => Self::Usual,
        }
    }

    fn add_to(self, linker: &mut Linker<Data>) -> wasmtime::Result<()> {
        if self == Self::Whole {
            wasmtime_wasi::p2::add_to_linker_async(linker)?;
            return Extension::add_to_linker::<_, HasSelf<_>>(linker, |data| data);
        }
        if self == Self::Usual {
            wasmtime_wasi::p2::add_to_linker_proxy_interfaces_async(linker)?;
            cli::environment::add_to_linker::<_, WasiCli>(linker, Data::cli)?;
            cli::exit::add_to_linker::<_, WasiCli>(linker, Data::cli)?;
            cli::terminal_input::add_to_linker::<_, WasiCli>(linker, Data::cli)?;
            cli::terminal_output::add_to_linker::<_, WasiCli>(linker, Data::cli)?;
            cli::terminal_stdin::add_to_linker::<_, WasiCli>(linker, Data::cli)?;
            cli::terminal_stdout::add_to_linker::<_, WasiCli>(linker, Data::cli)?;
            cli::terminal_stderr::add_to_linker::<_, WasiCli>(linker, Data::cli)?;
            random::insecure_seed::add_to_linker::<_, WasiRandom>(linker, Data::random)?;
        }
        imported::call::add_to_linker::<_, HasSelf<_>>(linker, |data| data)?;
        imported::facts::add_to_linker::<_, HasSelf<_>>(linker, |data| data)?;
        imported::log::add_to_linker::<_, HasSelf<_>>(linker, |data| data)?;
        imported::secrets::add_to_linker::<_, HasSelf<_>>(linker, |data| data)?;
        imported::settings::add_to_linker::<_, HasSelf<_>>(linker, |data| data)?;
        imported::shell::add_to_linker::<_, HasSelf<_>>(linker, |data| data)?;
        imported::state::add_to_linker::<_, HasSelf<_>>(linker, |data| data)?;
        imported::types::add_to_linker::<_, HasSelf<_>>(linker, |data| data)
    }
}
