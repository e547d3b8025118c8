//! What lies outside the project's files, so that no commit or copy of them can bring it back: databases, volumes,
//! infrastructure, and repositories on a forge.

mod carriers;
mod pattern;
mod sql;
mod tools;

use hookwell_shell::{Command, GIT_OPTIONS, Options, Start, path, spelling, word};

use self::carriers::Carried;
use self::pattern::Words;
use crate::judge::Judge;

/// So many containers and other machines are followed, one inside the other.
const MAX_DEPTH: usize = 3;

/// Each has a setting.
#[derive(Clone, Copy, PartialEq)]
enum Loss {
    Database,
    Rows,
    Volumes,
    Infrastructure,
    Repository,
    History,
}

/// A program with its arguments, and the command that it is, or is inside of.
#[derive(Clone, Copy)]
struct Run<'a> {
    argv: &'a [String],
    command: &'a Command<'a>,
    depth: usize,
}

pub(crate) fn check(command: &Command, judge: &mut Judge) {
    check_run(Run { argv: command.argv, command, depth: 0 }, judge);
}

fn check_run(run: Run, judge: &mut Judge) {
    let Some((first, args)) = run.argv.split_first() else { return };
    let name = spelling::program(first);
    let (program, stdin) = (plain_name(&name), run.command.stdin);
    if let Some(rules) = tools::rules(program) {
        let words = Words::new(if program == "git" { Options::leading(args, GIT_OPTIONS).1 } else { args }, stdin);
        let found = rules.iter().find_map(|(loss, patterns)| Some((*loss, words.first_match(patterns)?)));
        if let Some((Some(loss), what)) = found.filter(|_| !words.only_shows())
            && !is_scratch(loss, run, judge)
        {
            object(loss, &format!("`{}`", word::shown(format!("{program} {what}").trim_end())), judge);
        }
    }
    if let Some(what) = sql::destroys(program, args, run.command, &|file| is_in_temp(file, run, judge)) {
        object(Loss::Rows, &format!("`{what}`"), judge);
    }
    let depth = run.depth + 1;
    match carriers::carried(program, args).filter(|_| depth <= MAX_DEPTH) {
        Some(Carried::Here(argv)) => check_run(Run { argv, depth, ..run }, judge),
        Some(Carried::Elsewhere(source)) => {
            let start = Start { cwd: "/", workspace: "/", home: None, temp: None, variables: &[] };
            // With no command, a shell reads the input.
            let source = if source.is_empty() { "sh" } else { &source };
            let input = stdin.map(|text| format!("<<< {}", word::quoted(text))).unwrap_or_default();
            hookwell_shell::walk(&format!("{{ {source}\n}} {input}"), &start, &mut |inner| {
                if !inner.is_wrapper {
                    check_run(Run { argv: inner.argv, command: inner, depth }, judge);
                }
            });
        }
        None => {}
    }
}

/// Without what a runner or an installer adds: `prisma@latest`, `python3.12`, `gh.exe`.
fn plain_name(name: &str) -> &str {
    let name = name.split(['@', '=']).next().unwrap_or(name).trim_end_matches(".exe");
    let versioned = ["python", "php", "bfg"].into_iter().find(|start| {
        name.strip_prefix(start).is_some_and(|rest| rest.trim_end_matches(".jar").chars().all(is_in_version))
    });
    versioned.unwrap_or(name)
}

fn is_in_version(c: char) -> bool {
    c.is_ascii_digit() || matches!(c, '.' | '-')
}

/// A framework's database for tests, or a clone in a temp folder.
fn is_scratch(loss: Loss, run: Run, judge: &Judge) -> bool {
    let is_test = |name: &str| {
        let given = run.argv.iter().find_map(|arg| arg.strip_prefix(name)?.strip_prefix('='));
        given.or(run.command.variable(name)) == Some("test")
    };
    match loss {
        Loss::Database => ["RAILS_ENV", "MIX_ENV"].into_iter().any(is_test),
        Loss::History => {
            let (git, _) = Options::leading(&run.argv[1..], GIT_OPTIONS);
            is_in_temp(git.value("--git-dir").or(git.value("-C")).unwrap_or("."), run, judge)
        }
        _ => false,
    }
}

fn is_in_temp(named: &str, run: Run, judge: &Judge) -> bool {
    // On macOS, `/tmp` is a link.
    let Some(path) = guard_host::Links::new(judge.host).follow(&path::join(run.command.cwd, named)) else {
        return false;
    };
    let holds_it = |folder: &String| path::below(&path, folder).is_some();
    judge.place.temp.iter().any(holds_it) && !judge.folders().chain(&judge.place.home).any(holds_it)
}

fn object(loss: Loss, what: &str, judge: &mut Judge) {
    let settings = judge.settings;
    let (rule, harm) = match loss {
        Loss::Database => (settings.reset_database, "erases a database's data. Use a migration that keeps it"),
        Loss::Rows => (settings.delete_data, "erases data in a database. Take a dump first, or name the rows"),
        Loss::Volumes => (settings.delete_volumes, "deletes container volumes with their data. Leave the volumes"),
        Loss::Infrastructure => (
            settings.destroy_infrastructure,
            "can destroy infrastructure with no review. Show the user a plan or a dry run",
        ),
        Loss::Repository => (settings.delete_repository, "deletes a repository on its forge. Archive it instead"),
        Loss::History => (settings.rewrite_history, "rewrites all of the history. Work on a fresh clone"),
    };
    judge.object(rule, format_args!("{what} {harm}, or ask the user to run this."));
}
