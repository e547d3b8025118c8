//! Whether a shell's glob could reach a listed path: by its text, or else by what is on the disk.

use std::fs;

use super::{PathList, Rule, below};
use crate::case;

/// Reading this many names takes about a tenth of a second.
const MAX_ENTRIES: usize = 200_000;
const DEEP: &str = "**";

/// A search that was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there are more than {MAX_ENTRIES} files to look through")]
pub struct TooMany;

impl PathList {
    /// Whether an absolute glob matches anything that is listed. It has `*`, `?`, `**` and `\` as a shell has them,
    /// so `FOLDER/**` asks about all that a folder holds.
    pub fn has_any(&self, glob: &str) -> Result<bool, TooMany> {
        let mut parts: Vec<_> = glob.split('/').filter(|part| !part.is_empty()).collect();
        parts.dedup_by(|next, last| *next == DEEP && *last == DEEP);
        let any_case = self.0.iter().any(|rule| rule.tightens && !rule.excepts) && case::is_ignored(glob.as_ref());
        let rules = || self.0.iter().filter(|rule| !rule.excepts);
        if self.has(&sample("", &parts)) || rules().any(|rule| self.is_reached(rule, &parts, any_case)) {
            return Ok(true);
        }
        let (known, wild) = parts.split_at(parts.iter().take_while(|part| !is_wild(part)).count());
        let start = sample("", known);
        let is_near = |rule: &Rule| {
            let needs_disk = rule.rest.is_some() || rule.fixed.contains(['*', '?']) || wild != [DEEP];
            needs_disk && (below(&start, &rule.fixed).is_some() || below(&rule.fixed, &start).is_some())
        };
        if wild.is_empty() || !rules().any(is_near) {
            return Ok(false);
        }
        self.is_on_disk(start, wild, any_case)
    }

    /// Whether the glob leads into the rule's fixed path, and on to something listed, whether that exists or not.
    fn is_reached(&self, rule: &Rule, glob: &[&str], any_case: bool) -> bool {
        // Each is a place in the glob that the path so far can have led to.
        let mut places = vec![0];
        for name in rule.fixed.split('/').filter(|name| !name.is_empty()) {
            let mut next = Vec::new();
            for &at in &places {
                let is_deep = glob.get(at) == Some(&DEEP);
                // A search that only passes through the path does not aim at it.
                next.extend(is_deep.then_some(at));
                let after = at + usize::from(is_deep);
                next.extend(glob.get(after).filter(|part| matches(part, name, is_deep, any_case)).map(|_| after + 1));
            }
            next.sort_unstable();
            next.dedup();
            places = next;
        }
        // A file with a wildcard in its name is rare enough to be looked for.
        !rule.fixed.is_empty()
            && !rule.fixed.contains(['*', '?'])
            && places.into_iter().any(|at| match &glob[at..] {
                [DEEP] => rule.rest.as_ref().is_none_or(|rest| !rest.starts_with(DEEP) || rest == DEEP),
                [DEEP, ..] => false,
                rest => self.has(&sample(&rule.fixed, rest)),
            })
    }

    fn is_on_disk(&self, start: String, glob: &[&str], any_case: bool) -> Result<bool, TooMany> {
        let root = self.0.iter().filter(|rule| below(&start, &rule.fixed).is_some()).map(|rule| rule.fixed.len()).max();
        let mut above = start.match_indices('/').map(|(end, _)| end).filter(|end| Some(*end) > root);
        let made = above.find(|end| is_made(&start[..*end]));
        let (mut open, mut seen) = (vec![(start, 0, made)], 0);
        while let Some((folder, at, made)) = open.pop() {
            let made = made.or_else(|| is_made(&folder).then_some(folder.len()));
            let is_near = |rule: &Rule| rule.rest.is_some() || below(&rule.fixed, &folder).is_some();
            if made.is_some() && !self.0.iter().any(|rule| is_near(rule) && rule.looks_into(&folder, made)) {
                continue;
            }
            let is_deep = glob[at] == DEEP;
            let after = at + usize::from(is_deep);
            for entry in fs::read_dir(format!("{folder}/")).into_iter().flatten().flatten() {
                seen += 1;
                if seen > MAX_ENTRIES {
                    return Err(TooMany);
                }
                let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type().ok());
                let path = format!("{folder}/{name}");
                if glob.get(after).is_none_or(|part| matches(part, &name, is_deep, any_case)) {
                    match glob.get(after + 1..).unwrap_or_default() {
                        [] | [DEEP] if self.has_in(&path, made) => return Ok(true),
                        [] => {}
                        _ if kind.is_some_and(|kind| !kind.is_file()) => open.push((path.clone(), after + 1, made)),
                        _ => {}
                    }
                }
                if is_deep && kind.is_some_and(|kind| kind.is_dir()) {
                    open.push((path, at, made));
                }
            }
        }
        Ok(false)
    }
}

/// Whether a tool fills this folder, and can fill it again.
fn is_made(folder: &str) -> bool {
    ["/node_modules", "/.git"].iter().any(|name| folder.ends_with(name))
        || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|sign| fs::exists(format!("{folder}/{sign}")).unwrap_or(false))
}

fn is_wild(part: &str) -> bool {
    let mut escaped = false;
    part.chars().any(|c| {
        let is_wild = !escaped && matches!(c, '*' | '?');
        escaped = !escaped && c == '\\';
        is_wild
    })
}

/// A shell's wildcard does not match a dot at the start, while that of a search does.
fn matches(part: &str, name: &str, in_search: bool, any_case: bool) -> bool {
    if any_case {
        return matches(&case::fold(part), &case::fold(name), in_search, false);
    }
    if !is_wild(part) {
        return unescaped(part) == name;
    }
    let escape = |c: char| "[]{}!".contains(c).then_some('\\').into_iter().chain([c]);
    let glob: String = part.chars().flat_map(escape).collect();
    (in_search || !name.starts_with('.') || part.starts_with('.')) && fast_glob::glob_match(glob, name)
}

fn unescaped(part: &str) -> String {
    let mut escaped = false;
    let is_kept = |c: &char| {
        escaped = !escaped && *c == '\\';
        !escaped
    };
    part.chars().filter(is_kept).collect()
}

/// A path that the glob matches, in which each wildcard stands for itself.
fn sample(start: &str, glob: &[&str]) -> String {
    let parts = glob.iter().filter(|part| **part != DEEP);
    parts.fold(start.trim_end_matches('/').into(), |path, part| format!("{path}/{}", unescaped(part)))
}
