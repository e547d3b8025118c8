//! `hookwell hooks check`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use hookwell_agents::Agent;
use hookwell_agents::hooks::{Hook, Listing, Problem, Syntax};
use hookwell_host::files;
use hookwell_host::text::{count, cut_middle, one_line};
use serde_json::json;

use crate::ui::{agent_parser, examples, print_json};

#[derive(clap::Args)]
#[command(after_help = examples("  hookwell hooks check settings.json --agent AGENT --json"))]
pub(crate) struct Args {
    /// The file: TOML if it ends in .toml, else JSON
    file: PathBuf,
    /// The agent that reads it
    #[arg(long, value_parser = agent_parser(|spec| spec.has_native_hooks))]
    agent: Agent,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A likely mistake is no error. A file that cannot be parsed is one, and in JSON its only problem too.
pub(super) fn run(Args { file, agent, json }: Args) -> Result<()> {
    let name = file.display();
    let text = files::read_text(&file)?.with_context(|| format!("there is no file {name}"))?;
    let listing = agent.list_hooks(&text, Syntax::of(&file));
    match &listing {
        Ok(listing) if json => print_json(&as_json(&listing.hooks, &listing.problems))?,
        Err(problem) if json => print_json(&as_json(&[], std::slice::from_ref(problem)))?,
        Ok(listing) => print(listing, &name.to_string())?,
        Err(_) => {}
    }
    listing.map(drop).map_err(|problem| anyhow!("{name}, {problem}"))
}

fn as_json(hooks: &[Hook], problems: &[Problem]) -> serde_json::Value {
    let hook = |Hook { event, matcher, command, args, timeout, line, .. }: &Hook| {
        let timeout_ms = u64::try_from(timeout.as_millis()).unwrap_or(u64::MAX);
        json!({"event": event, "matcher": matcher, "command": command, "args": args, "timeout_ms": timeout_ms, "line": line})
    };
    let problem = |Problem { line, message, .. }: &Problem| json!({"line": line, "message": message});
    json!({"hooks": hooks.iter().map(hook).collect::<Vec<_>>(), "problems": problems.iter().map(problem).collect::<Vec<_>>()})
}

fn print(Listing { hooks, problems, .. }: &Listing, file: &str) -> std::io::Result<()> {
    for Hook { event, matcher, command, args, timeout, line, .. } in hooks {
        let matcher =
            matcher.as_ref().filter(|matcher| !matcher.is_empty()).map_or(String::new(), |it| format!(" {it:?}"));
        let command = [std::slice::from_ref(command), args.as_deref().unwrap_or_default()].concat().join(" ");
        say!("{line:>4}  {event}{matcher}, {timeout:?}: {}", cut_middle(&one_line(&command), 100))?;
    }
    if !hooks.is_empty() {
        say!("")?;
    }
    for Problem { line, message, .. } in problems {
        say!("{}", one_line(&format!("{file}:{line}: {message}")))?;
    }
    say!("{}, {}.", count(hooks.len(), "command hook"), count(problems.len(), "likely mistake"))
}
