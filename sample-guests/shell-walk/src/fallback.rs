//! Where a shell would be if a `cd` had failed.
//!
//! The walk goes on in the new folder. The old one rides along in the scope, until the script rules it out.

use std::rc::Rc;

use crate::scope::Scope;
use crate::tree::Node;
use crate::walker::{Walker, program};
use crate::word::{self, DEEP};
use crate::{Options, path};

/// Beyond this, the newest folders are forgotten.
const MAX_FALLBACKS: usize = 6;
const MAX_EXISTING: usize = 1024;
/// What keeps the next command from running. The last few are the usual names of functions that exit.
pub(crate) const LEAVES: &str = "exit return continue break exec die fail fatal abort";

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
    folders: Vec<(Rc<str>, Stage)>,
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

/// The script looks at the last status: removes and gives the folders in which that is a failure.
pub(crate) fn take_failed(scopes: &mut [Scope]) -> Vec<Rc<str>> {
    let failed = scopes
        .iter_mut()
        .flat_map(|scope| scope.fallbacks.folders.extract_if(.., |(_, stage)| *stage != Stage::Ignored));
    failed.map(|(folder, _)| folder).collect()
}

impl Walker<'_> {
    /// A `cd` or `pushd`, which may fail unless the folder is known to exist.
    pub(crate) fn enter(&mut self, folder: &str, scope: &mut Scope) -> crate::Result<()> {
        let origins = || scope.fallbacks.folders.iter().map(|(origin, _)| origin).chain([&scope.cwd]);
        self.spend(origins().map(|origin| origin.len() + folder.len()).sum())?;
        let failed: Vec<_> = origins().filter(|origin| !self.can_enter(origin, folder)).cloned().collect();
        scope.change_folder(folder);
        let moved = std::mem::take(&mut scope.fallbacks.folders);
        scope.fallbacks.add(&failed, Stage::Failed);
        moved.into_iter().for_each(|(folder, stage)| scope.fallbacks.add(&[folder], stage));
        Ok(())
    }

    fn can_enter(&self, origin: &str, folder: &str) -> bool {
        let target = path::normalize(&path::join(origin, folder));
        let (start, inside) = (self.start, format!("{target}/"));
        let given = [origin, start.cwd, start.workspace].into_iter().chain(start.home).chain(start.temp);
        target.contains(DEEP)
            || given.into_iter().any(|known| path::below(known, &target).is_some())
            || self.existing.range(inside.clone()..).next().is_some_and(|known| known.starts_with(&inside))
    }

    /// Remembers the folders that a command makes or tests for.
    pub(crate) fn note_folders(&mut self, program: &str, args: &[String], scope: &Scope) {
        let temp;
        let folders = match program {
            "mkdir" => Options::parse(args, "-m|--mode=").operands,
            "mktemp" => {
                temp = crate::programs::mktemp(args, scope);
                vec![temp.as_str()]
            }
            "install" if args.iter().any(|arg| arg == "-d") => Options::parse(args, "-m= -o= -g=").operands,
            "test" | "[" | "[[" => args.windows(2).filter(|pair| pair[0] == "-d").map(|pair| &*pair[1]).collect(),
            "git" => match Options::parse(args, "-b|-B|--branch= --depth= -c= -o=").operands[..] {
                ["clone", url] => vec![path::name(url).trim_end_matches(".git")],
                ["clone", _, folder] | ["init", folder] | ["worktree", "add", folder, ..] => vec![folder],
                _ => return,
            },
            _ => return,
        };
        for folder in folders.into_iter().take(MAX_EXISTING.saturating_sub(self.existing.len())) {
            self.existing.insert(path::normalize(&path::join(&scope.cwd, folder)) + "/");
        }
    }

    /// Whether `node`, or a function that it calls, names one of `programs` outside any subshell or conditional.
    pub(crate) fn runs(&self, node: &Node, programs: &str) -> bool {
        let is_listed = |name: &str| word::is_in(name, programs);
        any_program(node, &|name| match self.functions.get(name) {
            Some(body) => any_program(body, &is_listed),
            None => is_listed(name),
        })
    }
}

fn any_program(node: &Node, test: &dyn Fn(&str) -> bool) -> bool {
    // What ends a block is near its end, and the limit keeps a long one cheap in a loop.
    const LAST: usize = 4;
    match node {
        Node::Simple(_) => test(program(node)),
        Node::Redirected(body, _) | Node::Group(body) => any_program(body, test),
        Node::List(items) => items.iter().rev().take(LAST).any(|(node, _)| any_program(node, test)),
        _ => false,
    }
}
