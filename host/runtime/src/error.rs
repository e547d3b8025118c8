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
    #[error(
        "{} needs the folder {}, which is missing or open to other users; install Hookwell again, and link to the program \
         instead of copying it",
        program.display(),
        folder.display()
    )]
    HalfInstalled { program: PathBuf, folder: PathBuf },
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
    #[error("[[{0}]] cannot be used while you have an extension named `{0}`")]
    NameTaken(String),
    #[error("{0} named no rule that can be turned off; use --always to allow that one call")]
    NoRule(String),
    #[error("{} cannot be relied on, since {} can be changed by others than root", path.display(), part.display())]
    NotRoots { path: PathBuf, part: PathBuf },
    #[error("your administrator does not allow extensions from {source_id}; allowed are: the bundled ones{allowed}")]
    SourceRefused { source_id: String, allowed: String },
    #[error("your administrator allows only extensions that are signed by one of `allowed-signers` in {}", .0.display())]
    SignerRefused(PathBuf),
    #[error("{0}")]
    Options(String),
    #[error("it panicked")]
    Panicked,
}

impl Error {
    /// Adds what the user can do.
    pub(crate) fn advise(self, advice: impl Into<String>) -> Self {
        Self::WithAdvice { cause: self.into(), advice: advice.into() }
    }
}
