//! `hookwell log`.

mod stats;

use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use hookwell_host::text::{count, one_line};
use hookwell_runtime::log::{Call, Logged, Reader};
use hookwell_runtime::{Dirs, Entry};
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp};

use crate::ui::{harmless_json, is_read, painted, print_json};

const POLL: Duration = Duration::from_millis(100);
const NOTABLE: [&str; 8] = ["deny", "ask", "rewrite", "failed", "allow", "abort", "ignored", "not-evaluated"];
#[rustfmt::skip]
const DECISIONS: [&str; 13] = [
    "pass", "rewrite", "ask", "deny", "allow", "abort", "block", "continue", "command", "async", "ignored", "failed",
    "not-evaluated",
];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell log --decision deny --since 2h
  hookwell log --follow --here
  hookwell log --stats")]
pub(crate) struct Args {
    /// Only this agent's events
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only events at which this extension was called, or a hook with this in its name
    #[arg(long, value_name = "NAME")]
    extension: Option<String>,
    /// Only events with this decision, or at which an extension in shadow mode gave it. `failed` is any failure
    #[arg(long, value_parser = DECISIONS, value_delimiter = ',')]
    decision: Vec<String>,
    /// Only the thread whose id starts so
    #[arg(long, value_name = "ID")]
    thread: Option<String>,
    /// Only calls of this tool, by the agent's name for it
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only events since this long ago, such as 30m or 2d
    #[arg(long, value_name = "DURATION", value_parser = since)]
    since: Option<Timestamp>,
    /// Only events in this folder, or one above or below it
    #[arg(long)]
    here: bool,
    /// How many of the latest to show
    #[arg(long, short = 'n', default_value_t = 20)]
    limit: usize,
    /// Show all that the log has
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Show every extension's and hook's answer, its time, and what it logged
    #[arg(long, short)]
    verbose: bool,
    /// Keep showing events as they come
    #[arg(long, short)]
    follow: bool,
    /// Show counts and times for all that the filters leave
    #[arg(long, conflicts_with_all = ["follow", "limit", "verbose"])]
    stats: bool,
    /// Print each entry as one line of JSON, or with --stats one object
    #[arg(long)]
    json: bool,
}

fn since(text: &str) -> Result<Timestamp, &'static str> {
    let time = text.parse::<Span>().and_then(|span| span.abs().to_duration(SpanRelativeTo::days_are_24_hours()));
    time.and_then(|time| Timestamp::now().checked_sub(time)).map_err(|_| "give a time with a unit, such as 30m or 2d")
}

impl Args {
    fn wants(&self, entry: &Entry, here: Option<&Path>) -> bool {
        let is_named = |name: &str, part: &Call| match part.contributor.is_empty() {
            false => part.extension == name,
            true => part.extension.contains(name),
        };
        let parts =
            || entry.calls.iter().filter(|part| self.extension.as_ref().is_none_or(|name| is_named(name, part)));
        // With an extension named, it is its own answer that is meant.
        let is_decided = |word: &String| {
            let any_counts = self.extension.is_some() || matches!(&**word, "failed" | "not-evaluated");
            (self.extension.is_none() && entry.decision == *word)
                || parts().any(|part| (any_counts || part.shadow) && part.answer == *word)
        };
        (self.agent.is_none() || entry.agent == self.agent)
            && (self.extension.is_none() || parts().next().is_some())
            && (self.decision.is_empty() || self.decision.iter().any(is_decided))
            && self.thread.as_ref().is_none_or(|start| entry.thread.as_ref().is_some_and(|id| id.starts_with(start)))
            && self.tool.as_ref().is_none_or(|name| entry.tool.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(name)))
            && self.since.is_none_or(|since| entry.time.parse().is_ok_and(|time: Timestamp| time >= since))
            && here.is_none_or(|here| entry.workspace.as_ref().is_some_and(|it| super::is_near(here, it.as_ref())))
    }

    fn print(&self, Logged { entry, line }: &Logged) -> std::io::Result<()> {
        if self.json {
            return say!("{}", harmless_json(line));
        }
        let time = entry.time.parse::<Timestamp>().map(|time| time.to_zoned_datetime(TimeZone::system()));
        let time = time.map_or(String::new(), |time| time.strftime("%m-%d %H:%M:%S").to_string());
        let text = |field: &Option<String>| one_line(field.as_deref().unwrap_or_default());
        let about = if entry.decision == "command" && entry.tool.is_none() { &entry.extension } else { &entry.tool };
        let what = format!("{} {}", text(&entry.event), text(about));
        let took = Duration::from_micros(entry.calls.iter().map(|part| part.micros).fold(0, u64::saturating_add));
        let decision = painted(&format!("{:8}", one_line(&entry.decision)));
        let id = entry.id.as_ref().map_or(String::new(), |id| format!("  id {}", one_line(id)));
        say!("{time}  {:7}  {:8.8}  {decision}  {what:24}  {took:>8.1?}{id}", text(&entry.agent), text(&entry.thread))?;
        let decider = entry.extension.as_ref().or(entry.hook.as_ref());
        if entry.reason.is_some() {
            say!("    {}: {}", one_line(decider.map_or("Hookwell", String::as_str)), text(&entry.reason))?;
        }
        for part in entry.calls.iter() {
            let is_told = Some(&part.extension) == decider && !part.shadow;
            let is_notable = NOTABLE.contains(&&*part.answer);
            if self.verbose || (is_notable && !is_told) || !part.refused.is_empty() {
                let (shadow, took) = (if part.shadow { " (shadow)" } else { "" }, Duration::from_micros(part.micros));
                let why: String =
                    part.reason.iter().chain(&part.refused).map(|it| format!(": {}", one_line(it))).collect();
                let (name, answer) = (one_line(&part.extension), painted(&one_line(&part.answer)));
                say!("    {name}{shadow}: {answer} in {took:.1?}{why}")?;
                let log = part.log.iter().filter(|_| self.verbose).flat_map(|log| log.lines());
                log.map(one_line).try_for_each(|line| say!("      | {line}"))?;
            }
        }
        Ok(())
    }
}

pub(super) fn run(dirs: &Dirs, args: &Args) -> Result<()> {
    let here = args.here.then(std::env::current_dir).transpose()?;
    let (mut log, mut latest, mut stats, mut found) = (Reader::new(dirs)?, VecDeque::new(), stats::Stats::default(), 0);
    let wanted = |logged: &Logged| args.wants(&logged.entry, here.as_deref());
    while let Some(entry) = log.next_entry()? {
        if wanted(&entry) {
            found += 1;
            if args.stats {
                stats.add(&entry.entry);
            } else if args.all {
                args.print(&entry)?;
            } else {
                latest.push_front(entry);
                latest.truncate(args.limit);
            }
        }
    }
    latest.iter().rev().try_for_each(|entry| args.print(entry))?;
    if log.damaged > 0 {
        eprintln!("warning: skipped {} in {}.", count(log.damaged, "damaged line"), dirs.log_file().display());
    }
    match (args.stats, args.json) {
        (true, true) => print_json(&stats.json())?,
        (_, false) if found == 0 && !args.follow => {
            let names = args.extension.as_ref().map(|_| format!(" {} has the names.", dirs.advice("list")));
            let (names, doctor) = (names.unwrap_or_default(), dirs.advice("doctor"));
            eprintln!("The log has no such event.{names} If it should, see {doctor}.");
        }
        (true, false) => stats.print()?,
        _ => {}
    }
    while args.follow && is_read() {
        match log.next_entry()? {
            Some(entry) if wanted(&entry) => args.print(&entry)?,
            Some(_) => {}
            None => std::thread::sleep(POLL),
        }
    }
    Ok(())
}
