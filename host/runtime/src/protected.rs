//! The files that keep Hookwell in force: its own, and the agents' hook settings.

use std::path::{Path, PathBuf};

use hookwell_agents::{Agent, Folders};

use crate::catalog::project::{self, InForce};
use crate::{Dirs, Package, own_program};

/// `here` is where the agent is now.
pub(crate) fn files(
    dirs: &Dirs,
    project: &InForce,
    folders: Option<Folders>,
    here: Option<&Path>,
) -> impl Iterator<Item = PathBuf> {
    // Each may be a link into a repository of dotfiles.
    let inside = [Dirs::config_file, Dirs::installed_file, Dirs::projects, Dirs::allowed, Dirs::launcher_file];
    let programs = own_program().into_iter().chain(Package::own().map(Package::folder));
    let own = dirs.all().map(Into::into).into_iter().chain(inside.map(|path| path(dirs))).chain(programs);
    let of_project =
        [project::FILE.into()].into_iter().chain(Some(project.file.origin.path.clone()).filter(|it| it.is_absolute()));
    let of_agents =
        Agent::ALL.iter().flat_map(move |agent| folders.as_ref().map(|it| agent.guarding_files(it))).flatten();
    own.chain(of_project).chain(of_agents).flat_map(move |path: PathBuf| {
        here.filter(|_| path.is_relative()).map(|folder| folder.join(&path)).into_iter().chain([path])
    })
}
