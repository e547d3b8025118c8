//! The reasons not to approve.

/// Why a command line is left to the user. It is logged, so it quotes nothing: a command may hold a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Doubt {
    /// It has more than simple commands of literal words.
    Syntax,
    /// A command is not on the list.
    Unlisted,
    /// An option or operand is not known to be read-only.
    Argument,
    /// A word could name a file out of bounds.
    Path,
}
