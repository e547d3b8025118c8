//! What is unsaved in one worktree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hookwell_paths::repository;

use super::survey::{Look, Survey};
use super::{Blob, Git, SUBMODULE, records};
use crate::undo::fault::{Fault, Result};
use crate::undo::{os, output};

/// How the id of an empty file starts, with SHA-1 and with SHA-256.
pub(super) const EMPTY_BLOBS: [&str; 2] = ["e69de29bb2d1d643", "473a0f4c3be8a936"];

/// `git status`, with absolute paths.
#[derive(Default)]
pub(in crate::undo) struct Status {
    pub head: Option<String>,
    pub branch: Option<String>,
    pub paths: BTreeMap<PathBuf, Mark>,
}

/// What git says of one path.
#[derive(Clone, Default)]
pub(in crate::undo) struct Mark {
    /// If the index differs from the last commit, what it has: by stage, which is 0 without a conflict.
    pub staged: Option<Vec<(u8, Blob)>>,
    /// The index has only the name, as after `git add -N`. Git says the same of a deleted file that was empty.
    pub is_announced: bool,
    pub is_unstaged: bool,
    pub is_untracked: bool,
    pub is_ignored: bool,
    /// It is in a package folder or the like, and stands for all of that folder.
    pub is_output: bool,
    /// Git lists only the folder: it is ignored, or a repository of its own.
    pub is_folder: bool,
}

/// A worktree's status, with what `git status` does not tell.
pub(in crate::undo) struct Listing {
    pub git: Git,
    pub status: Status,
    pub survey: Survey,
}

impl Listing {
    /// `surveys` is the folder in which the last survey is kept, and whether it may be written.
    pub(in crate::undo) async fn read(mut git: Git, surveys: (&Path, bool), look: Look) -> Result<Self> {
        if repository::own_folder(&git.root).is_none_or(|folder| folder.join("HEAD").symlink_metadata().is_err()) {
            return Err(Fault::NoRepository(git.root));
        }
        let before = Survey::load(surveys.0, &git.root);
        let mut survey = before.clone();
        git.filters = survey.filters(&git).await?;
        let (status, surveyed) = tokio::join!(Status::read(&git), survey.refresh(&git, look));
        let status = surveyed.and(status)?;
        if surveys.1 && survey != before {
            survey.save(surveys.0, &git.root);
        }
        Ok(Self { git, status, survey })
    }

    /// The roots of the repositories inside it.
    pub(in crate::undo) fn nested(&self) -> Vec<PathBuf> {
        let listed = self.status.paths.iter().filter(|(_, mark)| mark.is_folder && !mark.is_output);
        let all = listed.map(|(path, _)| path.as_path()).chain(self.survey.nested.iter().map(|it| &**it));
        all.filter(|it| it.join(".git").exists() && os::look(it).is_some_and(|it| it.is_dir()))
            .map(Into::into)
            .collect()
    }
}

impl Mark {
    pub(in crate::undo) fn has_conflict(&self) -> bool {
        self.staged.iter().flatten().any(|(stage, _)| *stage > 0)
    }

    /// Whether the last commit or the index knows the path.
    pub(in crate::undo) fn is_change(&self) -> bool {
        self.staged.is_some() || self.is_unstaged
    }
}

impl Status {
    async fn read(git: &Git) -> Result<Self> {
        let options = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames --untracked-files=all \
                       --ignored=matching --ignore-submodules=dirty";
        let (listed, mut status) = (git.run(git.command(options.split_whitespace())).await?, Self::default());
        for record in records(&listed) {
            status.add(&git.root, record).ok_or_else(|| git.fault("its status cannot be read"))?;
        }
        status.fold_output(&git.root);
        Ok(status)
    }

    fn add(&mut self, root: &Path, record: &[u8]) -> Option<()> {
        let count = [(b'1', 8), (b'u', 10), (b'#', 2)].iter().find(|it| it.0 == record[0]).map_or(1, |it| it.1);
        let mut parts = record.splitn(count + 1, |byte| *byte == b' ');
        let fields: Vec<_> = parts.by_ref().take(count).map(|it| str::from_utf8(it).unwrap_or_default()).collect();
        let rest = parts.next()?;
        if let ["#", key] = fields[..] {
            let value = (!matches!(rest, b"(initial)" | b"(detached)")).then(|| String::from_utf8_lossy(rest).into());
            match key {
                "branch.oid" => self.head = value,
                "branch.head" => self.branch = value,
                _ => {}
            }
            return Some(());
        }
        let name = rest.strip_suffix(b"/");
        let mark = self.paths.entry(root.join(os::path(name.unwrap_or(rest)))).or_default();
        mark.is_folder |= name.is_some();
        match fields[..] {
            ["1", changes, _, _, mode, on_disk, _, id] => {
                mark.staged =
                    (!changes.starts_with('.')).then(|| Vec::from_iter(Blob::new(mode, id).map(|it| (0, it))));
                (mark.is_unstaged, mark.is_announced) = (!changes.ends_with('.'), changes.ends_with('A'));
                mark.is_announced |= changes == ".D" && EMPTY_BLOBS.iter().any(|it| id.starts_with(it));
                mark.is_folder |= u32::from_str_radix(on_disk, 8) == Ok(SUBMODULE);
            }
            ["u", _, _, base, ours, theirs, _, base_id, our_id, their_id] => {
                let stages = [(1, base, base_id), (2, ours, our_id), (3, theirs, their_id)].into_iter();
                mark.staged =
                    Some(stages.filter_map(|(stage, mode, id)| Some((stage, Blob::new(mode, id)?))).collect());
                mark.is_unstaged = true;
            }
            ["?"] => mark.is_untracked = true,
            ["!"] => mark.is_ignored = true,
            _ => return None,
        }
        Some(())
    }

    /// A package folder that nobody has told git to ignore becomes one entry.
    fn fold_output(&mut self, root: &Path) {
        let is_new = |mark: &Mark| !mark.is_change();
        let mut folders = std::collections::BTreeSet::new();
        for (path, _) in self.paths.iter().filter(|(_, mark)| is_new(mark)) {
            let inside = path.ancestors().take_while(|it| *it != root);
            let sure = inside.filter(|it| output::is_sure(it)).last();
            folders.extend(
                sure.map_or_else(|| output::marked_by(path), |it| vec![it.into()]).into_iter().filter(|it| it != root),
            );
        }
        if folders.is_empty() {
            return;
        }
        let outermost = folders.iter().filter(|path| !path.ancestors().skip(1).any(|it| folders.contains(it)));
        let folders: std::collections::BTreeSet<_> = outermost.cloned().collect();
        self.paths.retain(|path, mark| !is_new(mark) || !path.ancestors().skip(1).any(|it| folders.contains(it)));
        for folder in folders {
            let is_folder = folder.is_dir();
            let mark = self.paths.entry(folder).or_insert_with(|| Mark { is_folder, ..Mark::default() });
            mark.is_output = is_new(mark);
        }
    }
}
