//! Decides about one program and its arguments.

use hookwell_shell::reads::{self, Rule};
use hookwell_shell::word::{UNKNOWN, is_in};

use crate::doubt::{Checked, Doubt, require};
use crate::judge::{Judge, Shell};
use crate::tree::SEVERAL;
use crate::tree::Stage;

impl Judge<'_> {
    /// Gives the folder that the command enters, if it is `cd`.
    pub(crate) fn simple(&self, argv: &[String], before: &[Stage], shell: &Shell) -> Checked<Option<String>> {
        let words: Vec<_> = argv.iter().map(String::as_str).collect();
        let only_prints = words.first().is_some_and(|program| is_in(program, "echo printf"));
        require(only_prints || !words.iter().any(|word| word.contains(UNKNOWN)), Doubt::Syntax)?;
        let folder = &shell.folder;
        let is_bare = shell.variables == self.start.variables && !words.iter().any(|word| word.contains(UNKNOWN));
        if is_bare && (self.vouches)(&words, folder) && self.bounds.is_in_workspace(folder) {
            return Ok(None);
        }
        match words[..] {
            ["cd", target] => return self.entry(&words).and_then(|_| self.bounds.enter(folder, target)).map(Some),
            ["cd", ..] => Err(Doubt::Argument),
            ["break" | "continue"] => Ok(()),
            ["[", ref test @ .., "]"] => self.reader(&[&["test"], test].concat(), folder),
            ["git", ref rest @ ..] => self.git(rest, folder),
            ["find", ..] if words.contains(&"-exec") => self.find_exec(&words, folder),
            ["xargs", ..] => self.xargs(&words, before, shell),
            // It follows the links in the folders that it compares.
            ["diff", ref rest @ ..] => self
                .reader(&words, folder)
                .and_then(|()| rest.iter().try_for_each(|word| self.bounds.tree(folder, word, &|_| true).map(drop))),
            _ => self.reader(&words, folder),
        }?;
        Ok(None)
    }

    /// Checks that the command is listed, and only reads in bounds.
    pub(crate) fn reader(&self, words: &[&str], folder: &str) -> Checked {
        let (rule, arguments) = self.entry(words)?;
        let paths = rule.paths(arguments).ok_or(Doubt::Argument)?;
        paths.into_iter().try_for_each(|path| self.bounds.target(folder, path).map(drop))
    }

    /// The rule of the entry that lists the command, and the words after that entry.
    pub(crate) fn entry<'a, 'b>(&self, words: &'b [&'a str]) -> Checked<(Rule, &'b [&'a str])> {
        let entries = self.settings.commands.iter().flatten().chain(&self.settings.extra_commands);
        let lists = |entry: &&String| {
            entry.split_whitespace().enumerate().all(|(at, word)| words.get(at).is_some_and(|it| *it == word))
        };
        // The longest entry decides, so `git` on the list does not undo the care taken over `git diff`.
        let length = entries.filter(lists).map(|entry| entry.split_whitespace().count()).max();
        let is_known = |length: &usize| {
            let entry = words[..*length].join(" ");
            entry.split(' ').count() == *length && (is_in(&entry, "cd xargs") || reads::rule(&entry).is_some())
        };
        let known = || (1..=words.len().min(3)).rev().find(is_known);
        let length = if self.settings.commands.is_some() { length } else { known() };
        let (entry, arguments) = words.split_at(length.filter(|&length| length > 0).ok_or(Doubt::Unlisted)?);
        Ok((reads::rule(&entry.join(" ")).unwrap_or(Rule::Trusted), arguments))
    }

    fn git(&self, arguments: &[&str], folder: &str) -> Checked {
        match arguments {
            ["--no-pager" | "--no-optional-locks", rest @ ..] => self.git(rest, folder),
            ["-C", target, rest @ ..] if *target != SEVERAL => self.git(rest, &self.bounds.target(folder, target)?),
            _ => {
                let words = [&["git"], arguments].concat();
                self.reader(&words, folder)?;
                // Attributes, submodules and hooks in the worktree can all make git run a program.
                let is_the_users = matches!(self.entry(&words)?.0, Rule::Trusted);
                require(is_the_users || !self.bounds.lifts_sandbox, Doubt::Sandbox)?;
                self.bounds.check_repository(folder)
            }
        }
    }
}
