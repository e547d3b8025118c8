//! The part of the shell's language that may be approved.

/// A word that goes before those of a glob or of braces, of which the shell may pass any number.
/// No rule takes it for a program, a script or anything else that is known by its position.
pub(crate) const SEVERAL: &str = "\u{fdd3}";

/// Commands, each with when it runs.
pub(crate) type List = Vec<(When, Pipeline)>;

/// On which result of what came before.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum When {
    Always,
    Success,
    Failure,
}

pub(crate) struct Pipeline {
    pub(crate) is_negated: bool,
    pub(crate) stages: Vec<Stage>,
}

pub(crate) struct Stage {
    pub(crate) command: Command,
    pub(crate) redirects: Vec<Redirect>,
}

pub(crate) enum Command {
    Simple(Vec<Word>),
    Assign(String, Word),
    Group(List),
    Subshell(List),
    /// The test, and what runs on its success and on its failure.
    If(List, List, List),
    For(String, Vec<Word>, List),
    /// `while read NAME`.
    EachLine(String, List),
}

pub(crate) enum Redirect {
    /// `2>/dev/null`.
    DropErrors,
    /// `&>/dev/null`.
    DropBoth,
    /// `>/dev/null`, `2>&1` or `>&2`.
    Output,
    /// `< FILE`.
    Input(Word),
}

pub(crate) type Word = Vec<Part>;

pub(crate) enum Part {
    /// Without its quotes. An unquoted `*` or `?` is a mark of [`hookwell_shell::word`].
    Text(String),
    /// `{a,b}`, without the braces.
    Choice(String),
    Variable {
        name: String,
        is_quoted: bool,
    },
    /// `$(…)`, where the shell does not split or glob it.
    Output(List),
}
