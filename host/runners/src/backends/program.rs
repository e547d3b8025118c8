//! What the CLI runners share: finding the program, checking its version, and supervising it.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwell_executor::{Command, Environment, Finished, Labels, Outcome};
use semver::Version;

use super::{Job, MAX_OUTPUT, Received, too_large};
use crate::deadline::Deadline;
use crate::fault::{Fault, Reason, Result};
use crate::{MARKER, Options};

/// What any CLI needs to reach its provider and its stored login. A `*` at the end matches any rest.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "XDG_*", "DBUS_SESSION_BUS_ADDRESS", "DO_NOT_TRACK",
];
const PROBE_TIME: Duration = Duration::from_secs(15);
/// A version manager's shim stays the same when the program behind it changes.
const REMEMBER: Duration = Duration::from_hours(24);

pub(super) struct Program {
    name: &'static str,
    path: PathBuf,
    pub version: Version,
    /// With its environment and limits, and no arguments.
    pub command: Command,
}

impl Program {
    /// `variables` are those that it gets beyond the common ones.
    pub(super) async fn find(
        name: &'static str,
        minimum: Version,
        variables: &[&str],
        options: &Options,
        deadline: &Deadline,
    ) -> Result<Self> {
        let (path, file) = locate(options.program.as_deref().unwrap_or(name.as_ref()))?;
        let patterns: Vec<_> =
            COMMON.iter().chain(variables).copied().chain(options.pass_env.iter().map(|it| &**it)).collect();
        let command = Command::new(&path)
            .environment(Environment::allow(matching(&patterns)))
            .env(MARKER, "1")
            .labels(Labels::new("review", name));
        let mut program = Self { name, path, version: minimum.clone(), command };

        let memory = options.cache.as_ref().map(|folder| Memory::new(folder, &program, &file));
        if let Some(version) = memory.as_ref().and_then(Memory::recall).filter(|version| *version >= minimum) {
            program.version = version;
        } else {
            program.version = program.ask_version(deadline).await?;
            if program.version < minimum {
                let found = program.describe();
                return Err(
                    Reason::UnsupportedVersion.because(format!("{found} is too old; upgrade to {minimum} or later"))
                );
            }
            memory.inspect(|memory| memory.keep(&program.version));
        }
        if let Some(bytes) = options.memory_limit {
            program.command = program.command.memory_limit(bytes);
        }
        Ok(program)
    }

    pub(super) fn describe(&self) -> String {
        format!("{} {} at {}", self.name, self.version, self.path.display())
    }

    /// A quick question about the program itself, asked outside the project so that none of its settings apply.
    pub(super) async fn probe(&self, arguments: &[&str], deadline: &Deadline) -> Result<Finished> {
        let folder = self.path.parent().unwrap_or(&self.path);
        self.started(deadline.run(self.command.clone().args(arguments).cwd(folder), PROBE_TIME).await?)
    }

    /// Runs a review. Whatever the exit code, what it printed is for the caller to read.
    pub(super) async fn run(&self, command: Command, job: &Job<'_>, received: &mut Received) -> Result<Finished> {
        let command = command.cwd(&job.request.workspace).output_limit(MAX_OUTPUT);
        let finished = self.started(job.deadline.run(command, Duration::MAX).await?)?;
        (received.exit, received.took) = (finished.exit_code, finished.duration);
        if finished.stdout.omitted() > 0 {
            return Err(too_large(&format!("the output of {}", self.name), MAX_OUTPUT));
        }
        if finished.outcome != Outcome::Completed {
            return Err(self.crashed(&finished));
        }
        Ok(finished)
    }

    /// An answer counts only from a CLI that ended well, and a crash explains why there is none.
    pub(super) fn conclude(&self, finished: &Finished, read: Result<()>) -> Result<()> {
        let explains = read.as_ref().is_err_and(|fault| fault.reason != Reason::GarbledOutput);
        if explains || finished.exit_code == Some(0) { read } else { Err(self.crashed(finished)) }
    }

    fn crashed(&self, finished: &Finished) -> Fault {
        let how = match (&finished.error, finished.signal) {
            (Some(error), _) => format!("failed: {error}"),
            (None, Some(signal)) => format!("was ended by signal {signal}, as it may be at its memory limit"),
            (None, None) => format!("exited with {}", finished.exit_code.unwrap_or_default()),
        };
        let stderr = finished.stderr.text();
        let is_complaint = |line: &&str| line.len() < 4096 && !line.contains(" event.timestamp=");
        let mut last: Vec<_> = stderr.trim().lines().rev().take(5).take_while(is_complaint).collect();
        last.reverse();
        Reason::Crashed.because(format!("{} {how}\n{}", self.name, last.join("\n")))
    }

    fn started(&self, finished: Finished) -> Result<Finished> {
        match (finished.outcome, &finished.error) {
            (Outcome::SpawnError, Some(error)) => {
                Err(Reason::NotInstalled.because(format!("cannot start {}: {error}", self.path.display())))
            }
            _ => Ok(finished),
        }
    }

    async fn ask_version(&self, deadline: &Deadline) -> Result<Version> {
        let finished = self.probe(&["--version"], deadline).await?;
        let version =
            finished.stdout.text().split_whitespace().find_map(|word| word.trim_start_matches('v').parse().ok());
        version.ok_or_else(|| {
            let (path, said) = (self.path.display(), finished.stderr.text());
            let said = said.trim().lines().next().unwrap_or("reinstall it");
            Reason::UnsupportedVersion.because(format!("`{path} --version` gave no version: {said}"))
        })
    }
}

/// The names of this process's variables that match.
fn matching(patterns: &[&str]) -> impl Iterator<Item = OsString> {
    let matches = |name: &OsString, pattern: &str| match pattern.strip_suffix('*') {
        Some(prefix) => name.as_encoded_bytes().starts_with(prefix.as_bytes()),
        None => name == pattern,
    };
    std::env::vars_os().map(|(name, _)| name).filter(move |name| patterns.iter().any(|pattern| matches(name, pattern)))
}

/// A relative folder on the `PATH` is skipped: it would let the project under review supply the reviewer.
fn locate(program: &Path) -> Result<(PathBuf, Metadata)> {
    let search = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&search).filter(|folder| folder.is_absolute());
    let mut paths: Vec<_> = folders.map(|folder| folder.join(program)).collect();
    if program.is_absolute() {
        paths = vec![program.into()];
    } else if cfg!(windows) {
        paths = paths.iter().flat_map(|path| ["exe", "cmd"].map(|ending| path.with_extension(ending))).collect();
    }
    let found = paths.into_iter().find_map(|path| path.metadata().ok().filter(is_program).map(|file| (path, file)));
    let place = if program.is_absolute() { "a program" } else { "on the PATH" };
    found.ok_or_else(|| Reason::NotInstalled.because(format!("`{}` is not {place}; install it", program.display())))
}

fn is_program(file: &Metadata) -> bool {
    #[cfg(unix)]
    return file.is_file() && std::os::unix::fs::MetadataExt::mode(file) & 0o111 != 0;
    #[cfg(not(unix))]
    file.is_file()
}

/// A file that holds a version, after the identity of the program that gave it.
struct Memory {
    file: PathBuf,
    identity: String,
}

impl Memory {
    fn new(folder: &Path, program: &Program, file: &Metadata) -> Self {
        // npm may give every release's files one time of modification.
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            (file.ino(), file.ctime(), file.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed = (file.created().ok(), file.modified().ok());
        let identity = crate::sha256(&format!("{:?}", (&program.path, file.len(), changed)));
        Self { file: folder.join(format!("{}.v1", program.name)), identity }
    }

    fn recall(&self) -> Option<Version> {
        let age = self.file.metadata().and_then(|file| file.modified()).ok()?.elapsed().ok()?;
        let text = fs::read_to_string(&self.file).ok().filter(|_| age < REMEMBER)?;
        text.strip_prefix(&self.identity)?.strip_suffix('\n')?.trim().parse().ok()
    }

    /// If this fails, the program is asked again.
    fn keep(&self, version: &Version) {
        let _ = self.file.parent().map(fs::create_dir_all);
        let _ = fs::write(&self.file, format!("{} {version}\n", self.identity));
    }
}
