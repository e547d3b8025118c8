//! Where each agent keeps its files.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Agent;
use crate::hooks::Syntax;

/// Where agents keep the user's settings.
#[derive(Clone, Debug)]
pub struct Folders {
    pub(crate) home: PathBuf,
    /// What stands for every agent's own variable. By default the environment tells.
    moved: Option<Option<PathBuf>>,
}

impl Folders {
    /// Below this home folder, unless an agent's own variable says otherwise.
    pub fn new(home: impl Into<PathBuf>) -> Self {
        Self { home: home.into(), moved: None }
    }

    /// The value of the variable that moves an agent's settings.
    pub(crate) fn moved(&self, agent: Agent) -> Option<PathBuf> {
        self.moved.clone().unwrap_or_else(|| variable(agent.facts().folder_variable.0).map(Into::into))
    }

    /// An agent's own folder.
    pub(crate) fn of(&self, agent: Agent) -> PathBuf {
        match self.moved(agent) {
            Some(folder) if agent.facts().folder_variable.1 => folder,
            home => home.as_ref().unwrap_or(&self.home).join(format!(".{}", agent.name())),
        }
    }
}

#[doc(hidden)]
impl Agent {
    /// The files in which hooks can be set or switched off: the user's, and then a project's by relative paths.
    pub fn hook_files(self, folders: &Folders) -> Vec<PathBuf> {
        self.dialect().hook_files(folders)
    }

    /// The file of the user's that `setup` writes the hooks into.
    pub fn user_hook_file(self, folders: &Folders) -> PathBuf {
        self.hook_files(folders).swap_remove(0)
    }

    /// All files and folders that decide whether it calls Hookwell. A variable does not take the usual ones out.
    pub fn guarding_files(self, folders: &Folders) -> Vec<PathBuf> {
        let usual = folders.moved(self).map(|_| Folders { moved: Some(None), ..folders.clone() });
        let all = [folders].into_iter().chain(&usual);
        all.flat_map(|folders| [self.hook_files(folders), self.dialect().switch_files(folders)]).flatten().collect()
    }

    /// Each way in which its variable can have been set, or unset, for `file` to be the user's file of hooks.
    pub fn profiles_with(self, folders: &Folders, file: &Path) -> Vec<Folders> {
        let values = [None].into_iter().chain(file.ancestors().skip(1).take(2).map(|it| Some(it.to_owned())));
        let all = values.map(|value| Folders { moved: Some(value), ..folders.clone() });
        all.filter(|folders| self.user_hook_file(folders) == file).collect()
    }

    /// Its program, if that is on the PATH.
    pub fn program(self) -> Option<PathBuf> {
        let folders = std::env::var_os("PATH")?;
        let mut found = std::env::split_paths(&folders).map(|folder| folder.join(self.name()));
        found.find(|path| path.is_absolute() && path.is_file())
    }

    /// Whether the user has it, as far as its program or its folder shows.
    pub fn is_in_use(self, folders: &Folders) -> bool {
        self.program().is_some() || folders.of(self).exists()
    }

    /// Whether it reads a project's settings when it starts below the project's root.
    pub fn finds_project_above(self) -> bool {
        self.facts().finds_project_above
    }
}

/// A variable of the environment, unless it is empty.
pub(crate) fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// What a settings file holds. It is null if the file cannot be read.
pub(crate) fn settings(path: &Path) -> Value {
    let text = hookwell_host::disk::read_to_string(path).unwrap_or_default();
    let text = crate::without_lone_surrogates(text.trim_start_matches('\u{feff}'));
    match Syntax::of(path) {
        Syntax::Toml => toml::from_str(&text).unwrap_or_default(),
        Syntax::Json => jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap_or_default(),
    }
}

/// Whether a setting or a variable switches something on.
pub(crate) fn is_on(value: &Value) -> bool {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    !matches!(text.as_str(), "" | "0" | "false" | "no" | "off" | "null")
}

/// The same for a variable of the environment.
pub(crate) fn is_set(name: &str) -> bool {
    variable(name).is_some_and(|value| is_on(&value.to_string_lossy().into()))
}
