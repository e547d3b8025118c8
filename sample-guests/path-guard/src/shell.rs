//! Judges a shell command line.

use guard_host::Action;
use guard_host::Secrets;
use hookwell_shell::spelling::folded;
use hookwell_shell::{Problem, Start, path, unreadable, word};

use crate::judge::Judge;
use crate::{agents, files, hookwell, shown};

/// The host's list of the variables that move credentials. Whatever one holds, it is judged as the usual place.
const VARIABLES: &str = include_str!("variables.txt");

pub(crate) fn check(source: &str, cwd: Option<&str>, judge: &mut Judge) {
    let place = judge.place;
    let programs = judge.host.agent_fact(None, "programs");
    let of_agents = source.contains('$').then(|| judge.host.agent_fact(None, "folder-variable"));
    let lines = of_agents.iter().flat_map(|of_agents| VARIABLES.lines().chain(of_agents.split(' ')));
    let named = lines.filter_map(|line| line.split_once("=~")).filter(|(name, _)| source.contains(name));
    let variables: Vec<_> =
        named.filter_map(|(name, usual)| Some((name, [place.home.as_deref()?, usual].concat()))).collect();
    let start = Start {
        cwd: cwd.unwrap_or(&place.workspace),
        workspace: &place.workspace,
        home: place.home.as_deref(),
        temp: place.temp.first().map(String::as_str),
        variables: &variables,
    };
    let mut is_followed = false;
    let summary = hookwell_shell::walk(source, &start, &mut |command| {
        if judge.is_settled() || command.is_wrapper {
            return;
        }
        if command.program() == "hookwell" {
            hookwell::check(command.args(), judge);
        }
        agents::check(command, &programs, judge);
        is_followed |= files::check(command, judge);
    });
    if let Some(problem) = summary.problem.filter(|_| !judge.is_settled()) {
        check_unreadable(source, start.cwd, problem, judge);
    }
    if is_followed && !judge.is_settled() {
        judge.made.retain(|(_, secrets)| *secrets != Secrets::NoFile);
        shown::check(source, &start, judge);
    }
}

/// A line that cannot be followed passes, unless it names something that is guarded here.
fn check_unreadable(source: &str, cwd: &str, problem: Problem, judge: &mut Judge) {
    let (place, settings) = (judge.place, judge.settings);
    let is_separator = |c: char| c.is_whitespace() || "\"'`;&|<>(){}=,".contains(c);
    let is_candidate =
        |text: &&str| text.len() < path::MAX_LENGTH && (text.contains(['.', '/', '_']) || folded(text) == "hookwell");
    for text in source.split(is_separator).filter(is_candidate) {
        let in_home = ["~", "$HOME"].iter().find_map(|home| path::below(text, home)).zip(place.home.as_deref());
        let (rest, from) = in_home.unwrap_or((text, cwd));
        let file = path::normalize(&path::join(from, rest));
        let (rule, what) = if folded(path::name(text)) == "hookwell" {
            (settings.hookwell_commands, "which can switch the guards off")
        } else if judge.is_credential(&file) && (judge.is_listed(&file) || judge.stand_in(&file).is_some()) {
            (settings.read_credentials, "which holds secrets")
        } else if place.protected.iter().any(|protected| path::below(&folded(&file), &folded(protected)).is_some()) {
            (settings.change_hooks, "which keeps the guards in force")
        } else {
            continue;
        };
        if rule.action > Action::Pass {
            let (cause, name) = (unreadable::cause(source, problem), word::shown(path::name(text)));
            let reason =
                format_args!("The command {cause}, and it names `{name}`, {what}. Write it as plain Bash commands.");
            return judge.object(Action::Ask.into(), reason);
        }
    }
}
