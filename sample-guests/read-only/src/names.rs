//! Decides about `find -exec` and `xargs`, which run a program on names that are found at run time.

use hookwell_shell::word::{NAME, is_in};

use crate::doubt::{Checked, Doubt, require};
use crate::find::Found;
use crate::judge::{Judge, Shell};
use crate::tree::SEVERAL;
use crate::tree::{Command, Redirect, Stage};

/// The programs that only read, however many names they get, and follow no link below one.
const TAKE_NAMES: &str = "awk basename cat cut dirname du echo egrep file grep head jq ls md5sum nl rg sed sha256sum \
    sort stat tail wc";

impl Judge<'_> {
    pub(crate) fn find_exec(&self, words: &[&str], folder: &str) -> Checked {
        let (find, action) = words.split_at(words.iter().position(|word| *word == "-exec").unwrap_or(words.len()));
        let (["-exec", command @ .., ";"] | ["-exec", command @ .., "+"]) = action else { return Err(Doubt::Argument) };
        require(!command.iter().any(|word| is_in(word, "; +")), Doubt::Argument)?;
        self.reader(find, folder)?;
        self.check_taker(command, folder)?;
        self.check_found(&Found::by_find(&find[1..], true).ok_or(Doubt::Argument)?, false, folder)
    }

    pub(crate) fn xargs(&self, words: &[&str], before: &[Stage], shell: &Shell) -> Checked {
        self.entry(words)?;
        let (mut rest, mut splits, mut replaces) = (&words[1..], true, false);
        loop {
            rest = match rest {
                ["-0" | "-r0" | "-0r" | "--null", rest @ ..] => {
                    splits = false;
                    rest
                }
                ["-I", "{}", rest @ ..] | ["-I{}", rest @ ..] => {
                    replaces = true;
                    rest
                }
                ["-n", count, rest @ ..] if is_count(count) => rest,
                [flag, rest @ ..] if is_in(flag, "-r -n1 --no-run-if-empty") => rest,
                _ => break,
            };
        }
        // With both `-I` and `-n`, it may or may not replace. Checking as if it did both covers either.
        require(replaces || !rest.contains(&"{}"), Doubt::Argument)?;
        self.check_taker(&[rest, &["{}"]].concat(), &shell.folder)?;

        let stages = before.iter().map(|stage| self.plain_words(stage, shell)).collect::<Checked<Vec<_>>>()?;
        let stages: Vec<Vec<_>> = stages.iter().map(|words| words.iter().map(String::as_str).collect()).collect();
        let (source, filters) = stages.split_first().ok_or(Doubt::Names)?;
        let found = match (&source[..], splits) {
            (["find", tests @ .., "-print0"], false) if filters.is_empty() => Found::by_find(tests, true),
            (["find", tests @ .., "-print"], true) => Found::by_find(tests, true),
            (["find", tests @ ..], true) => Found::by_find(tests, false),
            (["grep" | "rg", arguments @ ..], true) => listed_by_search(arguments),
            _ => None,
        };
        require(filters.iter().all(|filter| keeps_lines(filter)), Doubt::Names)?;
        self.check_found(&found.ok_or(Doubt::Names)?, splits, &shell.folder)
    }

    /// The words of a stage that passes on nothing but its own output.
    fn plain_words(&self, stage: &Stage, shell: &Shell) -> Checked<Vec<String>> {
        let Command::Simple(words) = &stage.command else { return Err(Doubt::Names) };
        require(stage.redirects.iter().all(|redirect| matches!(redirect, Redirect::DropErrors)), Doubt::Names)?;
        self.arguments(words, shell)
    }

    /// Checks a command in which `{}` stands for the names.
    fn check_taker(&self, command: &[&str], folder: &str) -> Checked {
        require(command.first().is_some_and(|program| is_in(program, TAKE_NAMES)), Doubt::Unlisted)?;
        // A name inside a longer word makes another path, or a script.
        require(
            command.iter().all(|word| (*word == "{}" || !word.contains("{}")) && *word != SEVERAL),
            Doubt::Argument,
        )?;
        let name = NAME.to_string();
        self.reader(&command.iter().map(|&word| if word == "{}" { &name } else { word }).collect::<Vec<_>>(), folder)
    }

    /// Checks that each name is in bounds and no option, and one word if the taker `splits` them at blanks and quotes.
    fn check_found(&self, found: &Found, splits: bool, folder: &str) -> Checked {
        require(!self.bounds.lifts_sandbox, Doubt::Sandbox)?;
        if found.has_no_links && !splits {
            return Ok(());
        }
        let is_one_word =
            |path: &str| !path.contains(|c: char| c.is_whitespace() || c.is_control() || "'\"\\".contains(c));
        for root in &found.roots {
            for path in self.bounds.tree(folder, root, &|path| found.enters(root, path))? {
                // A search leaves out the `./`.
                require(!path.trim_start_matches("./").starts_with('-'), Doubt::Names)?;
                require(!splits || is_one_word(&path), Doubt::Names)?;
            }
        }
        Ok(())
    }
}

/// Where `grep -l`, `rg -l` or `rg --files` looks, if it prints nothing but names.
fn listed_by_search<'a>(mut arguments: &[&'a str]) -> Option<Found<'a>> {
    let (mut operands, mut patterns) = (Vec::new(), None);
    while let [first, rest @ ..] = arguments {
        arguments = rest;
        match *first {
            "--files" => patterns = Some(0),
            "-g" | "-t" | "--glob" | "--type" | "--include" | "--exclude-dir" => arguments = rest.get(1..)?,
            _ if first.split_once('=').is_some_and(|(name, _)| is_in(name, "--include --exclude --exclude-dir")) => {}
            _ if !first.starts_with('-') => operands.push(*first),
            // Where options end at the first operand, a later `-l` is a file.
            _ if is_flags(first, "EFilrsw") && operands.is_empty() => {
                patterns = patterns.or(first.find('l').map(|_| 1))
            }
            _ => return None,
        }
    }
    let roots = operands.get(patterns?..)?;
    (!operands.contains(&SEVERAL)).then(|| Found::below(roots))
}

/// Whether a command prints some of the lines that it is fed, and nothing else.
fn keeps_lines(words: &[&str]) -> bool {
    match words {
        ["sort" | "uniq" | "head" | "tail"] | ["sort", "-r" | "-u" | "-V"] => true,
        ["head" | "tail", "-n", count] => is_count(count),
        ["head" | "tail", count] => count.strip_prefix('-').is_some_and(is_count),
        ["grep", flags @ .., pattern] => !pattern.starts_with('-') && flags.iter().all(|word| is_flags(word, "EFiv")),
        _ => false,
    }
}

fn is_flags(word: &str, letters: &str) -> bool {
    word.strip_prefix('-').is_some_and(|flags| !flags.is_empty() && flags.chars().all(|flag| letters.contains(flag)))
}

fn is_count(word: &str) -> bool {
    word.parse::<u32>().is_ok()
}
