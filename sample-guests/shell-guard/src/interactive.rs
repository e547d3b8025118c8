//! Starting a shell that takes its commands later, from input that no guard sees.

use hookwell_shell::word::{TYPED, is_in};
use hookwell_shell::{Command, Options, is_shell, path};

use crate::judge::Judge;

/// Shells whose scripts the walk cannot read.
const OTHER_SHELLS: &str = "csh tcsh nu pwsh xonsh elvish";

pub(crate) fn check(command: &Command, judge: &mut Judge) {
    // The walk hands a shell its script, so one that is yet to be typed turns up as a program's name.
    let is_script = command.argv.first().is_some_and(|program| program.starts_with(TYPED));
    let waits = is_script || (command.stdin.is_none_or(|text| text.contains(TYPED)) && opens_shell(command));
    if waits && is_in("feeds-commands", &judge.host.agent_fact(Some(&judge.place.agent), "traits")) {
        let reason = "This starts a shell that waits for input, and what is sent to it there cannot be checked. \
                      Run the commands one by one, each in a call of its own.";
        judge.object(judge.settings.interactive_shell, format_args!("{reason}"));
    }
}

/// Whether a program that the walk does not follow ends up in a shell with no script.
fn opens_shell(command: &Command) -> bool {
    let args = command.args();
    let has = |words: &str| args.iter().any(|arg| is_in(arg, words));
    let operands = |spec| Options::parse(args, spec).operands;
    let ends_in_shell =
        || args.iter().rfind(|arg| !arg.starts_with('-')).is_some_and(|last| is_shell(path::name(last)));
    let opens = match command.program() {
        program if is_in(program, OTHER_SHELLS) => operands("").is_empty() && !has("-v -V -Version"),
        "newgrp" | "login" => true,
        "sg" => operands("").len() == 1,
        "chroot" => operands("").len() == 1 || ends_in_shell(),
        "nsenter" => operands("-t|--target= -S= -G=").is_empty() || ends_in_shell(),
        "bwrap" | "firejail" | "systemd-run" => has("--shell") || ends_in_shell(),
        "poetry" | "pipenv" | "hatch" | "pixi" | "devbox" | "devenv" => operands("") == ["shell"],
        "conda" | "mamba" | "micromamba" => has("run") && ends_in_shell(),
        "nix-shell" => !has("--run") && (!has("--command") || ends_in_shell()),
        "nix" => matches!(operands("")[..], ["develop" | "shell", ..]) && (!has("-c --command") || ends_in_shell()),
        "tmux" => match Options::leading(args, "-L= -S= -f= -c= -V") {
            (options, []) => !options.has("-V") && !options.has("-c"),
            (_, [verb, rest @ ..]) => {
                is_in(verb, "a at attach attach-session")
                    || (is_in(verb, "new new-session") && !Options::leading(rest, "-d -s= -n= -c=").0.has("-d"))
            }
        },
        "screen" => {
            let options = Options::leading(args, "-S= -m -X|-Q|-v|-l|-w|--other").0;
            !options.has("-m") && !options.has("--other")
        }
        _ => false,
    };
    opens && !has("--help --version")
}
