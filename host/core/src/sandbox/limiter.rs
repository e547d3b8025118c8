//! One budget for all of an instance's memories and tables. wasmtime's own limiter counts each apart.

use crate::Failure;

// The same with and without a pool, so that an extension behaves the same in both.
pub(super) const MAX_INSTANCES: u32 = 256;
pub(super) const MAX_MEMORIES: u32 = 8;
pub(super) const MAX_TABLES: u32 = 16;
pub(super) const MAX_TABLE_ELEMENTS: usize = 1 << 18;
/// Handles to WASI's resources, and to the guest's own.
pub(super) const MAX_HANDLES: usize = 1024;

pub(super) struct Limiter {
    limit: usize,
    used: usize,
}

impl Limiter {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, used: 0 }
    }

    /// Going over traps. A guest that was only refused would abort with no word of the cause.
    /// Growth past the module's own maximum is not `possible`, and takes nothing.
    fn grow(&mut self, bytes: usize, possible: bool) -> wasmtime::Result<bool> {
        let used = self.used.saturating_add(bytes);
        if used > self.limit {
            return Err(Failure::Memory(self.limit).into());
        }
        if possible {
            self.used = used;
        }
        Ok(possible)
    }
}

impl wasmtime::ResourceLimiter for Limiter {
    fn memory_growing(&mut self, current: usize, desired: usize, most: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current), most.is_none_or(|most| desired <= most))
    }

    fn table_growing(&mut self, current: usize, desired: usize, most: Option<usize>) -> wasmtime::Result<bool> {
        wasmtime::ensure!(desired <= MAX_TABLE_ELEMENTS, "a table grew past {MAX_TABLE_ELEMENTS} elements");
        self.grow(desired.saturating_sub(current) * size_of::<usize>(), most.is_none_or(|most| desired <= most))
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        MAX_TABLES as usize
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES as usize
    }
}
