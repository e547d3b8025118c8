//! Where Hookwell's files are.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use hookwell_agents::setup::Folders;
use hookwell_executor::Command;

/// Another command holds the lock on edits only while it writes a few files.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Dirs {
    config: PathBuf,
    data: PathBuf,
    cache: PathBuf,
    /// The one folder above the three, if there is one.
    home: Option<PathBuf>,
}

impl Dirs {
    /// A flag beats `HOOKWELL_HOME`, which beats the platform's folders.
    pub(crate) fn find(home: Option<PathBuf>, pinned: Option<Vec<PathBuf>>) -> Result<Self> {
        if let Some([config, data, cache]) = pinned.and_then(|pinned| <[_; 3]>::try_from(pinned).ok()) {
            return Ok(Self { config, data, cache, home: None });
        }
        let variable = || std::env::var_os("HOOKWELL_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        if let Some(home) = home.or_else(variable) {
            let home = std::path::absolute(&home).with_context(|| format!("cannot find {}", home.display()))?;
            return Ok(Self {
                config: home.clone(),
                data: home.join("data"),
                cache: home.join("cache"),
                home: Some(home),
            });
        }
        let base = etcetera::choose_base_strategy().context("cannot find your home folder; set HOOKWELL_HOME")?;
        let [config, data, cache] =
            [base.config_dir(), base.data_dir(), base.cache_dir()].map(|dir| dir.join("hookwell"));
        Ok(Self { config, data, cache, home: None })
    }

    pub(crate) fn all(&self) -> [&Path; 3] {
        [&self.config, &self.data, &self.cache]
    }

    /// The options that name these folders, so that no environment can redirect them.
    pub(crate) fn pin(&self) -> (&'static str, Vec<&Path>) {
        self.home.as_ref().map_or_else(|| ("--dirs", self.all().into()), |home| ("--home", vec![home.as_path()]))
    }

    /// One of this program's subcommands, with these folders.
    pub(crate) fn own_command(&self, subcommand: &str) -> Result<Command> {
        let (program, (flag, folders)) =
            (std::env::current_exe().context("cannot find Hookwell's own program")?, self.pin());
        Ok(Command::new(program).arg(flag).args(folders).arg(subcommand))
    }

    /// A command for the user to type, in backquotes.
    pub(crate) fn advice(&self, command: &str) -> String {
        match &self.home {
            Some(home) => {
                format!("`hookwell {command} --home {}`", hookwell_agents::setup::quote(&home.to_string_lossy()))
            }
            None => format!("`hookwell {command}`"),
        }
    }

    pub(crate) fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub(crate) fn installed_file(&self) -> PathBuf {
        self.data.join("installed.json")
    }

    pub(crate) fn components(&self) -> PathBuf {
        self.data.join("components")
    }

    pub(crate) fn component_file(&self, sha256: &str) -> PathBuf {
        self.components().join(format!("{sha256}.wasm"))
    }

    pub(crate) fn setup_file(&self) -> PathBuf {
        self.data.join("setup.json")
    }

    pub(crate) fn state_file(&self) -> PathBuf {
        self.data.join("state.db")
    }

    pub(crate) fn log_file(&self) -> PathBuf {
        self.data.join("decisions.jsonl")
    }

    pub(crate) fn threads(&self) -> PathBuf {
        self.data.join("threads")
    }

    pub(crate) fn secrets_file(&self) -> PathBuf {
        self.data.join("secrets.json")
    }

    pub(crate) fn pause_file(&self) -> PathBuf {
        self.data.join("pause.json")
    }

    pub(crate) fn projects(&self) -> PathBuf {
        self.data.join("projects")
    }

    pub(crate) fn project_names(&self) -> PathBuf {
        self.projects().join("names")
    }

    pub(crate) fn backups(&self) -> PathBuf {
        self.data.join("backups")
    }

    pub(crate) fn background(&self) -> PathBuf {
        self.data.join("background")
    }

    pub(crate) fn denials(&self) -> PathBuf {
        self.data.join("denials")
    }

    pub(crate) fn allowed(&self) -> PathBuf {
        self.data.join("allowed")
    }

    pub(crate) fn launcher_file(&self) -> PathBuf {
        self.data.join("launcher.sh")
    }

    pub(crate) fn twins(&self) -> PathBuf {
        self.data.join("twins")
    }

    pub(crate) fn told(&self) -> PathBuf {
        self.data.join("told")
    }

    pub(crate) fn spill(&self) -> PathBuf {
        self.cache.join("spill")
    }

    pub(crate) fn compiled(&self) -> PathBuf {
        self.cache.join("compiled")
    }

    pub(crate) fn toolchains(&self) -> PathBuf {
        self.cache.join("toolchains")
    }

    pub(crate) fn runner_versions(&self) -> PathBuf {
        self.cache.join("runners")
    }

    /// All that Hookwell may have made, but for the launcher, which open sessions call. The folders around it could be the user's, and hold more.
    pub(crate) fn own_files(&self) -> Vec<PathBuf> {
        let (state, log) = (self.state_file(), self.log_file());
        let beside = ["db-wal", "db-shm", "db-journal"].map(|extension| state.with_extension(extension));
        let beside = beside.into_iter().chain([crate::decision_log::older(&log)]);
        let files =
            [self.config_file(), self.installed_file(), self.setup_file(), self.secrets_file(), self.pause_file()];
        let folders = [Self::components, Self::threads, Self::projects, Self::backups, Self::background, Self::denials];
        let more =
            [Self::allowed, Self::spill, Self::compiled, Self::toolchains, Self::runner_versions, Self::lock_file];
        let of_hook = [Self::twins, Self::told];
        let folders = folders.into_iter().chain(more).chain(of_hook).map(|path| path(self));
        files.into_iter().chain([state, log]).chain(beside).chain(folders).collect()
    }

    /// Whether Hookwell has kept anything here. `--home` may name any folder.
    pub(crate) fn is_in_use(&self) -> bool {
        let signs = [self.installed_file(), self.setup_file(), self.log_file(), self.compiled(), self.project_names()];
        let has_config = || crate::config::Config::load(self).is_ok_and(|config| !config.origin.text.is_empty());
        self.home.is_none() || signs.iter().any(|path| path.exists()) || has_config()
    }

    fn lock_file(&self) -> PathBuf {
        self.data.join("edit.lock")
    }

    /// Keeps other commands from changing the config, the extensions or agents' settings, until it is dropped.
    pub(crate) fn lock(&self) -> Result<std::fs::File> {
        let path = self.lock_file();
        let file = crate::files::open_private(&path)
            .and_then(|file| hookwell_host::patience::lock(&file, PATIENCE).map(|()| file));
        file.with_context(|| format!("cannot lock {}", path.display()))
    }
}

/// Where agents keep the user's settings.
pub(crate) fn agent_folders() -> Result<Folders> {
    std::env::home_dir().map(Folders::new).context("cannot find your home folder; set HOME")
}
