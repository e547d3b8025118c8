//! Running code straight from the network.

use hookwell_shell::word::{DOWNLOAD, unversioned};
use hookwell_shell::{Command, Options};

use crate::judge::Judge;

pub(crate) fn check(command: &Command, judge: &mut Judge) {
    // The walk hands a shell its script, so a downloaded script turns up as a program's name.
    let is_script = command.argv.first().is_some_and(|program| program.starts_with(DOWNLOAD));
    if is_script || interprets_download(command) {
        let reason = "This runs a download that nobody has read. Save it to a file, read that, and then run it.";
        judge.object(judge.settings.run_download, format_args!("{reason}"));
    }
}

fn interprets_download(command: &Command) -> bool {
    let language = unversioned(command.program());
    if !matches!(language, "python" | "perl" | "ruby" | "node" | "php") {
        return false;
    }
    let (options, rest) = Options::leading(command.args(), "-c|-m|-e|-E|-p|-r|--print|--eval=");
    match options.value("--eval") {
        Some(code) => code.starts_with(DOWNLOAD),
        None => {
            rest.first().is_none_or(|script| script == "-")
                && command.stdin.is_some_and(|text| text.starts_with(DOWNLOAD))
        }
    }
}
