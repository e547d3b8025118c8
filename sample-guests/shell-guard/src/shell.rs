//! Shows each command of a line to each rule.

use guard_host::Host;
use hookwell_guest::Decision;
use hookwell_guest::call::Place;
use hookwell_shell::{Command, Problem, Start, unreadable};

use crate::earlier::Earlier;
use crate::judge::Judge;
use crate::settings::Settings;
use crate::{delete, discard, disk, download, git, interactive, lasting};

const DELETERS: [&str; 5] = ["rm", "rimraf", "shred", "truncate", "unlink"];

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
    let Some(problem) = check(source, &start, &mut judge, &mut |_| {}).filter(|_| !judge.is_settled()) else {
        return judge.decision();
    };
    // Bash runs nothing of a command that it refuses. Another shell may, so its words are judged as they stand.
    let (mut of_words, mut deleter) = (Judge::new(place, settings, host), None);
    let mut note = |command: &Command| deleter = deleter.or(DELETERS.into_iter().find(|it| *it == command.program()));
    let is_checked =
        problem == Problem::Syntax && check(&unreadable::plain(source), &start, &mut of_words, &mut note).is_none();
    let (rule, cause) = (settings.unreadable_command, unreadable::cause(source, problem));
    match (of_words.decision(), deleter) {
        _ if !is_checked => judge.object(rule, format_args!("The command {cause}. Split it into several plain commands.")),
        (Decision::Deny(reason) | Decision::Ask(reason), _) => {
            judge.object(rule, format_args!("The command {cause}, and its words name something destructive. {reason}"))
        }
        (_, Some(program)) => judge.object(
            rule,
            format_args!("The command {cause}, and it names `{program}`, which destroys files. Put each path with a bracket in quotes, and close every quote."),
        ),
        _ => {}
    }
    judge.decision()
}

/// Returns why the line could not be read to its end.
fn check(source: &str, start: &Start, judge: &mut Judge, also: &mut dyn FnMut(&Command)) -> Option<Problem> {
    let mut earlier = Earlier::default();
    let mut visit = |command: &Command| {
        if judge.is_settled() {
            return;
        }
        also(command);
        interactive::check(command, judge);
        if !command.is_wrapper {
            discard::check(command, &earlier, judge);
            earlier.note(command);
            git::check(command, judge);
            delete::check(command, judge);
            disk::check(command, judge);
            download::check(command, judge);
            lasting::check(command, judge);
        }
    };
    hookwell_shell::walk(source, start, &mut visit).problem
}
