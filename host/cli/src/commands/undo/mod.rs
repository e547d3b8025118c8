//! `hookwell undo`: puts files back as they were before an agent changed them.

mod list;
mod preview;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use hookwell_agents::Agent;
use hookwell_host::text::{count, one_line};
use hookwell_host::{Host, Place};
use hookwell_runtime::undo::{Fault, ID_LENGTH, Target, Undo};
use hookwell_runtime::{Config, Dirs, Entry};

use crate::ui::consent;

/// So many turns are looked through for the latest change, and listed.
const TURNS: usize = 20;

#[derive(clap::Args)]
#[command(
    override_usage = "hookwell undo [ID | --turn] [PATH]... [--yes]\n       hookwell undo --list [--all] [--json]"
)]
#[command(after_help = "Examples:
  hookwell undo                   Undo the last change
  hookwell undo --turn            Undo all that the latest turn changed
  hookwell undo --list            See what each call and turn changed
  hookwell undo 5d1c07e2 src      Put src back as it was at that snapshot")]
pub(crate) struct Args {
    /// A snapshot's id, to undo all since then; and the files or folders to put back [default: all]
    #[arg(value_name = "ID|PATH", conflicts_with = "list")]
    words: Vec<PathBuf>,
    /// Undo the latest turn that changed anything
    #[arg(long, conflicts_with = "list")]
    turn: bool,
    /// Do not ask
    #[arg(short, long, conflicts_with = "list")]
    yes: bool,
    /// List what each call and turn changed, the latest last
    #[arg(long)]
    list: bool,
    /// With --list: every turn, and not only the latest 20
    #[arg(long, requires = "list")]
    all: bool,
    /// With --list: print JSON
    #[arg(long, requires = "list")]
    json: bool,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<ExitCode> {
    // A mistake in the config must not keep anyone from their files.
    let config = Config::load(dirs).map(|it| it.undo).unwrap_or_default();
    let undo = Undo { dirs: dirs.clone(), config: config.unhurried(), is_dry: false, asks: false };
    let here = std::env::current_dir().context("the current folder is gone; make it again, or go to the one above")?;
    let host = Host::builder("hookwell", Agent::ALL[0]).gate_time(std::time::Duration::MAX).build();
    let site = host.gates(Place::new(&here)).site();
    let here = site.place().workspace().to_owned();
    let list = dirs.advice("undo --list");

    let is_id =
        |word: &&str| !args.turn && word.len() == ID_LENGTH && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut id = args.words.first().and_then(|word| word.to_str()).filter(is_id);
    let turns = if args.all { usize::MAX } else { TURNS };
    let mut history = match undo.clone().history(site.clone(), id, turns).await {
        Err(Fault::UnknownId(word)) if Path::new(&word).symlink_metadata().is_ok() => {
            id = None;
            undo.clone().history(site.clone(), None, turns).await?
        }
        Err(fault @ Fault::UnknownId(_)) => {
            bail!("{fault}; {list} shows the ids. For a path of that name, put ./ before it")
        }
        history => history?,
    };
    history.damaged.first().inspect(|fault| eprintln!("warning: a snapshot is left out: {fault}"));
    if args.list {
        return list::print(&history, &here, args.json).map(|()| ExitCode::SUCCESS);
    }

    let paths: Vec<_> = args.words.iter().skip(id.iter().count()).map(|word| absolute(&here, word)).collect();
    let target = id.map_or(if args.turn { Target::Turn } else { Target::Last }, Target::Since);
    if history.has_more && history.select(target, &paths).is_none() {
        history = undo.history(site, id, usize::MAX).await?;
    }
    let Some(plan) = history.plan(target, &paths).await? else {
        let what = if paths.is_empty() { "a file here" } else { "that" };
        match () {
            () if !config.is_on() => {
                bail!("snapshots are off; {} turns them on", dirs.advice("config set undo.enabled true"))
            }
            () if history.records.is_empty() => {
                bail!("there is no snapshot of {}; run this in the agent's folder", here.display())
            }
            () => bail!("no call that has a snapshot changed {what}; see {list}"),
        }
    };
    preview::print(&history, &plan, target, &here)?;
    let mut failed = plan.refused.clone();
    if !plan.is_empty() {
        consent::require(args.yes, "Put these back?", "nothing was changed")?;
        let outcome =
            history.restore(&plan).await.context("nothing was changed, as the present state cannot be saved")?;
        Entry::new("undo", "command").append(dirs, &[], &[]);
        let back = dirs.advice(&format!("undo {}", outcome.id));
        say!("Put back {}. To undo this, run {back}.", count(outcome.restored, "file"))?;
        failed.extend(outcome.failed);
    }
    for (path, why) in &failed {
        eprintln!("error: cannot put back {}: {why}", shown(path, &here));
    }
    Ok(if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A last link is the link itself.
fn absolute(here: &Path, word: &Path) -> PathBuf {
    let path = hookwell_paths::tidy(&here.join(word));
    // A folder in the workspace may have become a link, which is then to be undone too.
    if path.starts_with(here) { path } else { hookwell_paths::resolve_parent(&path) }
}

fn shown(path: &Path, here: &Path) -> String {
    let inside = path.strip_prefix(here).ok().filter(|it| !it.as_os_str().is_empty());
    one_line(&inside.unwrap_or(path).to_string_lossy())
}
