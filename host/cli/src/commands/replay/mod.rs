//! `hookwell replay`: past threads through the extensions, with scratch state and no effect outside.

mod report;
mod side;

use std::collections::hash_map::{Entry, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hookwell_agents::{Agent, History, Past};
use hookwell_host::text::count;
use hookwell_runtime::{Dirs, agent_folders};
use report::Report;
use side::Side;

use super::log::Filter;
use crate::fetch::Fetched;

const RECENT: Duration = Duration::from_hours(30 * 24);
const MAX_RECENT: usize = 50;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell replay                          What the extensions make of this project's recent threads
  hookwell replay --with my-guard.py       What would change if that were added
  hookwell replay transcripts/*.jsonl --json")]
pub(crate) struct Args {
    /// Agents' transcripts [default: this project's of the last 30 days]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// Add this extension for the replay, in the place of any with the same name, and show what differs
    #[arg(long, value_name = "NAME|FILE|SOURCE")]
    with: Option<String>,
    #[command(flatten)]
    filter: Filter,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let paths = if args.transcripts.is_empty() { recent()? } else { args.transcripts };
    let cannot = |path: &PathBuf| format!("cannot replay {}", path.display());
    let candidate = match &args.with {
        Some(named) => Some(Fetched::to_try(dirs, named).await.with_context(|| format!("cannot try {named}"))?),
        None => None,
    };
    // All that can be wrong is found before anything is printed.
    let (mut sides, mut size) = (HashMap::new(), 0);
    for path in &paths {
        let agent = History::open(path).with_context(|| cannot(path))?.agent();
        size += path.metadata()?.len();
        if let Entry::Vacant(entry) = sides.entry(agent) {
            let own = entry.insert(vec![Side::new(dirs, agent, candidate.as_ref()).await?]);
            if candidate.is_some() {
                own.push(Side::new(dirs, agent, None).await?);
            }
        }
    }
    let doing = format!("Replaying {}", count(paths.len(), "transcript"));
    let (bar, mut done) = (crate::ui::progress::bar(&doing, "{msg} {wide_bar} {percent}%", size), 0);
    let mut report = Report::start(args.json, candidate.map(|it| it.record.name))?;
    for (index, path) in paths.iter().enumerate() {
        let mut history = History::open(path).with_context(|| cannot(path))?;
        let sides = sides.get_mut(&history.agent()).with_context(|| cannot(path))?;
        // A line has no time of its own here, so that of its transcript's last change counts.
        let about = hookwell_runtime::Entry {
            time: jiff::Timestamp::try_from(path.metadata()?.modified()?)?.to_string(),
            agent: Some(history.agent().name().into()),
            thread: path.file_stem().map(|it| it.to_string_lossy().into()),
            workspace: history.workspace().map(|it| it.to_string_lossy().into()),
            ..Default::default()
        };
        for side in &mut *sides {
            side.start(format!("replay-{index}"), history.workspace().unwrap_or(".".as_ref())).await;
        }
        while let Some((line, past)) = history.next().transpose().with_context(|| cannot(path))? {
            let mut findings = Vec::new();
            for side in &mut *sides {
                findings.push(side.judge(&past).await);
            }
            let request = if let Past::Event(kind) = &past { kind.request() } else { None };
            let (found, before) = (&findings[0], findings.get(1));
            if report.count(&past, found, before) && args.filter.wants(&found.entry(request, &about)) {
                let summary = request.map(|request| sides[0].summary(request));
                bar.suspend(|| report.print((path, line), (&past, summary), found, before))?;
            }
            bar.set_position(done + history.offset());
        }
        for side in sides {
            side.stop().await;
        }
        (report.transcripts, done) = (index + 1, done + history.offset());
    }
    drop(bar);
    Ok(report.finish()?)
}

/// The latest transcripts whose threads started in this repository, or else in this folder. The oldest is first.
fn recent() -> Result<Vec<PathBuf>> {
    let (folders, here) = (agent_folders()?, std::env::current_dir()?);
    let root = hookwell_runtime::project::repository(&here).unwrap_or(&here);
    let mut all: Vec<_> = Agent::ALL.iter().flat_map(|agent| agent.transcripts(&folders)).collect();
    all.retain(|(time, _)| time.elapsed().unwrap_or_default() < RECENT);
    all.sort();
    let is_here = |path: &PathBuf| {
        let workspace = History::open(path).ok().and_then(|history| history.workspace()?.canonicalize().ok());
        workspace.is_some_and(|workspace| workspace.starts_with(root))
    };
    let mut found: Vec<_> = all.into_iter().rev().map(|(_, path)| path).filter(is_here).take(MAX_RECENT).collect();
    ensure!(!found.is_empty(), "no agent has a transcript of the last 30 days for {}; name one", root.display());
    found.reverse();
    Ok(found)
}
