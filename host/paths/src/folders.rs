//! What a folder holds, and whether that is too much for one project.

use std::path::{Path, PathBuf};

use crate::Resolver;

/// As `Path::starts_with` for resolved paths, in a fraction of its time.
pub fn holds(folder: &Path, path: &Path) -> bool {
    let (folder, is_separator) =
        (folder.as_os_str().as_encoded_bytes(), |it: &u8| std::path::is_separator((*it).into()));
    let rest = path.as_os_str().as_encoded_bytes().strip_prefix(folder);
    rest.is_some_and(|rest| folder.last().is_some_and(is_separator) || rest.first().is_none_or(is_separator))
}

/// The folders for temporary files, the one in use first. Their links are not resolved.
pub fn temp_folders() -> Vec<PathBuf> {
    let shared: &[&str] = if cfg!(unix) { &["/tmp", "/var/tmp"] } else { &[] };
    [std::env::temp_dir()].into_iter().chain(shared.iter().map(PathBuf::from)).collect()
}

/// Whether a resolved folder is the home folder, one above it, or a temp folder. Those hold more that is private than
/// any list of names can tell, and a repository of dotfiles, or one that somebody left there, is no project.
pub fn is_too_wide(folder: &Path, home: Option<&Path>, temp: &[PathBuf]) -> bool {
    let mut resolver = Resolver::default();
    folder.parent().is_none()
        || home.is_some_and(|home| resolver.resolve(home).starts_with(folder))
        || temp.iter().any(|temp| resolver.resolve(temp) == folder)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_holds_itself_and_what_is_below_it() {
        for (folder, path) in [("/", "/a"), ("/", "/"), ("/a", "/a"), ("/a", "/a/b"), ("/a", "/ab"), ("/a/b", "/a")] {
            assert_eq!(holds(folder.as_ref(), path.as_ref()), Path::new(path).starts_with(folder), "{folder} {path}");
        }
    }
}
