//! Finds the credentials in the folders that a confined command gets, so that they can be left out.

use std::path::{Path, PathBuf};

use hookwell_host::Confinement;
use hookwell_paths::credentials::{is_kept_from_commands, is_source};

/// A search of so many takes about a second.
const MAX_ENTRIES: usize = 1_000_000;
/// Folders of history and of other people's code. They are large, and their keys are samples.
const SKIPPED: [&str; 5] = [".git", ".hg", ".jj", "node_modules", "site-packages"];
/// A folder with one of these is a cache, or a Python environment.
const MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// The credentials in these folders, but for those in `whole`. Where a folder has `true`, it may be changed, so the
/// folders in it that control what runs are returned too. No link is followed.
pub(super) fn hidden(root: &Path, folders: &[(PathBuf, bool)], whole: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let (mut found, mut count) = (Vec::new(), 0);
    for (top, is_changed) in folders.iter().filter(|(top, _)| !whole.iter().any(|it| top.starts_with(it))) {
        let mut left = vec![top.clone()];
        while let Some(folder) = left.pop() {
            let inside = folder.strip_prefix(top).unwrap_or(&folder);
            // Only below a hidden folder does more than its own name make a file a credential.
            let has_context = inside.iter().any(|part| part.as_encoded_bytes().starts_with(b".") || part == "Library");
            let (before, mut is_cache, mut steering) = (left.len(), false, Vec::new());
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                count += 1;
                let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
                let text = name.to_string_lossy();
                if kind.is_symlink() || (kind.is_file() && !has_context && is_source(&text)) {
                    continue;
                }
                let path = entry.path();
                let is_credential =
                    is_kept_from_commands(&if has_context { inside.join(&name) } else { Path::new(&name).into() });
                is_cache |= folder != root && MARKERS.contains(&&*text);
                match () {
                    () if whole.contains(&path) => {}
                    () if is_credential && !path.join(MARKERS[1]).exists() => found.push(path),
                    () if *is_changed
                        && (kind.is_dir() || name == ".git")
                        && Confinement::writes_what_runs(name.as_ref()) =>
                    {
                        steering.push(path)
                    }
                    () if kind.is_dir() && !is_credential && !SKIPPED.contains(&&*text) => left.push(path),
                    () => {}
                }
            }
            if is_cache {
                left.truncate(before);
            } else {
                found.append(&mut steering);
            }
            if count > MAX_ENTRIES {
                let top = top.display();
                return Err(format!("{top} has too many files to search for credentials; add `may-read = [\".\"]`"));
            }
        }
    }
    found.sort();
    found.dedup();
    Ok(found)
}
