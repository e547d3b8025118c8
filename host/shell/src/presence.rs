//! Which files a line has found missing, as in `[ -f .env ] || cp .env.example .env`.

use crate::path;
use crate::tree::Then;
use crate::word::is_in;

/// A test for a file, and whether its success means that the file is there.
pub(crate) type Test = (String, bool);

#[derive(Default)]
pub(crate) struct Presence {
    /// The files without which the current command would not run.
    pub(crate) missing: Vec<String>,
    /// Set if the last command was such a test.
    pub(crate) tested: Option<Test>,
}

/// One list of commands, or one `if`.
pub(crate) struct Chain {
    /// How many files were known to be missing before it.
    outer: usize,
    /// The test that the status so far comes from.
    test: Option<Test>,
    /// What came before the last command.
    then: Then,
}

impl Presence {
    pub(crate) fn note(&mut self, program: &str, args: &[String], cwd: &str) {
        let words: Vec<_> = args.iter().map(String::as_str).filter(|word| !is_in(word, "] ]]")).collect();
        let is_test = |option| is_in(program, "test [ [[") && is_in(option, "-e -f -s");
        let found = match words[..] {
            [option, file] if is_test(option) => Some((file, true)),
            ["!", option, file] if is_test(option) => Some((file, false)),
            [file] | [_, file] if program == "ls" && words.len() - 1 == usize::from(words[0].starts_with('-')) => {
                Some((file, true))
            }
            _ => None,
        };
        self.tested = found.map(|(file, is_there)| (path::normalize(&path::join(cwd, file)), is_there));
    }

    pub(crate) fn negate(&mut self) {
        self.tested.iter_mut().for_each(|(_, is_there)| *is_there = !*is_there);
    }

    pub(crate) fn start_chain(&self) -> Chain {
        Chain { outer: self.missing.len(), test: None, then: Then::Always }
    }

    /// After one command of a list, and before the next.
    pub(crate) fn go_on(&mut self, chain: &mut Chain, program: &str, then: Then) {
        chain.test = match (chain.then, chain.test.take()) {
            (Then::Always, _) => self.tested.clone().filter(|_| is_in(program, "test [ [[ ls")),
            // A message does not fail, so what follows still depends on the test alone.
            (Then::And, Some(test)) if !test.1 || is_in(program, "echo printf") => Some(test),
            _ => None,
        };
        chain.then = then;
        let test = chain.test.clone().filter(|_| then != Then::Always);
        self.enter_arm(chain, test.as_ref(), then == Then::And);
    }

    /// Before what runs only if a test has succeeded, or only if it has failed.
    pub(crate) fn enter_arm(&mut self, chain: &Chain, test: Option<&Test>, has_succeeded: bool) {
        self.missing.truncate(chain.outer);
        self.missing.extend(test.filter(|(_, is_there)| *is_there != has_succeeded).map(|(file, _)| file.clone()));
    }
}
