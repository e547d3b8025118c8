//! Where a command may read.

use std::cell::Cell;

use guard_host::Host;
use hookwell_guest::call::Place;
use hookwell_shell::{path, word};

use crate::doubt::{Checked, Doubt, require};

/// The commands, words and paths that one line may take to check.
const MOST_STEPS: usize = 8_000;

pub(crate) struct Bounds<'a> {
    pub(crate) host: &'a dyn Host,
    /// The worktrees' roots, and the folder in which the agent started.
    workspace: Vec<String>,
    /// The agent's skills, as named and behind a link to the agent's folder.
    skills: Vec<String>,
    /// Whether an approved command runs outside the sandbox that holds the agent's other commands.
    pub(crate) lifts_sandbox: bool,
    steps: Cell<usize>,
}

impl<'a> Bounds<'a> {
    pub(crate) fn new(place: &Place, host: &'a dyn Host) -> Self {
        let fact = |key| host.agent_fact(Some(&place.agent), key);
        let moved = fact("folder-variable");
        let name = moved.split_once("=~/").map(|(_, name)| name).filter(|name| !name.is_empty());
        let folder = place.home.as_ref().zip(name).map(|(home, name)| path::join(home, name));
        let real = folder.as_ref().and_then(|folder| host.resolve_path(folder));
        let skills = folder.iter().chain(&real).map(|folder| path::join(folder, "skills")).collect();
        let lifts_sandbox = word::is_in("approval-lifts-sandbox", &fact("traits"));
        Self { host, workspace: host.workspace_folders(), skills, lifts_sandbox, steps: Cell::new(0) }
    }

    pub(crate) fn step(&self) -> Checked {
        require(self.steps.replace(self.steps.get() + 1) < MOST_STEPS, Doubt::Size)
    }

    /// What a word names from a folder, if that may be read.
    pub(crate) fn target(&self, folder: &str, word: &str) -> Checked<String> {
        self.step()?;
        let joined = path::join(folder, word);
        let named = path::normalize(&joined);
        // It must start in bounds too: a link such as /proc/self/cwd leads elsewhere for the shell than for the host.
        require(self.is_readable(&named), Doubt::Path)?;
        let target = self.host.resolve_path(&joined).filter(|target| self.is_readable(target)).ok_or(Doubt::Path)?;
        let is_skill = self.skills.iter().any(|skills| path::below(&target, skills).is_some());
        require(!self.lifts_sandbox || target == named || is_skill, Doubt::Sandbox)?;
        Ok(target)
    }

    /// The names in the folder that a word names. A file has none.
    pub(crate) fn names(&self, folder: &str, word: &str) -> Checked<Vec<String>> {
        let target = self.target(folder, word)?;
        require(!self.lifts_sandbox, Doubt::Sandbox)?;
        self.step()?;
        // A name that is not UTF-8 cannot be looked up.
        let is_exact = |name: &String| word::is_known(name) && !name.contains(char::REPLACEMENT_CHARACTER);
        self.host.names_in(&target).filter(|names| names.iter().all(is_exact)).ok_or(Doubt::Names)
    }

    /// A word and the paths below it, all in bounds. It looks into those that `enters` accepts.
    pub(crate) fn tree(&self, folder: &str, word: &str, enters: &dyn Fn(&str) -> bool) -> Checked<Vec<String>> {
        let (mut found, mut pending) = (Vec::new(), vec![word.to_owned()]);
        while let Some(next) = pending.pop() {
            if enters(&next) {
                pending.extend(self.names(folder, &next)?.iter().map(|name| child(&next, name)));
            } else {
                self.target(folder, &next)?;
            }
            found.push(next);
        }
        Ok(found)
    }

    /// The shell's folder after a `cd` that succeeds.
    pub(crate) fn enter(&self, folder: &str, word: &str) -> Checked<String> {
        // `-` and `+1` are earlier folders.
        require(!word.is_empty() && !word.starts_with(['-', '+']), Doubt::Argument)?;
        let entered = path::normalize(&path::join(folder, word));
        // After a link, `..` means one folder to `cd` and another to the system.
        require(self.target(folder, word)? == self.target(&entered, ".")?, Doubt::Path)?;
        Ok(entered)
    }

    /// Checks that git would find the workspace's repository. The configuration of another may name programs to run.
    pub(crate) fn check_repository(&self, folder: &str) -> Checked {
        let mut folder = &*self.target(folder, ".")?;
        require(self.workspace.iter().any(|root| path::below(folder, root).is_some()), Doubt::Path)?;
        while !self.workspace.iter().any(|root| root == folder) {
            let starts_one = |name: &String| word::is_in(&name.to_ascii_lowercase(), ".git head");
            require(!self.names(folder, ".")?.iter().any(starts_one), Doubt::Path)?;
            folder = folder.rsplit_once('/').ok_or(Doubt::Path)?.0;
        }
        Ok(())
    }

    pub(crate) fn is_in_workspace(&self, folder: &str) -> bool {
        self.target(folder, ".").is_ok_and(|it| self.workspace.iter().any(|root| path::below(&it, root).is_some()))
    }

    fn is_readable(&self, path: &str) -> bool {
        let is_in = |folders: &[String]| folders.iter().any(|folder| path::below(path, folder).is_some());
        is_in(&self.workspace)
            || self.host.lists_path("read-folders", path)
            || (is_in(&self.skills) && !self.host.is_credential(path))
    }
}

/// A name in a folder, as a glob or `find` spells it. The empty word is the current folder.
pub(crate) fn child(folder: &str, name: &str) -> String {
    [folder, if folder.is_empty() || folder.ends_with('/') { "" } else { "/" }, name].concat()
}
