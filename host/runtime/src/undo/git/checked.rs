//! Corrects a status where git does not look, or cannot tell with its filters off. A snapshot just copies such files.

use std::path::{Path, PathBuf};

use super::{Listing, SIZES};
use crate::undo::fault::Result;
use crate::undo::os;
use crate::undo::store::Store;

/// A pointer of Git LFS is smaller than this.
const POINTER_SIZE: u64 = 1024;
/// So many bytes are hashed to compare files with their pointers.
const MAX_HASHED: u64 = 256 << 20;

fn fits_a_line(path: &&Path) -> bool {
    path.is_file() && !os::bytes(path).contains(&b'\n')
}

impl Listing {
    pub(in crate::undo) async fn checked(mut self) -> Result<Self> {
        for path in self.overlooked_changes().await? {
            self.status.paths.entry(path).or_default().is_unstaged = true;
        }
        for path in self.same_as_pointers().await? {
            self.status.paths.entry(path).or_default().is_unstaged = false;
        }
        self.status.paths.retain(|_, it| it.is_change() || it.is_untracked || it.is_ignored || it.is_output);
        Ok(self)
    }

    /// The files that have changed though git was told to overlook that.
    async fn overlooked_changes(&self) -> Result<Vec<PathBuf>> {
        let Self { git, status, survey } = self;
        let paths: Vec<_> = survey.overlooked.iter().map(|it| &**it).filter(fits_a_line).collect();
        let Some(head) = status.head.as_ref().filter(|_| !paths.is_empty()) else { return Ok(Vec::new()) };
        let input: Vec<_> = paths.iter().flat_map(|path| [os::bytes(path), b"\n"].concat()).collect();
        let hashed = git.run(git.command(["hash-object", "--stdin-paths"]).stdin(input)).await?;
        let (committed, ids) = (git.files_of(head, &git.root).await?, hashed.stdout.text());
        let changed =
            paths.into_iter().zip(ids.lines()).filter(|(path, id)| committed.get(*path).is_none_or(|it| it.id != *id));
        Ok(changed.map(|(path, _)| path.into()).collect())
    }

    /// The files of Git LFS that only seem changed, as after a clone: their pointers in the index have their hashes.
    async fn same_as_pointers(&self) -> Result<Vec<PathBuf>> {
        let Self { git, status, survey } = self;
        let changed = status.paths.iter().filter(|(_, it)| it.is_unstaged && !it.has_conflict());
        let paths: Vec<_> = changed.map(|it| &**it.0).filter(fits_a_line).collect();
        if paths.is_empty() || !survey.may_convert() || !git.filters.iter().any(|it| it == "lfs") {
            return Ok(Vec::new());
        }
        let sizes = git.cat_indexed(SIZES, &paths).await?;
        let small = paths
            .into_iter()
            .zip(sizes.lines())
            .filter(|(_, size)| size.parse().is_ok_and(|it: u64| it < POINTER_SIZE));
        let (mut same, mut room) = (Vec::new(), MAX_HASHED);
        for (path, _) in small.take(200) {
            let (pointer, size) =
                (git.cat_indexed("--batch", &[path]).await?, path.metadata().map_or(u64::MAX, |it| it.len()));
            if pointer.contains(&format!("\nsize {size}\n")) && size <= room {
                room -= size;
                let is_same =
                    Store::hash_of(path).is_ok_and(|hash| pointer.contains(&format!("\noid sha256:{hash}\n")));
                same.extend(is_same.then(|| path.into()));
            }
        }
        Ok(same)
    }
}
