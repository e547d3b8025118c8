//! Finds the files that a snapshot must hold.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::Instant;

use futures_util::StreamExt;
use hookwell_host::Site;
use hookwell_paths::case::Spellings;
use hookwell_paths::repository;

use super::fault::Fault;
use super::git::{Git, Listing, Look, SIZES, SUBMODULE};
use super::intent::{Harm, Intent};
use super::os::{self, Name, Stamp};
use super::output;
use super::state::{Entry, Indexed, State, Tree, Why};
use super::store::Store;

const MAX_TREES: usize = 64;
/// So many files are listed of those that the call names, and as many again of the others.
pub(super) const MAX_FILES: usize = 20_000;
/// The same for those that are saved only if that costs little.
const MAX_OPTIONAL: usize = 1_000;

/// Which files are copied first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// The call names it.
    Named,
    Unsaved,
    /// It is in a temp folder, or is only moved. Nobody is asked or told about it.
    Optional,
}

pub(super) struct Gathering<'a> {
    site: &'a Site,
    store: &'a Store,
    /// Hookwell's own folders, which may lie in the workspace.
    own: Vec<PathBuf>,
    end: Instant,
    /// All but the files that are yet to be copied.
    pub state: State,
    pub files: BTreeMap<PathBuf, (Metadata, Rank)>,
    pub listings: Vec<Listing>,
    /// The worktrees that git cannot list, and why.
    pub unlisted: Vec<(PathBuf, Fault)>,
    /// How many files of each rank are listed.
    counts: [usize; 3],
}

/// Whether a path is in a temp folder, and in no project or home folder there.
pub(super) fn is_scratch(site: &Site, path: &Path) -> bool {
    let kept = site.roots().iter().map(|it| &**it).filter(|it| !site.is_too_wide(it));
    site.temp().iter().any(|temp| {
        let home = site.home().filter(|home| home.starts_with(temp));
        path.starts_with(temp) && !kept.clone().chain(home).any(|it| path.starts_with(it))
    })
}

impl<'a> Gathering<'a> {
    pub(super) fn new(site: &'a Site, store: &'a Store, own: Vec<PathBuf>, end: Instant) -> Self {
        let (state, files, listings, unlisted, counts) = Default::default();
        Self { site, store, own, end, state, files, listings, unlisted, counts }
    }

    /// Adds the unsaved work of each folder, be it a worktree or not, and of the repositories inside.
    pub(super) async fn add_folders(&mut self, mut open: Vec<PathBuf>, look: Look, git_end: Instant) {
        let (mut seen, notes) = (BTreeSet::new(), self.store.notes());
        while !open.is_empty() {
            open.retain(|root| seen.insert(root.clone()));
            let (mut trees, plain): (Vec<_>, Vec<_>) = open.drain(..).partition(|it| it.join(".git").exists());
            for root in trees.split_off(trees.len().min(MAX_TREES.saturating_sub(self.listings.len()))) {
                self.give_up(&root, Why::TooMany);
            }
            let surveys = (&*notes, !self.store.is_dry);
            let read =
                |root: PathBuf| async move { (Listing::read(Git::new(&root, git_end), surveys, look).await, root) };
            let listed: Vec<_> = futures_util::stream::iter(trees).map(read).buffered(4).collect().await;
            for (listing, root) in listed {
                match listing {
                    Ok(listing) => {
                        open.extend(listing.nested());
                        self.add_tree(listing);
                    }
                    Err(fault @ Fault::SlowGit(_)) => {
                        self.state.files.insert(Name(root.clone()), Entry::Skipped);
                        self.unlisted.push((root, fault));
                    }
                    // There is no git, or it does not take this for a repository.
                    Err(fault) => {
                        open.extend(self.walk(&root, Rank::Unsaved, false));
                        self.unlisted.push((root, fault));
                    }
                }
            }
            plain.iter().for_each(|root| open.extend(self.walk(root, Rank::Unsaved, false)));
        }
    }

    fn add_tree(&mut self, listing: Listing) {
        let (Listing { status, survey, .. }, root) = (&listing, &*listing.git.root);
        let (mut staged, mut folders) = (BTreeMap::new(), BTreeSet::new());
        self.state.files.remove(root);
        root.metadata().into_iter().for_each(|found| self.add(root, found, Rank::Unsaved));
        // A worktree's or a submodule's `.git` is a small file.
        let git = root.join(".git");
        match git.symlink_metadata() {
            Ok(found) if found.is_file() => self.add(&git, found, Rank::Optional),
            _ => drop(self.state.files.insert(Name(git), Entry::Skipped)),
        }
        for path in survey.nested.iter().filter(|it| it.symlink_metadata().is_ok()) {
            self.state.files.insert(path.clone(), Entry::Skipped);
        }
        let mut spellings = Spellings::default();
        let stored: Vec<_> = status.paths.keys().map(|path| spellings.stored(path)).collect();
        for ((listed, mark), path) in status.paths.iter().zip(&stored) {
            let indexed = mark.is_announced.then_some(Indexed::Announced).or(mark.staged.clone().map(Indexed::Stages));
            staged.extend(indexed.map(|it| (Name(listed.clone()), it)));
            // Git keeps a name as it was added. A snapshot has it as it is stored, so that a new spelling is a rename.
            let path = &**path;
            if path != listed && mark.is_change() {
                self.state.files.insert(Name(listed.clone()), Entry::Absent);
            }
            let is_own = self.own.iter().any(|own| path.starts_with(own));
            if !mark.is_change() && (mark.is_ignored || mark.is_output || is_own) || mark.is_folder {
                self.state.files.insert(path.into(), Entry::Skipped);
            } else if !mark.is_change() && self.counts[Rank::Unsaved as usize] >= MAX_FILES {
                let top = path.ancestors().take_while(|it| *it != root).last().filter(|top| *top != path);
                self.give_up(top.unwrap_or(root), Why::TooMany);
            } else {
                self.add_listed(path, mark.is_change());
                path.ancestors().skip(1).take_while(|it| *it != root).all(|folder| folders.insert(folder));
            }
        }
        for path in survey.overlooked.iter().filter(|it| !status.paths.contains_key(&***it)).take(MAX_FILES) {
            self.add_listed(path, true);
        }
        let is_skipped =
            |path: &Path| path.ancestors().any(|it| status.paths.get(it).is_some_and(|it| !it.is_change()));
        for path in survey.unusual.iter().filter(|it| !status.paths.contains_key(&***it) && !is_skipped(it)) {
            let entry = match os::look(path) {
                Some(found) if found.is_dir() => Entry::Folder { mode: os::mode(&found) },
                Some(found) if found.is_file() => Entry::Committed { mode: os::mode(&found) },
                _ => continue,
            };
            self.state.files.insert(path.clone(), entry);
        }
        for folder in folders {
            let mode = folder.symlink_metadata().ok().filter(Metadata::is_dir).map(|it| os::mode(&it));
            let mode = mode.filter(|mode| *mode != survey.modes.1 && !self.state.files.contains_key(folder));
            self.state.files.extend(mode.map(|mode| (folder.into(), Entry::Folder { mode })));
        }
        self.state.trees.push(Tree {
            root: root.into(),
            git_folder: repository::common_folder(root).unwrap_or_else(|| root.join(".git")).into(),
            head: status.head.clone(),
            branch: status.branch.clone(),
            modes: survey.modes,
            has_all_modes: survey.has_all_modes,
            copies: BTreeMap::new(),
            converted: Vec::new(),
            staged,
        });
        self.listings.push(listing);
    }

    /// A tracked file may lie behind what has become a link.
    fn add_listed(&mut self, path: &Path, is_tracked: bool) {
        match if is_tracked { os::look(path) } else { path.symlink_metadata().ok() } {
            Some(found) => self.add(path, found, Rank::Unsaved),
            None if is_tracked => drop(self.state.files.insert(path.into(), Entry::Absent)),
            None => {}
        }
    }

    /// Adds one path, and nothing that is in it.
    pub(super) fn add(&mut self, path: &Path, found: Metadata, rank: Rank) {
        self.counts[rank as usize] += 1;
        let entry = match found.file_type() {
            kind if kind.is_file() => {
                self.state.files.remove(path);
                let known = self.files.entry(path.into()).or_insert((found, rank));
                return known.1 = rank.min(known.1);
            }
            kind if kind.is_dir() => Entry::Folder { mode: os::mode(&found) },
            _ => path.read_link().map_or(Entry::Skipped, |target| Entry::Link(Name(target))),
        };
        self.state.files.insert(path.into(), entry);
    }

    fn give_up(&mut self, folder: &Path, why: Why) {
        let entry = Stamp::of(folder).map_or(Entry::Skipped, |stamp| Entry::NotSaved { why, stamp });
        self.state.files.insert(folder.into(), entry);
    }

    /// Adds a path with all that is in it, the shallowest first. Unless `is_whole`, it stops at a repository, and
    /// returns the roots of those.
    fn walk(&mut self, top: &Path, rank: Rank, is_whole: bool) -> Vec<PathBuf> {
        let most = if rank == Rank::Optional { MAX_OPTIONAL } else { MAX_FILES };
        let (mut open, mut nested) = (VecDeque::from([top.to_owned()]), Vec::new());
        self.state.scopes.push(top.into());
        self.state.files.remove(top);
        top.symlink_metadata().into_iter().for_each(|found| self.add(top, found, rank));
        open.retain(|it| it.symlink_metadata().is_ok_and(|it| it.is_dir()));
        while let Some(folder) = open.pop_front() {
            let room = most.saturating_sub(self.counts[rank as usize]);
            let entries = folder.read_dir().map(|it| it.flatten().take(room + 1).collect::<Vec<_>>());
            let why = match &entries {
                _ if Instant::now() > self.end => Some(Why::NoTime),
                Ok(entries) => (entries.len() > room).then_some(Why::TooMany),
                Err(_) => Some(Why::Unreadable),
            };
            match why {
                Some(_) if rank == Rank::Optional => drop(self.state.files.insert(Name(folder), Entry::Skipped)),
                Some(why) => self.give_up(&folder, why),
                None => {}
            }
            for entry in entries.into_iter().flatten().take(if why == Some(Why::NoTime) { 0 } else { room }) {
                let (path, Ok(found)) = (entry.path(), entry.metadata()) else { continue };
                let is_repository = !is_whole && found.is_dir() && path.join(".git").exists();
                if is_repository || (path.ends_with(".git") && !is_whole) || self.is_left_out(&path, &found) {
                    nested.extend(is_repository.then(|| path.clone()).filter(|it| !self.is_left_out(it, &found)));
                    self.state.files.insert(Name(path), Entry::Skipped);
                    continue;
                }
                open.extend(found.is_dir().then(|| path.clone()));
                self.add(&path, found, rank);
            }
        }
        nested
    }

    fn is_left_out(&self, path: &Path, found: &Metadata) -> bool {
        let is_in_git = || path.iter().any(|name| name == ".git");
        let is_output = match found.is_dir() {
            true => output::is_folder_of_output(path, Some(self.site.root())),
            false => output::is_sure(path),
        };
        (is_output && !is_in_git()) || self.own.iter().any(|own| own == path)
    }

    /// Adds what a call names, beyond the unsaved work that is there already.
    pub(super) fn add_named(&mut self, intent: &Intent) {
        for (path, &harm) in &intent.named {
            let found = path.symlink_metadata().ok();
            let is_folder = found.as_ref().is_some_and(Metadata::is_dir);
            let is_spared = is_folder && harm == Harm::Edit;
            let is_device = path.starts_with("/dev") && !path.starts_with("/dev/shm") || path.starts_with("/proc");
            let is_optional = (harm == Harm::Stir && is_folder) || is_scratch(self.site, path);
            if !is_spared && !is_device {
                self.add_path(path, if is_optional { Rank::Optional } else { Rank::Named });
            }
        }
        for sweep in &intent.sweeps {
            let takes = sweep.takes();
            let is_cleaned = |path: &Path| {
                sweep.names(path)
                    && if path.join(".git").exists() { takes.nested && takes.untracked } else { takes.ignored }
            };
            let skipped = self.state.below(&sweep.root).filter(|(_, entry)| **entry == Entry::Skipped).map(|it| it.0);
            let nested = self.state.trees.iter().map(|it| &*it.root).filter(|it| *it != sweep.root);
            let cleaned = skipped.chain(nested).filter(|it| !it.ends_with(".git") && is_cleaned(it));
            cleaned.map(PathBuf::from).collect::<Vec<_>>().iter().for_each(|path| self.add_path(path, Rank::Named));
            self.files.iter_mut().filter(|(path, _)| sweep.names(path)).for_each(|(_, file)| file.1 = Rank::Named);
        }
    }

    /// Adds the committed files that a call names, if a filter or line ends make them differ from their blobs.
    pub(super) async fn add_converted(&mut self, intent: &Intent) {
        for index in (0..self.listings.len()).filter(|&it| self.listings[it].survey.may_convert()).collect::<Vec<_>>() {
            let (git, state) = (&self.listings[index].git, &self.state);
            let is_committed = |path: &&PathBuf| {
                state.tree_of(path).is_some_and(|it| *it.root == git.root)
                    && state.covers(path)
                    && !self.files.contains_key(*path)
            };
            let named = intent.named.keys().filter(is_committed).filter(|it| !os::bytes(it).contains(&b'\n'));
            let named = named.filter_map(|path| Some((path, os::look(path).filter(Metadata::is_file)?)));
            let named: Vec<_> = named.take(MAX_OPTIONAL).collect();
            if named.is_empty() {
                continue;
            }
            let paths: Vec<_> = named.iter().map(|it| it.0.as_path()).collect();
            let Ok(sizes) = git.cat_indexed(SIZES, &paths).await else { continue };
            for ((path, found), size) in named.into_iter().zip(sizes.lines()) {
                if size.parse().is_ok_and(|size: u64| size != found.len()) {
                    self.state.trees[index].converted.push(path.into());
                    self.add(path, found, Rank::Optional);
                }
            }
        }
    }

    pub(super) fn add_path(&mut self, path: &Path, rank: Rank) {
        let below = self.files.range_mut(path.to_owned()..).take_while(|(it, _)| it.starts_with(path));
        below.for_each(|(_, file)| file.1 = file.1.min(rank));
        if self.is_in_output(path) {
            return;
        }
        let is_repository = |root: &Path| root.starts_with(path) && root.join(".git").is_dir();
        if !self.state.covers(path) || self.state.tree_of(path).is_none() {
            self.walk(path, rank, true);
            return;
        }
        // Git lists what is unsaved there, and gives back the rest for as long as its own folder lasts.
        let unknown = self.state.below(path).filter(|(_, it)| matches!(it, Entry::Skipped | Entry::NotSaved { .. }));
        let repositories = self.state.trees.iter().map(|it| &*it.root).filter(|it| is_repository(it));
        let tops: BTreeSet<PathBuf> = unknown.map(|it| it.0).chain(repositories).map(Into::into).collect();
        let mut walked: Option<&Path> = None;
        for top in &tops {
            if !walked.is_some_and(|it| top.starts_with(it)) && !self.is_in_output(top) {
                self.walk(top, rank, true);
                walked = Some(top);
            }
        }
        // Once it is made, git may ignore it.
        self.state.scopes.extend(path.symlink_metadata().is_err().then(|| path.into()));
    }

    /// Whether a path is build output or inside some, or is Hookwell's own.
    fn is_in_output(&self, path: &Path) -> bool {
        let listing = self
            .listings
            .iter()
            .filter(|it| path.starts_with(&it.git.root))
            .max_by_key(|it| it.git.root.as_os_str().len());
        let is_output = match listing {
            Some(Listing { status, .. }) => path.ancestors().any(|it| {
                status
                    .paths
                    .get(it)
                    .is_some_and(|mark| mark.is_output || (mark.is_ignored && output::is_ignored_output(it)))
            }),
            None => {
                let mut inside = path.ancestors().take_while(|it| !self.site.root().starts_with(it));
                inside.any(|it| it.is_dir() && output::is_folder_of_output(it, Some(self.site.root())))
            }
        };
        is_output || self.own.iter().any(|own| path.starts_with(own))
    }

    /// The ids of the blobs that are staged in a worktree, each with its path.
    pub(super) fn staged_blobs(tree: &Tree) -> impl Iterator<Item = (&Path, &str)> {
        let stages = tree
            .staged
            .iter()
            .filter_map(|(path, it)| if let Indexed::Stages(all) = it { Some((path, all)) } else { None });
        stages
            .flat_map(|(path, all)| all.iter().filter(|it| it.1.mode != SUBMODULE).map(move |it| (&**path, &*it.1.id)))
    }
}
