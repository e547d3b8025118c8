//! Where a shell would be if a `cd` had failed.
//!
//! The walk goes on in the new folder. The old one rides along in the scope, until the script rules it out.

use std::rc::Rc;

use crate::path;

/// Beyond this, the newest folders are forgotten.
const MAX_FALLBACKS: usize = 6;

/// How far the script has got past a failure.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Stage {
    /// The last command was the `cd`.
    Failed,
    /// The `cd` has just cut an `&&` chain short, which `set -e` overlooks.
    Skipped,
    /// The script has gone on regardless.
    Ignored,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Fallbacks {
    pub(crate) folders: Vec<(Rc<str>, Stage)>,
    /// `set -e`.
    pub(crate) exits_on_error: bool,
}

/// Scopes that differ only in this are merged, so that it never blurs what else they know.
impl PartialEq for Fallbacks {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Fallbacks {
    pub(crate) fn folders(&self) -> Vec<&str> {
        self.folders.iter().map(|(folder, _)| &**folder).collect()
    }

    pub(crate) fn add(&mut self, folders: &[Rc<str>], stage: Stage) {
        for folder in folders {
            match self.folders.iter().position(|(known, _)| known == folder) {
                Some(at) if self.folders[at].1 < stage => self.folders[at].1 = stage,
                None if self.folders.len() < MAX_FALLBACKS => self.folders.push((folder.clone(), stage)),
                _ => {}
            }
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        other.folders.iter().for_each(|(folder, stage)| self.add(std::slice::from_ref(folder), *stage));
        self.exits_on_error &= other.exits_on_error;
    }

    pub(crate) fn clear(&mut self) {
        self.folders.clear();
    }

    /// Removes and gives the folders in which the last status is a failure.
    pub(crate) fn take_failed(&mut self) -> impl Iterator<Item = Rc<str>> {
        self.folders.extract_if(.., |(_, stage)| *stage != Stage::Ignored).map(|(folder, _)| folder)
    }

    /// Another command starts, and nothing has looked at the status of the last.
    pub(crate) fn go_on(&mut self) {
        self.folders.retain(|(_, stage)| !self.exits_on_error || *stage != Stage::Failed);
        self.folders.iter_mut().for_each(|(_, stage)| *stage = Stage::Ignored);
    }

    /// Follows a change to `folder`, which has led the shell itself to `cwd`.
    pub(crate) fn follow(&mut self, folder: &str, cwd: &str) {
        for (old, stage) in std::mem::take(&mut self.folders) {
            let new = path::normalize(&path::join(&old, folder));
            if new != cwd && new.len() <= path::MAX_LENGTH {
                self.add(&[new.into()], stage);
            }
        }
    }

    /// Takes note of `-e`, `+e` and `-o errexit` among the options of `set` or of a shell.
    pub(crate) fn set_options<'a>(&mut self, args: impl IntoIterator<Item = &'a str>) {
        let mut args = args.into_iter();
        while let Some(arg) = args.next().filter(|arg| arg.starts_with(['-', '+']) && *arg != "--") {
            if !arg.starts_with("--") && (arg.contains('o') && args.next() == Some("errexit") || arg.contains('e')) {
                self.exits_on_error = arg.starts_with('-');
            }
        }
    }
}
