//! Why the runtime cannot do something.

use std::path::PathBuf;

use hookwell_host::files::FileError;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the runtime cannot do something. Each message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Host(#[from] hookwell_host::Error),
    #[error(transparent)]
    Hook(#[from] hookwell_agents::hooks::InvalidHook),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("cannot find your home folder; set {variable}")]
    NoHome { variable: &'static str },
    #[error("this Hookwell does not bundle it")]
    NotBundled,
    #[error("no denial has the id {0:?}: it was used, is over a day old, or is mistyped. `hookwell log` shows the ids")]
    UnknownDenial(String),
    #[error("{} is not trusted as it is now", .0.display())]
    NotTrusted(PathBuf),
    #[error("{} is gone, and its trusted copy is still in force", .0.display())]
    ProjectFileGone(PathBuf),
    #[error("cannot use the extension {name}: {cause}")]
    Extension { name: String, cause: Box<Error> },
    #[error("{cause}; {advice}")]
    WithAdvice { cause: Box<Error>, advice: String },
    #[error("it panicked")]
    Panicked,
}

impl Error {
    /// Adds what the user can do.
    pub(crate) fn advise(self, advice: impl Into<String>) -> Self {
        Self::WithAdvice { cause: self.into(), advice: advice.into() }
    }
}
