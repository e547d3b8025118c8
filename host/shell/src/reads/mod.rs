//! Which commands only read.

mod awk;
mod forms;
mod jq;
mod pattern;
mod programs;
mod rule;
mod sed;

pub use programs::rule;
pub use rule::Rule;

use crate::word::{self, is_in};
use crate::{Command, GIT_OPTIONS, Options};

/// Whether a command is known to change no file. That does not make it safe to approve: it may read anything.
pub fn changes_no_file(command: &Command) -> bool {
    let is_device = |file: &str| is_in(file, "/dev/null /dev/stdout /dev/stderr /dev/tty");
    let Some((program, args)) = command.argv.split_first() else {
        return command.redirects.iter().filter_map(|it| it.written()).all(is_device);
    };
    if is_in(program, programs::NEVER_WRITE) || (command.is_wrapper && is_in(program, programs::ONLY_RUN)) {
        return true;
    }
    let (global, args) =
        if program == "git" { Options::leading(args, GIT_OPTIONS) } else { (Options::default(), args) };
    // A word that is not known could be any option.
    if global.has("-c") || args.iter().any(|arg| arg.starts_with(word::is_unknown)) {
        return false;
    }
    let words: Vec<_> = [program].into_iter().chain(args).map(String::as_str).collect();
    (1..=words.len().min(3)).any(|length| {
        let (name, arguments) = words.split_at(length);
        rule(&name.join(" ")).is_some_and(|rule| rule.paths(arguments).is_some())
    })
}
