//! How far a confined command reaches, as a manifest or the config says it.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::paths::credentials;
use crate::reach::is_protected;

/// More would push the rest off a consent screen.
const MAX_PATHS: usize = 16;
const MAX_PATH: usize = 256;

/// Besides hidden ones, the names of what runs whenever a project is built or tested.
const RUN_UNSEEN: &str =
    "node_modules venv Makefile justfile package.json pyproject.toml Cargo.toml build.rs conftest.py";
/// Any other hidden folder of the home folder may hold logins, as those of browsers and keyrings do.
const HARMLESS_IN_HOME: &str = ".config/ruff .config/black .config/mypy .config/rustfmt .cache/uv .cache/go-build \
                                .cache/pre-commit .virtualenvs";
/// What programs print when they are refused a file or the network.
const SIGNS: [&str; 8] = [
    "ermission denied",
    "not permitted",
    "EACCES",
    "EPERM",
    "(os error 13)",
    "resolve host",
    "name resolution",
    "EAI_AGAIN",
];

/// What a confined command may do with the workspace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Confine {
    /// Read it, but not the credentials in it.
    #[default]
    Read,
    /// Read and change all of it.
    Write,
}

/// What a confined command may reach, besides the system, its toolchains and a temp folder of its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Confinement {
    /// What it may do with the workspace.
    pub confine: Confine,
    /// More files and folders to read: from the workspace root, from `~`, or absolute.
    pub may_read: Vec<String>,
    /// More to read and change. One that ends in `/` is made if it is missing.
    pub may_write: Vec<String>,
    /// Whether it may use the network.
    pub network: bool,
}

impl Confinement {
    /// From the four keys of a table. `None` if it has none of them.
    #[doc(hidden)]
    pub fn of(confine: Option<Confine>, [read, write]: [&[String]; 2], network: bool) -> Result<Option<Self>, String> {
        let all =
            Self { confine: confine.unwrap_or_default(), may_read: read.into(), may_write: write.into(), network };
        if confine.is_none() && all != Self::default() {
            return Err("`may-read`, `may-write` and `network` need `confine = \"read\"` or `\"write\"`".into());
        }
        all.check().map(|()| confine.map(|_| all))
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if self.may_read.len().max(self.may_write.len()) > MAX_PATHS {
            return Err(format!("`may-read` and `may-write` each take up to {MAX_PATHS} paths; name a folder"));
        }
        for path in self.may_read.iter().chain(&self.may_write) {
            let cause = match path {
                _ if path.len() > MAX_PATH => return Err(format!("a path has up to {MAX_PATH} bytes")),
                _ if path.is_empty() || path.trim() != path => "it is empty, or has a space at one end",
                _ if path.contains(['*', '?', '{']) => "name a file or a folder, with no wildcard",
                _ if path.contains(['$', '\\']) || path.contains(char::is_control) => {
                    "write it out with `/`, and with `~` for the home folder"
                }
                _ if path.starts_with('~') && !Path::new(path).starts_with("~") => "only `~/` stands for a home folder",
                _ if path.split('/').any(|part| part == "..") => "in place of `..`, start at `~` or `/`",
                _ => continue,
            };
            return Err(format!("the path {path:?}: {cause}"));
        }
        Ok(())
    }

    /// The same with more paths, and perhaps the network.
    pub(crate) fn widened(mut self, more: &Self) -> Self {
        self.may_read.extend_from_slice(&more.may_read);
        self.may_write.extend_from_slice(&more.may_write);
        Self { confine: self.confine.max(more.confine), network: self.network || more.network, ..self }
    }

    /// Whether it can have no effect outside.
    pub fn only_reads(&self) -> bool {
        self.confine == Confine::Read && self.may_write.is_empty() && !self.network
    }

    /// Why it is full trust although it is confined, if it is.
    pub fn why_full_trust(&self) -> Option<&'static str> {
        if self.confine == Confine::Write || self.may_write.iter().any(|path| Self::writes_what_runs(path.as_ref())) {
            return Some("it can change files that control what runs");
        }
        let reads = self.may_read.iter().chain(&self.may_write).any(|path| Self::reads_credentials(path.as_ref()));
        reads.then_some("it can read credentials")
    }

    /// Whether writing this entry of `may-write` can get anything run without the user's doing.
    #[doc(hidden)]
    pub fn writes_what_runs(entry: &Path) -> bool {
        let steers = |name: &str| {
            RUN_UNSEEN.split(' ').any(|it| it == name) || (name.starts_with('.') && !name.contains("cache"))
        };
        let Some(inside) = Self::inside(entry) else { return true };
        inside.as_os_str().is_empty() || is_protected(&inside) || inside.iter().any(|it| steers(&it.to_string_lossy()))
    }

    /// Whether this entry names a credential, or a folder that is given whole although it may hold some.
    #[doc(hidden)]
    pub fn reads_credentials(entry: &Path) -> bool {
        if let Some(inside) = Self::inside(entry) {
            return inside.as_os_str().is_empty() || credentials::is_kept_from_commands(&inside);
        }
        let home = std::env::home_dir().unwrap_or_default();
        let in_home = entry.strip_prefix("~").or_else(|_| entry.strip_prefix(&home));
        let may_hold_logins = |path: &Path| {
            let first = path.iter().next().map(|it| it.to_string_lossy());
            first.is_none_or(|it| it.starts_with('.') || it == "Library" || it == "snap")
                && !HARMLESS_IN_HOME.split_whitespace().any(|it| path.starts_with(it))
        };
        credentials::is_kept_from_commands(entry)
            || home.starts_with(entry)
            || ["/dev", "/etc", "/proc", "/run"].iter().any(|folder| entry.starts_with(folder))
            || in_home.is_ok_and(may_hold_logins)
    }

    /// The line in which a command seems to have met a limit of its confinement. The system tells only the command.
    #[doc(hidden)]
    pub fn refusal_in(output: &str) -> Option<&str> {
        output.lines().find(|line| SIGNS.iter().any(|sign| line.contains(sign)))
    }

    /// An entry's path from the workspace root, unless it is absolute or starts at `~`.
    #[doc(hidden)]
    pub fn inside(entry: &Path) -> Option<PathBuf> {
        let is_outside = entry.has_root() || entry.starts_with("~");
        (!is_outside).then(|| entry.components().filter(|it| *it != Component::CurDir).collect())
    }
}

/// In plain words, after "confined: ".
impl fmt::Display for Confinement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = |paths: &[String]| paths.iter().map(|path| format!("`{path}`")).collect::<Vec<_>>().join(", ");
        f.write_str(match self.confine {
            Confine::Write => "it can read the repository and change the workspace, with any credentials in that",
            _ if self.may_read.iter().any(|it| Self::inside(it.as_ref()) == Some(PathBuf::new())) => {
                "it can read the whole repository, with any credentials in it"
            }
            _ => "it can read the repository and its history, but no file that is named like a credential",
        })?;
        let further: Vec<_> = self.may_read.iter().filter(|it| *it != ".").cloned().collect();
        if !further.is_empty() {
            write!(f, "; it can also read {}", named(&further))?;
        }
        if !self.may_write.is_empty() {
            write!(f, "; it can also change {}, and so any code there that you later run", named(&self.may_write))?;
        }
        f.write_str(match (self.network, self.only_reads()) {
            (true, _) => "; it can use the network, and servers on this machine",
            (_, true) => "; it can change nothing, and has no network",
            (_, false) => "; it has no network",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(read: &str, write: &str) -> Result<Confinement, String> {
        let [read, write] = [read, write].map(|it| Vec::from_iter((!it.is_empty()).then(|| it.to_owned())));
        Confinement::of(Some(Confine::Read), [&read, &write], false).map(Option::unwrap)
    }

    #[test]
    fn only_what_still_is_full_trust_is_marked() {
        let is_marked = |read, write| of(read, write).unwrap().why_full_trust().is_some();
        for path in
            ". ./ ~ ~/ / .env a/.ENV ~/.ssh ~/.config ~/.mozilla ~/.local/share ~/.config/gh /proc .mcp.json .git/config".split(' ')
        {
            assert!(is_marked(path, "") && is_marked("", path), "{path}");
        }
        for path in
            "./. .git/hooks a/.git .husky .github/workflows node_modules/.bin ~/notes /srv/out .claude".split(' ')
        {
            assert!(is_marked("", path), "{path}");
        }
        for path in ["~/.mozilla/firefox", "~/.local/share/keyrings", "~/.config/google-chrome"] {
            assert!(is_marked(path, ""), "{path}");
        }
        assert!(is_marked("", "Makefile") && is_marked("", "web/package.json"));
        for path in ["docs", "~/notes", "~/.config/ruff", "/srv/data/a", ".github"] {
            assert!(!is_marked(path, ""), "{path}");
        }
        for path in ["target/", "./reports/a.txt", ".ruff_cache/"] {
            assert!(!is_marked("", path), "{path}");
        }
    }

    #[test]
    fn a_path_that_would_not_mean_what_it_says_is_refused() {
        for path in ["src/**", "$HOME/a", "../a", "a/../..", "~bob/a", "a\\b", " a", "a\nb", "{file}"] {
            assert!(of(path, "").unwrap_err().contains(&format!("{path:?}")), "{path}");
        }
        assert!(Confinement::of(None, [&[], &[]], true).unwrap_err().contains("need `confine"));
    }
}
