//! `hookwell setup AGENT --managed`: the hook that applies the administrator's policy for every user.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use hookwell_agents::{Agent, Wiring, install};
use hookwell_host::Host;
use hookwell_host::files::{self, Care};
use hookwell_runtime::managed::{Policy, require_roots};
use hookwell_runtime::{Error, Package, agent_folders, own_program};

use super::carry_out;

pub(super) async fn run(agent: Agent, remove: bool) -> Result<()> {
    let program = own_program()?;
    let launcher = vec![program.to_str().context("this program's path is not UTF-8")?.into()];
    let files = agent.managed_settings(&agent_folders()?, Wiring { launcher, ..Wiring::new(None) });
    ensure!(!files.is_empty(), "{agent} has no managed hooks; the policy holds there only for users who run `setup`");
    let as_root = "only root can change the managed settings; run this with sudo";
    if remove {
        let plans =
            files.into_iter().map(|file| install::remove(file, &Default::default())).collect::<Result<Vec<_>, _>>()?;
        carry_out(&plans, Care::Shared).context(as_root)?;
        return Ok(say!("The managed hook is out of {agent}'s new sessions.")?);
    }
    let of_package = Package::own().map(|it| files::paths_in(&it.compiled()).chain([it.whole_program()]).collect());
    let installed = [vec![program], of_package.unwrap_or_default()].concat();
    for path in &installed {
        require_roots(path).context("install Hookwell where only root can write, such as /usr/local")?;
    }
    let policy =
        Policy::load()?.with_context(|| format!("there is no {}; write the policy first", Policy::path().display()))?;
    let cache = Policy::dirs()?.compiled();
    std::fs::create_dir_all(&cache).context(as_root)?;
    eprintln!("Compiling the policy's extensions...");
    let checked = policy.check(&Host::builder(agent.name(), agent).cache(&cache).dry_run(true).build()).await;
    for path in files::paths_in(&cache).chain([cache.clone(), Policy::path()]).chain(installed) {
        publish(&path)?;
    }
    checked.map_err(|error: Error| anyhow::anyhow!("{error}; nothing is set up"))?;

    let plans = files.into_iter().map(|file| install::add(agent, file)).collect::<Result<Vec<_>, _>>()?;
    carry_out(&plans, Care::Shared).context(as_root)?;
    for plan in &plans {
        publish(&plan.path)?;
        require_roots(&plan.path)?;
    }
    say!("{} now holds in {agent}'s new sessions, for every user.", Policy::path().display())?;
    Ok(say!("Run this again after each upgrade, and after the policy gains an extension or its first rule.")?)
}

/// Lets every user read or run a file and enter the folders on the way, whatever root's umask is.
fn publish(_path: &Path) -> Result<()> {
    #[cfg(unix)]
    for part in _path.ancestors() {
        use std::os::unix::fs::PermissionsExt;
        let (found, cannot) = (part.metadata()?, || format!("cannot make {} readable", part.display()));
        let mode = found.permissions().mode();
        let needed = if mode & 0o100 != 0 { 0o055 } else { 0o044 };
        if mode & needed != needed {
            std::fs::set_permissions(part, PermissionsExt::from_mode(mode | needed)).with_context(cannot)?;
        }
    }
    Ok(())
}
