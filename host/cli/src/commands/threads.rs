//! `hookwell threads`.

use anyhow::Result;
use hookwell_host::text::{ago, one_line};
use hookwell_runtime::{Dirs, threads};
use serde_json::json;

use crate::ui::print_json;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hookwell threads --here\n  hookwell log --thread 0199a2ae")]
pub(crate) struct Args {
    /// Only those of this folder, or one above or below it
    #[arg(long)]
    here: bool,
    /// How many to list
    #[arg(long, short = 'n', default_value_t = 20)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(dirs: &Dirs, args: &Args) -> Result<()> {
    let here = args.here.then(std::env::current_dir).transpose()?;
    let near = threads::recent(dirs)
        .filter(|(_, it)| here.as_ref().is_none_or(|here| super::is_near(here, &it.about.workspace)));
    let listed: Vec<_> = near.take(args.limit).collect();
    if args.json {
        let row = |(age, record): &(_, threads::ThreadRecord)| {
            json!({
                "id": record.about.id,
                "agent": record.about.agent,
                "workspace": record.about.workspace.to_string_lossy(),
                "model": record.state.config.model,
                "open": record.is_open(),
                "last_active": jiff::Timestamp::now().checked_sub::<std::time::Duration>(*age).ok().map(|it| format!("{it:.0}")),
            })
        };
        return Ok(print_json(&json!({"threads": listed.iter().map(row).collect::<Vec<_>>()}))?);
    }
    if listed.is_empty() {
        say!("No thread has had an event. If an agent has run, see {}.", dirs.advice("doctor"))?;
    }
    for (age, record) in listed {
        let (id, state) =
            (one_line(record.about.id.as_deref().unwrap_or_default()), if record.is_open() { "open" } else { "ended" });
        let workspace = one_line(&record.about.workspace.to_string_lossy());
        say!("{id:36.80}  {:7}  {state:5}  {:14}  {workspace}", one_line(&record.about.agent), ago(age))?;
    }
    Ok(())
}
