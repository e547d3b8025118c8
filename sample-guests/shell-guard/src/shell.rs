//! Shows each command of a line to each rule.

use guard_host::Host;
use hookwell_guest::Decision;
use hookwell_guest::call::Place;
use hookwell_shell::{Problem, Start};

use crate::earlier::Earlier;
use crate::judge::Judge;
use crate::settings::Settings;
use crate::{delete, discard, disk, download, git, interactive, lasting};

pub(crate) fn command_line(
    source: &str,
    cwd: Option<&str>,
    place: &Place,
    settings: &Settings,
    host: &dyn Host,
) -> Decision {
    let (mut judge, mut earlier) = (Judge::new(place, settings, host), Earlier::default());
    let start = Start {
        cwd: cwd.unwrap_or(&place.workspace),
        workspace: &place.workspace,
        home: place.home.as_deref(),
        temp: place.temp.first().map(String::as_str),
        variables: &[],
    };
    let summary = hookwell_shell::walk(source, &start, &mut |command| {
        if judge.is_settled() {
            return;
        }
        interactive::check(command, &mut judge);
        if !command.is_wrapper {
            discard::check(command, &earlier, &mut judge);
            earlier.note(command);
            git::check(command, &mut judge);
            delete::check(command, &mut judge);
            disk::check(command, &mut judge);
            download::check(command, &mut judge);
            lasting::check(command, &mut judge);
        }
    });
    if let Some(problem) = summary.problem {
        let reason = match problem {
            Problem::Syntax => "is not valid Bash, so it cannot be checked. Look for an unclosed quote or bracket.",
            Problem::TooComplex => "is too complex to check. Split it into several smaller commands.",
        };
        judge.object(settings.unreadable_command, format_args!("The command {reason}"));
    }
    judge.decision()
}
