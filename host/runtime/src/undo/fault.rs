//! Why files cannot be listed, saved or restored.

use std::path::PathBuf;

use hookwell_host::files::FileError;

pub(super) type Result<T, E = Fault> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("git fails in {}: {cause}", folder.display())]
    Git { folder: PathBuf, cause: String },
    #[error("git takes too long in {}", .0.display())]
    SlowGit(PathBuf),
    #[error("{} is in no git repository", .0.display())]
    NoRepository(PathBuf),
    #[error("there is no time left")]
    NoTime,
    #[error("the snapshots have no room left")]
    NoRoom,
    #[error("no snapshot has the id {0:?}")]
    UnknownId(String),
}
