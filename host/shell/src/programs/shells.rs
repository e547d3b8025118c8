//! Finds the script that a shell is given.

use std::rc::Rc;

use super::inner::Inner;
use crate::scope::Scope;
use crate::spelling;
use crate::walker::{Walker, take_input};

/// Whether the program is a shell whose scripts are followed.
pub fn is_shell(program: &str) -> bool {
    matches!(program, "sh" | "bash" | "rbash" | "zsh" | "dash" | "ash" | "ksh" | "ksh93" | "mksh" | "yash" | "fish")
}

impl Walker<'_> {
    /// The script that `program` runs, if it is a shell or a file that this command line wrote.
    pub(super) fn shell_script(
        &self,
        program: &str,
        args: &[String],
        scope: &Scope,
        stdin: &mut Option<Rc<str>>,
    ) -> Option<Inner> {
        if !is_shell(&spelling::program(program)) {
            let text = program.contains('/').then(|| self.file(program, scope))??;
            let interpreter = text.strip_prefix("#!").and_then(|text| text.lines().next());
            return interpreter
                .is_none_or(|line| line.split([' ', '/']).any(is_shell))
                .then(|| Inner::Script((*text).into(), [&[program.into()], args].concat()));
        }
        let (mut has_command, mut reads_stdin) = (false, false);
        let mut args = args.iter();
        while let Some(option) = args.as_slice().first().filter(|arg| arg.starts_with(['-', '+'])) {
            args.next();
            match option.as_str() {
                "-" | "--" => break,
                "--version" | "--help" => return None,
                "--rcfile" | "--init-file" => drop(args.next()),
                "--command" => has_command = true,
                "--no-execute" | "--dump-strings" => return None,
                long if long.starts_with("--command=") => {
                    return Some(Inner::Script(long["--command=".len()..].into(), Vec::new()));
                }
                long if long.starts_with("--") => {}
                // `-n` only checks the syntax.
                letters if letters.starts_with('-') && letters.contains('n') => return None,
                letters => {
                    has_command |= letters.contains('c');
                    reads_stdin |= letters.contains('s');
                    if letters.contains(['o', 'O']) {
                        args.next();
                    }
                }
            }
        }
        match args.as_slice() {
            [source, arguments @ ..] if has_command => Some(Inner::Script(source.clone(), arguments.into())),
            [] if has_command => None,
            arguments @ [file, ..] if !reads_stdin && file != "/dev/stdin" => {
                Some(Inner::Script((*self.file(file, scope)?).into(), arguments.into()))
            }
            arguments => Some(Inner::Script((*take_input(stdin)).into(), [&[program.into()], arguments].concat())),
        }
    }
}
