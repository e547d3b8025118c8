//! Finds what differs between one state and the later ones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::history::{History, What};
use super::state::{Entry, Tree};
use super::versions::{Source, Version};
use super::{blobs, output};

impl History {
    /// Each path that a state knows, and that is different when it is next known.
    pub(super) async fn differences(&mut self, index: usize) -> Vec<(PathBuf, What)> {
        let (state, later) = (self.states[index].clone(), self.states[index + 1..].to_vec());
        let (mut paths, mut found) = (BTreeMap::new(), Vec::new());
        for area in state.scopes.iter().chain(state.trees.iter().map(|it| &it.root)) {
            let from = later.iter().position(|it| it.covers(area)).unwrap_or(later.len() - 1);
            let next = &later[from];
            let has_same_modes = state.tree_of(area).map(|it| it.modes) == next.tree_of(area).map(|it| it.modes);
            let differs = |(path, entry): &(&Path, &Entry)| {
                **entry != Entry::Skipped && (!has_same_modes || state.files.get(*path) != next.files.get(*path))
            };
            let has_switched = state.tree_of(area).map(|it| &it.branch) != next.tree_of(area).map(|it| &it.branch);
            let is_gone =
                |(path, entry): &(&Path, &Entry)| **entry == Entry::Skipped && !next.files.contains_key(*path);
            let is_output = |path: &Path| {
                path.ends_with(".git") || path.ancestors().any(output::is_sure) || output::is_ignored_output(path)
            };
            for (path, _) in state.below(area).filter(is_gone).filter(|it| !is_output(it.0)) {
                // Git overwrites an ignored file with one that another branch tracks.
                let is_lost = match self.commits.version(next, path).await {
                    Some(Version::Absent) => true,
                    now => has_switched && matches!(now, Some(Version::Committed { .. })),
                };
                if is_lost && self.commits.version(&state, path).await.is_none() {
                    found.push((path.to_owned(), What::Lost));
                }
            }
            let listed = state.below(area).chain(next.below(area)).filter(differs).map(|it| it.0);
            let is_new_scope = state.tree_of(area).is_none_or(|it| it.root != *area);
            paths.extend(listed.chain(is_new_scope.then_some(&**area)).map(|path| (path.to_owned(), from)));
            let Some(tree) = state.trees.iter().find(|it| it.root == *area) else { continue };
            let now = next.trees.iter().find(|it| it.root == *area);
            let Some(moved) = self.moved(tree, now).await else {
                let is_whole = state.covers(&area.join(".git"));
                found.extend(
                    (now.is_none() && !is_whole && !area.join(".git").exists())
                        .then(|| (area.join(".git"), What::History)),
                );
                continue;
            };
            let staged: BTreeSet<_> = tree
                .staged
                .keys()
                .chain(now.iter().flat_map(|it| it.staged.keys()))
                .map(|it| &it.0)
                .chain(&moved)
                .collect();
            for path in staged {
                let Some(now) = now else {
                    // A submodule's index outlasts its folder.
                    found.extend(tree.staged.get(&**path).map(|it| (path.clone(), What::Index { before: it.clone() })));
                    continue;
                };
                let (before, after) = (self.commits.indexed(tree, path).await, self.commits.indexed(now, path).await);
                found.extend(
                    before
                        .filter(|before| after.is_some_and(|it| it != *before))
                        .map(|before| (path.clone(), What::Index { before })),
                );
            }
            paths.extend(moved.into_iter().map(|path| (path, from)));
        }
        // Most folders are in no list, and come and go with their files.
        for (path, from) in paths.clone() {
            for folder in path.ancestors().skip(1).take_while(|it| state.covers(it)) {
                if paths.insert(folder.into(), *paths.get(folder).unwrap_or(&from)).is_some() {
                    break;
                }
            }
        }
        for (path, from) in paths {
            // One snapshot may have had the time or the room for what another had not.
            let is_untouched = match [&state, &later[from]].map(|it| it.files.get(&*path)) {
                [Some(Entry::NotSaved { stamp, .. }), Some(other)]
                | [Some(other), Some(Entry::NotSaved { stamp, .. })] => {
                    matches!(other, Entry::Folder { .. })
                        || matches!(other, Entry::File { stamp: it, .. } if *it == Some(*stamp))
                }
                _ => false,
            };
            let Some(before) = self.commits.version(&state, &path).await.filter(|_| !is_untouched) else { continue };
            // A new clone or worktree is left as it is.
            let is_new = |tree: &Tree| {
                state.trees.iter().all(|it| it.root != tree.root) && state.below(&tree.root).next().is_none()
            };
            if matches!(before, Version::Absent) && later[from].tree_of(&path).is_some_and(is_new) {
                continue;
            }
            let mut now = None;
            for next in &later[from..] {
                now = self.commits.version(next, &path).await;
                if now.is_some() {
                    break;
                }
            }
            let now = now.unwrap_or_else(|| Version::on_disk(&path));
            found.extend(
                (before.is_same(&now, &BTreeMap::new()) != Some(true)).then_some((path, What::File { before, now })),
            );
        }
        found
    }

    /// The paths in which two worktrees' last commits or usual modes differ. `None` if the first cannot be read.
    async fn moved(&mut self, tree: &Tree, now: Option<&Tree>) -> Option<Vec<PathBuf>> {
        let has_same_modes = now.is_some_and(|now| now.modes == tree.modes);
        if has_same_modes && now.is_some_and(|now| now.head == tree.head) {
            return Some(Vec::new());
        }
        let before = self.commits.files(tree).await?;
        let after = match now {
            Some(now) => self.commits.files(now).await.unwrap_or_default(),
            None => Arc::default(),
        };
        Some(
            before
                .keys()
                .chain(after.keys())
                .filter(|it| !has_same_modes || before.get(*it) != after.get(*it))
                .cloned()
                .collect(),
        )
    }

    /// A commit changes no file, though it changes how a snapshot holds it.
    pub(super) async fn drop_equal(&mut self) {
        let (mut wanted, mut hashes) = (BTreeMap::<Arc<Source>, BTreeSet<&str>>::new(), BTreeMap::new());
        for change in &self.changes {
            if let What::File { before, now } = &change.what
                && before.is_same(now, &hashes).is_none()
                && let (Version::Committed { tree, blob, .. }, _) | (_, Version::Committed { tree, blob, .. }) =
                    (before, now)
            {
                wanted.entry(tree.clone()).or_default().insert(&blob.id);
            }
        }
        for (source, ids) in wanted {
            let ids = Vec::from_iter(ids);
            hashes
                .extend(blobs::copy(&source.git(), &ids, &self.store, self.store.limit / 4).await.unwrap_or_default());
        }
        self.changes
            .retain(|it| !matches!(&it.what, What::File { before, now } if before.is_same(now, &hashes) == Some(true)));
    }
}
