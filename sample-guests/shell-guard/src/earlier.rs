//! What the earlier commands of a line do to a repository. The facts are from before any of them has run.

use hookwell_shell::{Command, Options, discards, path};

#[derive(Default)]
pub(crate) struct Earlier {
    /// The folders of new clones and worktrees.
    pub(crate) made: Vec<String>,
    /// Each step, with the folder that it runs in.
    steps: Vec<(String, Step)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Stash { untracked: bool },
    Pop,
    AddAll,
    Commit { all: bool },
}

/// Which work a commit or a stash holds by now.
#[derive(Clone, Copy, Default)]
pub(crate) struct Kept {
    pub(crate) staged: bool,
    pub(crate) unstaged: bool,
    pub(crate) untracked: bool,
}

impl Earlier {
    pub(crate) fn note(&mut self, command: &Command) {
        // Each is looked through for every later command.
        const MAX: usize = 64;
        let Some((global, subcommand, args)) = discards::git(command) else { return };
        let spec = match subcommand {
            "clone" | "worktree" => "-b|-B|--branch= --depth= -c= -o= --filter= --reference=",
            "stash" => "-m|--message= -a|--all|-u|--include-untracked -k|-p|-S|--keep-index|--patch|--staged|--partly",
            "add" => "-A|--all -n|-N|-p|--dry-run|--intent-to-add|--patch|--partly",
            "commit" => "-a|--all -m|-F|-C|-c|--file|--message= -p|--patch|--dry-run|--partly",
            _ => return,
        };
        let (options, folder) = (Options::parse(args, spec), path::join(command.cwd, &discards::folder(&global)));
        let mut make = |new: &str| {
            self.made.extend((self.made.len() < MAX).then(|| path::normalize(&path::join(&folder, new))));
        };
        let step = match (subcommand, &options.operands[..]) {
            ("clone", [url]) => return make(path::name(url).trim_end_matches(".git")),
            ("clone", [_, new]) | ("worktree", ["add", new, ..]) => return make(new),
            _ if options.has("--partly") => return,
            ("stash", [] | ["push"] | ["save", ..]) => Step::Stash { untracked: options.has("--include-untracked") },
            ("stash", ["pop" | "branch", ..]) => Step::Pop,
            ("add", [] | ["."]) if options.has("--all") || options.operands.len() == 1 => Step::AddAll,
            ("commit", []) => Step::Commit { all: options.has("--all") },
            _ => return,
        };
        if self.steps.len() == MAX {
            self.steps.remove(0);
        }
        self.steps.push((path::normalize(&folder), step));
    }

    /// `None` if a stash from before the line is back in the files, which no fact tells of.
    pub(crate) fn kept(&self, is_in_repository: impl Fn(&str) -> bool) -> Option<Kept> {
        let (mut kept, mut stashes, mut all_staged) = (Kept::default(), Vec::new(), false);
        for (_, step) in self.steps.iter().filter(|(folder, _)| is_in_repository(folder)) {
            match *step {
                Step::Stash { untracked } => {
                    stashes.push(kept);
                    kept = Kept { staged: true, unstaged: true, untracked: kept.untracked || untracked };
                }
                Step::Pop => kept = stashes.pop()?,
                Step::AddAll => all_staged = true,
                Step::Commit { all } => {
                    let (unstaged, untracked) = (kept.unstaged || all || all_staged, kept.untracked || all_staged);
                    kept = Kept { staged: true, unstaged, untracked };
                }
            }
        }
        Some(kept)
    }
}
