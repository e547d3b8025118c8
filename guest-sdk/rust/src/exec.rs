//! The commands that the manifest names under `[exec.NAME]`. No shell runs, and
//! a value cannot become an option.
//!
//! ```no_run
//! use hookwell_guest::exec::Command;
//!
//! let output = Command::new("fmt").arg("edition", "2024").args("files", ["src/lib.rs"]).run()?;
//! assert!(output.success());
//! # Ok::<(), hookwell_guest::Error>(())
//! ```

use crate::__bindings::imports::exec as wit;
use crate::{Error, Result};

/// One of the manifest's commands, with its holes filled.
#[derive(Clone, Debug)]
#[must_use]
pub struct Command(wit::Request);

/// What a command left behind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// None if a signal ended the process.
    pub exit_code: Option<i32>,
    /// Standard output.
    pub stdout: Vec<u8>,
    /// Standard error.
    pub stderr: Vec<u8>,
    /// Whether the middle of either was left out.
    pub truncated: bool,
}

impl Command {
    /// The command of this name in the manifest.
    pub fn new(name: impl Into<String>) -> Self {
        let command = name.into();
        Self(wit::Request { command, arguments: Vec::new(), cwd: None, input: Vec::new(), extra: String::new() })
    }

    /// Fills a hole that takes one value.
    pub fn arg(self, hole: impl Into<String>, value: impl Into<String>) -> Self {
        self.args(hole, [value])
    }

    /// Fills a hole that takes a list.
    pub fn args(mut self, hole: impl Into<String>, values: impl IntoIterator<Item: Into<String>>) -> Self {
        let values = values.into_iter().map(Into::into).collect();
        self.0.arguments.push(wit::Argument { name: hole.into(), values, extra: String::new() });
        self
    }

    /// The working folder, inside the workspace. Default: its root.
    pub fn cwd(mut self, folder: impl Into<String>) -> Self {
        self.0.cwd = Some(folder.into());
        self
    }

    /// Standard input. Default: empty.
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.0.input = input.into();
        self
    }

    /// Runs it to its end. An exit code other than 0 is an [`Output`], not an error.
    pub fn run(&self) -> Result<Output> {
        let wit::Response { exit_code, output, error_output, truncated, .. } =
            wit::run(&self.0).map_err(Error::from_wit)?;
        Ok(Output { exit_code, stdout: output, stderr: error_output, truncated })
    }
}

impl Output {
    /// Whether the exit code is 0.
    pub fn success(&self) -> bool {
        self.exit_code == Some(0)
    }
}
