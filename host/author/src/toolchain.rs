//! Installs compilers into the cache, and runs them.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use hookwell_executor::{Command, Environment, Finished, Outcome};
use hookwell_host::files;
use hookwell_runtime::{Dirs, step};
use sha2::{Digest, Sha256};

/// Enough for a large download on a slow line. The user is watching, and can interrupt it.
const PATIENCE: Duration = Duration::from_hours(1);
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const NEEDS_PYTHON: &str =
    "this needs Python 3 with pip on the PATH; install it from python.org or your system's packages";

/// Made last. A folder is filled in place, since installers write its path into scripts.
const READY: &str = ".installed";

/// The toolchains in the cache.
pub(crate) struct Toolchains(pub Dirs);

/// A program that a build runs.
pub(crate) struct Program {
    name: PathBuf,
    /// The one sentence for a user who lacks it.
    needs: &'static str,
}

impl Toolchains {
    pub(crate) fn new(dirs: &Dirs) -> Self {
        Self(dirs.clone())
    }

    fn folder(&self, name: &str, pins: &str) -> PathBuf {
        self.0.toolchains().join(format!("{name}-{:.12}", format!("{:x}", Sha256::digest(pins))))
    }

    /// The folder of an installation that has finished.
    pub(crate) fn find(&self, name: &str, pins: &str) -> Option<PathBuf> {
        Some(self.folder(name, pins)).filter(|folder| folder.join(READY).exists())
    }

    /// The folder that `install` has filled, now or earlier. `pins` names all that goes into it, so that other
    /// pins get another folder. An installation that did not finish starts again, and of several at once only one runs.
    pub(crate) async fn installed(
        &self,
        name: &str,
        pins: &str,
        install: impl AsyncFnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        if let Some(folder) = self.find(name, pins) {
            return Ok(folder);
        }
        let folder = self.folder(name, pins);
        let _turn = wait_for_turn(&folder.with_extension("lock"), &format!("another installation of {name}")).await?;
        let ready = folder.join(READY);
        if !ready.exists() {
            let cannot = || format!("cannot write {}", folder.display());
            if folder.exists() {
                fs::remove_dir_all(&folder).with_context(cannot)?;
            }
            fs::create_dir(&folder).with_context(cannot)?;
            step(&format!("Installing {name}, once"), install(&folder)).await?;
            fs::write(&ready, pins).with_context(cannot)?;
        }
        Ok(folder)
    }

    /// A folder with these packages from PyPI, each as `NAME==VERSION`, to put on `PYTHONPATH`.
    pub(crate) async fn pip(&self, name: &str, packages: &[&str]) -> Result<PathBuf> {
        let install = async |folder: &Path| {
            let python = Program::python();
            // Not a venv, which Debian's Python cannot make without one more package.
            let pip = python.command().args(["-m", "pip", "install", "--quiet", "--no-input", "--only-binary=:all:"]);
            let pip = pip.args(["--disable-pip-version-check", "--no-user", "--target"]).arg(folder).args(packages);
            let finished = python.attempt(pip.cwd(folder)).await?;
            anyhow::ensure!(!finished.stderr.text().contains("No module named pip"), NEEDS_PYTHON);
            python.succeeded(finished).map(drop)
        };
        self.installed(name, &packages.join(" "), install).await
    }
}

/// Locks a file until the result is dropped. The wait can be interrupted.
pub(crate) async fn wait_for_turn(path: &Path, holder: &str) -> Result<File> {
    let cannot = || format!("cannot lock {}", path.display());
    let file = files::open_private(path).with_context(cannot)?;
    let is_taken = || matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    if is_taken() {
        let wait = async {
            while is_taken() {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        step(&format!("Waiting for {holder}"), wait).await;
    }
    Ok(file)
}

impl Program {
    /// A program on the `PATH`, or by its path. `needs` tells a user who lacks it what to do.
    pub(crate) fn new(name: impl Into<PathBuf>, needs: &'static str) -> Self {
        Self { name: name.into(), needs }
    }

    pub(crate) fn python() -> Self {
        Self::new(PYTHON, NEEDS_PYTHON)
    }

    /// With the user's environment, which says where registries and caches are.
    pub(crate) fn command(&self) -> Command {
        Command::new(&self.name).environment(Environment::inherit()).timeout(PATIENCE).output_limit(16 << 20)
    }

    /// Runs a [`command`](Self::command) to its end, with any exit code.
    pub(crate) async fn attempt(&self, command: Command) -> Result<Finished> {
        let (finished, name) = (command.run().await, self.name.display());
        match (finished.outcome, &finished.error) {
            (Outcome::Completed, _) => Ok(finished),
            (Outcome::SpawnError, Some(error)) if error.kind() == ErrorKind::NotFound => bail!(self.needs),
            (_, Some(error)) => bail!("cannot run {name}: {error}"),
            (outcome, None) => bail!("{name} did not finish: {}", outcome.as_str()),
        }
    }

    /// Runs a [`command`](Self::command) that must succeed. The error is what it printed.
    pub(crate) async fn run(&self, command: Command) -> Result<Finished> {
        self.succeeded(self.attempt(command).await?)
    }

    fn succeeded(&self, finished: Finished) -> Result<Finished> {
        if finished.exit_code == Some(0) {
            return Ok(finished);
        }
        Err(self.failure(&[finished.stdout.text(), finished.stderr.text()].concat()))
    }

    pub(crate) fn failure(&self, printed: &str) -> anyhow::Error {
        let name = self.name.file_name().unwrap_or_default().display();
        anyhow!("{name} failed:\n{}", printed.trim_end())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[tokio::test]
    async fn of_installations_at_once_one_runs_and_other_pins_get_another_folder() {
        let (cache, runs) = (tempfile::tempdir().unwrap(), Cell::new(0));
        let toolchains = Toolchains(Dirs::find(Some(cache.path().into()), None).unwrap());
        let install = async |folder: &Path| {
            runs.set(runs.get() + 1);
            tokio::time::sleep(Duration::from_millis(20)).await;
            Ok(fs::write(folder.join("tool"), "")?)
        };
        let whole = async |pins| toolchains.installed("tool", pins, install).await.unwrap().join("tool").canonicalize();
        let (first, second, other) = tokio::join!(whole("1.0"), whole("1.0"), whole("2.0"));
        let [first, second, other] = [first, second, other].map(Result::unwrap);
        assert!(first == second && first != other);
        assert_eq!(runs.get(), 2);
    }
}
