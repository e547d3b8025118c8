//! Why a host or an extension could not be set up.

use std::path::PathBuf;

use crate::text::Size;
use crate::{Component, Contributor, Failure, Grant};

/// An embedder's own error, of any type.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why a host or an extension could not be set up.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The component's file could not be read.
    #[error("cannot read {}: {cause}", .path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The component is over [`Component::MAX_SIZE`].
    #[error("it is larger than the {} that a component may have", Size(Component::MAX_SIZE))]
    TooLarge,
    /// The bytes are not a WebAssembly component.
    #[error("it is not a WebAssembly component: {0}")]
    NotAComponent(String),
    /// The component does not fit the contract.
    #[error("{0}")]
    Contract(String),
    /// The manifest is missing or wrong.
    #[error("{0}")]
    Manifest(String),
    /// A script cannot be read, has mistakes, or failed at its top level.
    #[error("{0}")]
    Script(String),
    /// A setting is unknown or has the wrong type.
    #[error("setting `{name}`: {cause}")]
    #[non_exhaustive]
    Setting {
        /// The setting.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// What was to be revoked or narrowed does not fit the extension.
    #[error("cannot narrow `{grant}`: {cause}")]
    #[non_exhaustive]
    Narrowing {
        /// What was given.
        grant: Grant,
        /// What is wrong with it.
        cause: String,
    },
    /// The extension cannot do without a gate that this agent lacks.
    #[error("it needs the `{0}` gate, which this agent lacks")]
    MissingGate(Contributor),
    /// The component could not be compiled, linked or started.
    #[error(transparent)]
    Start(Failure),
}
