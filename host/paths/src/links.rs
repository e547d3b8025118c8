//! Resolves paths that may not exist yet.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use crate::case::Spellings;
use crate::firmlinks;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Resolves `.`, `..` and links in an absolute path, in the order that the
/// system does. What does not exist is kept, and a dangling link is followed,
/// since a write would follow it. What exists gets the spelling in which it is stored.
pub fn resolve(path: &Path) -> PathBuf {
    Resolver::default().resolve(path)
}

/// As [`resolve`], but as `rm` sees a path: a last link is followed only before a slash.
pub fn resolve_parent(path: &Path) -> PathBuf {
    let is_folder = [b"/" as &[u8], b"/."].iter().any(|end| path.as_os_str().as_encoded_bytes().ends_with(end));
    match path.parent().zip(path.file_name()).filter(|_| !is_folder) {
        Some((folder, name)) => {
            let mut resolver = Resolver::default();
            let folder = resolver.walk(folder, MAX_LINKS).0;
            resolver.named(folder.join(name))
        }
        None => resolve(path),
    }
}

/// Whether a link on an absolute path makes it lead elsewhere.
pub fn has_link(path: &Path) -> bool {
    Resolver::default().walk(path, MAX_LINKS).0 != path
}

/// Resolves paths at one moment, and asks the system once about a folder that they share.
#[derive(Default)]
pub struct Resolver {
    found: BTreeMap<OsString, Found>,
    spellings: Spellings,
}

#[derive(Clone)]
enum Found {
    Link(PathBuf),
    Nothing,
    Other,
}

impl Resolver {
    /// One that does not ask again about a folder that is resolved already.
    pub fn knowing(folder: &Path) -> Self {
        Self { found: folder.ancestors().map(|it| (it.into(), Found::Other)).collect(), ..Self::default() }
    }

    /// See [`resolve`].
    pub fn resolve(&mut self, path: &Path) -> PathBuf {
        let path = self.walk(path, MAX_LINKS).0;
        self.named(path)
    }

    /// The file itself, and if it is a link, each file on the way to its target and that target.
    pub fn chain(&mut self, path: &Path) -> Vec<PathBuf> {
        let (mut chain, mut next) = (Vec::new(), Some(path.to_owned()));
        while let Some(path) = next.take().filter(|_| chain.len() < MAX_LINKS) {
            let Some((folder, name)) = path.parent().zip(path.file_name()) else {
                chain.push(self.resolve(&path));
                break;
            };
            let (folder, exists) = self.walk(folder, MAX_LINKS);
            if exists && let Found::Link(target) = self.find(&folder.join(name)) {
                next = Some(folder.join(target));
            }
            chain.push(self.named(folder.join(name)));
        }
        chain
    }

    /// The one name for a path that the system knows by several, though no link is on it.
    fn named(&mut self, path: PathBuf) -> PathBuf {
        if !crate::case::is_enabled() {
            return path;
        }
        let path = self.spellings.stored(&path).into_owned();
        if cfg!(target_os = "macos") { firmlinks::usual(path) } else { path }
    }

    /// Also tells whether it was found to exist.
    fn walk(&mut self, path: &Path, links_left: usize) -> (PathBuf, bool) {
        let done = PathBuf::with_capacity(path.as_os_str().len());
        let mut walk = Walk { resolver: self, done, missing: 0, links_left };
        walk.follow(path);
        (walk.done, walk.missing == 0)
    }

    fn find(&mut self, path: &Path) -> Found {
        let ask = || match path.read_link() {
            Ok(target) => Found::Link(target),
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => Found::Nothing,
                // A path with a NUL in it never reaches the system.
                _ if error.raw_os_error().is_none() => Found::Nothing,
                _ => Found::Other,
            },
        };
        match self.found.get(path.as_os_str()) {
            Some(found) => found.clone(),
            None => self.found.entry(path.into()).or_insert_with(ask).clone(),
        }
    }
}

/// Resolves `.` and `..` in an absolute path, and follows no link.
pub fn tidy(path: &Path) -> PathBuf {
    Resolver::default().walk(path, 0).0
}

struct Walk<'a> {
    resolver: &'a mut Resolver,
    done: PathBuf,
    /// How many of the last parts of `done` do not exist. Nothing below them is looked up.
    missing: usize,
    links_left: usize,
}

impl Walk<'_> {
    fn follow(&mut self, path: &Path) {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => {
                    self.done.pop();
                    self.missing = self.missing.saturating_sub(1);
                }
                Component::Prefix(_) | Component::RootDir => self.done.push(part),
                Component::Normal(name) => {
                    self.done.push(name);
                    self.look_up();
                }
            }
        }
    }

    fn look_up(&mut self) {
        // The links below /proc would describe this process, not the agent's.
        if self.missing > 0 || self.links_left == 0 || self.done.as_os_str() == "/proc" {
            self.missing += 1;
            return;
        }
        match self.resolver.find(&self.done) {
            Found::Link(target) => {
                self.links_left -= 1;
                self.done.pop();
                self.follow(&target);
            }
            Found::Nothing => self.missing = 1,
            Found::Other => {}
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_and_dots_resolve_as_the_system_does() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        std::fs::create_dir_all(root.join("a/b")).unwrap();
        symlink("a/b", root.join("deep")).unwrap();
        symlink(root.join("nowhere/file"), root.join("dangling")).unwrap();
        symlink("loop", root.join("loop")).unwrap();
        for (path, resolved, tidied) in [
            ("a/./b/../c", "a/c", "a/c"),
            ("deep/new", "a/b/new", "deep/new"),
            ("deep/../x", "a/x", "x"),
            ("missing/../deep", "a/b", "deep"),
            ("dangling", "nowhere/file", "dangling"),
            ("loop/x", "loop/x", "loop/x"),
        ] {
            assert_eq!(resolve(&root.join(path)), root.join(resolved), "{path}");
            assert_eq!(tidy(&root.join(path)), root.join(tidied), "{path}");
        }
        symlink("../deep", root.join("a/first")).unwrap();
        assert_eq!(
            Resolver::default().chain(&root.join("a/first")),
            ["a/first", "deep", "a/b"].map(|it| root.join(it))
        );
    }

    #[test]
    fn nothing_of_this_process_shows() {
        assert_eq!(resolve(Path::new("/../proc/self/cwd")), Path::new("/proc/self/cwd"));
    }
}
