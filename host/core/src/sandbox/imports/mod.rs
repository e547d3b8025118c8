//! What a guest can call.

mod call;
mod facts;
mod log;
mod reach;
mod secrets;
mod settings;
mod shell;
mod state;

use std::collections::BTreeMap;

use wasmtime::component::ResourceTable;
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use super::bindings::{imported::types, no_extra};
use super::limiter::{Limiter, MAX_HANDLES};
use super::wasi;
use crate::call::Call;
use crate::paths::patterns::PathList;

type Answer<T> = Result<T, types::Error>;

/// The host's side of one instance.
pub(super) struct Data {
    pub call: Call,
    pub limiter: Limiter,
    paths_resolved: u32,
    path_lists: BTreeMap<String, PathList>,
    facts: Option<Box<dyn crate::reach::Facts>>,
    /// Made at its first use, which most calls never come to.
    wasi: Option<Box<WasiCtx>>,
    table: ResourceTable,
}

impl Data {
    pub(super) fn new(call: &Call) -> Self {
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        Self {
            call: call.clone(),
            limiter: Limiter::new(call.extension().limits.memory),
            paths_resolved: 0,
            path_lists: BTreeMap::new(),
            facts: None,
            wasi: None,
            table,
        }
    }

    /// Lets a project's top level read these folders, as `/1`, `/2` and so on. No call to an extension has any.
    pub(super) fn mount(&mut self, folders: &[std::path::PathBuf]) -> wasmtime::Result<()> {
        let mut wasi = wasi::closed(&self.call);
        wasi.allow_blocking_current_thread(true);
        for (index, folder) in folders.iter().enumerate() {
            wasi.preopened_dir(folder, format!("/{}", index + 1), FsPerms::ReadOnly)?;
        }
        self.wasi = Some(Box::new(wasi.build()));
        Ok(())
    }
}

impl WasiView for Data {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(|| Box::new(wasi::closed(&self.call).build()));
        WasiCtxView { ctx, table: &mut self.table }
    }
}

impl types::Host for Data {}

/// An error that the guest sees, as against a trap.
fn error(code: &str, message: impl ToString) -> types::Error {
    types::Error { code: code.into(), message: message.to_string(), extra: no_extra() }
}
