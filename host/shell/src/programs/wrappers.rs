//! Programs that run another command on this machine, each with its own options.

use std::rc::Rc;

use super::inner::Inner;
use crate::scope::Scope;
use crate::walker::{STEP, Walker, take_input};
use crate::word::UNKNOWN;
use crate::{Options, Result};

/// A wrapper's options, and how many operands come before the command.
///
/// Options are named for what they do here: `--chdir` sets the folder,
/// `--command` gives a script, `--shell` starts a shell, and with `--help` nothing runs.
fn rules(program: &str) -> Option<(&'static str, usize)> {
    Some(match program {
        "sudo" => (
            "-u|--user= -g|--group= -h|--host= -p|--prompt= -C|--close-from= -D|--chdir= -R|--chroot= -r|--role= \
             -t|--type= -T|--command-timeout= -U|--other-user= -i|-s|--login|--shell \
             -e|-l|-v|-V|-K|--edit|--list|--validate|--version|--help",
            0,
        ),
        "doas" => ("-u= -a= -s|--shell -C|-L|--help", 0),
        "pkexec" | "run0" => ("-u|--user= -D|--chdir= --version|--help", 0),
        "env" => ("-u|--unset= -a|--argv0= -P= -C|--chdir= -S|--split-string= --version|--help", 0),
        "command" => ("-v|-V|--help", 0),
        "exec" => ("-a=", 0),
        "builtin" | "nohup" | "setsid" | "busybox" | "toybox" | "unbuffer" | "chronic" | "noglob" | "nocorrect" => {
            ("--help", 0)
        }
        "nice" => ("-n|--adjustment=", 0),
        "ionice" => ("-c|--class= -n|--classdata= -p|-P|-u|--help", 0),
        "time" => ("-f|--format= -o|--output=", 0),
        "timeout" => ("-k|--kill-after= -s|--signal=", 1),
        "stdbuf" => ("-i|--input= -o|--output= -e|--error=", 0),
        "taskset" | "chrt" => ("-p|--help", 1),
        "flock" => ("-w|--wait|--timeout= -E|--conflict-exit-code=", 1),
        "arch" => ("-arm64|-arm64e|-x86_64|-x86_64h|-i386|--for -d= -e= -h|--help", 0),
        "sandbox-exec" => ("-f= -n= -p= -D=", 0),
        "taskpolicy" => ("-c= -d= -g= -t= -l= -p|--help", 0),
        "xcrun" => ("--sdk= --toolchain= -f|--find|--version|--help", 0),
        "caffeinate" => ("-t= -w=", 0),
        "strace" | "ltrace" => ("-e= -o= -p= -s= -u= -E= -P=", 0),
        "watch" => ("-n|--interval= -q|--equexit= -x|--exec", 0),
        "fakeroot" => ("-i= -s= -v|-h|--version|--help", 0),
        "unshare" => ("-w|--wd|--chdir= -S|--setuid= -G|--setgid= -R|--root= -V|-h|--version|--help", 0),
        "setarch" => ("-V|-h|--list|--version|--help", 1),
        "setpriv" => ("--reuid= --regid= --groups= --inh-caps= -d|-V|-h|--dump|--version|--help", 0),
        "rlwrap" => ("-f= -H= -S= -C= -s= -v|-h|--version|--help", 0),
        "ssh-agent" => ("-a= -E= -P= -t= -k|--help", 0),
        "dbus-run-session" | "proxychains" | "proxychains4" | "eatmydata" => ("-f= --version|--help", 0),
        "xvfb-run" => ("-n= -s= -e= -f=", 0),
        "npx" | "bunx" | "pnpx" => ("-p|--package= -c|--call|--command=", 0),
        "cross-env" => ("", 0),
        "screen" => ("-S= -c= -e= -h= -p= -s= -t= -T= -r|-x|-X|-Q|-v|-l|-w|--version|--help", 0),
        _ => return None,
    })
}

/// What `program` runs, if it is a wrapper. It may change the scope and take the input.
pub(super) fn unwrap(program: &str, args: &[String], scope: &mut Scope, stdin: &mut Option<Rc<str>>) -> Option<Inner> {
    let script = |source: &str| Inner::Script(source.into(), Vec::new());
    let (spec, operands, args) = match (program, args.first().map(String::as_str)) {
        ("git", _) => return git(args, scope),
        ("tmux", Some("new" | "new-session" | "neww" | "new-window" | "splitw" | "split-window")) => {
            let (options, rest) = Options::leading(&args[1..], "-c= -e= -F= -f= -l= -n= -s= -t= -x= -y=");
            options.value("-c").into_iter().for_each(|folder| scope.change_folder(folder));
            // Its terminal is its own.
            *stdin = Some(UNKNOWN.to_string().into());
            return match rest {
                [] => None,
                [source] => Some(script(source)),
                command => Some(Inner::Command(command.into())),
            };
        }
        ("su" | "runuser" | "script", _) => {
            let spec = match program {
                "script" => "-c|--command= -B= -E= -I= -O= -T= -m= -o= -V|-h|--version|--help",
                _ => "-c|--session-command|--command= -s|--shell= -u|--user= -g|--group= -V|-h|--version|--help",
            };
            let options = Options::parse(args, spec);
            // BSD's `script` takes a command after its file, and `runuser -u` takes one at once.
            let (leading, rest) = Options::leading(args, spec);
            let command = rest.get(usize::from(program == "script")..).unwrap_or_default();
            return match (options.value("--command"), options.before_dashes) {
                _ if !command.is_empty()
                    && (program == "script" || leading.has("--user"))
                    && !leading.has("--command")
                    && !command[0].starts_with('-') =>
                {
                    Some(Inner::Command(command.into()))
                }
                (Some(source), _) => Some(script(source)),
                _ if options.has("--help") => None,
                (None, Some(before)) if before < options.operands.len() => {
                    Some(Inner::Command(options.operands[before..].iter().map(|&arg| arg.into()).collect()))
                }
                (None, _) => Some(script(&take_input(stdin))),
            };
        }
        ("uv" | "poetry" | "pipenv" | "pdm", Some("run"))
        | ("pnpm" | "yarn", Some("dlx"))
        | ("bun" | "npm" | "mise", Some("x"))
        | ("bundle" | "pnpm" | "yarn" | "npm" | "mise", Some("exec")) => (
            "--with= --python= --package= --env-file= --extra= --group= --project= --directory|--chdir=",
            0,
            &args[1..],
        ),
        ("arch", Some("-arch")) => ("", 1, &args[1..]),
        ("direnv", Some("exec")) => ("", 1, &args[1..]),
        _ => rules(program).map(|(spec, operands)| (spec, operands, args))?,
    };
    let (options, rest) = Options::leading(args, spec);
    if options.has("--help") {
        return None;
    }
    if let Some(folder) = options.value("--chdir") {
        scope.change_folder(folder);
    }
    if program == "screen" {
        *stdin = Some(UNKNOWN.to_string().into());
    }
    let mut rest = rest.get(operands..)?;
    while let Some((first, after)) = rest.split_first() {
        match first.split_once('=') {
            Some((name, value)) if !name.contains([' ', '/']) => scope.set(name, value, true),
            None if first == "-" || first == "--" => {}
            _ => break,
        }
        rest = after;
    }
    match (options.value("--command").or(options.value("--split-string")), rest) {
        (Some(source), _) => Some(script(&[source, &rest.join(" ")].join(" "))),
        (_, [])
            if options.has("--shell") || matches!(program, "pkexec" | "run0" | "fakeroot" | "unshare" | "setarch") =>
        {
            Some(script(&take_input(stdin)))
        }
        (_, []) => None,
        (_, [option, source]) if program == "flock" && matches!(&**option, "-c" | "--command") => Some(script(source)),
        _ if program == "watch" && !options.has("--exec") => Some(script(&rest.join(" "))),
        _ => Some(Inner::Command(rest.into())),
    }
}

/// An alias that is defined on the spot, or a subcommand that runs commands.
fn git(args: &[String], scope: &mut Scope) -> Option<Inner> {
    let (global, rest) = Options::leading(args, crate::GIT_OPTIONS);
    let (subcommand, args) = rest.split_first()?;
    let aliases = global.values("-c").filter_map(|setting| setting.strip_prefix("alias.")?.split_once('='));
    let alias = aliases.filter(|(name, _)| name.eq_ignore_ascii_case(subcommand)).last();
    let inner = match (alias, subcommand.as_str()) {
        (Some((_, alias)), _) => {
            let source = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), String::from);
            Inner::Script(source + " \"$@\"", rest.into())
        }
        (_, "submodule") => {
            let foreach = args.iter().position(|arg| arg == "foreach")?;
            scope.change_folder(&crate::word::NAME.to_string());
            Inner::Script(Options::leading(&args[foreach + 1..], "").1.join(" "), Vec::new())
        }
        (_, "bisect") => Inner::Command(args.strip_prefix(&["run".into()])?.into()),
        (_, "rebase") => {
            let options = Options::parse(args, "-x|--exec= -s= -X=");
            options
                .has("--exec")
                .then(|| Inner::Script(options.values("--exec").collect::<Vec<_>>().join("\n"), Vec::new()))?
        }
        _ => return None,
    };
    global.values("-C").for_each(|folder| scope.change_folder(folder));
    Some(inner)
}

impl Walker<'_> {
    /// `xargs` and GNU `parallel`, with the items that they read.
    pub(super) fn xargs(&mut self, program: &str, args: &[String], stdin: &mut Option<Rc<str>>) -> Result<Vec<Inner>> {
        let is_parallel = program == "parallel";
        let (options, rest) = Options::leading(
            args,
            "-0|--null -a|--arg-file= -d|--delimiter= -E= -J|-I= -i|--replace -L= -n|--max-args= \
             -j|-P|--jobs|--max-procs= -s|--max-chars= -R= -S= --version|--help",
        );
        if options.has("--help") {
            return Ok(Vec::new());
        }
        let (command, listed) =
            rest.split_at(rest.iter().position(|arg| is_parallel && arg == ":::").unwrap_or(rest.len()));
        let braces = options.has("--replace") || (is_parallel && command.iter().any(|arg| arg.contains("{}")));
        let placeholder = options.value("-I").or(braces.then_some("{}")).filter(|text| !text.is_empty());
        let input = Some(take_input(stdin)).filter(|_| !options.has("--arg-file"));
        let input = input.unwrap_or_else(|| UNKNOWN.to_string().into());
        self.spend(input.len())?;
        let by_line = is_parallel || placeholder.is_some() || options.has("--null") || options.has("--delimiter");
        let items: Vec<String> = if let [_, listed @ ..] = listed {
            listed.into()
        } else {
            let items = input.split(|c| matches!(c, '\n' | '\0') || (!by_line && matches!(c, ' ' | '\t')));
            items.filter(|item| !item.is_empty()).map(|item| item.trim_matches(['"', '\'']).into()).collect()
        };
        self.spend(items.len() * STEP)?;
        let echo = ["echo".into()];
        let command = if command.is_empty() { &echo } else { command };
        let commands = match placeholder {
            Some(placeholder) => self.fill_in(command, placeholder, &items)?,
            None => vec![[command, &items].concat()],
        };
        let inner = |argv: Vec<String>| {
            if is_parallel { Inner::Script(argv.join(" "), Vec::new()) } else { Inner::Command(argv) }
        };
        Ok(commands.into_iter().map(inner).collect())
    }

    /// The command once for each item, which takes the placeholder's place.
    pub(super) fn fill_in(
        &mut self,
        command: &[String],
        placeholder: &str,
        items: &[String],
    ) -> Result<Vec<Vec<String>>> {
        let fill = |item: &String| {
            let words = command.iter().map(|word| {
                self.spend(
                    STEP + word.len() + word.matches(placeholder).count().saturating_mul(item.len()).min(1 << 30),
                )?;
                Ok(word.replace(placeholder, item))
            });
            words.collect()
        };
        items.iter().map(fill).collect()
    }
}
