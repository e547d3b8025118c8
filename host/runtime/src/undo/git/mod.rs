//! Runs git so that it changes nothing in a repository, takes no lock, and starts no program that a config names.

mod checked;
mod status;
mod survey;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hookwell_executor::{Command, Environment, Finished, Outcome};
use serde::{Deserialize, Serialize};
pub(super) use status::{Listing, Mark};
pub(super) use survey::{Look, Survey, executable};

use super::fault::{Fault, Result};
use super::os;

const MAX_OUTPUT: usize = 256 << 20;
/// For [`Git::cat_indexed`]: one line with each blob's size.
pub(super) const SIZES: &str = "--batch-check=%(objectsize)";
pub(super) const LINK: u32 = 0o120_000;
pub(super) const SUBMODULE: u32 = 0o160_000;

/// What a commit or the index has for a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Blob {
    pub mode: u32,
    pub id: String,
}

#[derive(Clone)]
pub(super) struct Git {
    pub root: PathBuf,
    /// The repository's own folder, if it is not to be found from the root.
    pub folder: Option<PathBuf>,
    /// The filters that the config defines. Each is switched off.
    pub filters: Vec<String>,
    pub end: Instant,
}

impl Git {
    pub(super) fn new(root: &Path, end: Instant) -> Self {
        Self { root: root.into(), folder: None, filters: Vec::new(), end }
    }

    pub(super) fn command(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let settings =
            ["core.fsmonitor=false", "core.hooksPath=/dev/null", "core.bigFileThreshold=4m"].map(String::from);
        let blank =
            |name| ["clean=", "smudge=", "process=", "required=false"].map(|key| format!("filter.{name}.{key}"));
        let settings = settings.into_iter().chain(self.filters.iter().flat_map(blank));
        let passed = ["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"];
        Command::new("git")
            .arg("--no-optional-locks")
            .args(self.folder.iter().flat_map(|folder| ["--git-dir".as_ref(), folder.as_os_str()]))
            .args(["--work-tree".as_ref(), self.root.as_os_str()])
            .args(settings.flat_map(|setting| ["-c".into(), setting]))
            .args(arguments)
            .cwd(&self.root)
            .absolute_path()
            .environment(Environment::allow(passed))
            .env("GIT_CEILING_DIRECTORIES", self.root.parent().unwrap_or(&self.root))
            // A partial clone would fetch what it lacks, through the programs that its config names.
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_ALLOW_PROTOCOL", "none")
            .env("LC_ALL", "C")
            .output_limit(MAX_OUTPUT)
            .grace(Duration::from_millis(20))
    }

    /// Fails unless git exits with 0.
    pub(super) async fn run(&self, command: Command) -> Result<Finished> {
        let finished = self.try_run(command).await?;
        let stderr = finished.stderr.text();
        let cause = stderr.lines().find(|line| line.starts_with("fatal:")).or(stderr.lines().next());
        let fault = self.fault(cause.unwrap_or("it gave no reason").trim_start_matches("fatal: "));
        if finished.exit_code == Some(0) { Ok(finished) } else { Err(fault) }
    }

    /// Any exit code will do.
    pub(super) async fn try_run(&self, command: Command) -> Result<Finished> {
        let finished = command.timeout(self.end.saturating_duration_since(Instant::now())).run().await;
        match (finished.outcome, &finished.error) {
            (Outcome::Completed, _) if finished.stdout.omitted() == 0 => Ok(finished),
            (Outcome::Completed, _) => Err(self.fault("its output cannot be kept")),
            (Outcome::Timeout | Outcome::Cancelled, _) | (_, None) => Err(Fault::SlowGit(self.root.clone())),
            (_, Some(error)) => Err(self.fault(format!("cannot run it: {error}"))),
        }
    }

    pub(super) fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::Git { folder: self.root.clone(), cause: cause.into() }
    }

    /// What `git cat-file` prints with this option for the index's version of each path. None may hold a line break.
    pub(super) async fn cat_indexed(&self, option: &str, paths: &[&Path]) -> Result<String> {
        let line = |path: &Path| [b":0:", os::bytes(path.strip_prefix(&self.root).unwrap_or(path)), b"\n"].concat();
        let input: Vec<_> = paths.iter().copied().flat_map(line).collect();
        Ok(self.run(self.command(["cat-file", option]).stdin(input)).await?.stdout.text().into_owned())
    }

    /// The files of a commit, by their absolute paths below `root`.
    pub(super) async fn files_of(&self, commit: &str, root: &Path) -> Result<BTreeMap<PathBuf, Blob>> {
        let listed = self.run(self.command(["ls-tree", "-r", "-z", "--full-tree", commit])).await?;
        let file =
            |(fields, path): (Vec<&str>, &Path)| Some((root.join(path), Blob::new(fields.first()?, fields.get(2)?)?));
        Ok(records(&listed).filter_map(with_tab).filter_map(file).collect())
    }
}

impl Blob {
    pub(super) fn is_empty(&self) -> bool {
        status::EMPTY_BLOBS.iter().any(|it| self.id.starts_with(it))
    }

    fn new(mode: &str, id: &str) -> Option<Self> {
        Some(Self { mode: u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?, id: id.into() })
    }
}

/// What git has printed with `-z`.
pub(super) fn records(finished: &Finished) -> impl Iterator<Item = &[u8]> {
    finished.stdout.bytes().split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// The fields before a tab, and the path after it.
fn with_tab(record: &[u8]) -> Option<(Vec<&str>, &Path)> {
    let tab = record.iter().position(|byte| *byte == b'\t')?;
    Some((str::from_utf8(&record[..tab]).ok()?.split(' ').collect(), os::path(&record[tab + 1..])))
}
