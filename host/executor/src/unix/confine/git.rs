//! The user's git settings, without those that may hold a token. Git fails on settings that it sees and cannot read.

use std::path::{Path, PathBuf};

/// The sections that say how to read a repository.
const SECTIONS: [&str; 5] = ["core", "safe", "user", "init", "filter"];
const MAX_DEPTH: usize = 3;

#[derive(Default)]
pub(super) struct Settings {
    pub text: String,
    /// The lists of ignored files and of attributes that they name.
    pub files: Vec<PathBuf>,
}

impl Settings {
    pub(super) fn of_user(home: &Path) -> Self {
        let config = std::env::var_os("XDG_CONFIG_HOME").map_or_else(|| home.join(".config"), PathBuf::from);
        let usual = || vec![config.join("git/config"), home.join(".gitconfig")];
        let mut settings = Self::default();
        for file in std::env::var_os("GIT_CONFIG_GLOBAL").map_or_else(usual, |file| vec![file.into()]) {
            settings.read(&file, home, 0);
        }
        settings
    }

    fn read(&mut self, file: &Path, home: &Path, depth: usize) {
        let (text, mut section) = (std::fs::read_to_string(file).unwrap_or_default(), String::new());
        for line in text.trim_start_matches('\u{feff}').lines().filter(|it| !it.trim_start().starts_with(['#', ';'])) {
            if let Some(header) = line.trim_start().strip_prefix('[') {
                section = header.split([']', ' ', '\t']).next().unwrap_or_default().to_lowercase();
            }
            let (key, value) = line.split_once('=').unwrap_or_default();
            let value = Path::new(value.trim().trim_matches('"'));
            let path = || value.strip_prefix("~").map_or_else(|_| file.with_file_name(value), |rest| home.join(rest));
            match (&*section, &*key.trim().to_lowercase()) {
                ("include", "path") if depth < MAX_DEPTH => self.read(&path(), home, depth + 1),
                ("core", "excludesfile" | "attributesfile") => {
                    self.files.extend(Some(path()).filter(|it| it.is_file()))
                }
                _ => {}
            }
            if SECTIONS.contains(&&*section) {
                self.text.extend([line, "\n"]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_keeps_how_it_reads_a_repository_and_no_token() {
        let (home, mut settings) = (tempfile::tempdir().unwrap(), Settings::default());
        let own = "\u{feff}[Core]\r\n\tautocrlf = input\n# token\n[url \"https://token@a\"]\n\tinsteadOf = b\n[include]\npath = more";
        let more = "[github]\ntoken = t\n[core]\nexcludesFile = ~/ignored\n[include]\npath = absent\n[core-x]\na = b";
        for (name, text) in [("own", own), ("more", more), ("ignored", "")] {
            std::fs::write(home.path().join(name), text).unwrap();
        }
        settings.read(&home.path().join("own"), home.path(), 0);
        assert_eq!(settings.text, "[Core]\n\tautocrlf = input\n[core]\nexcludesFile = ~/ignored\n");
        assert_eq!(settings.files, [home.path().join("ignored")]);
    }
}
