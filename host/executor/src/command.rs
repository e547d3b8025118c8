//! What to run, and within which limits.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use crate::environment::same_name;
use crate::{Cancel, Confinement, Environment, Finished, Shell};

/// Says in a run's `tracing` span what it is for. Nothing else reads these.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labels {
    /// The event that it handles.
    pub event: String,
    /// The type of handler, such as `command`.
    pub handler_type: String,
    /// Such as `sync` or `async`.
    pub mode: String,
    /// Such as `thread` or `turn`.
    pub scope: String,
    /// Where it is configured.
    pub source: String,
    /// Its place among the event's handlers.
    pub order: usize,
}

impl Labels {
    /// Those of a handler of this type at this event. The others are empty.
    pub fn new(event: impl Into<String>, handler_type: impl Into<String>) -> Self {
        Self { event: event.into(), handler_type: handler_type.into(), ..Self::default() }
    }
}

/// A process to run. `Debug` leaves out its arguments, input and variables, which may hold secrets.
#[derive(Clone)]
#[must_use]
pub struct Command {
    pub(crate) program: OsString,
    pub(crate) args: Vec<OsString>,
    /// The index of an argument that Windows must not quote.
    pub(crate) verbatim: Option<usize>,
    pub(crate) cwd: Option<PathBuf>,
    pub(crate) stdin: Arc<[u8]>,
    set: Vec<(OsString, OsString)>,
    environment: Environment,
    pub(crate) timeout: Duration,
    pub(crate) grace: Duration,
    pub(crate) output_limit: usize,
    pub(crate) stdout_file: Option<Arc<File>>,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) cpu_limit: Option<Duration>,
    pub(crate) confinement: Option<Arc<Confinement>>,
    pub(crate) cancel: Cancel,
    pub(crate) labels: Labels,
}

impl Command {
    /// A program, by its path or by its name on the child's `PATH`. No shell reads it or its arguments.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            program: program.as_ref().into(),
            args: Vec::new(),
            verbatim: None,
            cwd: None,
            stdin: Arc::default(),
            set: Vec::new(),
            environment: Environment::default(),
            timeout: Duration::from_secs(60),
            grace: Duration::from_secs(1),
            output_limit: 1 << 20,
            stdout_file: None,
            memory_limit: None,
            cpu_limit: None,
            confinement: None,
            cancel: Cancel::new(),
            labels: Labels::default(),
        }
    }

    /// A command line, for this shell to read.
    pub fn shell(shell: &Shell, line: impl AsRef<OsStr>) -> Self {
        let mut command = Self::new(&shell.program).args(&shell.args).arg(line);
        command.verbatim = shell.is_cmd().then_some(shell.args.len());
        command
    }

    /// Adds an argument.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().into()));
        self
    }

    /// The working folder. The default is this process's.
    pub fn cwd(mut self, path: impl AsRef<Path>) -> Self {
        self.cwd = Some(path.as_ref().into());
        self
    }

    /// The input, after which stdin is closed. The default is none: stdin is never inherited.
    pub fn stdin(mut self, input: impl Into<Arc<[u8]>>) -> Self {
        self.stdin = input.into();
        self
    }

    /// Sets a variable, whatever the [`Environment`] lets through. The last value for a name counts.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.set.retain(|(set, _)| !same_name(set, name.as_ref()));
        self.set.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    /// Which of this process's variables it gets. The default is only the base of [`Environment::allow`].
    pub fn environment(mut self, environment: Environment) -> Self {
        self.environment = environment;
        self
    }

    /// One deadline for starting, writing, reading and waiting. The default is 60 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The most time between SIGTERM and SIGKILL, which comes on top of the timeout. The default is 1 s.
    pub fn grace(mut self, grace: Duration) -> Self {
        self.grace = grace;
        self
    }

    /// How many bytes of each stream are kept, half from its head and half from its tail. The default is 1 MiB.
    pub fn output_limit(mut self, bytes: usize) -> Self {
        self.output_limit = bytes;
        self
    }

    /// Writes standard output to a file, up to the output limit, and keeps none of it in memory. What is past the
    /// limit or cannot be written counts as [omitted](crate::Captured::omitted). The default is no file.
    pub fn stdout_to(mut self, file: Arc<File>) -> Self {
        self.stdout_file = Some(file);
        self
    }

    /// Limits each process's writable memory, but not the address space that it only reserves, as Node and
    /// wasmtime do by the gigabyte. It has no effect on macOS. The default is no limit.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// Limits each process's CPU time, rounded up to seconds on Unix. The default is no limit.
    pub fn cpu_limit(mut self, time: Duration) -> Self {
        self.cpu_limit = Some(time);
        self
    }

    /// Confines it, with all that it starts. Where the system [cannot](crate::why_not_confining), it does not start.
    /// The default is all of this process's rights.
    pub fn confine(mut self, confinement: Confinement) -> Self {
        self.confinement = Some(confinement.into());
        self
    }

    /// Ends the run when this is cancelled, in place of any given before. The default is none.
    pub fn cancel_on(mut self, cancel: &Cancel) -> Self {
        self.cancel = cancel.clone();
        self
    }

    /// The fields of the run's span. By default they are empty.
    pub fn labels(mut self, labels: Labels) -> Self {
        self.labels = labels;
        self
    }

    /// Runs it to its end. Unless the outcome is `Completed`, all that it started is dead by then.
    ///
    /// Dropping the future sends the tree SIGTERM at once. A thread, which needs no runtime, does the rest, and
    /// [`shutdown`](crate::shutdown) waits for it.
    pub async fn run(self) -> Finished {
        crate::run::run(self).await
    }

    /// Starts it in a session of its own, with its input and with its output discarded, and does not wait. It
    /// outlives this process: no timeout, cancellation or shutdown applies to it. This needs no runtime.
    pub fn detach(self) -> io::Result<()> {
        if self.confinement.is_some() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a confined process cannot be detached"));
        }
        crate::os::detach(&self).map_err(|error| self.explain(error))
    }

    /// Gives the child only the absolute folders of this process's `PATH`, so that its working folder cannot supply a program.
    pub fn absolute_path(self) -> Self {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        // An empty one would stand for the working folder.
        let path = std::env::join_paths(folders).ok().filter(|path| !path.is_empty());
        self.env("PATH", path.unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into()))
    }

    /// The child's whole environment.
    pub(crate) fn variables(&self) -> io::Result<Vec<(OsString, OsString)>> {
        if self.set.iter().any(|(name, _)| name.is_empty() || name.as_encoded_bytes().contains(&b'=')) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a variable's name is empty or contains `=`"));
        }
        let is_set = |name: &OsStr| self.set.iter().any(|(set, _)| same_name(set, name));
        let passed = std::env::vars_os().filter(|(name, _)| self.environment.passes(name) && !is_set(name));
        Ok(passed.chain(self.set.iter().cloned()).collect())
    }

    /// The OS reports a missing folder just as it does a missing program.
    pub(crate) fn explain(&self, error: io::Error) -> io::Error {
        match &self.cwd {
            Some(cwd) if !cwd.is_dir() => {
                io::Error::new(error.kind(), format!("cannot enter the working folder {}: {error}", cwd.display()))
            }
            _ => error,
        }
    }
}

impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Command")
            .field("program", &self.program)
            .field("cwd", &self.cwd)
            .field("timeout", &self.timeout)
            .field("labels", &self.labels)
            .finish_non_exhaustive()
    }
}
