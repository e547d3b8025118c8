//! A confined process's temp folder, and the variables that send tools' caches there.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::{Command, Confinement, Shell};

/// These are set unless the command has them. `{}` is the folder.
const CACHES: [(&str, &str); 7] = [
    ("XDG_CACHE_HOME", "{}/.cache"),
    ("RUFF_CACHE_DIR", "{}/.cache/ruff"),
    ("MYPY_CACHE_DIR", "{}/.cache/mypy"),
    ("PYTEST_ADDOPTS", "-o cache_dir=$TMPDIR/.cache/pytest"),
    ("COVERAGE_FILE", "{}/.coverage"),
    ("npm_config_cache", "{}/.cache/npm"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];
const GIT_CONFIG: &str = ".gitconfig";

/// It is deleted when this is dropped.
#[derive(Default)]
pub(super) struct Scratch(Option<PathBuf>);

impl Scratch {
    pub(super) fn new() -> io::Result<Self> {
        let (temp, private) = (std::env::temp_dir(), PermissionsExt::from_mode(0o700));
        let make = |temp| tempfile::Builder::new().prefix("hookwell-").permissions(private).tempdir_in(temp);
        let made = temp
            .canonicalize()
            .and_then(make)
            .map_err(|error| io::Error::other(format!("cannot make its temp folder in {}: {error}", temp.display())))?;
        Ok(Self(Some(made.keep())))
    }

    pub(super) fn path(&self) -> &Path {
        self.0.as_deref().unwrap_or("".as_ref())
    }

    pub(super) fn furnish(
        &self,
        command: Command,
        confinement: &Confinement,
        git_settings: &str,
    ) -> io::Result<Command> {
        let (has, folder) = (command.variables()?, self.path().to_string_lossy());
        // A command that was granted one of the user's caches must find it.
        let cache = std::env::home_dir().unwrap_or_default().join(".cache");
        let keeps_cache = confinement.write.iter().any(|it| it.starts_with(&cache));
        let caches = CACHES.into_iter().skip(keeps_cache.into()).filter(|(name, _)| has.iter().all(|it| it.0 != *name));
        let command = caches.fold(command, |command, (name, value)| command.env(name, value.replace("{}", &folder)));
        let copy = self.path().join(GIT_CONFIG);
        if !git_settings.is_empty() {
            std::fs::write(&copy, git_settings)?;
        }
        Ok(command.env("GIT_CONFIG_GLOBAL", copy).env("TMPDIR", self.path()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let Some(path) = &self.0 else { return };
        let _ = std::fs::remove_file(path.join(GIT_CONFIG));
        if std::fs::remove_dir(path).is_err() {
            // What is left may be huge, deep or unreadable, and the caller should neither wait nor crash for that.
            let line = r#"rm -rf -- "$0" || { chmod -R u+rwx -- "$0"; rm -rf -- "$0"; }"#;
            let _ = Command::shell(&Shell::sh(), line)
                .arg(path)
                .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
                .detach();
        }
    }
}
