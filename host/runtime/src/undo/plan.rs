//! Works out what would put files back, and has their old content ready. Nothing is changed yet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookwell_paths::case::Spellings;

use super::checkout::Checkout;
use super::fault::Result;
use super::git::LINK;
use super::history::{Change, History, Target, What};
use super::state::{Entry, Indexed, State, Tree};
use super::store::Store;
use super::versions::{Commits, Source, Version};

/// What a path is to become.
#[derive(Debug)]
pub enum Wanted {
    Absent,
    Folder {
        mode: u32,
    },
    Link(PathBuf),
    /// `content` is a file that holds it.
    File {
        content: PathBuf,
        mode: u32,
    },
}

pub struct Step {
    pub path: PathBuf,
    pub wanted: Wanted,
    /// The path has changed again since what is undone.
    pub has_later_changes: bool,
    /// What is there now.
    pub(super) found: Version,
    /// Which folders there were above it, and their modes.
    pub(super) state: Arc<State>,
}

#[derive(Default)]
pub struct Plan {
    /// The snapshot before the first change that is undone.
    pub first: usize,
    /// In the order of their paths.
    pub steps: Vec<Step>,
    /// What the index is to have, by the worktree's root.
    pub(super) index: BTreeMap<PathBuf, Staging>,
    /// What cannot be put back, and why.
    pub refused: Vec<(PathBuf, String)>,
    /// What is gone, and was never saved.
    pub lost: Vec<PathBuf>,
    /// How many new files stay, as they may hold what is gone.
    pub kept: usize,
    /// Each worktree whose head has moved, with the commit and the branch that it had.
    pub moved: Vec<(PathBuf, String, Option<String>)>,
    /// How many other paths have changed since, and are left as they are.
    pub others: usize,
    scratch: Option<tempfile::TempDir>,
}

#[derive(Default)]
pub(super) struct Staging {
    pub entries: BTreeMap<PathBuf, Indexed>,
    /// The copy of each blob that git may have dropped.
    pub copies: BTreeSet<String>,
}

impl Plan {
    /// The paths whose entries in the index are put back.
    pub fn staged(&self) -> impl Iterator<Item = &Path> {
        self.index.values().flat_map(|it| it.entries.keys()).map(|it| &**it)
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.index.is_empty()
    }
}

impl Step {
    /// Whether there is a regular file now.
    pub fn finds_file(&self) -> bool {
        matches!(self.found, Version::Saved { .. })
    }

    pub fn finds_nothing(&self) -> bool {
        matches!(self.found, Version::Absent)
    }

    /// Whether it makes, changes or removes only a folder.
    pub fn is_folder(&self) -> bool {
        matches!((&self.wanted, self.finds_folder()), (Wanted::Folder { .. }, _) | (Wanted::Absent, true))
    }

    pub(super) fn finds_folder(&self) -> bool {
        matches!(self.found, Version::Folder { .. })
    }
}

/// In a repository's own folder, nothing is deleted, and its history and branches are only brought back if missing.
fn is_left_to_git(path: &Path, before: &Version, found: &Version) -> bool {
    let mut inside = path.iter().skip_while(|name| *name != ".git").peekable();
    let is_history = |name: &std::ffi::OsStr| {
        ["HEAD", "packed-refs", "refs", "reftable", "logs", "objects", "index"].iter().any(|it| name == *it)
    };
    inside.peek().is_some()
        && (matches!(before, Version::Absent)
            || path.extension().is_some_and(|it| it == "lock")
            || (!matches!(found, Version::Absent) && inside.any(is_history)))
}

impl History {
    /// `None` if nothing has changed that the target stands for.
    pub async fn plan(&mut self, target: Target<'_>, paths: &[PathBuf]) -> Result<Option<Plan>> {
        let mut commits = std::mem::take(&mut self.commits);
        let Some((first, chosen)) = self.select(target, paths) else { return Ok(None) };
        let mut plan = Plan { first, ..Plan::default() };
        let (mut files, mut index) = (BTreeMap::new(), BTreeMap::new());
        for change in &chosen {
            // The earliest change knows how the path was before them all.
            let known = if matches!(change.what, What::Index { .. }) { &mut index } else { &mut files };
            let span: &mut (&Change, &Change) = known.entry(&*change.path).or_insert((change, change));
            *span = (
                if change.after < span.0.after { change } else { span.0 },
                if change.after > span.1.after { change } else { span.1 },
            );
        }
        let later = self.changes.iter().filter(|it| it.after >= first && !it.is_folder() && it.word() != "index");
        let undone_by_now = |it: &&Change| it.by.is_some_and(|by| self.records[by].kind == super::Kind::Undo);
        let later: Vec<_> = later.filter(|it| !undone_by_now(it)).collect();
        plan.others =
            later.iter().map(|it| &*it.path).filter(|it| !files.contains_key(it)).collect::<BTreeSet<_>>().len();
        let last_change: BTreeMap<_, _> = later.iter().map(|it| (&*it.path, it.after)).collect();

        let mut committed = self.check_out(&mut plan, &mut commits, files.values().map(|it| it.0)).await?;
        let is_loss = |it: &&Change| {
            matches!(
                it.what,
                What::Lost | What::History | What::File { before: Version::NotSaved(_), now: Version::Absent }
            )
        };
        let losses: BTreeSet<_> = self.changes.iter().filter(is_loss).map(|it| it.after).collect();
        let mut spellings = Spellings::default();
        for (&path, &(change, last)) in &files {
            if matches!(change.what, What::Lost) {
                plan.lost.push(path.into());
                continue;
            }
            // It may have been moved or packed there.
            if change.word() == "created" && losses.contains(&change.after) {
                plan.kept += usize::from(!change.is_folder());
                continue;
            }
            let What::File { before, now } = &change.what else {
                plan.refused
                    .push((path.into(), "no snapshot holds a repository's history unless the call names it".into()));
                continue;
            };
            // After a rename that changes only case, what this name opens is the other name's to remove.
            let stored = spellings.stored(path);
            let is_renamed = stored != path && files.contains_key(&*stored);
            let found = if is_renamed { Version::Absent } else { Version::on_disk(path) };
            // A sparse checkout leaves out files that git takes to be there.
            let is_left_out = matches!(
                (before, now, &found),
                (Version::Committed { .. }, Version::Committed { .. }, Version::Absent)
            );
            let is_left_out = is_left_out
                && self.states.last().is_some_and(|it| !it.files.contains_key(path) && it.tree_of(path).is_some());
            let is_same = matches!((before, super::os::look(path)), (Version::NotSaved(stamp), Some(it)) if *stamp == super::os::Stamp::new(&it));
            if is_left_out
                || is_same
                || is_left_to_git(path, before, &found)
                || before.is_same(&found, &BTreeMap::new()) == Some(true)
            {
                continue;
            }
            match self.wanted(before, &found, committed.remove(path)) {
                Err(why) => plan.refused.push((path.into(), why)),
                Ok((_, version)) if version.is_same(&found, &BTreeMap::new()) == Some(true) => {}
                Ok((wanted, _)) => {
                    let has_later_changes = last_change.get(path).is_some_and(|it| *it > last.after);
                    plan.steps.push(Step {
                        path: path.into(),
                        wanted,
                        has_later_changes,
                        found,
                        state: self.states[change.after].clone(),
                    });
                }
            }
        }

        // A new folder stays if it holds something else.
        let parents: BTreeSet<_> = plan.steps.iter().filter_map(|it| it.path.parent()).map(Path::to_owned).collect();
        let is_empty = |path: &Path| path.read_dir().is_ok_and(|mut it| it.next().is_none());
        plan.steps.retain(|it| {
            !(it.finds_folder() && matches!(it.wanted, Wanted::Absent))
                || parents.contains(&it.path)
                || is_empty(&it.path)
        });

        let tree_now = |root: &Path| self.states.last()?.trees.iter().find(|it| *it.root == *root);
        for (path, (change, _)) in index {
            let is_its = |tree: &&Tree| path.starts_with(&*tree.root) && *tree.root != *path;
            let tree = self.states[change.after].trees.iter().filter(is_its).max_by_key(|it| it.root.as_os_str().len());
            if let (What::Index { before }, Some(tree)) = (&change.what, tree)
                && match tree_now(&tree.root) {
                    Some(now) => commits.indexed(now, path).await.as_ref() != Some(before),
                    None => plan
                        .steps
                        .iter()
                        .any(|it| it.path == tree.root.join(".git") && matches!(it.wanted, Wanted::File { .. })),
                }
            {
                let staging = plan.index.entry(tree.root.0.clone()).or_default();
                staging.entries.insert(path.into(), before.clone());
                if let Indexed::Stages(stages) = before {
                    staging.copies.extend(stages.iter().filter_map(|(_, blob)| tree.copies.get(&blob.id)?.clone()));
                }
            }
        }
        for tree in &self.states[first].trees {
            let has_moved =
                tree_now(&tree.root).is_some_and(|now| (&now.head, &now.branch) != (&tree.head, &tree.branch));
            let is_touched = plan.steps.iter().any(|it| it.path.starts_with(&*tree.root));
            let head = tree.head.clone().filter(|_| has_moved && is_touched);
            plan.moved.extend(head.map(|head| (tree.root.0.clone(), head, tree.branch.clone())));
        }
        self.commits = commits;
        Ok(Some(plan))
    }

    /// The same as a version too, to compare it with what is on the disk.
    fn wanted(
        &self,
        before: &Version,
        found: &Version,
        checked_out: Option<Result<PathBuf, String>>,
    ) -> Result<(Wanted, Version), String> {
        let (content, mode, expected) = match before {
            Version::Absent => return Ok((Wanted::Absent, before.clone())),
            Version::Folder { mode } => return Ok((Wanted::Folder { mode: *mode }, before.clone())),
            Version::Link(target) => return Ok((Wanted::Link(target.clone()), before.clone())),
            Version::NotSaved(_) => return Err("the snapshot could not hold it".into()),
            Version::Saved { hash, mode } => (self.store.object(hash), *mode, Some(hash)),
            Version::Committed { blob, mode, is_guess, .. } => {
                let mode = &match found {
                    Version::Saved { mode: now, .. } if *is_guess && (now ^ mode) & 0o100 == 0 => *now,
                    _ => *mode,
                };
                let content = checked_out.ok_or("git did not give it back")??;
                if let (LINK, Ok(target)) = (blob.mode, content.read_link()) {
                    return Ok((Wanted::Link(target.clone()), Version::Link(target)));
                }
                (content, if blob.mode == LINK { 0o644 } else { *mode }, None)
            }
        };
        let hash = Store::hash_of(&content).map_err(|error| format!("cannot read its copy: {error}"))?;
        if expected.is_some_and(|it| *it != hash) {
            return Err(format!("its copy, {}, is damaged", content.display()));
        }
        Ok((Wanted::File { content, mode }, Version::Saved { hash, mode }))
    }

    /// Has git write out the files that were committed before these changes.
    async fn check_out<'a>(
        &self,
        plan: &mut Plan,
        commits: &mut Commits,
        changes: impl Iterator<Item = &'a Change>,
    ) -> Result<BTreeMap<PathBuf, Result<PathBuf, String>>> {
        let mut groups = BTreeMap::<&Source, (usize, BTreeMap<_, _>)>::new();
        for change in changes {
            if let What::File { before: Version::Committed { tree, blob, .. }, .. } = &change.what {
                groups.entry(tree).or_insert((change.after, BTreeMap::new())).1.insert(&*change.path, blob);
            }
        }
        let (mut all, is_attributes) = (BTreeMap::new(), |path: &Path| path.ends_with(".gitattributes"));
        for (number, (source, (after, files))) in groups.into_iter().enumerate() {
            let scratch = plan.scratch.take().map_or_else(|| self.store.scratch(), Ok)?;
            let folder = plan.scratch.insert(scratch).path().join(number.to_string());
            hookwell_host::files::create_private_folder(&folder)
                .map_err(hookwell_host::files::FileError::io("make", &folder))?;
            let committed = commits.of(source.clone()).await.unwrap_or_default();
            let saved = self.states[after].below(&source.root).filter(|(path, _)| is_attributes(path));
            let saved = saved.filter_map(|(path, entry)| {
                if let Entry::File { hash, .. } = entry { Some((path, self.store.object(hash))) } else { None }
            });
            let have_changed = self.changes.iter().any(|it| it.after >= after && is_attributes(&it.path));
            let attributes =
                committed.iter().filter(|(path, _)| is_attributes(path)).map(|(path, blob)| (&**path, blob)).collect();
            let checkout =
                Checkout { source, files, attributes, old_attributes: have_changed.then(|| saved.collect()) };
            match checkout.run(&folder).await {
                Ok(found) => all.extend(found),
                Err(fault) => {
                    all.extend(checkout.files.keys().map(|path| (path.to_path_buf(), Err(fault.to_string()))))
                }
            }
        }
        Ok(all)
    }
}
