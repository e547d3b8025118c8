//! What the end-to-end tests and the benchmarks share.

mod server;
pub mod wat;

use std::path::{Path, PathBuf};

pub use server::{Request, Server, response};

/// The built component of a test guest or a bundled extension, by its package's name.
pub fn guest(name: &str) -> PathBuf {
    Path::new(env!("HOOKWELL_GUESTS")).join(name.replace('-', "_")).with_extension("wasm")
}

/// That component, with each text replaced by another of the same length wherever it stands.
pub fn altered_guest(name: &str, changes: &[(&str, &str)]) -> Vec<u8> {
    let mut bytes = std::fs::read(guest(name)).expect("the guest was built");
    for (old, new) in changes {
        let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(old.as_bytes())).collect();
        assert!(!places.is_empty() && old.len() == new.len(), "cannot put {new:?} in the place of {old:?}");
        places.into_iter().for_each(|at| bytes[at..at + old.len()].copy_from_slice(new.as_bytes()));
    }
    bytes
}
