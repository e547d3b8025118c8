//! Follows secrets through a command line, to see whether one would be shown.
//!
//! The walk gets a stand-in for each text that holds one, in which [`SECRET`] marks the place. Variables, substitutions
//! and pipes carry that along, and `filters` knows what `grep`, `sed` and their like leave of it. So `cut -d= -f1 .env`
//! and `curl -H "Key: $(cut -d= -f2 .env)"` show nothing, and `cut -d= -f2 .env` does.

mod awk;
mod filters;
mod lines;
mod pattern;
mod sed;
mod stand_in;

use std::rc::Rc;

pub use filters::is_filter;
pub use pattern::may_show;
pub use sed::keeps_secrets;
pub(crate) use stand_in::HARMLESS_LENGTH;
pub use stand_in::{of_keys, of_unknown_keys, of_unknown_text, value_of};

pub use crate::flow::{Leaks, Sources};
use crate::scope::Scope;
use crate::uses::{self, Use};
use crate::walker::Walker;
use crate::word::{self, SECRET, UNKNOWN, is_in};
use crate::{Options, Result, Start, path};

/// Programs that take a file of secrets on their input, and show none of it.
const TAKERS: &str = "read mapfile readarray wc cmp true : md5sum md5 sha1sum sha256sum sha512sum shasum cksum docker \
                      podman ssh-add ssh-keygen gpg dotenv-linter echo printf export [ [[ test";
/// The subcommands with which any program does.
const TAKING: &str = "secret secrets variable env auth login";
const SENDERS: &str = "curl wget http https xh nc ncat ssh";

/// Follows the secrets of `sources`, and those in the variables of `start`.
pub fn follow(source: &str, start: &Start, sources: &dyn Sources) -> Leaks {
    let mut walker = Walker::new(start, None);
    (walker.sources, walker.stdout) = (Some(sources), Some(String::new()));
    walker.print_secrets = |walker, argv, scope| walker.secrets_printed(argv, scope);
    let problem = walker.walk(&source.replace(word::is_mark, "\u{fffd}")).problem;
    let is_shown = walker.leaks.is_shown || walker.stdout.is_some_and(|output| output.contains(SECRET));
    Leaks { is_shown, problem, ..walker.leaks }
}

impl Walker<'_> {
    /// What a command prints, if it has to do with any secret.
    fn secrets_printed(&mut self, argv: &[String], scope: &Scope) -> Result<Option<String>> {
        let (Some(sources), Some((first, args))) = (self.sources, argv.split_first()) else { return Ok(None) };
        let program = &*crate::spelling::program(first);
        if let Some(text) = sources.output(argv).or_else(|| self.environment(program, args, scope)) {
            return Ok(Some(text));
        }
        let stdin = self.stdin.clone().unwrap_or_default();
        self.spend(stdin.len())?;
        if !is_filter(program, args) {
            let is_sent = |pair: &[String]| !is_in(&pair[0], "-H --header -u --user") && stand_in::is_whole(&pair[1]);
            let is_given = stand_in::is_whole(&stdin)
                && !is_in(program, TAKERS)
                && !args.iter().take(2).any(|arg| is_in(arg, TAKING));
            if is_given || (is_in(program, SENDERS) && argv.windows(2).any(is_sent)) {
                self.leaks.receiver = Some(program.into());
            }
            return Ok(None);
        }
        let (mut read, mut written) = (Vec::new(), Vec::new());
        uses::each(&self.command(program, argv, &[], scope, &[], false), &mut |file, how| match how {
            Use::Read => read.push(file.to_owned()),
            _ => written.push(file.to_owned()),
        });
        let mut texts: Vec<Rc<str>> = read.iter().filter_map(|file| self.file(file, scope)).collect();
        // An option's value may have been taken for a file, so the input counts too.
        let whole = texts.first().filter(|_| sources.has_true_lines() && texts.len() == 1 && !stdin.contains(SECRET));
        let picked = whole.and_then(|text| lines::picked(program, args, text));
        texts.push(stdin);
        let input = texts.iter().filter(|text| text.contains(SECRET)).map(|text| text.trim_end()).collect::<Vec<_>>();
        if input.is_empty() {
            return Ok(None);
        }
        let input = input.join("\n") + "\n";
        self.spend(input.len() * args.iter().map(|arg| arg.len() + 8).sum::<usize>().max(1) / 4)?;
        let output = picked.unwrap_or_else(|| filters::apply(program, args, &input));
        for file in &written {
            self.write_file(path::normalize(&path::join(&scope.cwd, file)), &output, false)?;
        }
        Ok(Some(if written.is_empty() || program == "tee" { output } else { String::new() }))
    }

    /// Notes the text that goes into a file, or to the terminal by way of one.
    pub(crate) fn note_written(&mut self, file: &str, text: &str) {
        if is_in(file, "/dev/stdout /dev/stderr /dev/tty /dev/fd/1 /dev/fd/2") {
            self.leaks.is_shown |= text.contains(SECRET);
        } else if self.sources.is_some() && file != "/dev/null" && text.contains(SECRET) {
            self.leaks.copies.push((file.into(), stand_in::is_whole(text)));
        }
    }

    /// Notes words that the shell prints if it traces, and those that make it start or stop.
    pub(crate) fn note_traced(&mut self, words: &[String]) {
        let Some((program, args)) = words.split_first().filter(|_| self.sources.is_some()) else { return };
        self.leaks.is_shown |= self.leaks.is_tracing && words.iter().any(|word| word.contains(SECRET));
        let options =
            args.iter().take_while(|arg| arg.starts_with(['-', '+']) || is_in(arg, "pipefail errexit xtrace"));
        for option in options.filter(|_| program == "set" || crate::is_shell(program)) {
            if option.contains('x') && !option.starts_with("--") && option != "errexit" {
                self.leaks.is_tracing = !option.starts_with('+') && !args.iter().any(|arg| arg == "+o");
            }
        }
    }

    fn environment(&mut self, program: &str, args: &[String], scope: &Scope) -> Option<String> {
        let names = match program {
            "printenv" | "export" | "declare" | "typeset" => Options::parse(args, "").operands,
            "env" if !Options::parse(args, "-i|--ignore-environment").has("--ignore-environment") => Vec::new(),
            "set" if args.is_empty() => Vec::new(),
            _ => return None,
        };
        if program == "printenv" && !names.is_empty() {
            return Some(names.iter().map(|name| scope.get(name) + "\n").collect());
        }
        self.leaks.lists_environment |= names.is_empty();
        let listed = scope
            .variables()
            .filter(|(name, value)| value.contains(SECRET) && (names.is_empty() || names.contains(name)));
        let given = args.iter().filter(|arg| program == "env" && arg.contains(SECRET)).map(|arg| format!("{arg}\n"));
        Some(
            listed.map(|(name, value)| format!("{name}={value}\n")).chain(given).collect::<String>()
                + &format!("{UNKNOWN}\n"),
        )
    }
}
