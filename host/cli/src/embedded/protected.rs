//! The files that keep Hookwell in force: its own, and the agents' hook settings.

use std::path::{Path, PathBuf};

use hookwell_agents::Agent;
use hookwell_agents::setup::Folders;
use hookwell_host::HostBuilder;

use crate::dirs::Dirs;
use crate::project::{self, InForce};

/// `folder` is where the agent is now.
pub(super) fn name_all(builder: HostBuilder, dirs: &Dirs, project: &InForce, folder: Option<&Path>) -> HostBuilder {
    let folders = std::env::home_dir().map(Folders::new);
    let settings_of = |agent: &Agent| folders.as_ref().map(|folders| agent.guarding_files(folders)).unwrap_or_default();
    let here_too = |path: PathBuf| {
        let here = folder.filter(|_| path.is_relative()).map(|folder| folder.join(&path));
        here.into_iter().chain([path])
    };
    let of_project = Some(project.file.origin.path.clone()).filter(|path| path.is_absolute());
    // Each may be a link into a repository of dotfiles.
    let inside = [Dirs::config_file, Dirs::installed_file, Dirs::projects, Dirs::allowed, Dirs::launcher_file];
    let own = dirs
        .all()
        .map(Into::into)
        .into_iter()
        .chain(inside.map(|path| path(dirs)))
        .chain(std::env::current_exe())
        .chain([project::FILE.into()]);
    let protected = own.chain(of_project).chain(Agent::ALL.iter().flat_map(settings_of)).flat_map(here_too);
    protected.fold(builder, |builder, path| builder.protect(path))
}
