//! Where agents keep their files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::spec::Spec;

/// Where agents keep the user's settings.
#[derive(Clone, Debug)]
pub struct Folders {
    pub(crate) home: PathBuf,
    /// What stands for every agent's own variable. By default the environment tells.
    pub(crate) moved: Option<Option<PathBuf>>,
}

impl Folders {
    /// Below the user's home folder, unless an agent's own variable says otherwise. `None` if there is no home.
    pub fn find() -> Option<Self> {
        Some(Self { home: std::env::home_dir()?, moved: None })
    }

    /// The value of the variable that moves an agent's settings.
    pub(crate) fn moved(&self, spec: &Spec) -> Option<PathBuf> {
        let name = spec.shares_folder.unwrap_or(spec.footprint).folder_variable?;
        self.moved.clone().unwrap_or_else(|| variable(name).map(Into::into))
    }

    /// The folder with the user's settings for an agent.
    pub(crate) fn of(&self, spec: &Spec) -> PathBuf {
        let footprint = spec.shares_folder.unwrap_or(spec.footprint);
        let below = Path::new(footprint.folder).iter().skip(Path::new(footprint.variable_stands_for).iter().count());
        self.moved(spec).map_or_else(|| self.home.join(footprint.folder), |moved| moved.iter().chain(below).collect())
    }

    /// The files in which hooks can be set or switched off: the user's, and then a project's by relative paths.
    pub fn hook_files(&self, spec: &Spec) -> Vec<PathBuf> {
        let (folder, [of_user, of_project]) = (self.of(spec), spec.hook_files);
        of_user.iter().map(|file| folder.join(file)).chain(of_project.iter().map(Into::into)).collect()
    }

    /// Those files for an agent that starts in this folder, each once.
    pub fn hook_files_in(&self, spec: &Spec, folder: &Path) -> std::collections::BTreeSet<PathBuf> {
        self.hook_files(spec).iter().map(|path| folder.join(path)).collect()
    }

    /// The file that `setup` writes the hooks into: the user's, or this project's.
    pub fn hook_file(&self, spec: &Spec, project: Option<&Path>) -> PathBuf {
        project.map_or_else(|| self.of(spec).join(spec.hook_files[0][0]), |root| root.join(spec.hook_files[1][0]))
    }
}

/// Each program of this name on the PATH.
pub fn on_path(name: &str) -> Vec<PathBuf> {
    let folders = variable("PATH").unwrap_or_default();
    let all = std::env::split_paths(&folders).map(|folder| folder.join(name));
    all.filter(|path| path.is_absolute() && path.is_file()).collect()
}

impl Spec {
    /// Its program, if that is on the PATH.
    pub fn program(&self) -> Option<PathBuf> {
        on_path(self.footprint.programs.split(' ').next()?).into_iter().next()
    }
}

/// A variable of the environment, unless it is empty.
pub(crate) fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// Whether a variable switches something on.
pub(crate) fn is_set(name: &str) -> bool {
    variable(name).is_some_and(|value| crate::json::is_on(&value.to_string_lossy().into()))
}
