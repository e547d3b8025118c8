//! `hookwell uninstall`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use hookwell_agents::Agent;
use hookwell_host::text::plain;

use super::say;
use super::setup::remove;
use crate::dirs::Dirs;
use crate::{config, consent};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell uninstall               Unwire every agent, and ask whether to delete Hookwell's files
  hookwell uninstall --keep-data")]
pub(crate) struct Args {
    /// Delete the config, extensions, state, secrets, log and cache without a question
    #[arg(long, short)]
    yes: bool,
    /// Delete none of them
    #[arg(long, conflicts_with = "yes")]
    keep_data: bool,
}

pub(super) fn run(dirs: &Dirs, args: &Args) -> Result<()> {
    let mut unwired = true;
    for &agent in Agent::ALL {
        let projects = remove::wired_projects(dirs, agent);
        for project in projects.iter().map(|root| Some(root.as_path())).chain([None]) {
            // One broken file must not keep the other agents wired.
            if let Err(error) = remove::unwire(dirs, agent, project) {
                eprintln!("error: {}", plain(&format!("{error:#}")));
                unwired = false;
            }
        }
    }
    ensure!(unwired, "an agent is still wired, so nothing was deleted; mend the above, and run this again");

    if let Some(file) = remove::still_wired(dirs) {
        bail!(
            "{} still has Hookwell's hooks, so nothing was deleted; run this again with the variables that \
             `setup` had, such as CLAUDE_CONFIG_DIR or CODEX_HOME",
            file.display()
        );
    }

    let found: Vec<_> = dirs.own_files().into_iter().filter(|path| path.symlink_metadata().is_ok()).collect();
    let places: Vec<_> = dirs.pin().1.iter().map(|folder| folder.display().to_string()).collect();
    let places = places.join(", ");
    let question =
        format!("Delete Hookwell's config, extensions, state, secrets, log, backups and cache, in {places}?");
    if !dirs.is_in_use() {
        say!("\nHookwell has kept nothing in {places}.")?;
    } else if !args.keep_data && (args.yes || consent::ask(&question)? == Some(true)) {
        // The config would be the only place that has them.
        let hooks = config::open(&dirs.config_file()).and_then(|config| config.value());
        let file = dirs.config_file();
        ensure!(
            hooks.is_ok_and(|config| config["hooks"].as_array().is_none_or(Vec::is_empty)),
            "{} has hooks that no agent has got back, or cannot be read, so nothing was deleted; \
             keep what you need of it, delete it, and run this again",
            file.display()
        );
        found.iter().try_for_each(|path| delete(path).with_context(|| format!("cannot delete {}", path.display())))?;
        // A folder stays if it holds anything else.
        dirs.all().iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        say!("\nDeleted Hookwell's files.")?;
    } else {
        say!("\nHookwell's files stay in {places}. {} deletes them.", dirs.advice("uninstall --yes"))?;
    }
    let program = std::env::current_exe().context("cannot find Hookwell's own program")?;
    Ok(say!(
        "Sessions that are open call {} until they end. Then remove it as you installed it, with cargo or pip.",
        program.display()
    )?)
}

fn delete(path: &Path) -> std::io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}
