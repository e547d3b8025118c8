//! Answers extensions' questions about files and branches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use hookwell_host::native::async_trait;
use hookwell_host::reach::{Facts, PathStatus, ReachError};
use hookwell_host::{Site, disk};
use hookwell_paths::case;

use super::fault::{Fault, Result};
use super::git::{Git, Listing, Look, Mark, records};
use super::journal::{self, Kind, Record};
use super::state::State;
use super::store::Store;
use super::{os, output};

const MAX_UNSAVED: usize = 10_000;
/// So many of a turn's snapshots are looked through for a worktree.
const MAX_LOOKS: usize = 256;
const MAX_REPOSITORIES: usize = 64;

/// What one call to an extension has found out so far.
pub(super) struct Inquiry {
    site: Site,
    store: Store,
    /// Whether snapshots are taken, without which nothing is known of the turn's start.
    has_snapshots: bool,
    /// How long git may still take in all.
    time: std::time::Duration,
    known: BTreeMap<PathBuf, Repository>,
    branches: BTreeMap<PathBuf, BTreeSet<String>>,
}

struct Repository {
    listing: Listing,
    /// The paths in the index, from the root, in git's order. Where case is ignored, they are folded.
    tracked: Vec<Vec<u8>>,
    /// Where case is ignored, git may spell a path otherwise than the disk. These are its marked paths, each after
    /// its folded form.
    folded: Option<BTreeSet<(PathBuf, PathBuf)>>,
    start: Start,
}

/// How a worktree was before the turn's first write.
enum Start {
    AsNow,
    /// The first state, and each one after the agent applied a stash that it had not made.
    Was(Vec<State>),
    Unknown,
}

impl From<Fault> for ReachError {
    fn from(fault: Fault) -> Self {
        Self::new(if matches!(fault, Fault::SlowGit(_)) { "timeout" } else { "unavailable" }, fault)
    }
}

impl Inquiry {
    pub(super) fn new(site: Site, store: Store, has_snapshots: bool, time: std::time::Duration) -> Self {
        let time = time.min(site.time_left());
        Self { site, store, has_snapshots, time, known: BTreeMap::new(), branches: BTreeMap::new() }
    }

    fn root(&self, path: &Path) -> Result<PathBuf> {
        // A link to a repository is not in that repository.
        let from = if path.is_symlink() { path.parent().unwrap_or(path) } else { path };
        self.site.repository(from).map(Into::into).ok_or_else(|| Fault::NoRepository(path.into()))
    }

    /// Runs git within what is left of the time.
    async fn timed<T>(&mut self, root: &Path, work: impl AsyncFnOnce(Git) -> Result<T>) -> Result<T> {
        let end = Instant::now() + self.time;
        let done = work(Git::new(root, end)).await;
        self.time = end.saturating_duration_since(Instant::now());
        done
    }

    async fn repository(&mut self, root: &Path) -> Result<&Repository> {
        if !self.known.contains_key(root) {
            let (end, notes) = (Instant::now() + self.time, self.store.notes());
            let git = Git::new(root, end);
            let list = git.run(git.command(["ls-files", "-z"]));
            let (listing, listed) =
                tokio::join!(Listing::read(git.clone(), (&notes, false), Look::IfIndexChanged), list);
            let checked = async { listing?.checked().await }.await;
            self.time = end.saturating_duration_since(Instant::now());
            self.known.insert(root.into(), Repository::new(checked?, records(&listed?), self.start(root)));
        }
        Ok(&self.known[root])
    }

    /// The turn's first snapshot that has the worktree. If none has, the agent has not yet worked there.
    fn start(&self, root: &Path) -> Start {
        let record = Record::new(&self.site, Kind::Call);
        if record.turn.is_none() || !self.has_snapshots {
            return Start::AsNow;
        }
        let Ok(records) = journal::read(&record.file(&self.store)) else { return Start::Unknown };
        let (mut states, mut stashes) = (Vec::new(), 0);
        for (index, record) in records.iter().enumerate() {
            if stashes < 0 || (states.is_empty() && index < MAX_LOOKS) {
                let Ok(state) = State::load(&self.store, &record.state) else { return Start::Unknown };
                states.extend((state.trees.iter().any(|it| *it.root == *root) || state.covers(root)).then_some(state));
            }
            stashes = stashes.max(0) + i32::from(record.stashes);
        }
        if states.is_empty() || stashes < 0 { Start::AsNow } else { Start::Was(states) }
    }
}

/// Whether someone has taken the markers out of a text in which both sides changed.
fn is_resolved(path: &Path, mark: &Mark) -> bool {
    let is_small = path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() < 4 << 20);
    let has_both = [2, 3].iter().all(|side| mark.staged.iter().flatten().any(|(stage, _)| stage == side));
    is_small
        && has_both
        && disk::read_to_string(path).is_ok_and(|text| !text.contains('\0') && !text.contains("<<<<<<<"))
}

fn on_disk(path: &Path) -> PathStatus {
    let found = os::look(path);
    let (exists, is_folder) = (found.is_some(), found.is_some_and(|it| it.is_dir()));
    PathStatus { path: path.into(), exists, is_folder, ..PathStatus::default() }
}

impl Repository {
    fn new<'a>(listing: Listing, tracked: impl Iterator<Item = &'a [u8]>, start: Start) -> Self {
        if !case::is_ignored(&listing.git.root.join(".git")) {
            return Self { listing, tracked: tracked.map(Vec::from).collect(), folded: None, start };
        }
        let mut tracked: Vec<_> = tracked.map(|it| case::fold(&String::from_utf8_lossy(it)).into_bytes()).collect();
        tracked.sort();
        let folded = Some(listing.status.paths.keys().map(|path| (case::fold_path(path), path.clone())).collect());
        Self { listing, tracked, folded, start }
    }

    fn is_tracked(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.listing.git.root).unwrap_or(path);
        let folded = self.folded.is_some().then(|| case::fold_path(inside));
        let name = os::bytes(folded.as_deref().unwrap_or(inside));
        let folder = if name.is_empty() { Vec::new() } else { [name, b"/"].concat() };
        self.tracked.binary_search_by(|it| it[..].cmp(name)).is_ok()
            || self
                .tracked
                .get(self.tracked.partition_point(|it| *it < folder))
                .is_some_and(|it| it.starts_with(&folder))
    }

    fn marks_below<'a>(&'a self, path: &'a Path) -> Box<dyn Iterator<Item = (&'a PathBuf, &'a Mark)> + Send + 'a> {
        let marks = &self.listing.status.paths;
        let Some(folded) = &self.folded else {
            return Box::new(marks.range(path.to_owned()..).take_while(move |(it, _)| it.starts_with(path)));
        };
        let top = case::fold_path(path);
        let below = folded.range((top.clone(), PathBuf::new())..).take_while(move |(it, _)| it.starts_with(&top));
        Box::new(below.filter_map(|(_, listed)| marks.get_key_value(listed)))
    }

    /// The nearest mark at or above a path.
    fn mark_above<'a>(&'a self, path: &'a Path) -> Option<(&'a PathBuf, &'a Mark)> {
        let at = |path: &'a Path| self.marks_below(path).next().filter(|it| it.0.iter().count() == path.iter().count());
        let marks = &self.listing.status.paths;
        path.ancestors().find_map(|it| if self.folded.is_some() { at(it) } else { marks.get_key_value(it) })
    }

    fn status(&self, path: &Path) -> PathStatus {
        let tracked = self.is_tracked(path);
        let any = |test: fn(&Mark) -> bool| self.marks_below(path).any(|(_, mark)| test(mark));
        let above = self.mark_above(path).map(|it| it.1).filter(|_| !tracked);
        let on_disk = on_disk(path);
        let ignored = above.is_some_and(|it| it.is_ignored);
        let is_new = on_disk.exists && above.is_some_and(|it| it.is_output && !it.is_ignored);
        let changed = is_new || any(|it| it.is_change() || it.is_untracked);
        let clean_before_turn = match &self.start {
            Start::AsNow => !(changed || (ignored && on_disk.exists)),
            // A file whose changes git overlooks is in every snapshot.
            Start::Was(_) if !changed && self.listing.survey.overlooked.iter().any(|it| **it == *path) => true,
            Start::Was(states) => states.iter().all(|it| it.was_clean(path, tracked && !ignored) == Some(true)),
            Start::Unknown => false,
        };
        PathStatus {
            repository: Some(self.listing.git.root.clone()),
            tracked,
            ignored,
            changed,
            staged: any(|it| it.staged.is_some() && !it.has_conflict()),
            unstaged: self
                .marks_below(path)
                .any(|(path, it)| if it.has_conflict() { is_resolved(path, it) } else { it.is_unstaged }),
            conflict: any(Mark::has_conflict),
            clean_before_turn,
            ..on_disk
        }
    }
}

#[async_trait]
impl Facts for Inquiry {
    async fn status(&mut self, path: &Path) -> Result<PathStatus, ReachError> {
        let Ok(root) = self.root(path) else { return Ok(on_disk(path)) };
        let mut status = self.repository(&root).await?.status(path);
        if !status.exists && !status.tracked && !status.ignored {
            // A leading `./` keeps a name from being read as a pathspec's magic.
            let input = [b"./", os::bytes(path.strip_prefix(&root).unwrap_or(path)), b"\0"].concat();
            let ask = async |git: Git| git.try_run(git.command(["check-ignore", "-z", "--stdin"]).stdin(input)).await;
            status.ignored = self.timed(&root, ask).await?.exit_code == Some(0);
        }
        Ok(status)
    }

    async fn is_committed(&mut self, path: &Path) -> Result<bool, ReachError> {
        let Ok(root) = self.root(path) else { return Ok(false) };
        let mut name = std::ffi::OsString::from("HEAD:");
        name.push(path.strip_prefix(&root).unwrap_or(path));
        let ask = async |git: Git| git.try_run(git.command(["rev-parse", "--verify", "--quiet"]).arg(name)).await;
        match self.timed(&root, ask).await?.exit_code {
            Some(code @ (0 | 1)) => Ok(code == 0),
            _ => Err(ReachError::new("unavailable", "git cannot read the last commit")),
        }
    }

    async fn unsaved_below(&mut self, path: &Path) -> Result<Vec<PathStatus>, ReachError> {
        let (mut open, mut found, mut seen) = (vec![self.root(path)?], BTreeMap::new(), BTreeSet::new());
        while let Some(root) = open.pop() {
            if !seen.insert(root.clone()) {
                continue;
            }
            let repository = self.repository(&root).await?;
            let nested = repository.listing.nested();
            let is_work = |(path, mark): &(&PathBuf, &Mark)| {
                let is_output =
                    mark.is_output || (mark.is_ignored && !mark.is_change() && output::is_ignored_output(path));
                // A repository inside is listed by its own unsaved work, and by its history if nothing tracks that.
                !(is_output || (nested.contains(path) && mark.is_change()))
            };
            let ignored = path.parent().and_then(|folder| repository.mark_above(folder));
            let inside = ignored.filter(is_work).filter(|_| path.symlink_metadata().is_ok()).map(|_| path);
            for unsaved in
                repository.marks_below(path).filter(is_work).map(|it| &**it.0).chain(inside).take(MAX_UNSAVED + 1)
            {
                let mut status = repository.status(unsaved);
                status.repository = nested.iter().find(|it| *it == unsaved).cloned().or(status.repository);
                found.insert(unsaved.to_owned(), status);
            }
            open.extend(nested.into_iter().filter(|it| it.starts_with(path)));
            if found.len() > MAX_UNSAVED || seen.len() > MAX_REPOSITORIES {
                let cause =
                    format!("there are more than {MAX_UNSAVED} unsaved files or {MAX_REPOSITORIES} repositories");
                return Err(ReachError::new("limit", cause));
            }
        }
        Ok(found.into_values().collect())
    }

    async fn is_branch(&mut self, name: &str, folder: &Path) -> Result<bool, ReachError> {
        let root = self.root(folder)?;
        if !self.branches.contains_key(&root) {
            let arguments = ["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"];
            let listed = self.timed(&root, async |git| git.run(git.command(arguments)).await).await?;
            let mut names = BTreeSet::new();
            for full in listed.stdout.text().lines().filter(|it| !it.ends_with("/HEAD")) {
                let remote = full.strip_prefix("refs/remotes/");
                let short =
                    [full.strip_prefix("refs/heads/"), remote, remote.and_then(|it| Some(it.split_once('/')?.1))];
                names.extend(short.into_iter().flatten().chain([full]).map(String::from));
            }
            self.branches.insert(root.clone(), names);
        }
        Ok(self.branches[&root].contains(name))
    }

    async fn current_branch(&mut self, folder: &Path) -> Result<Option<String>, ReachError> {
        let root = self.root(folder)?;
        let shown = self.timed(&root, async |git| git.run(git.command(["branch", "--show-current"])).await).await?;
        Ok(shown.stdout.text().lines().next().map(String::from))
    }
}
