//! `hookwell run`: an extension's command, from a terminal or typed as a prompt.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use hookwell_agents::Agent;
use hookwell_host::text::{labelled, plain};
use hookwell_runtime::{ConfiguredHost, Dirs, Entry, ThreadRecord, commands, threads};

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
    let configured = ConfiguredHost::for_thread(dirs, record)?;
    let entry =
        Entry { extension: configured.find(&args.extension).map(|it| it.name.clone()), ..Entry::new("run", "command") };
    let (reply, reports) = configured
        .call(record, None, entry, async |gates| commands::run(&configured, gates, &args.extension, &args.words).await)
        .await;
    reports.iter().flat_map(|it| &it.messages).for_each(|it| eprintln!("{}", labelled(&args.extension, it)));
    if reply.success {
        say!("{}", reply.text.trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!("{}", reply.text.trim_end());
    if candidates.len() > 1 {
        eprintln!("It ran outside any thread, as there are several. Name one with --thread; the latest is first:");
        for record in &candidates {
            eprintln!("  {} ({})", plain(record.about.id.as_deref().unwrap_or_default()), record.about.agent);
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
    let in_variable = |agent: Agent| std::env::var(agent.spec().thread_variable?).ok().filter(|id| !id.is_empty());
    let mut known = Vec::new();
    for &agent in Agent::ALL {
        let id = named.map(String::from).or_else(|| in_variable(agent));
        known.extend(id.map(|id| threads::read(dirs, agent.name(), &id)).transpose()?.flatten());
    }
    if !known.is_empty() {
        return Ok(known);
    }
    if let Some(start) = named {
        let starts = |record: &ThreadRecord| {
            record.about.id.as_ref().is_some_and(|id| !start.is_empty() && id.starts_with(start))
        };
        known.extend(threads::open(dirs).filter(starts));
        if known.len() != 1 {
            bail!("{} threads have an id that starts with {start:?}; give a whole id", known.len());
        }
        return Ok(known);
    }
    let here =
        std::env::current_dir().and_then(|here| here.canonicalize()).context("cannot find the current folder")?;
    // Some agents send no event before the first prompt, and the command is not meant for a neighbour of that thread.
    let unseen = |&agent: &Agent| Some(ThreadRecord::new(agent.name(), Some(in_variable(agent)?), here.clone()));
    known.extend(Agent::ALL.iter().filter_map(unseen));
    if !known.is_empty() {
        return Ok(known);
    }
    // The nearest workspace that holds this folder, so that a thread in the home folder does not answer for all.
    known.extend(threads::open(dirs).filter(|record| here.starts_with(&record.about.workspace)));
    let nearest = known.iter().map(|record| record.about.workspace.clone()).max();
    known.retain(|record| Some(&record.about.workspace) == nearest.as_ref());
    Ok(known)
}

#[cfg(test)]
mod tests {
    use super::*;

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
