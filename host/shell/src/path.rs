//! Paths that may hold the marks of [`word`].

use crate::word::{self, DEEP, UNKNOWN};

/// No system accepts a longer path.
pub const MAX_LENGTH: usize = 4096;

/// The components of a path.
pub fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split('/').filter(|part| !part.is_empty())
}

/// The last component.
pub fn name(path: &str) -> &str {
    parts(path).next_back().unwrap_or(path)
}

/// `path` as seen from `cwd`. One that starts with an unknown part may be absolute, and stays as it is.
pub fn join(cwd: &str, path: &str) -> String {
    if path.starts_with('/') || path.starts_with(word::is_unknown) { path.into() } else { [cwd, "/", path].concat() }
}

/// Removes `.`, `..` and needless slashes from a joined path, by its text alone.
pub fn normalize(path: &str) -> String {
    let mut normal = String::with_capacity(path.len());
    for part in parts(path).filter(|part| *part != ".") {
        if part == ".." {
            let last = normal.rfind('/').unwrap_or(0);
            if normal[last..].contains(|c| word::is_unknown(c) || c == DEEP) {
                normal = UNKNOWN.into();
            } else {
                normal.truncate(last);
            }
            continue;
        }
        if !normal.is_empty() || path.starts_with('/') {
            normal.push('/');
        }
        normal.push_str(part);
    }
    if normal.is_empty() { "/".into() } else { normal }
}

/// What remains of `path` inside `folder`: empty if they are the same, `None` if it is not surely inside.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `pattern` could name `path` or a folder above it.
pub fn may_hold(pattern: &str, path: &str) -> bool {
    if word::is_known(pattern) {
        return below(path, pattern).is_some();
    }
    let mut names = parts(path);
    parts(pattern).all(|part| names.next().is_some_and(|name| word::matches(part, name)))
}

/// Whether `pattern` could name `folder` or something inside it.
pub fn may_be_in(pattern: &str, folder: &str) -> bool {
    if word::is_known(pattern) {
        return below(pattern, folder).is_some();
    }
    let mut patterns = parts(pattern);
    parts(folder).all(|name| patterns.next().is_some_and(|part| word::matches(part, name)))
}

/// Splits a path before its first component that is not known.
pub fn split_known(path: &str) -> (&str, &str) {
    let end = path.find(word::is_mark).map_or(path.len(), |mark| path[..mark].rfind('/').map_or(0, |slash| slash + 1));
    path.split_at(end)
}
