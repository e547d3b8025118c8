//! Stands in for all that is outside the sandbox, with a step's canned answers.

use std::sync::{Arc, Mutex};

use hookwell_host::HostBuilder;
use serde::Deserialize;

use super::lock;

#[derive(Default, Deserialize)]
pub(super) struct Canned {}

impl Canned {
    pub(super) const IMPORTS: &[&str] = &[];
}

#[derive(Clone, Default)]
pub(super) struct Outside(Arc<Mutex<Canned>>);

impl Outside {
    pub(super) fn serve(&self, host: HostBuilder) -> HostBuilder {
        host
    }

    pub(super) fn can(&self, canned: Canned) {
        *lock(&self.0) = canned;
    }

    pub(super) fn take_faults(&self) -> Vec<String> {
        Vec::new()
    }
}
