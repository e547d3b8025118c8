//! Carries out a plan. The present state is saved first, and each file is replaced in one step.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwell_host::disk;

use super::fault::Result;
use super::git::Look;
use super::history::History;
use super::intent::Intent;
use super::journal::{Kind, Record};
use super::plan::{Plan, Step, Wanted};
use super::state::{Entry, State};
use super::take::Order;
use super::versions::{Version, unhurried};
use super::{index, os};

pub struct Outcome {
    /// The snapshot of how things were before the undo.
    pub id: String,
    /// How many paths are as they were again, apart from folders.
    pub restored: usize,
    /// What was left as it is, and why.
    pub failed: Vec<(PathBuf, String)>,
}

impl History {
    pub async fn restore(&mut self, plan: &Plan) -> Result<Outcome> {
        let mut record = Record::new(&self.site, Kind::Undo);
        // The user may run this in another folder than the agent did.
        let Record { workspace, roots, .. } = self.records[plan.first].clone();
        (record.workspace, record.turn) = (workspace, Some(record.id.clone()));
        record.roots.extend(roots);
        (record.tool, record.summary) = ("undo".into(), self.records[plan.first].id.clone());
        let forced: Vec<_> = plan.steps.iter().map(|step| step.path.clone()).collect();
        let roots = self.states.iter().flat_map(|it| &it.trees).map(|it| it.root.0.clone());
        let is_touched = |root: &PathBuf| forced.iter().any(|it| it.starts_with(root)) || plan.index.contains_key(root);
        let intent = Intent {
            folders: roots.collect::<BTreeSet<_>>().into_iter().filter(is_touched).collect(),
            ..Intent::default()
        };

        self.store.open(Duration::from_secs(30))?;
        self.store.is_durable = true;
        let order = Order { intent: &intent, forced: &forced, scopes: &[], look: Look::Now, end: unhurried() };
        let mut taken = self.undo.take(&self.site, &mut self.store, &record, order).await;
        let outside: Vec<_> =
            forced.iter().filter(|it| !taken.state.covers(it) && !it.is_dir()).map(Into::into).collect();
        taken.state.scopes.extend(outside);
        taken.record(&self.store, &mut record)?;

        let mut outcome = Outcome { id: record.id.clone(), restored: 0, failed: Vec::new() };
        let mut done = |step: &Step, result: io::Result<()>| match result {
            Ok(()) => outcome.restored += usize::from(!step.is_folder()),
            Err(error) => outcome.failed.push((step.path.clone(), error.to_string())),
        };
        let folders = || {
            plan.steps
                .iter()
                .filter_map(|it| if let Wanted::Folder { mode } = it.wanted { Some((it, mode)) } else { None })
        };
        for (step, mode) in folders().filter(|(step, _)| step.finds_folder()) {
            let _ = os::set_mode(&step.path, mode | 0o700);
        }
        let parents: BTreeSet<_> = plan.steps.iter().filter_map(|step| step.path.parent()).collect();
        parents.into_iter().for_each(disk::remove_leftovers);
        // What is in the way goes first, the deepest first.
        for step in plan.steps.iter().rev().filter(|it| matches!(it.wanted, Wanted::Absent)) {
            done(step, remove(step, &taken.state));
        }
        for step in plan.steps.iter().filter(|it| !matches!(it.wanted, Wanted::Absent)) {
            done(step, put(step, &taken.state));
        }
        for (step, mode) in folders().rev().filter(|(step, _)| os::look(&step.path).is_some_and(|it| it.is_dir())) {
            os::set_mode(&step.path, mode).unwrap_or_else(|error| done(step, Err(error)));
        }
        for (root, staging) in &plan.index {
            let restored = index::restore(root, staging, &self.store).await;
            outcome.failed.extend(restored.err().map(|fault| (root.join(".git/index"), fault.to_string())));
        }

        // Without this, later changes would count as the undo's.
        let mut end = Record::new(&self.site, Kind::End);
        (end.workspace, end.turn) = (record.workspace, record.turn);
        let _ = self.undo.mark(&self.site, end).await;
        Ok(outcome)
    }
}

/// Fails unless what is at a path is as the user saw it, and the snapshot holds that. Tells whether it is a folder.
fn check(step: &Step, saved: &State) -> io::Result<bool> {
    let now = Version::on_disk(&step.path);
    let is_held = match (&now, saved.files.get(&*step.path)) {
        (Version::Absent | Version::Folder { .. }, _) => return Ok(matches!(now, Version::Folder { .. })),
        (Version::Saved { hash, .. }, Some(Entry::File { hash: held, .. })) => hash == held,
        (Version::Link(target), Some(Entry::Link(held))) => *target == held.0,
        _ => return Err(io::Error::other("what is there now could not be saved first")),
    };
    let is_same = is_held && now.is_same(&step.found, &Default::default()) == Some(true);
    if is_same { Ok(false) } else { Err(io::Error::other("it has changed just now")) }
}

/// A folder that still holds something stays.
fn remove(step: &Step, saved: &State) -> io::Result<()> {
    match check(step, saved)? {
        true => fs::remove_dir(&step.path)
            .or_else(|it| if it.kind() == ErrorKind::DirectoryNotEmpty { Ok(()) } else { Err(it) }),
        false if os::look(&step.path).is_none() => Ok(()),
        false => fs::remove_file(&step.path),
    }
}

fn put(step: &Step, saved: &State) -> io::Result<()> {
    let (path, folder) = (&step.path, step.path.parent().unwrap_or(&step.path));
    make_folders(folder, &step.state)?;
    let clear = || match check(step, saved)? {
        true => remove_empty(path),
        false => fs::remove_file(path).or_else(|it| if it.kind() == ErrorKind::NotFound { Ok(()) } else { Err(it) }),
    };
    match &step.wanted {
        Wanted::Absent => Ok(()),
        Wanted::Folder { .. } if step.finds_nothing() && fs::create_dir(path).is_ok() => Ok(()),
        // It has stayed under another spelling, as it was not empty.
        Wanted::Folder { .. } if step.finds_nothing() && check(step, saved)? => {
            fs::rename(hookwell_paths::resolve_parent(path), path)
        }
        Wanted::Folder { .. } if check(step, saved)? => Ok(()),
        Wanted::Folder { .. } => clear().and_then(|()| fs::create_dir(path)),
        Wanted::Link(target) => clear().and_then(|()| os::symlink(target, path)),
        Wanted::File { content, mode } => {
            let mut staged = disk::stage(folder, &mut tempfile::Builder::new())?;
            io::copy(&mut fs::File::open(content)?, staged.as_file_mut())?;
            // It has its last mode only once it is in place, so that a leftover can always be removed.
            os::set_mode(staged.path(), mode | 0o600)?;
            if check(step, saved)? {
                remove_empty(path)?;
            }
            staged.persist(path)?;
            os::set_mode(path, *mode)
        }
    }
}

/// Removes a folder that holds nothing but folders.
fn remove_empty(folder: &Path) -> io::Result<()> {
    for entry in folder.read_dir()?.flatten().filter(|it| it.file_type().is_ok_and(|it| it.is_dir())) {
        remove_empty(&entry.path())?;
    }
    fs::remove_dir(folder).map_err(|error| io::Error::other(format!("a folder is in its place: {error}")))
}

/// Makes the missing folders with the modes that they had. No link is followed.
fn make_folders(folder: &Path, state: &State) -> io::Result<()> {
    match (os::look(folder), folder.parent()) {
        (Some(found), _) if found.is_dir() => Ok(()),
        (None, Some(parent)) => {
            make_folders(parent, state)?;
            fs::create_dir(folder)?;
            let listed =
                state.files.get(folder).and_then(|it| if let Entry::Folder { mode } = it { Some(*mode) } else { None });
            listed
                .or(state.tree_of(folder).map(|it| it.modes.1))
                .map_or(Ok(()), |mode| os::set_mode(folder, mode | 0o700))
        }
        _ => Err(io::Error::other(format!("{} is no longer a folder", folder.display()))),
    }
}
