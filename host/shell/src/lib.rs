//! Lists the simple commands that a shell command line would run, without running it.
//!
//! ```
//! use hookwell_shell::{Start, walk};
//!
//! let start = Start { cwd: "/app", workspace: "/app", home: Some("/home/me"), temp: Some("/tmp"), variables: &[] };
//! let mut seen = Vec::new();
//! let summary = walk("d=web; cd $d && sudo rm -r ~/{a,b}", &start, &mut |command| {
//!     if command.program() == "rm" {
//!         seen.push(format!("{}: {}", command.cwd, command.argv.join(" ")));
//!     }
//! });
//! assert_eq!(seen, ["/app/web: rm -r /home/me/a /home/me/b"]);
//! assert!(!summary.is_plain());
//! ```
//!
//! Text flows one way. `scan` finds where words end, `outline` cuts the source
//! into pieces that are safe to parse, `tree` parses them with rable, `walker`
//! follows the control flow, `expand` gives words their values, and `programs`
//! knows what builtins and wrappers do. `fallback` keeps track of where a failed
//! `cd` would leave the shell.
//!
//! [`uses`], [`discards`] and [`reads`] say what each command does to files, and [`leaks`] where secrets end up. The
//! host and the bundled guards share this crate, so that all read a line alike. It is a part of Hookwell, and may change in any release.

pub mod build_output;
pub mod discards;
mod expand;
mod fallback;
mod flow;
pub mod leaks;
mod options;
mod outline;
pub mod path;
mod places;
mod presence;
mod programs;
pub mod reads;
pub mod runs;
mod scan;
mod scope;
pub mod spelling;
mod tree;
pub mod unreadable;
pub mod uses;
mod walker;
pub mod word;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

pub use options::Options;
pub use programs::is_shell;

/// The spec for [`Options::leading`] of what may come between `git` and its subcommand.
pub const GIT_OPTIONS: &str =
    "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source= -h|-v|--version|--help";

/// Where a command line starts. Paths are absolute.
#[derive(Clone, Copy, Debug)]
pub struct Start<'a> {
    /// The working folder.
    pub cwd: &'a str,
    /// What `git rev-parse --show-toplevel` is taken to print inside it.
    pub workspace: &'a str,
    /// `~` and `$HOME`.
    pub home: Option<&'a str>,
    /// `$TMPDIR`, and where `mktemp` puts things.
    pub temp: Option<&'a str>,
    /// Other variables, and what each is taken to hold.
    pub variables: &'a [(&'a str, String)],
}

/// One simple command. Each string may hold the marks of [`word`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Command<'a> {
    /// The program and its arguments. Empty for redirections, which come as a
    /// command of their own before the one that they apply to.
    pub argv: &'a [String],
    /// The folder that it runs in.
    pub cwd: &'a str,
    /// Other folders that it would run in if an earlier `cd` failed, where nothing in the script prevents that.
    pub fallback_cwds: &'a [&'a str],
    /// Whether its words ask for the current folder, as with `$PWD`.
    pub names_cwd: bool,
    /// The files and text that are attached.
    pub redirects: &'a [Redirect],
    /// The files that its own redirections write, and those of the commands around it.
    pub written: &'a [String],
    /// What a pipe, file or here-document feeds it, or `None` for the caller's own input.
    pub stdin: Option<&'a str>,
    /// The nearest wrapper that runs it, such as `sudo`, `sh` or `find`.
    pub via: Option<&'a str>,
    /// Whether this is a wrapper or function whose commands are reported as well.
    pub is_wrapper: bool,
    /// The files that the line has found missing, or it would not run this command.
    pub missing: &'a [String],
    program: &'a str,
    places: Option<&'a places::Places>,
    scope: &'a scope::Scope,
    files: &'a BTreeMap<String, Rc<str>>,
}

impl<'a> Command<'a> {
    /// The program's name as [`spelling::program`] gives it, or the empty string.
    pub fn program(&self) -> &'a str {
        self.program
    }

    /// The words after the program.
    pub fn args(&self) -> &'a [String] {
        self.argv.get(1..).unwrap_or_default()
    }

    /// A variable of its environment, if the command line or [`Start`] sets it.
    pub fn variable(&self, name: &str) -> Option<&'a str> {
        self.scope.exported(name)
    }

    /// A file's text, if the command line has written it.
    pub fn file(&self, name: &str) -> Option<&'a str> {
        self.files.get(&path::normalize(&path::join(self.cwd, name))).map(|text| &**text)
    }
}

/// A redirection. One that only copies or closes a descriptor is not listed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Redirect {
    /// `<`, with the file.
    Read(String),
    /// `>`, `>|` or `&>`, with the file.
    Write(String),
    /// `>>`, `&>>` or `<>`, which keep what the file holds.
    Append(String),
    /// A here-document or here-string, with its text.
    Text(String),
}

impl Redirect {
    /// Its kind, in the contract's word, and its file or text.
    pub fn into_parts(self) -> (&'static str, String) {
        match self {
            Self::Read(file) => ("read", file),
            Self::Write(file) => ("write", file),
            Self::Append(file) => ("append", file),
            Self::Text(text) => ("text", text),
        }
    }

    fn target(&self) -> &String {
        let (Self::Read(target) | Self::Write(target) | Self::Append(target) | Self::Text(target)) = self;
        target
    }

    fn map(&self, change: fn(&str) -> String) -> Self {
        match self {
            Self::Read(file) => Self::Read(change(file)),
            Self::Write(file) => Self::Write(change(file)),
            Self::Append(file) => Self::Append(change(file)),
            Self::Text(text) => Self::Text(change(text)),
        }
    }

    /// The file that it writes or appends to.
    pub fn written(&self) -> Option<&str> {
        if let Self::Write(file) | Self::Append(file) = self { Some(file) } else { None }
    }
}

/// Why some commands may be missing from a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// It is not valid Bash.
    Syntax,
    /// It nests too deeply or expands too far.
    TooComplex,
}

/// What a command line holds besides plain commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Set if the walk is incomplete.
    pub problem: Option<Problem>,
    /// A variable is set.
    pub assignments: bool,
    /// A parameter, or a command, process or arithmetic substitution.
    pub substitutions: bool,
    /// Any redirection, `2>&1` included.
    pub redirections: bool,
    /// A command runs another.
    pub wrappers: bool,
    /// A subshell, group, loop, conditional, function or background job.
    pub compounds: bool,
}

impl Summary {
    /// Whether there are only simple commands, joined by `;`, `&&`, `||` and `|`.
    /// Their words may still be globs: see [`word::is_known`].
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

/// Calls `visit` for each command that `source` could run, in order.
///
/// Every branch is taken, so a command comes once for each folder and set of
/// values that it could run with. Time and memory are bounded whatever the input.
pub fn walk(source: &str, start: &Start, visit: &mut dyn FnMut(&Command)) -> Summary {
    if word::is_known(source) {
        walker::Walker::new(start, Some(visit)).walk(source)
    } else {
        walk(&source.replace(word::is_mark, "\u{fffd}"), start, visit)
    }
}

/// What to walk for an agent's shell tool of this name. A line for a PowerShell tool is read both as PowerShell and
/// as Bash, which has the same plain commands.
pub fn source<'a>(tool: &str, line: &'a str) -> Cow<'a, str> {
    if !tool.eq_ignore_ascii_case("powershell") {
        return line.into();
    }
    format!("pwsh -c {}\n{line}", word::quoted(line)).into()
}

type Result<T> = std::result::Result<T, Problem>;
