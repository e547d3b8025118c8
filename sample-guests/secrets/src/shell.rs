//! Tells whether a shell command puts some text into a file.
//!
//! `curl -H "Authorization: KEY" > reply.json` uses a key and writes a file, but
//! does not write the key. So a redirection counts only for programs that print
//! what they are given.

use hookwell_shell::word::{is_in, is_known};
use hookwell_shell::{Command, GIT_OPTIONS, Options, Start, path, walk};

const PRINTERS: &str = "awk base64 cat column cut echo envsubst fold gawk head jq openssl paste printf rev sed \
                        sort tail tee tr uniq xxd yes yq";
const INTERPRETERS: &str = "bun deno node perl php python ruby";
/// Signs that an inline script writes a file.
const SCRIPT_WRITES: [&str; 9] =
    ["write", "Write", "appendFile", "file_put_contents", "dump(", "set_key(", "file=", "'>", "\">"];

/// What `find` finds in the text that `source` may write to a file, other than by a redirection to one that is spared.
pub(crate) fn written<T: Copy>(
    source: &str,
    cwd: &str,
    is_spared: impl Fn(&str) -> bool,
    find: impl Fn(&str) -> Option<T>,
) -> Option<T> {
    // Nearly every command ends here, unparsed.
    let anywhere = find(source)?;
    let (mut written, mut printed, mut for_good) = (None, None, false);
    let summary =
        walk(source, &Start { cwd, workspace: "/", home: None, temp: None, variables: &[] }, &mut |command| {
            let redirected =
                for_good || command.written.iter().any(|to| is_file(to) && !is_spared(&path::join(command.cwd, to)));
            for_good |= redirected && command.argv == ["exec"];
            if command.argv.is_empty() || command.is_wrapper {
                return;
            }
            let given = (command.args().iter().map(String::as_str).chain(command.stdin).find_map(&find))
                .or(printed.filter(|_| command.stdin.is_some_and(|piped| !is_known(piped))))
                .or((command.program() == "envsubst").then_some(anywhere));
            printed = given.filter(|_| is_in(command.program(), PRINTERS) || runs_inline_script(command));
            written = written.or(printed.filter(|_| redirected)).or(given.filter(|_| saves(command)));
        });
    written.or(summary.problem.map(|_| anywhere))
}

/// Whether the program itself keeps its arguments or its input in a file.
fn saves(command: &Command) -> bool {
    let args = command.args();
    let has = |words: &str| args.iter().any(|arg| is_in(arg, words));
    match command.program() {
        "apply_patch" | "applypatch" | "crontab" | "ed" | "ex" | "patch" | "sd" => true,
        "tee" | "sponge" => Options::parse(args, "").operands.into_iter().any(is_file),
        "cp" | "install" => args.last().is_some_and(|to| is_file(to)),
        "dd" => args.iter().any(|arg| arg.strip_prefix("of=").is_some_and(is_file)),
        "sed" | "yq" => Options::parse(args, "-e= -f= -I|-i|--inplace|--in-place").has("--in-place"),
        "awk" | "gawk" => has("inplace"),
        "perl" | "ruby" if Options::parse(args, "-e= -E= -I= -M= -r= -i").has("-i") => true,
        "git" => {
            Options::leading(args, GIT_OPTIONS).1.first().is_some_and(|verb| is_in(verb, "am apply config remote"))
        }
        "aws" | "npm" | "pip" | "pnpm" | "yarn" => has("config configure") && has("set"),
        _ if runs_inline_script(command) => {
            let mut script = args.iter().map(String::as_str).chain(command.stdin);
            script.any(|text| SCRIPT_WRITES.iter().any(|sign| text.contains(sign)))
        }
        _ => false,
    }
}

fn runs_inline_script(command: &Command) -> bool {
    let unversioned = hookwell_shell::word::unversioned(command.program());
    is_in(unversioned, INTERPRETERS)
        && (command.stdin.is_some() || command.args().iter().any(|arg| is_in(arg, "-c -e -p -r -ne -pe --eval eval")))
}

fn is_file(path: &str) -> bool {
    !(is_in(path, "/dev/null /dev/stderr /dev/stdout /dev/tty") || path.starts_with("/dev/fd/"))
}
