//! The two ends of a secret's way through a line.

use crate::Problem;

/// Where secrets come from, besides the variables of the [`Start`].
pub trait Sources {
    /// The stand-in for a file that holds secrets. The path is joined to its folder, and may have marks.
    fn file(&self, _path: &str) -> Option<String> {
        None
    }

    /// Whether a file's stand-in has all of that file's lines, so that their numbers count.
    fn has_true_lines(&self) -> bool {
        false
    }

    /// The stand-in for what a command prints, if that holds secrets.
    fn output(&self, _argv: &[String]) -> Option<String> {
        None
    }
}

/// Where secrets end up.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Leaks {
    /// One is in the line's output.
    pub is_shown: bool,
    /// The line lists the environment, whatever becomes of that.
    pub lists_environment: bool,
    /// The files into which secrets are written, and whether each gets a whole file of them.
    pub copies: Vec<(String, bool)>,
    /// A program that gets a whole file of secrets, and may do anything with it.
    pub receiver: Option<String>,
    /// Set if not all of the line could be followed.
    pub problem: Option<Problem>,
    /// `set -x`, under which the shell prints each assignment and command.
    pub(crate) is_tracing: bool,
}
