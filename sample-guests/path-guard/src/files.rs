//! Judges the files that one shell command uses.

use guard_host::Secrets;
use hookwell_shell::word::{self, is_in};
use hookwell_shell::{Command, Options, leaks, path, uses};

use crate::judge::{Judge, Use};
use crate::kinds::{has_keys, is_env_file};

/// These read a file, and show no secret of it.
const DISCREET: &str = "wc cmp md5sum md5 sha1sum sha256sum sha512sum shasum cksum terraform tofu terragrunt tflint";

/// Returns whether it reads a credential in a way that only the rest of the line can decide.
pub(crate) fn check(command: &Command, judge: &mut Judge) -> bool {
    let (program, args) = (command.program(), command.args());
    let (copy, mut is_followed) = (Copy::of(command, judge), false);
    uses::each(command, &mut |word, how| {
        // Where a `cd` fails, a file that is missing here may be one that exists there.
        let others = command.fallback_cwds.iter().filter(|_| how != uses::Use::Read && is_env_file(word));
        let others: Vec<_> =
            others.filter(|_| !judge.host.status(command.cwd).is_some_and(|it| it.is_folder)).collect();
        for cwd in [&command.cwd].into_iter().chain(others) {
            let paths = judge.paths(cwd, word, how.into());
            let is_missing = paths.first().is_some_and(|named| command.missing.contains(named));
            let is_copied = copy.as_ref().is_some_and(|copy| paths.first() == Some(&copy.from));
            for path in &paths {
                let is_open = |judge: &Judge| judge.is_credential(path) && !judge.is_listed(path);
                let how = match how {
                    _ if !is_open(judge) => how.into(),
                    uses::Use::Read if is_copied || uses_unseen(program, args, path) => continue,
                    uses::Use::Read
                        if program.is_empty()
                            || (is_in(program, "source .") && has_keys(path))
                            || leaks::is_filter(program, args) =>
                    {
                        is_followed = true;
                        continue;
                    }
                    uses::Use::Read => Use::Read,
                    uses::Use::Edit if adds(program, args, path, judge) => Use::Add,
                    _ if is_missing || is_copied => Use::Add,
                    _ => how.into(),
                };
                judge.path(path, how);
            }
        }
    });
    if let Some(Copy { from, to, secrets }) = copy {
        judge.made.extend((program == "mv").then_some((from, Secrets::NoFile)));
        // It may be there already, and be left as it is.
        let is_new = judge.secrets(&to) == Secrets::NoFile;
        judge.made.extend((is_new || secrets != Secrets::Keys(Vec::new())).then_some((to, secrets)));
    }
    is_followed
}

/// A copy, a link or a move from one env file, or from its template, to another. That is as well guarded as the first.
struct Copy {
    from: String,
    to: String,
    secrets: Secrets,
}

impl Copy {
    fn of(command: &Command, judge: &Judge) -> Option<Self> {
        let options =
            is_in(command.program(), "cp mv ln").then(|| Options::parse(command.args(), "-t|--target-directory="))?;
        let ([from, to], false) = (&options.operands[..], options.has("--target-directory")) else { return None };
        let [from, mut to] = [from, to].map(|word| path::normalize(&path::join(command.cwd, word)));
        if !is_env_file(&from) || !word::is_known(&from) || to.contains(word::is_unknown) {
            return None;
        }
        if !is_env_file(&to) {
            let is_folder = options.operands[1].ends_with('/') || judge.host.status(&to).is_some_and(|it| it.is_folder);
            to = is_folder.then(|| format!("{to}/{}", path::name(&from)))?;
        }
        let secrets = match judge.secrets(&from) {
            _ if !judge.is_credential(&from) => Secrets::Keys(Vec::new()),
            Secrets::NoFile => Secrets::Unknown,
            secrets => secrets,
        };
        // Anything may be done to a file in a temp folder, so only a copy may go there.
        let is_near = match judge.is_in_temp(&to) {
            true => command.program() == "cp",
            false => judge.is_in_workspace(&to) || judge.host.status(&to).is_some(),
        };
        (is_near && judge.is_credential(&to)).then_some(Self { from, to, secrets })
    }
}

fn uses_unseen(program: &str, args: &[String], path: &str) -> bool {
    let has = |words| args.iter().any(|arg| is_in(arg, words));
    match word::unversioned(program) {
        _ if is_in(program, DISCREET) => true,
        "openssl" if has("rsa pkey ec dsa pkcs8 pkcs12 base64 enc asn1parse") => {
            has("-noout -pubout -nokeys -export") && !has("-text")
        }
        "openssl" => true,
        // A one-liner that takes the file apart mostly loads it. What it prints is redacted.
        "python" | "node" | "ruby" | "php" | "bun" | "deno" => {
            is_env_file(path)
                && !args.iter().any(|arg| arg.contains("print(open("))
                && args.iter().any(|arg| ["environ", "dotenv", "split", "match"].iter().any(|it| arg.contains(it)))
        }
        _ => false,
    }
}

/// Whether an edit leaves each secret in its place.
fn adds(program: &str, args: &[String], path: &str, judge: &Judge) -> bool {
    match (word::unversioned(program), judge.secrets(path)) {
        ("sed" | "perl", Secrets::Keys(keys)) => {
            has_keys(path) && leaks::keeps_secrets(program, args, &leaks::of_keys(&keys))
        }
        ("" | "tee" | "touch" | "python", _) => has_keys(path) || path.ends_with(".npmrc"),
        ("cp" | "mv", _) => Options::parse(args, "-n|--no-clobber").has("--no-clobber"),
        _ => false,
    }
}
