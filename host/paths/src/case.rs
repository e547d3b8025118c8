//! File systems on which `.ENV` is `.env`, and `é` is one name however Unicode composes it.
//!
//! On Linux they are rare, so nothing here asks the disk until [`enable`] is called.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use unicode_normalization::UnicodeNormalization;

static ENABLED: AtomicBool = AtomicBool::new(!cfg!(target_os = "linux"));

/// Says that this process works on a file system that may ignore case. Each folder is then asked whether it does.
pub fn enable() {
    ENABLED.store(true, Relaxed);
}

/// Whether any folder may ignore case.
pub fn is_enabled() -> bool {
    ENABLED.load(Relaxed)
}

/// One text for all spellings of a name or a path.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Only by way of their capitals do `ß` and `ſ` become `ss` and `s`.
    text.nfd().flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfd().collect()
}

/// The same for a path.
pub fn fold_path(path: &Path) -> PathBuf {
    fold(&path.to_string_lossy()).into()
}

/// Whether two names differ at most in their spelling.
pub fn is_same(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other) || (!(one.is_ascii() && other.is_ascii()) && fold(one) == fold(other))
}

/// Whether case is ignored where an absolute path is, or would be made. The nearest folder with a name to try tells.
pub fn is_ignored(path: &Path) -> bool {
    let ask = |folder: &Path| {
        let names = names_in(folder);
        let other = names.iter().find_map(|name| in_other_case(name))?;
        Some(!names.contains(&other) && folder.join(other).symlink_metadata().is_ok())
    };
    is_enabled() && path.ancestors().skip(1).find_map(ask).unwrap_or(false)
}

/// As `path.starts_with(folder)`, in any spelling that the file system takes.
pub fn holds(folder: &Path, path: &Path) -> bool {
    path.starts_with(folder) || (is_enabled() && fold_path(path).starts_with(fold_path(folder)) && is_ignored(path))
}

/// Gives paths the spelling in which they are stored, and lists a folder only once.
#[derive(Default)]
pub struct Spellings {
    paths: BTreeMap<PathBuf, PathBuf>,
    folders: BTreeMap<PathBuf, BTreeSet<OsString>>,
}

impl Spellings {
    /// The path is absolute and has no `..`. No link in it is replaced, and what does not exist stays as it is.
    pub fn stored<'a>(&mut self, path: &'a Path) -> Cow<'a, Path> {
        if !is_enabled() {
            return path.into();
        }
        let (mut stored, mut parts) = (PathBuf::new(), path.iter());
        for name in parts.by_ref() {
            let named = stored.join(name);
            let Some(found) = self.paths.get(&named).cloned().or_else(|| self.find(&stored, name)) else {
                stored = named;
                break;
            };
            stored.clone_from(&found);
            self.paths.insert(named, found);
        }
        stored.extend(parts);
        stored.into()
    }

    /// `None` if there is no such file.
    fn find(&mut self, folder: &Path, name: &OsStr) -> Option<PathBuf> {
        let path = folder.join(name);
        let is_link = path.symlink_metadata().ok()?.is_symlink();
        let has_one_spelling = || in_other_case(name).is_none_or(|it| folder.join(it).symlink_metadata().is_err());
        if path.parent().is_none() || (name.is_ascii() && has_one_spelling()) {
            return Some(path);
        }
        // On macOS's own disk `realpath` knows the stored name, which spares listing a large folder.
        if cfg!(target_os = "macos") && !is_link && !path.starts_with("/Volumes") {
            return Some(path.canonicalize().ok().and_then(|it| Some(folder.join(it.file_name()?))).unwrap_or(path));
        }
        let names = self.folders.entry(folder.into()).or_insert_with(|| names_in(folder));
        let is_it = |listed: &&OsString| is_same(&listed.to_string_lossy(), &name.to_string_lossy());
        Some(names.get(name).or_else(|| names.iter().find(is_it)).map_or(path, |listed| folder.join(listed)))
    }
}

fn names_in(folder: &Path) -> BTreeSet<OsString> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
}

/// `None` for a name with no letter of ASCII.
fn in_other_case(name: &OsStr) -> Option<OsString> {
    [name.to_ascii_uppercase(), name.to_ascii_lowercase()].into_iter().find(|other| other != name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_spellings_of_a_name_fold_alike() {
        for (one, other) in
            [(".ENV", ".env"), ("Caf\u{e9}", "CAFE\u{301}"), (".\u{17f}sh", ".ssh"), (".\u{1e9e}h", ".ssh")]
        {
            assert!(is_same(one, other) && fold(one) == fold(other), "{one}");
        }
        assert!(!is_same("caf\u{e9}", "cafe"));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn where_case_counts_no_name_is_taken_for_another() {
        enable();
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        ["a/b", "A/B", "only"].iter().for_each(|name| std::fs::create_dir_all(root.join(name)).unwrap());
        for name in ["a/b", "A/B", "a/B", "ONLY/new"] {
            let path = root.join(name);
            assert_eq!((Spellings::default().stored(&path), is_ignored(&path)), (path.as_path().into(), false));
        }
        assert!(!holds(&root.join("only"), &root.join("ONLY/new")));
    }
}
