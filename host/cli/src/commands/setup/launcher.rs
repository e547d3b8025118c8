//! How an agent's settings name this program, so that they still do after an upgrade.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hookwell_agents::{Agent, Folders, Wiring, on_path};
use hookwell_host::files::{self, Care};
use hookwell_host::text::quote;
use hookwell_runtime::{Dirs, own_program};

pub(super) fn wiring(dirs: &Dirs, folders: &Folders, agent: Agent, project: Option<&Path>) -> Result<Wiring> {
    ensure!(cfg!(unix), "the hooks that `setup` writes need a POSIX shell; on Windows, use WSL");
    let usual = Wiring::new(project);
    let is_own = folders.hook_file(agent.spec(), project) == folders.hook_file(agent.spec(), None);
    ensure!(project.is_none() || !is_own, "here the project's settings are your own; run this in a project's folder");
    Ok(if project.is_some() { usual } else { Wiring { launcher: launcher(dirs)?, ..usual } })
}

/// This program, with the options that pin its folders.
fn launcher(dirs: &Dirs) -> Result<Vec<String>> {
    let program = match lasting_path()? {
        Some(program) => vec![program],
        None => vec!["/bin/sh".into(), dirs.launcher_file()],
    };
    let (flag, folders) = dirs.pin();
    program.iter().map(PathBuf::as_path).chain([Path::new(flag)]).chain(folders).map(text).collect()
}

fn text(path: &Path) -> Result<String> {
    path.to_str().map(String::from).with_context(|| format!("{} is not UTF-8", path.display()))
}

/// A path to this program that an upgrade will keep, such as a link on the PATH. There is none in a folder that
/// is named after a version, or behind a version manager's shim.
fn lasting_path() -> Result<Option<PathBuf>> {
    let (own, found) = (own_program()?, on_path("hookwell"));
    let real = own.canonicalize().context("cannot find Hookwell's own program")?;
    let is_own = |path: &&PathBuf| path.canonicalize().is_ok_and(|path| path == real);
    let link = found.iter().filter(is_own).find(|path| versioned_folder(path).is_none());
    Ok(link.cloned().or_else(|| (found.is_empty() && versioned_folder(&own).is_none()).then_some(own)))
}

/// The last folder on the path that has a name such as `1.2.0`, `v3` or `hookwell-1.2`.
fn versioned_folder(program: &Path) -> Option<&Path> {
    let is_version = |name: &str| {
        name.trim_start_matches('v').parse::<u16>().is_ok()
            || name.as_bytes().windows(3).any(|it| it[0].is_ascii_digit() && it[1] == b'.' && it[2].is_ascii_digit())
    };
    let home = std::env::home_dir().unwrap_or_default();
    let mut folders = program.ancestors().skip(1).take_while(|folder| !home.starts_with(folder));
    folders.find(|folder| folder.file_name().is_some_and(|name| is_version(&name.to_string_lossy())))
}

/// Writes the script that [`launcher`] names, if it names one. The hooks' text then stays the same through
/// upgrades, and with it an agent's trust in them.
pub(super) fn write_script(dirs: &Dirs) -> Result<()> {
    if lasting_path()?.is_some() {
        return Ok(());
    }
    let (own, word) = (own_program()?, |path: &Path| text(path).map(|text| quote(&text)));
    let mut script = format!(
        "# Written by `hookwell setup`. It starts Hookwell, wherever an upgrade has put it.\n\
         runs() {{ case $1 in /*) [ -f \"$1\" ] && [ -x \"$1\" ] ;; *) false ;; esac; }}\n\
         program={}\n",
        word(&own)?
    );
    if let Some(folder) = versioned_folder(&own)
        && let Some(versions) = folder.parent().filter(|versions| !is_shared(versions))
    {
        let name = text(folder.file_name().unwrap_or_default().as_ref())?;
        let start = versions.join(name.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default());
        script += &format!(
            "runs \"$program\" || for other in {}[0-9]*/{}; do\n    \
             if runs \"$other\" && {{ ! runs \"$program\" || [ \"$other\" -nt \"$program\" ]; }}; then program=$other; fi\n\
             done\n",
            word(&start)?,
            word(own.strip_prefix(folder)?)?
        );
    }
    for shim in on_path("hookwell").iter().filter(|path| **path != own) {
        script += &format!("runs \"$program\" || program={}\n", word(shim)?);
    }
    script += "runs \"$program\" || program=$(command -v hookwell)\nruns \"$program\" && exec \"$program\" \"$@\"\n";
    script += "echo 'Hookwell has moved. Run `hookwell setup` for this agent again.' >&2\nexit 127\n";
    Ok(files::write(&dirs.launcher_file(), script.as_bytes(), Care::Private)?)
}

/// Whether another user could put a program there.
fn is_shared(_folder: &Path) -> bool {
    #[cfg(unix)]
    return _folder.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o002 != 0);
    #[cfg(not(unix))]
    true
}
