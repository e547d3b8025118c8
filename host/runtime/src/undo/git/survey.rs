//! What `git status` does not tell of a worktree. Finding it out takes as long again, so it is kept between calls.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use hookwell_host::files::{self, Care, fingerprint};
use hookwell_paths::repository;
use serde::{Deserialize, Serialize};

use super::{Git, records, with_tab};
use crate::undo::fault::Result;
use crate::undo::os::{self, Name, Stamp};
use crate::undo::output;

const FORMAT: u32 = 1;
/// Of files with unusual modes, and of folders without a tracked file.
const MAX_NOTED: usize = 2_000;

/// When the worktree is gone through again.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::undo) enum Look {
    IfIndexChanged,
    Now,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::undo) struct Survey {
    /// The files that the config comes from, as they were. It is empty if it must be read every time.
    config: BTreeMap<Name, Option<Stamp>>,
    filters: Vec<String>,
    /// Whether the config has git change line ends.
    has_autocrlf: bool,
    has_attributes: bool,
    index: Option<Stamp>,
    /// Submodules, and the repositories in ignored folders.
    pub nested: Vec<Name>,
    /// Tracked files whose changes git was told to overlook.
    pub overlooked: Vec<Name>,
    /// Folders and tracked files with an unusual mode, and empty folders. Git keeps neither.
    pub unusual: Vec<Name>,
    /// The usual mode of a file that is no program, and of a folder.
    pub modes: (u32, u32),
    /// There was the time and the room to note each unusual mode.
    pub has_all_modes: bool,
}

/// The mode of a program, given that of other files.
pub(in crate::undo) fn executable(mode: u32) -> u32 {
    mode | (mode & 0o444) >> 2
}

impl Survey {
    fn path(folder: &Path, root: &Path) -> PathBuf {
        folder.join(fingerprint(&[root]))
    }

    pub(in crate::undo) fn load(folder: &Path, root: &Path) -> Self {
        files::read_stored(&Self::path(folder, root), FORMAT).ok().flatten().unwrap_or_default()
    }

    /// Without it, the next call is only slower.
    pub(in crate::undo) fn save(&self, folder: &Path, root: &Path) {
        let _ = files::write_stored(&Self::path(folder, root), FORMAT, self, Care::Hasty);
    }

    /// The same, to be made anew at the next snapshot.
    pub(in crate::undo) fn outdated(&self) -> Self {
        Self { index: None, ..self.clone() }
    }

    /// Whether a file that git calls unchanged may differ from its blob.
    pub(in crate::undo) fn may_convert(&self) -> bool {
        self.has_autocrlf || self.has_attributes
    }

    /// The names of the filters that the config defines.
    pub(in crate::undo) async fn filters(&mut self, git: &Git) -> Result<Vec<String>> {
        let usual = config_files(&git.root);
        if usual.iter().all(|file| self.config.contains_key(&**file))
            && self.config.iter().all(|(file, stamp)| Stamp::of(file) == *stamp)
        {
            return Ok(self.filters.clone());
        }
        let now = SystemTime::now();
        let listed = git.run(git.command(["config", "--list", "--show-origin", "--name-only", "-z"])).await?;
        let (mut sources, mut filters, mut includes) = (BTreeSet::from_iter(usual), BTreeSet::new(), false);
        for pair in records(&listed).collect::<Vec<_>>().chunks_exact(2) {
            let Some(file) = pair[0].strip_prefix(b"file:").map(|file| git.root.join(os::path(file))) else { continue };
            // What a repository includes may change with its branch, or not exist yet.
            includes |= pair[1].starts_with(b"include") && !is_the_users(&file);
            sources.insert(file);
            self.has_autocrlf |= pair[1] == b"core.autocrlf";
            let Some(key) = pair[1].strip_prefix(b"filter.") else { continue };
            // An option cannot name any other.
            let key = str::from_utf8(key).ok().filter(|key| !key.contains('='));
            let key = key.ok_or_else(|| git.fault("its config has a filter that cannot be switched off"))?;
            filters.extend(key.rsplit_once('.').map(|(name, _)| name.to_owned()));
        }
        self.config = sources.into_iter().map(|file| (Name(file.clone()), Stamp::of(&file))).collect();
        if includes || self.config.values().flatten().any(|stamp| !stamp.is_settled(now)) {
            self.config.clear();
        }
        self.filters = Vec::from_iter(filters);
        Ok(self.filters.clone())
    }

    pub(in crate::undo) async fn refresh(&mut self, git: &Git, look: Look) -> Result<()> {
        let index = repository::own_folder(&git.root).and_then(|folder| Stamp::of(&folder.join("index")));
        if look == Look::IfIndexChanged && index.is_some() && index == self.index {
            return Ok(());
        }
        let listed = git.run(git.command(["ls-files", "-z", "--stage", "-v"])).await?;
        let (mut tracked, mut nested, mut overlooked) = (Vec::new(), Vec::new(), Vec::new());
        for (fields, path) in records(&listed).filter_map(with_tab) {
            match fields[..] {
                [_, "160000", ..] => nested.push(Name(git.root.join(path))),
                ["H" | "M", ..] => tracked.push(path),
                // A sparse checkout leaves most of its files out.
                [flag, ..] if flag == "h" || git.root.join(path).symlink_metadata().is_ok() => {
                    overlooked.push(Name(git.root.join(path)));
                }
                _ => {}
            }
        }
        (self.index, self.nested, self.overlooked) = (index, nested, overlooked);
        let own = repository::common_folder(&git.root).is_some_and(|it| it.join("info/attributes").exists());
        self.has_attributes = own || tracked.iter().any(|it| it.ends_with(".gitattributes"));
        // Git's own answer must still be read, and files saved.
        let end = Instant::now() + git.end.saturating_duration_since(Instant::now()) / 3;
        self.scan(&git.root, &tracked, end);
        Ok(())
    }

    /// Finds as much as it can in the time.
    fn scan(&mut self, root: &Path, tracked: &[&Path], end: Instant) {
        let mut folders: HashSet<&Path> = HashSet::from(["".as_ref()]);
        for path in tracked {
            path.ancestors().skip(1).all(|folder| folders.insert(folder));
        }
        let is_tracked: HashSet<_> = tracked.iter().map(|path| os::bytes(path)).collect();
        let (mut files, mut known, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for folder in folders.iter().take_while(|_| Instant::now() < end) {
            for entry in root.join(folder).read_dir().into_iter().flatten().flatten() {
                let path = folder.join(entry.file_name());
                match (entry.file_type(), folders.contains(&*path)) {
                    (Ok(kind), false) if kind.is_dir() => others.push(root.join(path)),
                    (Ok(kind), true) if kind.is_dir() => known.extend(entry.metadata().map(|it| (os::mode(&it), path))),
                    (Ok(kind), _) if kind.is_file() && is_tracked.contains(os::bytes(&path)) => {
                        files.extend(entry.metadata().map(|it| (os::mode(&it), path)));
                    }
                    _ => {}
                }
            }
        }
        let plain = commonest(files.iter().map(|it| it.0).filter(|mode| mode & 0o100 == 0), 0o644);
        self.modes = (plain, commonest(known.iter().map(|it| it.0), 0o755));
        let files = files.into_iter().filter(|(mode, _)| ![plain, executable(plain)].contains(mode));
        let mut unusual = files.chain(known.into_iter().filter(|(mode, _)| *mode != self.modes.1));
        self.unusual = unusual.by_ref().take(MAX_NOTED).map(|(_, path)| Name(root.join(path))).collect();
        self.has_all_modes = unusual.next().is_none() && Instant::now() < end;

        let mut open = std::collections::VecDeque::from(others);
        for _ in (0..MAX_NOTED).take_while(|_| Instant::now() < end) {
            let Some(folder) = open.pop_front() else { break };
            if folder.ends_with(".git") || output::is_folder_of_output(&folder, Some(root)) {
                continue;
            }
            if folder.join(".git").exists() {
                self.nested.push(Name(folder));
                continue;
            }
            let entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().take(MAX_NOTED).collect();
            open.extend(entries.iter().filter(|it| it.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path()));
            let is_usual = folder.symlink_metadata().is_ok_and(|it| os::mode(&it) == self.modes.1);
            self.unusual.extend((entries.is_empty() || !is_usual).then_some(Name(folder)));
        }
        for list in [&mut self.unusual, &mut self.nested] {
            list.sort();
            list.dedup();
        }
    }
}

/// A tie goes to the default.
fn commonest(modes: impl Iterator<Item = u32>, default: u32) -> u32 {
    let mut counts = BTreeMap::from([(default, 0)]);
    modes.for_each(|mode| *counts.entry(mode).or_default() += 1);
    counts.into_iter().max_by_key(|&(mode, count)| (count, mode == default)).map_or(default, |(mode, _)| mode)
}

/// Where git looks for the user's config.
fn users_files() -> impl Iterator<Item = PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let folder = variable("XDG_CONFIG_HOME").or_else(|| Some(variable("HOME")?.join(".config")));
    let usual = [folder.map(|it| it.join("git/config")), variable("HOME").map(|it| it.join(".gitconfig"))];
    usual.into_iter().chain(["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"].map(variable)).flatten()
}

fn is_the_users(file: &Path) -> bool {
    users_files().any(|it| it == file)
}

/// The files that git's config may come from, whether or not they exist.
fn config_files(root: &Path) -> Vec<PathBuf> {
    let own = repository::own_folder(root).unwrap_or_default();
    let shared = repository::common_folder(root).unwrap_or_else(|| own.clone());
    users_files().chain([shared.join("config"), own.join("config.worktree"), own.join("commondir")]).collect()
}
