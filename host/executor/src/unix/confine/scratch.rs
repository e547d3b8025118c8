//! A confined process's temp folder, and the variables that send tools' caches there.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::{Command, Shell};

/// These are set unless the command has them. `{}` is the folder.
const CACHES: [(&str, &str); 6] = [
    ("XDG_CACHE_HOME", "{}/.cache"),
    ("RUFF_CACHE_DIR", "{}/.cache/ruff"),
    ("MYPY_CACHE_DIR", "{}/.cache/mypy"),
    ("PYTEST_ADDOPTS", "-o cache_dir=$XDG_CACHE_HOME/pytest"),
    ("npm_config_cache", "{}/.cache/npm"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];
const GIT_CONFIG: &str = ".gitconfig";
/// The sections of git's settings that say how to read a repository. Others may hold tokens.
const GIT_SECTIONS: [&str; 5] = ["core", "safe", "user", "init", "filter"];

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

    pub(super) fn furnish(&self, command: Command) -> io::Result<Command> {
        let (has, folder) = (command.variables()?, self.path().to_string_lossy());
        let caches = CACHES.into_iter().filter(|(name, _)| has.iter().all(|it| it.0 != *name));
        let command = caches.fold(command, |command, (name, value)| command.env(name, value.replace("{}", &folder)));
        // Git fails on a file of settings that it sees and cannot read.
        let (copy, settings) = (self.path().join(GIT_CONFIG), git_settings());
        if !settings.is_empty() {
            std::fs::write(&copy, settings)?;
        }
        Ok(command.env("GIT_CONFIG_GLOBAL", copy).env("TMPDIR", self.path()))
    }
}

fn git_settings() -> String {
    let home = std::env::home_dir().unwrap_or_default();
    let config = std::env::var_os("XDG_CONFIG_HOME").map_or_else(|| home.join(".config"), PathBuf::from);
    let usual = || vec![config.join("git/config"), home.join(GIT_CONFIG)];
    let files = std::env::var_os("GIT_CONFIG_GLOBAL").map_or_else(usual, |file| vec![file.into()]);
    files.iter().filter_map(|file| std::fs::read_to_string(file).ok()).map(|text| harmless_sections(&text)).collect()
}

fn harmless_sections(settings: &str) -> String {
    let mut is_kept = false;
    let lines = settings.trim_start_matches('\u{feff}').lines().filter(|line| {
        if let Some(header) = line.trim_start().strip_prefix('[') {
            let name = header.split([']', ' ', '\t']).next().unwrap_or_default();
            is_kept = GIT_SECTIONS.iter().any(|it| it.eq_ignore_ascii_case(name));
        }
        is_kept && !line.trim_start().starts_with(['#', ';'])
    });
    lines.flat_map(|line| [line, "\n"]).collect()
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

#[cfg(test)]
mod tests {
    #[test]
    fn git_keeps_how_it_reads_a_repository_and_no_token() {
        let settings = "\u{feff}[Core]\r\n\tautocrlf = input\n# token\n[url \"https://token@a\"]\n\tinsteadOf = b\n \
                        [filter \"lfs\"]\n\tclean = c\n[github]\n\ttoken = t\n[include]\n\tpath = p\n[core-x]\na = b";
        assert_eq!(super::harmless_sections(settings), "[Core]\n\tautocrlf = input\n [filter \"lfs\"]\n\tclean = c\n");
    }
}
