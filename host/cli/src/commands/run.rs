//! `hookwell run`: an extension's command, from a terminal or typed as a prompt.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use hookwell_agents::Agent;
use hookwell_host::text::{labelled, plain};
use hookwell_host::{Gates, Reply, RunError};

use super::errand::Errand;
use super::say;
use crate::decision_log::Entry;
use crate::dirs::Dirs;
use crate::embedded::Embedded;
use crate::threads::{self, ThreadRecord};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell run goal set 'Make the tests pass'
  hookwell run goal status --thread 0199a2ae
  hookwell run goal                              List goal's commands")]
pub(crate) struct Args {
    /// The thread's id, or its start [default: the one that the agent's variable names, or this folder's only open one]
    #[arg(long, value_name = "ID")]
    thread: Option<String>,
    /// The extension
    extension: String,
    /// Its command, and that command's arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "COMMAND")]
    words: Vec<String>,
}

pub(crate) async fn run(dirs: &Dirs, mut args: Args) -> Result<ExitCode> {
    // After the command, clap leaves every option to the extension.
    let thread = take_option(&mut args.words, "--thread").or(args.thread);
    let dirs =
        &take_option(&mut args.words, "--home").map_or(Ok(dirs.clone()), |home| Dirs::find(Some(home.into()), None))?;
    let candidates = candidates(dirs, thread.as_deref())?;
    let record = if let [only] = &candidates[..] { Some(only) } else { None };
    let errand = Errand::new(dirs, record)?;

    let gates = errand.embedded.host.gates(errand.place());
    let reply = command(&errand.embedded, &gates, &args.extension, &args.words).await;
    let extension = errand.embedded.find(&args.extension).map(|record| record.name.as_str());
    let reports = errand.log(Entry { event: Some("run"), extension, decision: "command", ..Entry::default() });
    reports
        .iter()
        .flat_map(|report| &report.messages)
        .for_each(|message| eprintln!("{}", labelled(&args.extension, message)));
    if reply.success {
        say!("{}", reply.text.trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!("{}", reply.text.trim_end());
    if candidates.len() > 1 {
        eprintln!("It ran outside any thread, as there are several. Name one with --thread; the latest is first:");
        for record in &candidates {
            eprintln!("  {} ({})", plain(record.id.as_deref().unwrap_or_default()), record.agent);
        }
    }
    Ok(ExitCode::FAILURE)
}

/// Takes `NAME VALUE` or `NAME=VALUE` out of the words before any `--`.
fn take_option(words: &mut Vec<String>, name: &str) -> Option<String> {
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let at = words[..end].iter().position(|word| word.split('=').next() == Some(name))?;
    match words[at].split_once('=').map(|(_, value)| value.to_owned()) {
        Some(value) => words.drain(at..=at).next().and(Some(value)),
        None => (at + 1 < end).then(|| words.drain(at..=at + 1).next_back()).flatten(),
    }
}

/// The threads that the command may be meant for.
fn candidates(dirs: &Dirs, named: Option<&str>) -> Result<Vec<ThreadRecord>> {
    let in_variable = |agent: Agent| std::env::var(agent.thread_variable()).ok().filter(|id| !id.is_empty());
    let mut known = Vec::new();
    for &agent in Agent::ALL {
        let id = named.map(String::from).or_else(|| in_variable(agent));
        known.extend(id.map(|id| threads::read(dirs, agent, &id)).transpose()?.flatten());
    }
    if !known.is_empty() {
        return Ok(known);
    }
    if let Some(start) = named {
        let starts =
            |record: &ThreadRecord| record.id.as_ref().is_some_and(|id| !start.is_empty() && id.starts_with(start));
        known.extend(threads::open(dirs).filter(starts));
        if known.len() != 1 {
            bail!("{} threads have an id that starts with {start:?}; give a whole id", known.len());
        }
        return Ok(known);
    }
    let here =
        std::env::current_dir().and_then(|here| here.canonicalize()).context("cannot find the current folder")?;
    // Codex sends no event before the first prompt, and the command is not meant for a neighbour of that thread.
    let unseen = |&agent: &Agent| Some(ThreadRecord::new(agent, Some(in_variable(agent)?), here.clone()));
    known.extend(Agent::ALL.iter().filter_map(unseen));
    if !known.is_empty() {
        return Ok(known);
    }
    // The nearest workspace that holds this folder, so that a thread in the home folder does not answer for all.
    known.extend(threads::open(dirs).filter(|record| here.starts_with(&record.workspace)));
    let nearest = known.iter().map(|record| record.workspace.clone()).max();
    known.retain(|record| Some(&record.workspace) == nearest.as_ref());
    Ok(known)
}

/// Runs a command, or with no words lists them. Whatever goes wrong is in the reply.
pub(super) async fn command(embedded: &Embedded, gates: &Gates, extension: &str, words: &[String]) -> Reply {
    let failure = |text: String| Reply::new(plain(&text), false);
    if embedded.find(extension).is_none() {
        return failure(embedded.installed.not_installed(&embedded.dirs, extension));
    }
    if !embedded.is_enabled(extension) {
        return failure(format!("{extension} is off; run {}", embedded.dirs.advice(&format!("enable {extension}"))));
    }
    let ran = match words {
        [name, arguments @ ..] => gates.run_command(extension, name, arguments).await,
        [] => Err(RunError::Unknown(String::new())),
    };
    let listed = match ran {
        Ok(reply) => return reply,
        Err(RunError::Unknown(_)) => gates.commands(extension).await,
        Err(error) => Err(error),
    };
    match listed {
        Ok(commands) => {
            let line = |it: &hookwell_host::Command| {
                format!("  {}\n      {}", format!("{} {}", it.name, it.usage).trim_end(), it.description)
            };
            let lines: Vec<_> = commands.iter().map(line).collect();
            let unknown = words.first().map_or(String::new(), |name| format!("There is no command {name:?}. "));
            Reply::new(format!("{unknown}The commands of {extension} are:\n{}", lines.join("\n")), words.is_empty())
        }
        Err(RunError::Unknown(_)) => failure(format!("{extension} has no commands")),
        Err(error) => failure(error.to_string()),
    }
}

/// The words after `hookwell run`, if a prompt starts so.
///
/// A prompt is prose, so a quote counts only around whole words: `don't` keeps its apostrophe.
pub(super) fn in_prompt(prompt: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut rest = prompt
        .trim_start()
        .strip_prefix("hookwell run")
        .filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))?;
    // A quote that found no end once will find none later.
    let mut quotes = vec!['"', '\''];
    while let Some(first) = rest.trim_start().chars().next() {
        rest = rest.trim_start();
        let ends_word = |at: &usize| rest[at + 1..].chars().next().is_none_or(char::is_whitespace);
        let close =
            quotes.contains(&first).then(|| rest.match_indices(first).skip(1).map(|(at, _)| at).find(ends_word));
        let (word, taken) = match close.flatten() {
            Some(close) => (&rest[1..close], close + 1),
            None => {
                quotes.retain(|&quote| quote != first);
                let end = rest.find(char::is_whitespace).unwrap_or(rest.len());
                (&rest[..end], end)
            }
        };
        words.push(word.into());
        rest = &rest[taken..];
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_is_split_as_prose() {
        for (prompt, expected) in [
            (
                " hookwell run goal set don't break\nBob's  $HOME",
                Some(&["goal", "set", "don't", "break", "Bob's", "$HOME"][..]),
            ),
            ("hookwell run goal set 'it's  fine' \"a b\" 'open", Some(&["goal", "set", "it's  fine", "a b", "'open"])),
            ("hookwell run", Some(&[])),
            ("hookwell runs slowly", None),
            ("please: hookwell run goal status", None),
        ] {
            assert_eq!(
                in_prompt(prompt),
                expected.map(|words| words.iter().map(|&word| word.into()).collect()),
                "{prompt}"
            );
        }
    }

    #[test]
    fn an_option_is_taken_only_before_the_separator() {
        for (line, value, rest) in [
            ("set a --thread t b", Some("t"), "set a b"),
            ("set --thread=t", Some("t"), "set"),
            ("set -- --thread t", None, "set -- --thread t"),
            ("set --thread", None, "set --thread"),
        ] {
            let mut words = line.split(' ').map(String::from).collect();
            assert_eq!((take_option(&mut words, "--thread").as_deref(), words.join(" ")), (value, rest.into()));
        }
    }
}
