//! The Landlock ruleset: which files a confined process gets.
//!
//! Landlock cannot leave a path out of a granted folder. So a folder with a hidden path in it is only listed, and
//! each of its other entries is granted by itself.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use hookwell_paths::holds;
use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope,
};
use nix::fcntl::ResolveFlag;

use super::Kernel;
use super::paths::open;
use super::usual::{self, Usual};
use crate::Confinement;

/// The newest Landlock whose rights are needed. The filter refuses sockets and devices' commands.
const RIGHTS: ABI = ABI::V3;

/// Also returns all that may be changed.
pub(super) fn ruleset(
    kernel: Kernel,
    confinement: &Confinement,
    usual: &Usual,
    temp: &Path,
) -> io::Result<(OwnedFd, Vec<PathBuf>)> {
    let read = AccessFs::from_read(RIGHTS);
    let write = AccessFs::from_all(RIGHTS) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(RIGHTS)).map_err(io::Error::other)?;
    if kernel.scopes_signals() {
        ruleset = ruleset.scope(Scope::Signal).map_err(io::Error::other)?;
    }
    let mut rules = Rules { ruleset: ruleset.create().map_err(io::Error::other)?, writable: Vec::new() };
    let hidden: Vec<&Path> = confinement.hidden.iter().map(PathBuf::as_path).collect();

    for path in confinement.write.iter().map(PathBuf::as_path).chain([temp]) {
        rules.grant(path, write, &hidden)?;
    }
    confinement.read.iter().try_for_each(|path| rules.grant(path, read, &hidden))?;
    for device in usual::DEVICES.iter().filter_map(|path| open(path.as_ref(), ResolveFlag::empty()).transpose()) {
        rules.add(device?, AccessFs::ReadFile | AccessFs::WriteFile)?;
    }

    let of_system: Vec<_> = usual.home.as_deref().into_iter().chain(hidden.iter().copied()).collect();
    usual.system.iter().try_for_each(|path| rules.grant(path, read, &of_system))?;
    usual.tools.iter().try_for_each(|path| rules.grant(path, read, &hidden))?;
    let ruleset = Option::from(rules.ruleset).ok_or_else(|| io::Error::other("Landlock made no ruleset"))?;
    Ok((ruleset, rules.writable))
}

struct Rules {
    ruleset: RulesetCreated,
    writable: Vec<PathBuf>,
}

impl Rules {
    fn grant(&mut self, path: &Path, rights: BitFlags<AccessFs>, hidden: &[&Path]) -> io::Result<()> {
        let Some(opened) = open(path, ResolveFlag::RESOLVE_NO_SYMLINKS)? else { return Ok(()) };
        let is_below = |it: &&Path| *it != path && holds(path, it) && it.symlink_metadata().is_ok();
        let below: Vec<_> = hidden.iter().copied().filter(is_below).collect();
        if below.is_empty() {
            self.writable.extend(rights.contains(AccessFs::WriteFile).then(|| path.into()));
            return self.add(opened, rights);
        }
        self.add(opened, AccessFs::ReadDir.into())?;
        // A link needs no rule. What it leads to has its own, or has none.
        let entries = path.read_dir().into_iter().flatten().flatten();
        let entries = entries.filter(|it| it.file_type().is_ok_and(|kind| !kind.is_symlink())).map(|it| it.path());
        entries.filter(|it| !below.contains(&it.as_path())).try_for_each(|it| self.grant(&it, rights, &below))
    }

    fn add(&mut self, opened: OwnedFd, rights: BitFlags<AccessFs>) -> io::Result<()> {
        (&mut self.ruleset).add_rule(PathBeneath::new(opened, rights)).map(drop).map_err(io::Error::other)
    }
}
