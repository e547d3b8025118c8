//! Calls to an extension that no event brings about: its tools, and its commands, from a terminal or as a prompt.

use hookwell_host::text::plain;
use hookwell_host::{Gates, Json, Place, Reply, Report, RunError};

use crate::configured::{ConfiguredHost, Embedder, HostOptions};
use crate::log::Entry;
use crate::threads::ThreadRecord;
use crate::{Dirs, Result};

impl ConfiguredHost {
    /// The host of a thread's agent and project, or else of the current folder.
    pub fn for_thread(dirs: &Dirs, thread: Option<&ThreadRecord>) -> Result<Self> {
        let (agent, workspace) = (thread.and_then(|it| it.about.agent.parse().ok()), thread.map(|it| it.project(dirs)));
        let embedder = thread.filter(|_| agent.is_none()).map(|it| Embedder::new(it.about.agent.clone(), Vec::new()));
        Self::load(dirs, HostOptions { workspace, embedder: embedder.as_ref(), ..HostOptions::live(agent) })
    }

    /// Makes calls where a thread is now, or else in the current folder, and logs them. Also returns their reports.
    pub async fn call<T>(
        &self,
        thread: Option<&ThreadRecord>,
        subagent: Option<String>,
        mut entry: Entry,
        work: impl AsyncFnOnce(&Gates) -> T,
    ) -> (T, Vec<Report>) {
        let mut place = thread.map_or_else(|| Place::new("."), |it| it.place(Place::new(&it.about.workspace)));
        (place.subagent_id, entry.agent, entry.thread) =
            (subagent, thread.map(|it| it.about.agent.clone()), place.thread_id.clone());
        let gates = self.gates(place);
        let (value, (reports, _)) = (work(&gates).await, gates.take_recorded());
        entry.append(&self.dirs, &reports, &[]);
        (value, reports)
    }

    /// Runs an extension's tool. Whatever goes wrong is in the reply.
    pub async fn run_tool(
        &self,
        thread: Option<&ThreadRecord>,
        subagent: Option<String>,
        tool: &str,
        input: &Json,
    ) -> Reply {
        let entry = Entry { tool: Some(tool.into()), ..Entry::new("mcp", "pass") };
        reply_of(self.call(thread, subagent, entry, async |gates| gates.run_tool(tool, input).await).await.0)
    }
}

/// What the model is told of a tool's run.
pub(crate) fn reply_of(ran: Result<Reply, RunError>) -> Reply {
    ran.unwrap_or_else(|error| match error {
        RunError::Failed(objection) => Reply::new(objection.for_model(), false),
        error => Reply::new(error.to_string(), false),
    })
}

/// Runs a command, or with no words lists them. Whatever goes wrong is in the reply.
pub async fn run(configured: &ConfiguredHost, gates: &Gates, extension: &str, words: &[String]) -> Reply {
    let failure = |text: String| Reply::new(plain(&text), false);
    if configured.find(extension).is_none() {
        return failure(configured.installed.not_installed(&configured.dirs, extension));
    }
    if !configured.is_enabled(extension) {
        return failure(format!("{extension} is off; run {}", configured.dirs.advice(&format!("enable {extension}"))));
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
pub(crate) fn in_prompt(prompt: &str) -> Option<Vec<String>> {
    let (mut words, mut rest) = (Vec::new(), prompt.trim_start().strip_prefix("hookwell run")?);
    rest.chars().next().is_none_or(char::is_whitespace).then_some(())?;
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
}
