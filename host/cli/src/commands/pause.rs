//! `hookwell pause` and `resume`.

use std::time::Duration;

use anyhow::{Result, ensure};
use hookwell_runtime::pause::{self, Partial};
use hookwell_runtime::{ConfiguredHost, Dirs, Entry, HostOptions, project};

use super::{journal, refuse_agents};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell pause
  hookwell pause 1h30m
  hookwell pause --extension shell-guard --project")]
pub(crate) struct Args {
    /// For how long, up to 24h
    #[arg(default_value = "15m", value_parser = duration)]
    duration: Duration,
    /// Only this extension, which can also be `rules` or `checks`
    #[arg(long, value_name = "NAME")]
    extension: Option<String>,
    /// Only in this repository
    #[arg(long)]
    project: bool,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse::<jiff::SignedDuration>().ok().and_then(|time| Duration::try_from(time).ok());
    time.filter(|time| (Duration::from_secs(1)..=pause::LONGEST).contains(time))
        .ok_or("give 1s to 24h, with a unit, such as 10m")
}

pub(super) fn start(dirs: &Dirs, Args { duration, extension, project }: Args) -> Result<()> {
    refuse_agents("pause")?;
    if let Some(name) = extension.as_ref().filter(|name| !super::manage::is_built_in(name)) {
        let configured = ConfiguredHost::in_project(dirs, HostOptions::dry_run(None))?;
        ensure!(configured.find(name).is_some(), configured.installed.not_installed(dirs, name));
    }
    let project = project.then(std::env::current_dir).transpose()?.map(|here| project::identity(&here));
    let place = project.as_ref().map_or(String::new(), |it| format!(" in {}", it.display()));
    let notice = if extension.is_none() && project.is_none() {
        pause::start(dirs, duration).map(|()| pause::notice(dirs, duration))?
    } else {
        let _lock = dirs.lock()?;
        Partial::start(dirs, duration, extension.clone(), project)?.notice(dirs)
    };
    let subject = Some(format!("{} min{place}", duration.as_secs().div_ceil(60)));
    journal::record(dirs, "pause", Entry { extension, subject, ..Entry::default() });
    Ok(say!("{notice}")?)
}

pub(super) fn end(dirs: &Dirs) -> Result<()> {
    if !pause::end(dirs)? {
        return Ok(say!("Hookwell was not paused.")?);
    }
    journal::record(dirs, "resume", Entry::default());
    Ok(say!("Hookwell enforces again.")?)
}
