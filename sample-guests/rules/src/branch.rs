//! The branch that a call works on.

use std::cell::RefCell;

use hookwell_guest::Run;
use hookwell_guest::facts;
use hookwell_shell::path;

use crate::command::UNKNOWN;
use crate::rule::{Fit, matches};

/// `None` if it is not known. It is empty where there is no branch.
type Branch = Option<String>;

/// Asks git about each folder once.
#[derive(Default)]
pub(crate) struct Branches(RefCell<Vec<(String, Branch)>>);

impl Branches {
    /// How well the branch in a folder fits, after the runs that come before in this line.
    pub(crate) fn fit(&self, patterns: &[String], folder: Option<&str>, (before, line): (&[Run], &str)) -> Fit {
        if patterns.is_empty() {
            return Fit::Yes;
        }
        // A branch is checked out in one worktree only.
        let is_here = |run: &Run| folder_of(run).zip(folder).is_none_or(|(its, own)| self.now(&its) == self.now(own));
        let switched = before.iter().rev().find_map(|run| switches_to(run, line).filter(|_| is_here(run)));
        let Some(branch) = switched.unwrap_or_else(|| self.now(folder?)) else { return Fit::Maybe };
        let (others, wanted): (Vec<_>, Vec<_>) = patterns.iter().partition(|pattern| pattern.starts_with('!'));
        let is_wanted = wanted.is_empty() || wanted.iter().any(|pattern| matches(pattern, &branch));
        (!branch.is_empty() && is_wanted && !others.iter().any(|pattern| matches(&pattern[1..], &branch))).into()
    }

    fn now(&self, folder: &str) -> Branch {
        let mut known = self.0.borrow_mut();
        if let Some((_, branch)) = known.iter().find(|(it, _)| it == folder) {
            return branch.clone();
        }
        let branch = match facts::current_branch(Some(folder)) {
            Ok(branch) => Some(branch.unwrap_or_default()),
            Err(error) if error.code() == "not-granted" => Some(String::new()),
            Err(_) => facts::status(folder).ok().filter(|it| it.repository.is_none()).map(|_| String::new()),
        };
        known.push((folder.into(), branch.clone()));
        branch
    }
}

/// Where a program works, which for git may be where `-C` says.
pub(crate) fn folder_of(run: &Run) -> Option<String> {
    let mut folder = run.cwd.clone()?;
    for pair in run.args[..subcommand(run).unwrap_or(0)].windows(2).filter(|pair| pair[0] == "-C") {
        folder = path::normalize(&path::join(&folder, &pair[1]));
    }
    Some(folder).filter(|it| !it.contains(UNKNOWN))
}

fn subcommand(run: &Run) -> Option<usize> {
    let is_value = |at: usize| at > 0 && matches!(&*run.args[at - 1], "-C" | "-c");
    (0..run.args.len())
        .find(|&at| run.program.eq_ignore_ascii_case("git") && !run.args[at].starts_with('-') && !is_value(at))
}

/// The branch that a run has checked out, if what follows it in the line runs.
fn switches_to(run: &Run, line: &str) -> Option<Branch> {
    let (verb, args) = run.args[subcommand(run)?..].split_first()?;
    if !matches!(&**verb, "switch" | "checkout") || args.iter().any(|arg| matches!(&**arg, "--" | "-p" | "--patch")) {
        return None;
    }
    let makes = |arg: &String| matches!(&**arg, "--create" | "--orphan") || is_making_flag(arg);
    let made = args.iter().position(makes).and_then(|at| args.get(at + 1));
    let operands: Vec<_> = args.iter().filter(|arg| *arg == "-" || !arg.starts_with('-')).collect();
    let name = made.or(operands.first().copied().filter(|_| operands.len() == 1))?;
    let rest = run.place.as_ref().and_then(|place| line.get(place.end..)).unwrap_or_default();
    let joint = ["&&", "||", ";", "\n"].into_iter().filter_map(|it| Some((rest.find(it)?, it))).min().map(|it| it.1);
    if joint == Some("||") {
        return None;
    }
    if name == "-" || name.contains(UNKNOWN) {
        // A new branch is none that a rule could mean, unless the rule has a wildcard.
        return Some(made.cloned());
    }
    let is_branch = || facts::is_branch(name, folder_of(run).as_deref()).unwrap_or(false);
    // Making a branch that is there fails, unless it is forced.
    let is_forced = args.iter().any(|arg| is_making_flag(arg) && arg.ends_with(['B', 'C']));
    let succeeds = if made.is_some() { joint == Some("&&") || is_forced || !is_branch() } else { is_branch() };
    succeeds.then(|| Some(name.clone()))
}

fn is_making_flag(arg: &str) -> bool {
    arg.starts_with('-') && !arg.starts_with("--") && arg.ends_with(['b', 'B', 'c', 'C'])
}
