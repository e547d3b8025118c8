//! The one syntax for lists of paths in settings. `docs/reference/configuration.md` describes it.

mod entry;
mod search;
#[cfg(all(test, unix))]
mod tests;

use std::path::{Path, PathBuf};

use entry::Entry;
pub use entry::{Unmatchable, check};
use fast_glob::glob_match;
pub use search::TooMany;

use crate::case;

/// How a list's entries are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Manner {
    /// It lets things through, so an entry is read narrowly: a bare name starts at the root, as a path does.
    pub allows: bool,
    /// It names kinds of file, so a bare name matches at any depth, and outside the workspace a file of that name.
    pub anywhere: bool,
}

/// Where relative entries start. All are absolute, with links resolved.
#[derive(Clone, Copy, Debug)]
pub struct Anchors<'a> {
    /// The user's home folder.
    pub home: Option<&'a Path>,
    /// The folder in which the agent started.
    pub start: &'a Path,
    /// The folder of the project file that holds the list, if one does.
    pub project: Option<&'a Path>,
    /// The root of each worktree, or only `start` outside a repository. The one with `start` in it is first.
    pub roots: &'a [PathBuf],
}

/// A list of paths, ready to be asked.
#[derive(Clone, Debug, Default)]
pub struct PathList(Vec<Rule>);

/// One reading of one entry.
#[derive(Clone, Debug, PartialEq)]
struct Rule {
    /// The absolute folder or file before the first wildcard. It is empty for a name that counts anywhere.
    fixed: String,
    /// The glob for what follows it, if anything does.
    rest: Option<String>,
    excepts: bool,
    /// It makes things stricter, so it counts in each spelling that the file system takes.
    tightens: bool,
}

impl PathList {
    /// It names nothing.
    pub const EMPTY: Self = Self(Vec::new());

    /// Reads entries that have passed [`check`].
    pub fn new<'a>(entries: impl IntoIterator<Item = &'a str>, manner: Manner, anchors: Anchors<'_>) -> Self {
        let (mut resolver, mut rules) = (crate::Resolver::default(), Vec::new());
        for entry in entries.into_iter().flat_map(|text| Entry::readings(text, manner)) {
            let (excepts, tightens) = (entry.excepts, entry.excepts == manner.allows);
            for base in entry.bases(manner, anchors) {
                let named = base.join(&entry.fixed);
                // A link that the agent makes must not turn the name of a harmless file into that of a credential.
                let follows = !(manner.allows && manner.anywhere);
                let forms = [Some(crate::tidy(&named)), follows.then(|| resolver.resolve(&named))];
                for form in forms.into_iter().flatten() {
                    let fixed = form.to_string_lossy().trim_end_matches('/').to_owned();
                    let rest = entry.rest.clone().or_else(|| fixed.is_empty().then(|| "**".into()));
                    let rule =
                        Rule { fixed: if fixed.is_empty() { "/".into() } else { fixed }, rest, excepts, tightens };
                    if rules.last() != Some(&rule) {
                        rules.push(rule);
                    }
                }
            }
            rules.extend(entry.name.map(|name| Rule { fixed: String::new(), rest: Some(name), excepts, tightens }));
        }
        Self(rules)
    }

    /// Whether the list names this absolute path, or a folder above it. The last entry that matches decides.
    pub fn has(&self, path: &str) -> bool {
        self.has_in(path, path.find("/.git/").map(|at| at + "/.git".len()))
    }

    /// The same for a path whose first `made` bytes name a folder that a tool fills.
    fn has_in(&self, path: &str, made: Option<usize>) -> bool {
        let mut rules = self.0.iter().rev().filter(|rule| rule.looks_into(path, made));
        rules.find(|rule| rule.matches(path)).is_some_and(|rule| !rule.excepts)
    }
}

impl Rule {
    /// `*.lock` means the user's files, and not those of git or of dependencies.
    fn looks_into(&self, path: &str, made: Option<usize>) -> bool {
        let floats = !self.fixed.is_empty() && self.rest.as_ref().is_some_and(|rest| rest.starts_with("**/"));
        made.is_none_or(|made| !floats || self.fixed.len() >= made || self.matches(&path[..made]))
    }

    fn matches(&self, path: &str) -> bool {
        let folded = || Self { fixed: case::fold(&self.fixed), rest: self.rest.as_deref().map(case::fold), ..*self };
        let in_any_case = || folded().matches_exactly(&case::fold(path)) && case::is_ignored(path.as_ref());
        self.matches_exactly(path) || (self.tightens && case::is_enabled() && in_any_case())
    }

    fn matches_exactly(&self, path: &str) -> bool {
        if self.fixed.is_empty() {
            return self.rest.iter().any(|glob| glob_match(glob, path.rsplit('/').next().unwrap_or(path)));
        }
        let (Some(inside), Some(glob)) = (below(path, &self.fixed), &self.rest) else {
            return below(path, &self.fixed).is_some();
        };
        let mut ends = inside.match_indices('/').map(|(at, _)| at).chain([inside.len()]);
        !inside.is_empty() && ends.any(|end| glob_match(glob, &inside[..end]))
    }
}

/// What remains of `path` inside `folder`, which is empty if they are the same.
fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
