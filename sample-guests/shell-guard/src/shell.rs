//! Shows each command of a line to each rule.

use std::borrow::Cow;

use hookwell_guest::Decision;
use hookwell_guest::call::Place;
use shell_walk::host::Host;
use shell_walk::{Problem, Start, word};

use crate::judge::Judge;
use crate::settings::Settings;
use crate::{delete, disk, download, git, interactive, lasting};

/// A line for an agent's PowerShell tool is read both as PowerShell and as Bash, which has the same plain commands.
pub(crate) fn source<'a>(tool: &str, line: &'a str) -> Cow<'a, str> {
    if !tool.eq_ignore_ascii_case("powershell") {
        return line.into();
    }
    format!("pwsh -c {}\n{line}", word::quoted(line)).into()
}

pub(crate) fn command_line(
    source: &str,
    cwd: Option<&str>,
    place: &Place,
    settings: &Settings,
    host: &dyn Host,
) -> Decision {
    let mut judge = Judge::new(place, settings, host);
    let start = Start {
        cwd: cwd.unwrap_or(&place.workspace),
        workspace: &place.workspace,
        home: place.home.as_deref(),
        temp: place.temp.first().map(String::as_str),
        variables: &[],
    };
    let summary = shell_walk::walk(source, &start, &mut |command| {
        if judge.is_settled() {
            return;
        }
        interactive::check(command, &mut judge);
        if !command.is_wrapper {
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
