//! The `facts` import: what git and the disk say of a path.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{ReachError, provided};
use crate::call::Call;
use crate::native::async_trait;
use crate::{Grant, Site, paths};

/// Knows the repositories, for the `facts` import.
pub trait FactSource: Send + Sync + 'static {
    /// The facts for one call to an extension.
    fn open(&self, site: Site) -> Box<dyn Facts>;
}

/// Answers one call's questions, as the contract describes them. Paths are absolute, with links resolved.
#[async_trait]
pub trait Facts: Send + Sync {
    /// The facts about one path.
    async fn status(&mut self, path: &Path) -> Result<PathStatus, ReachError>;

    /// Whether the last commit has it.
    async fn is_committed(&mut self, path: &Path) -> Result<bool, ReachError>;

    /// The changed and the ignored paths at or below one.
    async fn unsaved_below(&mut self, path: &Path) -> Result<Vec<PathStatus>, ReachError>;

    /// Whether the repository around a folder has such a branch.
    async fn is_branch(&mut self, name: &str, folder: &Path) -> Result<bool, ReachError>;

    /// The branch that is checked out there.
    async fn current_branch(&mut self, folder: &Path) -> Result<Option<String>, ReachError>;
}

/// The contract's `path-status`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the contract describes each")]
pub struct PathStatus {
    pub path: PathBuf,
    pub repository: Option<PathBuf>,
    pub exists: bool,
    pub is_folder: bool,
    pub tracked: bool,
    pub ignored: bool,
    pub changed: bool,
    pub staged: bool,
    pub unstaged: bool,
    pub conflict: bool,
    pub clean_before_turn: bool,
}

impl Call {
    /// Where the call is, with the time that it may wait for something outside.
    pub fn site(&self) -> Site {
        let end = crate::clock::after(self.0.clock.time_for_outside());
        Site { host: self.0.host.clone(), place: self.0.place.clone(), end }
    }

    pub(crate) fn open_facts(&self) -> Result<Box<dyn Facts>, ReachError> {
        self.require(&Grant::SeeFileStatus)?;
        Ok(provided(&self.0.host.outside.facts, "facts")?.open(self.site()))
    }

    pub(crate) fn names_in(&self, folder: &str) -> Result<Vec<String>, ReachError> {
        const MAX_NAMES: usize = 10_000;
        self.require(&Grant::SeeFileStatus)?;
        let failed = |error| super::files::of_io(folder, &error);
        let entries = self.path_for_facts(&format!("{folder}/."))?.read_dir().map_err(failed)?.take(MAX_NAMES + 1);
        let names = entries.map(|entry| Ok(entry.map_err(failed)?.file_name().to_string_lossy().into_owned()));
        let mut names = names.collect::<Result<Vec<_>, ReachError>>()?;
        names.sort();
        let too_many = || ReachError::new("limit", format!("{folder:?} has more than {MAX_NAMES} entries"));
        (names.len() <= MAX_NAMES).then_some(names).ok_or_else(too_many)
    }

    /// A guest's path with its links resolved, if the facts about it may be told. A last link stays.
    pub(crate) fn path_for_facts(&self, path: &str) -> Result<PathBuf, ReachError> {
        let (site, resolved) = (self.site(), paths::resolve_parent(&self.workspace().join(path)));
        let is_known =
            site.roots().iter().any(|root| resolved.starts_with(root)) || site.repository(&resolved).is_some();
        let is_missing_beside = || {
            let inside = site.root().parent().and_then(|parent| resolved.strip_prefix(parent).ok());
            let is_plain = |inside: &Path| !inside.as_os_str().as_encoded_bytes().starts_with(b".");
            inside.is_some_and(is_plain)
                && resolved.symlink_metadata().is_err_and(|it| it.kind() == ErrorKind::NotFound)
        };
        let is_known = is_known || is_missing_beside();
        let cause = || format!("{path} is neither in the workspace nor in a git repository");
        is_known.then_some(resolved).ok_or_else(|| ReachError::new("not-granted", cause()))
    }
}
