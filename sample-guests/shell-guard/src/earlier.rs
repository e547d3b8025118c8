//! What the earlier commands of a line do to a repository. The facts are from before any of them has run.

use hookwell_guest::facts::Status;
use hookwell_shell::{Command, Options, discards, path};

#[derive(Default)]
pub(crate) struct Earlier {
    /// The folders of new clones and worktrees.
    pub(crate) made: Vec<String>,
    pub(crate) steps: Vec<Step>,
}

/// A command that stages, commits or stashes.
pub(crate) struct Step {
    pub(crate) folder: String,
    act: Act,
    /// Absolute. With none, it is for all files.
    paths: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Act {
    Stash { untracked: bool },
    Pop,
    Add { untracked: bool },
    Commit { all: bool },
}

impl Earlier {
    pub(crate) fn note(&mut self, command: &Command) {
        // Each is looked through for every later command.
        const MAX: usize = 64;
        let Some((global, subcommand, args)) = discards::git(command) else { return };
        let spec = match subcommand {
            "clone" | "worktree" => "-b|-B|--branch= --depth= -c= -o= --filter= --reference=",
            "stash" => "-m|--message= -a|--all|-u|--include-untracked -k|-p|-S|--keep-index|--patch|--staged|--partly",
            "add" => "-A|--all -u|--update -n|-N|-p|--dry-run|--intent-to-add|--patch|--partly",
            "commit" => "-a|--all -m|-F|-C|-c|--file|--message= -p|--patch|--dry-run|--partly",
            _ => return,
        };
        let (options, folder) = (Options::parse(args, spec), path::join(command.cwd, &discards::folder(&global)));
        let absolute = |path: &str| path::normalize(&path::join(&folder, path));
        let mut make = |new: &str| self.made.extend((self.made.len() < MAX).then(|| absolute(new)));
        let stash = Act::Stash { untracked: options.has("--include-untracked") };
        let (act, paths): (_, &[&str]) = match (subcommand, &options.operands[..]) {
            ("clone", [url]) => return make(path::name(url).trim_end_matches(".git")),
            ("clone", [_, new]) | ("worktree", ["add", new, ..]) => return make(new),
            _ if options.has("--partly") => return,
            ("stash", paths) if options.before_dashes == Some(0) => (stash, paths),
            ("stash", ["push", paths @ ..]) => (stash, paths),
            ("stash", [] | ["save", ..]) => (stash, &[]),
            ("stash", ["pop" | "branch", ..]) => (Act::Pop, &[]),
            ("add", []) if !options.has("--all") && !options.has("--update") => return,
            ("add", paths) => (Act::Add { untracked: !options.has("--update") }, paths),
            ("commit", paths) => (Act::Commit { all: options.has("--all") || !paths.is_empty() }, paths),
            _ => return,
        };
        if self.steps.len() == MAX {
            self.steps.remove(0);
        }
        self.steps.push(Step { act, paths: paths.iter().map(|it| absolute(it)).collect(), folder: absolute(".") });
    }
}

/// Whether a stash from before the line is back in the files, which no fact tells of.
pub(crate) fn pop_older_stash(steps: &[&Step]) -> bool {
    let depth = |depth: usize, step: &&Step| match step.act {
        Act::Stash { .. } => Some(depth + 1),
        Act::Pop => depth.checked_sub(1),
        _ => Some(depth),
    };
    steps.iter().try_fold(0, depth).is_none()
}

/// A file as these steps leave it. `None` if a commit or a stash then holds all of its work.
pub(crate) fn after(steps: &[&Step], file: &Status) -> Option<Status> {
    let (mut now, mut stashed) = (Some(file.clone()), Vec::new());
    for Step { act, paths, .. } in steps {
        match act {
            Act::Stash { .. } => stashed.push(now.clone()),
            Act::Pop => now = stashed.pop().unwrap_or(now),
            _ => {}
        }
        let is_named = paths.is_empty() || paths.iter().any(|it| path::may_hold(it, &file.path));
        let Some(it) = now.as_mut().filter(|it| is_named && !it.ignored && !it.is_folder) else { continue };
        match *act {
            Act::Stash { untracked } if it.tracked || untracked => now = None,
            Act::Add { untracked } if it.tracked || untracked => {
                (it.tracked, it.staged, it.unstaged, it.conflict) = (it.exists, true, false, false);
            }
            Act::Commit { all } if (it.tracked && all) || (it.staged && !it.unstaged) => now = None,
            Act::Commit { .. } => it.staged = false,
            _ => {}
        }
    }
    now
}
