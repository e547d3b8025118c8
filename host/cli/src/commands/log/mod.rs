//! `hookwell log`.

mod filter;
mod stats;

use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
pub(super) use filter::Filter;
use hookwell_host::text::{count, one_line};
use hookwell_runtime::log::{Call, Logged, Reader};
use hookwell_runtime::{Dirs, Entry};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::ui::{harmless_json, is_read, painted, print_json};

const POLL: Duration = Duration::from_millis(100);
const NOTABLE: [&str; 8] = ["deny", "ask", "rewrite", "failed", "allow", "abort", "ignored", "not-evaluated"];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell log --decision deny --since 2h
  hookwell log --follow --here
  hookwell log --stats")]
pub(crate) struct Args {
    #[command(flatten)]
    filter: Filter,
    /// How many of the latest to show
    #[arg(long, short = 'n', default_value_t = 20)]
    limit: usize,
    /// Show all that the log has, and also the events that passed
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

impl Args {
    /// By default a person is shown only what mattered.
    fn wants(&self, entry: &Entry) -> bool {
        let wants_all = self.all || self.verbose || self.json || self.stats || self.filter.reaches_passes();
        let is_notable =
            |part: &Call| NOTABLE.contains(&&*part.answer) || !part.refused.is_empty() || part.rule.is_some();
        self.filter.wants(entry)
            && (wants_all || entry.decision != "pass" || entry.reason.is_some() || entry.calls.iter().any(is_notable))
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
        let project = entry.workspace.as_ref().and_then(|it| Path::new(it).file_name()).unwrap_or_default();
        let (agent, thread, project) = (text(&entry.agent), text(&entry.thread), one_line(&project.to_string_lossy()));
        say!("{time}  {agent:7}  {thread:8.8}  {project:12}  {decision}  {what:24}  {took:>8.1?}{id}")?;
        entry.subject.iter().try_for_each(|subject| say!("    > {}", one_line(subject)))?;
        let named = |rule: &Option<String>, reason: &Option<String>| {
            let is_told = |rule: &&String| reason.as_ref().is_some_and(|it| it.contains(&format!("`{rule}`")));
            rule.as_ref().filter(|it| !is_told(it)).map_or(String::new(), |it| format!(" (rule `{}`)", one_line(it)))
        };
        let decider = entry.extension.as_ref().or(entry.hook.as_ref());
        if entry.reason.is_some() {
            let (name, rule) =
                (one_line(decider.map_or("Hookwell", String::as_str)), named(&entry.rule, &entry.reason));
            say!("    {name}: {}{rule}", text(&entry.reason))?;
        }
        for part in entry.calls.iter() {
            let is_told = Some(&part.extension) == decider && !part.shadow;
            let is_notable = NOTABLE.contains(&&*part.answer) || part.rule.is_some();
            if self.verbose || (is_notable && !is_told) || !part.refused.is_empty() {
                let (shadow, took) = (if part.shadow { " (shadow)" } else { "" }, Duration::from_micros(part.micros));
                let why: String =
                    part.reason.iter().chain(&part.refused).map(|it| format!(": {}", one_line(it))).collect();
                let (name, answer) = (one_line(&part.extension), painted(&one_line(&part.answer)));
                say!("    {name}{shadow}: {answer} in {took:.1?}{why}{}", named(&part.rule, &part.reason))?;
                let log = part.log.iter().filter(|_| self.verbose).flat_map(|log| log.lines());
                log.map(one_line).try_for_each(|line| say!("      | {line}"))?;
            }
        }
        Ok(())
    }
}

pub(super) fn run(dirs: &Dirs, args: &Args) -> Result<()> {
    let (mut log, mut latest, mut stats, mut found) = (Reader::new(dirs)?, VecDeque::new(), stats::Stats::default(), 0);
    let wanted = |logged: &Logged| args.wants(&logged.entry);
    let mut passed = 0;
    while let Some(entry) = log.next_entry()? {
        passed += usize::from(args.filter.wants(&entry.entry));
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
            let names = args.filter.extension.as_ref().map(|_| format!(" {} has the names.", dirs.advice("list")));
            let (names, doctor) = (names.unwrap_or_default(), dirs.advice("doctor"));
            let passed = if passed > 0 {
                format!(" {} passed, which --all shows.", count(passed, "event"))
            } else {
                String::new()
            };
            eprintln!("The log has no such event.{passed}{names} If it should, see {doctor}.");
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
