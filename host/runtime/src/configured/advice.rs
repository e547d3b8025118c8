//! Words an extension's fault, with the way past it.

use hookwell_host::{Failure, Objection};

use super::ConfiguredHost;
use crate::Error;
use crate::catalog::installed::Record;

impl ConfiguredHost {
    /// What gets the user going again after an extension has failed.
    pub fn fix(&self, name: &str, failure: &Failure) -> String {
        let (disable, config) = (self.dirs.advice(&format!("disable {name}")), self.dirs.config_file());
        let raise = |limit| format!("raise `{limit}` under [extensions.{name}.limits] in {}", config.display());
        let revokes = self.tables(name).any(|(table, _)| table.revokes());
        let other = match (failure, self.installed.find(name)) {
            (Failure::NotGranted(_), _) if revokes => format!("change its `revoke` in {}", config.display()),
            (Failure::Load(_) | Failure::NotGranted(_), Some(record)) => {
                format!("install it again with {}", self.dirs.advice(&format!("add {}", record.origin())))
            }
            (Failure::Load(_) | Failure::NotGranted(_), None) => {
                format!("fetch it again with {}", self.dirs.advice("trust"))
            }
            (Failure::Time(_), _) => raise("time-ms"),
            (Failure::GateTime, _) if self.config.limits_gate_time() => {
                format!("raise `gate-time-ms` in {}", config.display())
            }
            (Failure::Memory(_), _) => raise("memory-mib"),
            (Failure::ResultSize(_), _) => raise("result-mib"),
            _ => return format!("To go on without it, the user can run {disable}."),
        };
        format!("To go on, the user can {other}, or run {disable}.")
    }

    /// That advice, if the objection stands for a failure.
    pub fn advice_for(&self, objection: &Objection) -> Option<String> {
        Some(self.fix(objection.extension.as_ref()?, objection.failure.as_ref()?))
    }

    pub(super) fn config_fault(&self, name: &str, error: &hookwell_host::Error) -> Option<Error> {
        self.tables(name).filter_map(|(table, origin)| table.blame(origin, name, error)).last()
    }

    pub(super) fn explain(&self, record: &Record, error: hookwell_host::Error) -> Error {
        self.config_fault(&record.name, &error).unwrap_or_else(|| self.unusable(record, error.into()))
    }

    pub(super) fn unusable(&self, record: &Record, error: Error) -> Error {
        let disable = self.dirs.advice(&format!("disable {}", record.name));
        Error::Extension { name: record.name.clone(), cause: error.into() }
            .advise(format!("to go on without it, run {disable}"))
    }
}
