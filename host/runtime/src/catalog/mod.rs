//! Which extensions there are: the user's own, those of trusted projects, and their secrets.

pub(crate) mod installed;
pub mod project;
pub(crate) mod secrets;

use std::collections::BTreeSet;

use crate::Dirs;

/// Deletes the copies that no record names, and what an interrupted install left. Hold the lock on edits.
pub fn discard_unused(dirs: &Dirs) {
    let (Ok(own), Ok(projects)) = (installed::Installed::load(dirs), project::all_trusted(dirs)) else { return };
    let of_projects = projects.iter().flat_map(|(_, copies)| copies).flat_map(|copy| &copy.extensions);
    let summaries = own.extensions.iter().chain(of_projects).filter_map(|record| record.source.summary());
    let used: BTreeSet<_> = summaries.flat_map(|it| it.file_names()).map(|it| dirs.components().join(it)).collect();
    // A copy that stays only takes room.
    let unused = hookwell_host::files::paths_in(&dirs.components()).filter(|path| !used.contains(path));
    unused.for_each(|path| drop(std::fs::remove_file(path)));
}
