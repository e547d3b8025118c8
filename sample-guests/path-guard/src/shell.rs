//! Judges the files that a shell command line uses.

use hookwell_shell::{Command, Options, Start, path, uses, word};

use crate::judge::{Judge, Use};
use crate::settings::Action;
use crate::{agents, hookwell};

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
    let summary = hookwell_shell::walk(source, &start, &mut |command| {
        if judge.is_settled() || command.is_wrapper {
            return;
        }
        if command.program() == "hookwell" {
            hookwell::check(command.args(), judge);
        }
        agents::check(command, &programs, judge);
        match new_env_file(command, judge) {
            Some(template) => judge.shell_word(command.cwd, template, Use::Read),
            None => uses::each(command, &mut |file, how| judge.shell_word(command.cwd, file, how.into())),
        }
    });
    if summary.problem.is_some() && !judge.is_settled() {
        check_unreadable(source, start.cwd, judge);
    }
}

/// The template, if a command only copies one to an env file that does not exist yet.
fn new_env_file<'a>(command: &Command<'a>, judge: &Judge) -> Option<&'a str> {
    let options = (command.program() == "cp")
        .then(|| Options::parse(command.args(), "-t|-s|-l|--target-directory|--symbolic-link|--link|--other"))?;
    let [template, file] = options.operands[..] else { return None };
    let is_template =
        template.rsplit(['.', '-']).next().is_some_and(|end| word::is_in(end, "example sample template dist"));
    let file = path::join(command.cwd, file);
    let is_plain = !options.has("--other") && command.fallback_cwds.is_empty() && word::is_known(&file);
    let is_env = is_template && is_plain && path::name(&file).starts_with(".env") && judge.is_only_credential(&file);
    (is_env && !judge.host.status(&file)?.exists).then_some(template)
}

/// shell-guard asks about any command that cannot be followed. This asks only if it names something guarded here.
fn check_unreadable(source: &str, cwd: &str, judge: &mut Judge) {
    let (place, settings) = (judge.place, judge.settings);
    let is_separator = |c: char| c.is_whitespace() || "\"'`;&|<>(){}=,".contains(c);
    let is_candidate =
        |text: &&str| text.len() < path::MAX_LENGTH && (text.contains(['.', '/', '_']) || *text == "hookwell");
    for text in source.split(is_separator).filter(is_candidate) {
        let in_home = ["~", "$HOME"].iter().find_map(|home| path::below(text, home)).zip(place.home.as_deref());
        let (rest, from) = in_home.unwrap_or((text, cwd));
        let file = path::normalize(&path::join(from, rest));
        let action = if path::name(text) == "hookwell" {
            settings.hookwell_commands
        } else if judge.is_credential(&file) {
            settings.read_credentials
        } else if place.protected.iter().any(|protected| path::below(&file, protected).is_some()) {
            settings.change_hooks
        } else {
            continue;
        };
        if action > Action::Pass {
            let reason = "and is too complex or malformed to check. Split it into plain commands.";
            return judge
                .object(Action::Ask, format_args!("The command names `{}`, {reason}", word::shown(path::name(text))));
        }
    }
}
