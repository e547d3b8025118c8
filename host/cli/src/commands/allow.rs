//! `hookwell allow`, `pause` and `resume`: the ways past a wrong denial.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use hookwell_agents::Agent;
use hookwell_host::text::plain;
use hookwell_runtime::{Allowance, Dirs, Entry, pause};
use serde_json::json;

use crate::ui::print_json;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell allow 3fa9c1            Let that call through once
  hookwell allow 3fa9c1 --always
  hookwell allow --list
  hookwell allow 3fa9c1 --undo")]
pub(crate) struct Args {
    /// The id that came with the denial
    #[arg(required_unless_present = "list", conflicts_with = "list")]
    id: Option<String>,
    /// Let that exact call through every time, in the folder where it was denied
    #[arg(long, conflicts_with_all = ["list", "undo"])]
    always: bool,
    /// Take an allowance back
    #[arg(long, conflicts_with = "list")]
    undo: bool,
    /// List the allowances
    #[arg(long)]
    list: bool,
    /// With --list: print JSON
    #[arg(long, conflicts_with = "id")]
    json: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hookwell pause\n  hookwell pause 1h30m")]
pub(crate) struct PauseArgs {
    /// For how long, up to 24h
    #[arg(default_value = "15m", value_parser = duration)]
    duration: Duration,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse::<jiff::SignedDuration>().ok().and_then(|time| Duration::try_from(time).ok());
    time.filter(|time| (Duration::from_secs(1)..=pause::LONGEST).contains(time))
        .ok_or("give 1s to 24h, with a unit, such as 10m")
}

/// path-guard refuses these commands too, but it may be off, and cannot see into a script.
fn refuse_agents(command: &str) -> Result<()> {
    let Some(agent) = Agent::running_this() else { return Ok(()) };
    bail!("only the user may run `hookwell {command}`, and this is inside {agent}; use another terminal")
}

fn describe(Allowance { extension, tool, summary, project, .. }: &Allowance) -> String {
    let summary = if summary.is_empty() { String::new() } else { format!(" `{}`", summary.replace('\n', "\\n")) };
    plain(&format!("{tool}{summary} past {extension} in {}", project.display())).into()
}

pub(crate) fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let Some(id) = &args.id else { return list(dirs, args.json) };
    if args.undo {
        let found = Allowance::all(dirs).into_iter().find(|it| it.id == *id && it.remove(dirs));
        let found =
            found.with_context(|| format!("no allowance has the id {id:?}; see {}", dirs.advice("allow --list")))?;
        return Ok(say!("No longer allowed: {}.", describe(&found))?);
    }
    refuse_agents("allow")?;
    let _lock = dirs.lock()?;
    let allowance = Allowance::grant(dirs, id, args.always)?;
    let (extension, id) = (Some(allowance.extension.clone()), Some(allowance.id.clone()));
    Entry { extension, id, ..Entry::new("allow", "command") }.append(dirs, &[], &[]);
    let how_often = if args.always { "always" } else { "once" };
    Ok(say!("Allowed {how_often}: {}. Ask the agent to try again.", describe(&allowance))?)
}

fn list(dirs: &Dirs, json: bool) -> Result<()> {
    let all = Allowance::all(dirs);
    if json {
        let row = |it: &Allowance| json!({"id": it.id, "always": it.always, "extension": it.extension, "tool": it.tool, "summary": it.summary, "project": it.project});
        return Ok(print_json(&json!({"allowances": all.iter().map(row).collect::<Vec<_>>()}))?);
    }
    if all.is_empty() {
        say!("Nothing is allowed past an extension.")?;
    }
    let how_often = |it: &Allowance| if it.always { "always" } else { "once" };
    Ok(all.iter().try_for_each(|it| say!("{}  {:6}  {}", it.id, how_often(it), describe(it)))?)
}

pub(crate) fn pause(dirs: &Dirs, PauseArgs { duration }: PauseArgs) -> Result<()> {
    refuse_agents("pause")?;
    pause::start(dirs, duration)?;
    Entry::new("pause", "command").append(dirs, &[], &[]);
    Ok(say!("{}", pause::notice(dirs, duration))?)
}

pub(crate) fn resume(dirs: &Dirs) -> Result<()> {
    if !pause::end(dirs)? {
        return Ok(say!("Hookwell was not paused.")?);
    }
    Entry::new("resume", "command").append(dirs, &[], &[]);
    Ok(say!("Hookwell enforces again.")?)
}
