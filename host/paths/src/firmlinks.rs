//! macOS shows the folders of its data volume twice, and neither `readlink` nor `realpath` tells.

use std::path::{Path, PathBuf};

const DATA: &str = "/System/Volumes/Data";
/// Those of `/usr/share/firmlinks` in which users keep files.
const LINKED: [&str; 7] = ["Applications", "Library", "Users", "Volumes", "opt", "private", "usr/local"];

/// The usual name of a resolved path: `/Users/me` for `/System/Volumes/Data/Users/me`.
pub(crate) fn usual(path: PathBuf) -> PathBuf {
    match path.strip_prefix(DATA) {
        Ok(rest) if LINKED.iter().any(|folder| rest.starts_with(folder)) => Path::new("/").join(rest),
        _ => path,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_the_linked_folders_have_another_name() {
        assert_eq!(usual("/System/Volumes/Data/Users/me/.claude".into()), Path::new("/Users/me/.claude"));
        for path in ["/System/Volumes/Data", "/System/Volumes/Data/usr/x", "/System/Volumes/Database/Users"] {
            assert_eq!(usual(path.into()), Path::new(path));
        }
    }
}
