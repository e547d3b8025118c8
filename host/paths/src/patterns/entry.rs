//! Reads one entry of a list of paths.

use std::path::{Path, PathBuf};

use super::{Anchors, Manner};

const SPECIAL: [char; 5] = ['*', '?', '[', '{', '\\'];

/// Why an entry could never match.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unmatchable(&'static str);

/// Refuses an entry that could never match what its writer meant.
pub fn check(text: &str) -> Result<(), Unmatchable> {
    let text = text.strip_prefix('!').unwrap_or(text).trim();
    let (start, rest) = Start::of(text);
    let first = rest.split('/').next().unwrap_or_default();
    let is_variable = |name: &str| name.starts_with('{') || name.starts_with(|c: char| c.is_ascii_uppercase());
    let wild = rest.split('/').skip_while(|part| !part.contains(['*', '?']));
    let cause = match () {
        () if text.is_empty() => "it is empty",
        () if text.contains(char::is_control) => "it has a line break or another control character",
        () if start == Start::Here && first.strip_prefix('$').is_some_and(is_variable) => {
            "no variable but `$HOME` is filled in; write the path out"
        }
        () if start == Start::Here && first.starts_with('~') && rest.contains('/') => {
            "only `~/` stands for a home folder; write the path out"
        }
        () if text.split('\\').skip(1).any(|after| after.starts_with(char::is_alphanumeric)) => {
            "folders are parted by `/`, and `\\` only takes a wildcard's meaning away"
        }
        () if wild.clone().any(|part| part == "..") => "`..` cannot follow a wildcard",
        () if wild.count() > 0 && fast_glob::validate(rest).is_err() => {
            "it has a `[` or `{` that is not closed, a `\\` at its end, or more than ten `{…}`"
        }
        () => return Ok(()),
    };
    Err(Unmatchable(cause))
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    Top,
    Home,
    /// It starts with `..`.
    Above,
    Here,
}

impl Start {
    /// Where an entry starts, and the rest of it.
    fn of(text: &str) -> (Self, &str) {
        let in_home = ["~", "$HOME", "${HOME}"].iter().find_map(|home| super::below(text, home));
        match (in_home, text.strip_prefix('/')) {
            (Some(rest), _) => (Self::Home, rest),
            (_, Some(rest)) => (Self::Top, rest),
            _ if super::below(text.trim_start_matches("./"), "..").is_some() => (Self::Above, text),
            _ => (Self::Here, text),
        }
    }
}

/// One way to read an entry.
pub(super) struct Entry {
    start: Start,
    /// The path before the first wildcard.
    pub fixed: PathBuf,
    /// The glob for what follows.
    pub rest: Option<String>,
    /// A glob for names that count outside the workspace too.
    pub name: Option<String>,
    pub excepts: bool,
}

impl Entry {
    /// As a glob, and as the very name that it spells, such as `app/[id]`.
    pub(super) fn readings(text: &str, manner: Manner) -> Vec<Self> {
        let (excepts, glob) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
        let as_glob = Self::glob(glob.trim(), excepts, manner);
        let is_plain = !excepts && !text.contains(SPECIAL) && text == text.trim();
        if is_plain || (manner.allows && manner.anywhere) {
            return Vec::from_iter(as_glob);
        }
        let literal = |text, excepts| {
            let (start, rest) = Start::of(text);
            Self { start, fixed: rest.trim_start_matches('/').into(), rest: None, name: None, excepts }
        };
        // `[id]` is a bare name too.
        let escape = |c: char| "[]{}".contains(c).then_some('\\').into_iter().chain([c]);
        let escaped: String = glob.trim().chars().flat_map(escape).collect();
        let spelt = (escaped != glob.trim() && !manner.allows).then(|| Self::glob(&escaped, excepts, manner)).flatten();
        let exception = excepts.then(|| literal(glob, true));
        [Some(literal(text, false)), as_glob, spelt, exception].into_iter().flatten().collect()
    }

    fn glob(text: &str, excepts: bool, manner: Manner) -> Option<Self> {
        let (start, rest) = Start::of(text);
        fast_glob::validate(rest).ok()?;
        let bare = if manner.allows { rest } else { rest.trim_end_matches('/') };
        let floats = start == Start::Here && !bare.contains('/') && bare != "." && (manner.anywhere || !manner.allows);
        let mut parts: Vec<_> = rest.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if floats {
            parts.insert(0, "**");
        }
        let name = match parts[..] {
            ["**", name] if start == Start::Here && manner.anywhere && (floats || !manner.allows) => Some(name),
            _ => None,
        };
        let (fixed, wild) = parts.split_at(parts.iter().take_while(|part| !part.contains(SPECIAL)).count());
        // To the library, a `!` at the start turns a glob round.
        let literal_bang = |glob: String| if glob.starts_with('!') { format!("\\{glob}") } else { glob };
        let rest = (!wild.is_empty()).then(|| literal_bang(wild.join("/")));
        Some(Self { start, fixed: fixed.iter().collect(), rest, name: name.map(|it| literal_bang(it.into())), excepts })
    }

    /// The folders that it starts from.
    pub(super) fn bases(&self, manner: Manner, anchors: Anchors<'_>) -> Vec<PathBuf> {
        let Anchors { home, start, project, roots } = anchors;
        let first = roots.first().map_or(start, PathBuf::as_path);
        let mut own = vec![project.unwrap_or(first), start];
        own.dedup();
        let in_each = |folder: &Path| match folder.strip_prefix(first) {
            Ok(inside) if crate::tidy(&folder.join(&self.fixed)).starts_with(first) => {
                roots.iter().map(|root| root.join(inside)).collect()
            }
            _ => vec![folder.to_owned()],
        };
        match self.start {
            Start::Home => Vec::from_iter(home.map(Into::into)),
            Start::Top => vec!["/".into()],
            Start::Above if manner.allows => vec![start.into()],
            Start::Above | Start::Here => own.into_iter().flat_map(in_each).collect(),
        }
    }
}
