//! Where a command may read.

use guard_host::Host;
use hookwell_shell::path;

use crate::doubt::Doubt;

/// Each `cd` may double them.
const MOST_FOLDERS: usize = 8;

pub(crate) struct Bounds<'a> {
    host: &'a dyn Host,
    /// The worktrees' roots, and the folder in which the agent started.
    workspace: Vec<String>,
    /// Every folder that the shell may be in, as a `cd` may fail or be skipped.
    folders: Vec<String>,
}

impl<'a> Bounds<'a> {
    pub(crate) fn new(cwd: &str, host: &'a dyn Host) -> Self {
        Self { host, workspace: host.workspace_folders(), folders: vec![cwd.into()] }
    }

    pub(crate) fn is_at_root(&self) -> bool {
        self.folders.iter().all(|folder| self.workspace.contains(folder))
    }

    pub(crate) fn check(&self, word: &str) -> Result<(), Doubt> {
        self.targets(word).map(drop)
    }

    pub(crate) fn enter(&mut self, folder: &str) -> Result<(), Doubt> {
        // `-` and `+1` are earlier folders. After a link, `..` means one folder to `cd` and another to the system.
        if folder.is_empty() || folder.starts_with(['-', '+']) || path::parts(folder).any(|part| part == "..") {
            return Err(Doubt::Argument);
        }
        self.folders.extend(self.targets(folder)?);
        self.folders.sort();
        self.folders.dedup();
        if self.folders.len() > MOST_FOLDERS { Err(Doubt::Syntax) } else { Ok(()) }
    }

    /// What the word names from each folder, if all of that is readable.
    fn targets(&self, word: &str) -> Result<Vec<String>, Doubt> {
        let is_readable = |path: &String| {
            self.workspace.iter().any(|folder| path::below(path, folder).is_some())
                || self.host.lists_path("read-folders", path)
        };
        // It must start in bounds too: a link such as /proc/self/cwd leads elsewhere for the shell than for the host.
        let target = |folder: &String| {
            let named = Some(path::join(folder, word)).filter(is_readable)?;
            self.host.resolve_path(&named).filter(is_readable)
        };
        self.folders.iter().map(target).collect::<Option<_>>().ok_or(Doubt::Path)
    }
}
