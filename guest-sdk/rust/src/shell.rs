//! Reads a shell call's line as the bundled guards do. Needs the grant `see:tool-input`.

use std::ops::Range;

use crate::__bindings::imports::shell as wit;
use crate::{Error, File, Result, ToolCall};

/// One program that a line would run. Quotes are gone, and the variables that the line sets are filled in. `…` stands
/// for what is not known until the line runs, and a glob is not expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// Its name, without a folder.
    pub program: String,
    /// The same as it is written, such as `./gradlew`.
    pub path: String,
    /// The words after it.
    pub args: Vec<String>,
    /// The absolute folder that it runs in, if that is known.
    pub cwd: Option<String>,
    /// The nearest program that runs it, such as `sudo`, `bash` or `xargs`.
    pub via: Option<String>,
    /// Its own, after those of the commands around it.
    pub redirections: Vec<Redirection>,
    /// Those of `path` and `args` that have a `…` or a glob.
    pub unresolved: Vec<String>,
    /// Where its words are in the line. `None` if they are put together as the line runs.
    pub place: Option<Range<usize>>,
}

/// A file or a text that is attached to a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Redirection {
    /// `read`, `write` or `append`, or `text` for a here-document or here-string.
    pub kind: String,
    /// The file as it is named, or the text.
    pub target: String,
}

impl Run {
    fn from_wit(run: wit::Run) -> Self {
        let wit::Run { program, path, args, cwd, via, unresolved, start, end, .. } = run;
        let redirections =
            run.redirections.into_iter().map(|it| Redirection { kind: it.kind, target: it.target }).collect();
        let place = start.zip(end).map(|(start, end)| start as usize..end as usize);
        Self { program, path, args, cwd, via, redirections, unresolved, place }
    }
}

impl ToolCall {
    /// Each program that the line would run, through lists, substitutions, wrappers and `sh -c`. It is empty for a
    /// call that is no shell call. The error's code is `limit` for a line that is too complex.
    pub fn runs(&self) -> Result<Vec<Run>> {
        if self.command().is_empty() {
            return Ok(Vec::new());
        }
        let runs = wit::runs(self.command(), self.cwd.as_deref()).map_err(Error::from_wit)?;
        Ok(runs.into_iter().map(Run::from_wit).collect())
    }

    /// [`files`](Self::files), and those that the line may read, write or delete.
    pub fn all_files(&self) -> Result<Vec<File>> {
        if self.command().is_empty() {
            return Ok(self.files.clone());
        }
        let files = wit::files(self.command(), self.cwd.as_deref()).map_err(Error::from_wit)?;
        Ok(self.files.iter().cloned().chain(files.into_iter().map(File::from_wit)).collect())
    }

    /// The line with new words for each run that `change` gives some for, or `None` if it gives none. The words are
    /// the program and its arguments. One that the run had keeps its spelling, and any other is quoted as needed.
    pub fn replace(&self, mut change: impl FnMut(&Run) -> Option<Vec<String>>) -> Result<Option<String>> {
        let changed = |(run, it)| Some(wit::Change { run, words: change(&it)?, extra: String::new() });
        let changes: Vec<_> = (0..).zip(self.runs()?).filter_map(changed).collect();
        let replace = || wit::replace(self.command(), self.cwd.as_deref(), &changes).map_err(Error::from_wit);
        (!changes.is_empty()).then(replace).transpose()
    }
}
