//! `hookwell uninstall`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hookwell_agents::Agent;
use hookwell_executor::{Command, Environment};
use hookwell_paths::repository;
use hookwell_runtime::{Dirs, config};

use super::setup::remove;
use crate::ui::consent;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell uninstall               Take it out of every agent, and ask whether to delete Hookwell's files
  hookwell uninstall --keep-data")]
pub(crate) struct Args {
    /// Delete the config, extensions, state, secrets, log and cache without a question
    #[arg(long, short)]
    yes: bool,
    /// Delete none of them
    #[arg(long, conflicts_with = "yes")]
    keep_data: bool,
}

pub(super) async fn run(dirs: &Dirs, args: &Args) -> Result<()> {
    let (folders, mut unwired, mut kept) = (hookwell_runtime::agent_folders()?, true, Vec::new());
    for &agent in Agent::ALL {
        let projects = remove::wired_projects(dirs, &folders, agent);
        for file in projects.iter().flat_map(|(_, files)| files) {
            if !kept.contains(file) && is_tracked(file).await {
                kept.push(file.clone());
            }
        }
        let profiles = remove::other_profiles(dirs, &folders, agent);
        let own = profiles.iter().chain([&folders]).map(|profile| (profile, None));
        for (folders, project) in projects.iter().map(|(root, _)| (&folders, Some(root.as_path()))).chain(own) {
            // One broken file must not keep the other agents wired.
            if let Err(error) = remove::unwire(dirs, folders, agent, project, &kept) {
                eprintln!("error: {error:#}");
                unwired = false;
            }
        }
    }
    if !kept.is_empty() {
        say!("\nThese files stay, as git tracks them and your team may use them:")?;
        kept.iter().try_for_each(|file| say!("  {}", file.display()))?;
        say!("To take Hookwell out of a project for everyone, run `hookwell setup AGENT --project --remove` in it.")?;
    }
    ensure!(unwired, "Hookwell is still in an agent, so nothing was deleted; fix the above, and run this again");
    if let Some(file) = remove::still_wired(dirs) {
        let file = file.display();
        bail!("{file} still has Hookwell's hooks, so nothing was deleted; take them out, and run this again");
    }

    let mut found: Vec<_> = dirs.own_files().into_iter().filter(|path| path.symlink_metadata().is_ok()).collect();
    let elsewhere = config_kept_elsewhere(dirs).await;
    found.retain(|path| elsewhere.is_none() || *path != dirs.config_file() || path.is_symlink());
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
            elsewhere.is_some() || hooks.is_ok_and(|config| config["hooks"].as_array().is_none_or(Vec::is_empty)),
            "{} has hooks that no agent has got back, or cannot be read, so nothing was deleted; \
             keep what you need of it, delete it, and run this again",
            file.display()
        );
        found.iter().try_for_each(|path| delete(path).with_context(|| format!("cannot delete {}", path.display())))?;
        dirs.all().into_iter().for_each(hookwell_host::disk::remove_leftovers);
        // A folder stays if it holds anything else.
        dirs.all().iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        say!("\nDeleted Hookwell's files.")?;
        elsewhere
            .iter()
            .try_for_each(|it| say!("{} stays, as you keep it with other files of yours.", it.display()))?;
    } else {
        say!("\nHookwell's files stay in {places}. {} deletes them.", dirs.advice("uninstall --yes"))?;
    }
    let program = hookwell_runtime::own_program()?;
    let launcher = dirs.launcher_file();
    let also = if launcher.exists() { format!(", and delete {}", launcher.display()) } else { String::new() };
    let then = format!("Then remove it as you installed it, such as with pip, npm or cargo{also}.");
    Ok(say!("Sessions that are open call {} until they end. {then}", program.display())?)
}

/// Where the config really is, if a link leads there or git tracks it, as with a repository of dotfiles.
async fn config_kept_elsewhere(dirs: &Dirs) -> Option<PathBuf> {
    let (named, real) = (dirs.config_file(), dirs.config_file().canonicalize().ok()?);
    let is_linked =
        named.ancestors().take(2).any(Path::is_symlink) || (real != named && repository::root(&real).is_some());
    (is_linked || is_tracked(&real).await).then_some(real)
}

/// If git cannot tell, a file in a repository with any tracked file counts as one.
async fn is_tracked(file: &Path) -> bool {
    let Some(root) = repository::root(file).filter(|_| file.exists()) else { return false };
    let options = ["--literal-pathspecs", "-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", "--"];
    let git = Command::new("git").args(options).arg(file).cwd(root).absolute_path();
    match git.environment(Environment::allow(["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"])).run().await.exit_code {
        Some(code @ (0 | 1)) => code == 0,
        _ => repository::common_folder(root).is_some_and(|git| git.join("index").exists()),
    }
}

fn delete(path: &Path) -> std::io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    // The hook of a session that is open may write there meanwhile.
    (0..5).fold(fs::remove_dir_all(path), |done, _| done.or_else(|_| fs::remove_dir_all(path)))
}
