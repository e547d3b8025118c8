//! How an agent's settings name this program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hookwell_agents::Agent;
use hookwell_agents::setup::{Folders, Wiring};

use crate::dirs::Dirs;

pub(super) fn wiring(dirs: &Dirs, agent: Agent, project: Option<&Path>) -> Result<(Folders, Wiring)> {
    ensure!(cfg!(unix), "the hooks that `setup` writes need a POSIX shell; on Windows, use WSL");
    let folders = crate::dirs::agent_folders()?;
    let mut wiring = Wiring::new(if project.is_some() { vec!["hookwell".into()] } else { launcher(dirs)? });
    wiring.project = project.map(Into::into);
    let is_own = agent.settings(&folders, &wiring)[0].path == agent.user_hook_file(&folders);
    ensure!(project.is_none() || !is_own, "here the project's settings are your own; run this in a project's folder");
    Ok((folders, wiring))
}

/// This program, with the options that pin its folders.
fn launcher(dirs: &Dirs) -> Result<Vec<String>> {
    let program = on_path().map_or_else(std::env::current_exe, Ok).context("cannot find Hookwell's own program")?;
    let (flag, folders) = dirs.pin();
    let text =
        |path: &Path| path.to_str().map(String::from).with_context(|| format!("{} is not UTF-8", path.display()));
    [Path::new(&program), Path::new(flag)].into_iter().chain(folders).map(text).collect()
}

/// This program's name on the PATH. If that is a link, it will follow an upgrade where its target would not.
pub(super) fn on_path() -> Option<PathBuf> {
    let own = std::env::current_exe().ok()?.canonicalize().ok()?;
    let folders = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join("hookwell"));
    candidates.find(|path| path.is_absolute() && path.canonicalize().is_ok_and(|path| path == own))
}
