//! The reasons not to approve.

/// Why a command line is left to the user. It is logged, so it quotes nothing: a command may hold a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// It has syntax that is not allowed, or a word whose value is not known.
    Syntax,
    /// A command is not on the list.
    Unlisted,
    /// An option or operand is not known to be read-only.
    Argument,
    /// A word could name a file out of bounds.
    Path,
    /// The names that a glob, `find` or `xargs` would pass on cannot be listed, or one is not safe to pass.
    Names,
    /// The command would leave a sandbox, and depends on files that a process in there can change.
    Sandbox,
    /// There is too much to check.
    Size,
}

pub(crate) type Checked<T = ()> = Result<T, Doubt>;

pub(crate) fn require(holds: bool, otherwise: Doubt) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}
