//! What a call would destroy, and what the user is asked or told about that.

use std::collections::BTreeMap;
use std::path::Path;

use hookwell_host::Site;
use hookwell_host::text::{cut_middle, one_line, quote};
use jiff::Timestamp;

use super::fault::Fault;
use super::gather::is_scratch;
use super::intent::{Harm, Intent};
use super::journal::{self, Record};
use super::state::{Entry, State, Why};
use super::store::Store;
use super::take::Taken;

/// So many files are named in a message.
const MAX_NAMED: usize = 3;

pub(super) struct Stakes<'a> {
    site: &'a Site,
    taken: &'a Taken,
    /// The unsaved work that the call deletes or overwrites, each with the path that names it. It has none if it is
    /// not for the user to be told of: git discards it, or it is only one of those that may go.
    files: BTreeMap<&'a Path, (&'a Entry, Option<&'a Path>)>,
    /// A worktree in which git is to discard work that it could not list.
    blind: Option<&'a Fault>,
}

impl<'a> Stakes<'a> {
    pub(super) fn new(site: &'a Site, intent: &'a Intent, taken: &'a Taken) -> Self {
        let is_work = |(path, entry): &(&Path, &Entry)| match entry {
            Entry::File { size: 1.., .. } => !path.ends_with(".git") && !taken.state.is_converted(path),
            entry => matches!(entry, Entry::Link(_) | Entry::NotSaved { .. }),
        };
        let (mut files, mut blind) = (BTreeMap::new(), None);
        for sweep in &intent.sweeps {
            let takes = sweep.takes();
            let is_taken = |path: &Path| {
                let mark = taken.listings.iter().find_map(|it| path.ancestors().find_map(|at| it.status.paths.get(at)));
                match mark {
                    Some(mark) if mark.is_change() => takes.unstaged || takes.staged,
                    Some(mark) if mark.is_ignored => takes.ignored,
                    _ => takes.untracked,
                }
            };
            let is_reached =
                |path: &Path| takes.nested || taken.state.tree_of(path).is_some_and(|it| *it.root == sweep.root);
            let swept = taken
                .state
                .below(&sweep.root)
                .filter(is_work)
                .filter(|it| sweep.names(it.0) && is_reached(it.0) && is_taken(it.0));
            files.extend(swept.filter(|it| !is_scratch(site, it.0)).map(|(path, entry)| (path, (entry, None))));
            let is_slow = |it: &&(_, Fault)| it.0 == sweep.root && matches!(it.1, Fault::SlowGit(_));
            blind = blind.or(taken.unlisted.iter().find(is_slow).map(|it| &it.1));
        }
        for (named, &harm) in intent.named.iter().filter(|(path, harm)| **harm > Harm::Stir && !is_scratch(site, path))
        {
            let way_back = (harm == Harm::Destroy).then_some(&**named);
            files.extend(taken.state.below(named).filter(is_work).map(|(path, entry)| (path, (entry, way_back))));
        }
        Self { site, taken, files, blind }
    }

    /// `fault` is why there is no snapshot at all.
    pub(super) fn question(&self, store: &Store, fault: Option<&Fault>) -> Option<String> {
        let why = |entry: &Entry| if let Entry::NotSaved { why, .. } = entry { Some(*why) } else { None };
        let lost: Vec<_> = self.files.iter().filter(|(_, it)| fault.is_some() || why(it.0).is_some()).collect();
        let cause = match (fault.or(self.blind), lost.first()) {
            (_, None) => {
                return self
                    .blind
                    .map(|fault| format!("This call discards unsaved work, and no snapshot could be taken: {fault}."));
            }
            (Some(fault), _) => fault.to_string(),
            (None, Some((_, (entry, _)))) => self.cause(why(entry)?, store),
        };
        let names = self.names(lost.iter().map(|it| *it.0));
        Some(format!("This call would destroy {names}, which no snapshot holds: {cause}. It could not be undone."))
    }

    /// What is not saved, though it should have been.
    pub(super) fn warning(&self, store: &Store, fault: Option<&Fault>) -> Option<String> {
        let is_slow = |it: &&Fault| matches!(it, Fault::SlowGit(_));
        if let Some(fault) = fault.or(self.taken.unlisted.iter().map(|it| &it.1).find(is_slow)) {
            return Some(format!(
                "no snapshot could be taken, so `hookwell undo` cannot bring your files back: {fault}."
            ));
        }
        let left = self.taken.state.files.iter().filter_map(|(path, entry)| match entry {
            Entry::NotSaved { why, .. } => Some((&**path, *why)),
            _ => None,
        });
        let (cause, names) = (self.cause(left.clone().next()?.1, store), self.names(left.map(|it| it.0)));
        Some(format!("snapshots do not hold {names}, so `hookwell undo` cannot bring that back: {cause}."))
    }

    /// The user's own files that the call destroys by name, and the arguments with which `undo` brings them back.
    /// Nothing is told twice in a turn.
    pub(super) fn users_files(&self, store: &Store, record: &Record) -> Option<(String, String)> {
        let mut files: Vec<_> = self.files.iter().filter_map(|(path, (_, named))| Some((*path, (*named)?))).collect();
        files.first()?;
        let earlier: Vec<_> = journal::read(&record.file(store)).unwrap_or_default();
        if let Some(first) = earlier.first() {
            let before = State::load(store, &first.state).unwrap_or_default();
            let is_older = |path: &Path| earliest_time(path).is_some_and(|time| time < first.time());
            let is_told = |path: &Path| {
                earlier.iter().filter(|it| it.is_told).flat_map(|it| &it.named).any(|it| path.starts_with(&**it))
            };
            let is_tracked = |path: &Path| {
                self.taken.listings.iter().any(|it| it.status.paths.get(path).is_some_and(|it| it.is_change()))
            };
            files.retain(|(path, _)| {
                !is_told(path) && before.was_clean(path, is_tracked(path)).map_or_else(|| is_older(path), |it| !it)
            });
        }
        files.first()?;
        files.sort_by_key(|(path, _)| path.iter().any(|name| name == ".git"));
        let mut named: Vec<_> = files.iter().map(|(_, named)| self.relative(named)).collect();
        named.sort();
        named.dedup();
        let is_plain =
            |it: &&Path| it.to_str().is_some_and(|it| !it.starts_with('-') && !it.contains(char::is_control));
        let paths = named.iter().filter(|_| named.len() <= MAX_NAMED && named.iter().all(is_plain));
        let arguments =
            paths.fold(record.id.clone(), |line, path| format!("{line} {}", quote(&path.to_string_lossy())));
        Some((self.names(files.iter().map(|it| it.0)), arguments))
    }

    fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.site.place().workspace()).ok().filter(|it| !it.as_os_str().is_empty()).unwrap_or(path)
    }

    fn names<'p>(&self, mut paths: impl Iterator<Item = &'p Path>) -> String {
        let shown = |path| format!("`{}`", cut_middle(&one_line(&self.relative(path).to_string_lossy()), 100));
        let names = paths.by_ref().take(MAX_NAMED).map(shown).collect::<Vec<_>>().join(", ");
        match paths.count() {
            0 => names,
            more => format!("{names} and {more} more"),
        }
    }

    fn cause(&self, why: Why, store: &Store) -> String {
        match why {
            Why::TooLarge => {
                format!("a file may have at most {} KiB, a quarter of `undo.max-size-mib`", store.limit >> 12)
            }
            Why::TooMany => format!("there are more than {} files", super::gather::MAX_FILES),
            Why::TooSlow | Why::NoTime => "copying takes longer than `undo.time-ms` allows".into(),
            Why::NoRoom => "that takes more room than `undo.max-size-mib` leaves".into(),
            Why::Unreadable => "it cannot be read".into(),
            Why::Failed => self.taken.fault.as_ref().map_or("it cannot be saved".into(), Fault::to_string),
        }
    }
}

/// When a file was made, or last changed if that is earlier or all that is known.
fn earliest_time(path: &Path) -> Option<Timestamp> {
    let metadata = path.symlink_metadata().ok()?;
    // With musl, `Metadata::created` always fails.
    #[cfg(target_os = "linux")]
    let made = {
        use rustix::fs::{AtFlags, CWD, StatxFlags, statx};
        let found = statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::BTIME).ok();
        let time = found.filter(|it| it.stx_mask & StatxFlags::BTIME.bits() != 0).map(|it| it.stx_btime);
        time.and_then(|it| Timestamp::new(it.tv_sec, it.tv_nsec as i32).ok())
    };
    #[cfg(not(target_os = "linux"))]
    let made = metadata.created().ok().and_then(|it| it.try_into().ok());
    made.into_iter().chain(metadata.modified().ok().and_then(|it| it.try_into().ok())).min()
}
