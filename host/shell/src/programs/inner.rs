//! The command inside a command.

/// What a wrapper runs.
pub(super) enum Inner {
    Command(Vec<String>),
    /// Source for a new shell, with its `$0` and arguments.
    Script(String, Vec<String>),
}
