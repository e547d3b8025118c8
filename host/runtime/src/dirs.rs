//! Where Hookwell's files are.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use hookwell_agents::Folders;
use hookwell_executor::Command;
use hookwell_host::files::{self, FileError};
use hookwell_host::text::quote;

use crate::{Error, Package, Result, own_program};

/// Another command holds the lock on edits only while it writes a few files.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(60);

/// Defines a function for each of Hookwell's files, and one that lists them.
macro_rules! own_files {
    ($($name:ident = $folder:ident / $file:literal,)*) => {
        $(pub fn $name(&self) -> PathBuf { self.$folder.join($file) })*

        /// All that Hookwell may have made, but for the launcher, which open sessions call. The folders around it
        /// could be the user's, and hold more.
        pub fn own_files(&self) -> Vec<PathBuf> {
            let beside = ["db-wal", "db-shm", "db-journal"].map(|it| self.state_file().with_extension(it));
            [$(self.$name()),*].into_iter().chain(beside).collect()
        }
    };
}

#[derive(Clone, Debug)]
pub struct Dirs {
    config: PathBuf,
    data: PathBuf,
    cache: PathBuf,
    /// The one folder above the three, if there is one.
    home: Option<PathBuf>,
}

impl Dirs {
    /// A flag beats `HOOKWELL_HOME`, which beats the platform's folders.
    pub fn find(home: Option<PathBuf>, pinned: Option<Vec<PathBuf>>) -> Result<Self> {
        if let Some([config, data, cache]) = pinned.and_then(|pinned| <[_; 3]>::try_from(pinned).ok()) {
            return Ok(Self { config, data, cache, home: None });
        }
        let variable = || std::env::var_os("HOOKWELL_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        if let Some(home) = home.or_else(variable) {
            let home = std::path::absolute(&home).map_err(FileError::io("find", &home))?;
            let (data, cache) = (home.join("data"), home.join("cache"));
            return Ok(Self { config: home.clone(), data, cache, home: Some(home) });
        }
        let base = etcetera::choose_base_strategy().map_err(|_| Error::NoHome { variable: "HOOKWELL_HOME" })?;
        let [config, data, cache] =
            [base.config_dir(), base.data_dir(), base.cache_dir()].map(|dir| dir.join("hookwell"));
        Ok(Self { config, data, cache, home: None })
    }

    pub fn all(&self) -> [&Path; 3] {
        [&self.config, &self.data, &self.cache]
    }

    /// The options that name these folders, so that no environment can redirect them.
    pub fn pin(&self) -> (&'static str, Vec<&Path>) {
        self.home.as_ref().map_or_else(|| ("--dirs", self.all().into()), |home| ("--home", vec![home.as_path()]))
    }

    /// One of Hookwell's own subcommands, with these folders.
    pub fn own_command(&self, subcommand: &str) -> Result<Command> {
        let program = Package::own().map_or_else(own_program, |package| Ok(package.whole_program()))?;
        let (flag, folders) = self.pin();
        Ok(Command::new(program).arg(flag).args(folders).arg(subcommand))
    }

    /// A command for the user to type, in backquotes.
    pub fn advice(&self, command: &str) -> String {
        let home = self.home.as_ref().map(|it| format!(" --home {}", quote(&it.to_string_lossy())));
        format!("`hookwell {command}{}`", home.unwrap_or_default())
    }

    own_files! {
        config_file = config / "config.toml",
        installed_file = data / "installed.json",
        setup_file = data / "setup.json",
        secrets_file = data / "secrets.json",
        pause_file = data / "pause.json",
        pauses_file = data / "pauses.json",
        state_file = data / "state.db",
        log_file = data / "decisions.jsonl",
        older_log_file = data / "decisions.1.jsonl",
        lock_file = data / "edit.lock",
        components = data / "components",
        threads = data / "threads",
        projects = data / "projects",
        backups = data / "backups",
        background = data / "background",
        denials = data / "denials",
        allowed = data / "allowed",
        twins = data / "twins",
        told = data / "told",
        snapshots = data / "snapshots",
        spill = cache / "spill",
        compiled = cache / "compiled",
        toolchains = cache / "toolchains",
        runner_versions = cache / "runners",
    }

    pub fn project_names(&self) -> PathBuf {
        self.projects().join("names")
    }

    pub fn launcher_file(&self) -> PathBuf {
        self.data.join("launcher.sh")
    }

    /// Whether these are the platform's folders, or have any file that only Hookwell makes. `--home` may name any folder.
    pub(crate) fn has_signs_of_use(&self) -> bool {
        let signs = [self.installed_file(), self.setup_file(), self.log_file(), self.compiled(), self.project_names()];
        self.home.is_none() || signs.iter().any(|path| path.exists())
    }

    /// Keeps other commands from changing the config, the extensions or agents' settings, until it is dropped.
    pub fn lock(&self) -> Result<std::fs::File> {
        Ok(files::lock(&self.lock_file(), PATIENCE)?)
    }
}

/// Where agents keep the user's settings.
pub fn agent_folders() -> Result<Folders> {
    Folders::find().ok_or(Error::NoHome { variable: "HOME" })
}
