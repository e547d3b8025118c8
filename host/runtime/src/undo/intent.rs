//! What a call says that it will do to files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use hookwell_host::{Access, Site, ToolCall, ToolKind};
use hookwell_paths::{repository, resolve};
use hookwell_shell::discards::{self, Discard};
use hookwell_shell::uses::{self, Use};
use hookwell_shell::word::{self, DEEP, NAME};
use hookwell_shell::{Command, Options, Start, path, reads};

use super::output;

/// A line with more words than this is a script, and has the snapshot that any script has.
const MAX_WORDS: usize = 5_000;
const MAX_FOLDERS: usize = 16;

/// What happens to a path, from the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    /// It is edited. A folder is not.
    Edit,
    /// It is moved, or is changed in ways that seldom lose anything.
    Stir,
    /// Some of the files in a folder are deleted.
    Thin,
    /// All that it holds is gone.
    Destroy,
}

/// The git commands of a line that discard work, as tests for an absolute path.
pub(super) struct Sweep {
    pub root: PathBuf,
    folder: String,
    discard: Discard,
}

#[derive(Default)]
pub(super) struct Intent {
    /// With links resolved as the call would.
    pub named: BTreeMap<PathBuf, Harm>,
    pub sweeps: Vec<Sweep>,
    /// Where its commands run.
    pub folders: BTreeSet<PathBuf>,
    /// It can change nothing but what it names.
    pub is_exact: bool,
    /// It changes modes, which git may not notice.
    pub changes_modes: bool,
    /// How many more stashes it makes than it applies.
    pub stashes: i8,
}

impl Sweep {
    pub(super) fn takes(&self) -> discards::Takes {
        self.discard.takes
    }

    pub(super) fn names(&self, file: &Path) -> bool {
        file.starts_with(&self.root)
            && self.discard.names(&self.folder, &self.root.to_string_lossy(), &file.to_string_lossy())
    }
}

impl Intent {
    /// `None` if the call is known to only read.
    pub(super) fn of(site: &Site, call: &ToolCall, end: Instant) -> Option<Self> {
        let cwd = call.cwd.as_deref().unwrap_or(site.place().workspace());
        let mut intent = Self { is_exact: call.kind == ToolKind::Write && !call.files.is_empty(), ..Self::default() };
        for file in &call.files {
            match file.access {
                Access::Read => {}
                Access::Delete => intent.name(hookwell_paths::resolve_parent(&file.named_path), Harm::Destroy),
                _ if file.text.is_some() && file.old_text.is_none() => intent.name_for(&file.path, Use::Overwrite),
                _ => intent.name(file.path.clone(), Harm::Edit),
            }
        }
        match &call.command {
            Some(line) => {
                let writes = intent.read_line(site, &hookwell_shell::source(&call.name, line), cwd, end);
                (writes || !intent.named.is_empty()).then_some(intent)
            }
            None => {
                intent.folders.insert(cwd.into());
                Some(intent)
            }
        }
    }

    fn name(&mut self, path: PathBuf, harm: Harm) {
        let known = self.named.entry(path).or_insert(harm);
        *known = harm.max(*known);
    }

    /// Tells whether the line may change a file.
    fn read_line(&mut self, site: &Site, source: &str, cwd: &Path, end: Instant) -> bool {
        let (cwd, workspace) = (cwd.to_string_lossy(), site.root().to_string_lossy());
        let (home, temp) = (site.home().and_then(Path::to_str), site.temp().first().and_then(|it| it.to_str()));
        let (mut words, mut writes, mut copies) = (BTreeMap::new(), false, Vec::new());
        let start = Start { cwd: &cwd, workspace: &workspace, home, temp, variables: &[] };
        let summary = hookwell_shell::walk(source, &start, &mut |command| {
            if reads::changes_no_file(command) {
                return;
            }
            writes = true;
            self.changes_modes |= command.program() == "chmod";
            // If a `cd` fails, the command runs in the folder before.
            let is_sure = command.fallback_cwds.is_empty() || Path::new(command.cwd).is_dir();
            let fallbacks = command.fallback_cwds.iter().filter(|_| !is_sure);
            for cwd in [command.cwd].iter().chain(fallbacks).filter(|_| !command.is_wrapper) {
                self.read_git(site, command, cwd);
                self.runs_in(cwd);
                let mut last = String::new();
                uses::each(command, &mut |file, how| {
                    let source = std::mem::replace(&mut last, path::join(cwd, file));
                    if matches!(how, Use::CopyInto | Use::Replace) && copies.len() < MAX_FOLDERS {
                        copies.push((source, last.clone()));
                    }
                    if how != Use::Read && !file.is_empty() && words.len() < MAX_WORDS {
                        words.entry(last.clone()).or_insert_with(Vec::new).push(how);
                    }
                });
            }
        });
        for (word, uses) in words.iter().filter(|(word, _)| word.len() < path::MAX_LENGTH && word.starts_with('/')) {
            // `find` picks some files by their age or size.
            let is_deleted = uses.iter().any(|how| matches!(how, Use::Delete | Use::DeleteAll));
            let searched = word.strip_suffix(&format!("/{DEEP}/{NAME}")).filter(|_| is_deleted);
            for found in expand(searched.unwrap_or(word), end) {
                match searched.map(|_| resolve(&found)) {
                    Some(folder) if folder == site.root() || site.is_too_wide(&folder) => self.name(folder, Harm::Stir),
                    Some(folder) => self.name(folder, Harm::Thin),
                    None => uses.iter().for_each(|how| self.name_for(&found, *how)),
                }
            }
        }
        for (source, target) in
            copies.iter().filter(|(source, target)| word::is_known(source) && word::is_known(target))
        {
            self.name_overwritten(source.as_ref(), target.as_ref(), end);
        }
        writes || summary.problem.is_some()
    }

    /// The files of a folder that those of another are copied over.
    fn name_overwritten(&mut self, source: &Path, target: &Path, end: Instant) {
        let entries = target.is_dir().then(|| source.read_dir()).into_iter().flatten().flatten().flatten();
        for entry in entries.take_while(|_| Instant::now() < end) {
            let path = target.join(entry.file_name());
            if entry.file_type().is_ok_and(|it| it.is_dir()) {
                self.name_overwritten(&entry.path(), &path, end);
            } else if self.named.len() < MAX_WORDS && path.symlink_metadata().is_ok() {
                self.name_for(&path, Use::Overwrite);
            }
        }
    }

    fn runs_in(&mut self, folder: &str) {
        if word::is_known(folder) && self.folders.len() < MAX_FOLDERS && !self.folders.contains(Path::new(folder)) {
            self.folders.insert(resolve(folder.as_ref()));
        }
    }

    fn name_for(&mut self, path: &Path, how: Use) {
        let (follows, harm) = match how {
            Use::Read => return,
            Use::Alter | Use::Edit | Use::CopyInto => (true, Harm::Edit),
            Use::Overwrite | Use::Replace if path.is_dir() => (false, Harm::Edit),
            Use::Overwrite | Use::Replace => (true, Harm::Destroy),
            Use::Move => (false, Harm::Stir),
            Use::Delete if hookwell_paths::resolve_parent(path).symlink_metadata().is_ok_and(|it| it.is_dir()) => {
                (false, Harm::Edit)
            }
            Use::Delete | Use::DeleteAll => (false, Harm::Destroy),
        };
        // `mv` and `sed -i` replace a link itself.
        self.name(hookwell_paths::resolve_parent(path), if follows { Harm::Edit } else { harm });
        if follows {
            self.name(resolve(path), harm);
        }
    }

    fn read_git(&mut self, site: &Site, command: &Command, cwd: &str) {
        let Some((global, subcommand, args)) = discards::git(command) else { return };
        let folder = path::join(cwd, &discards::folder(&global));
        self.runs_in(&folder);
        match (subcommand, &Options::parse(args, "-m|--message=").operands[..]) {
            ("stash", [] | ["push" | "save", ..]) => self.stashes = self.stashes.saturating_add(1),
            ("stash", ["pop" | "apply" | "branch", ..]) => self.stashes = self.stashes.saturating_sub(1),
            // Its ignored files go too, and it is no worktree without its part of `.git`.
            ("worktree", ["remove", name]) => {
                let by_path = resolve(path::join(&folder, name).as_ref());
                let roots = [&by_path].into_iter().chain(site.roots().iter().filter(|it| it.ends_with(name)));
                if let Some(root) = roots.into_iter().find(|it| it.join(".git").is_file()) {
                    repository::own_folder(root).into_iter().for_each(|own| self.name(own, Harm::Stir));
                    self.name(root.clone(), Harm::Destroy);
                    self.folders.insert(root.clone());
                }
            }
            _ => {}
        }
        let Some(discard) = discards::of(command) else { return };
        let Some(folder) = discard.folder.as_ref().map(|it| path::join(cwd, it)).filter(|it| word::is_known(it)) else {
            return;
        };
        let folder = resolve(folder.as_ref());
        let Some(root) = site.repository(&folder).filter(|_| folder.exists() && self.sweeps.len() < MAX_FOLDERS) else {
            return;
        };
        // A name that is a file is taken for one, which at worst saves more than is needed.
        let is_commit =
            discard.name.as_ref().is_some_and(|it| word::is_known(it) && folder.join(it).symlink_metadata().is_err());
        let discard = if is_commit { discard.if_commit() } else { Some(discard) };
        self.sweeps.extend(discard.map(|discard| Sweep {
            root: root.into(),
            folder: folder.to_string_lossy().into(),
            discard,
        }));
        self.folders.insert(folder);
    }
}

/// The paths that a word's globs match, or that `find` finds. There are none if a part of it is not known.
fn expand(word: &str, end: Instant) -> Vec<PathBuf> {
    const MAX_LOOKS: usize = 100_000;
    if word.contains(|c| word::is_mark(c) && !word::is_glob(c) && c != DEEP) {
        return Vec::new();
    }
    let (known, rest) = path::split_known(word);
    let (mut found, mut looks, mut is_search) = (vec![PathBuf::from(known)], 0, false);
    let mut list = |folder: &Path| {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let entries: Vec<_> =
            entries.take(if Instant::now() < end { MAX_LOOKS.saturating_sub(looks) } else { 0 }).collect();
        looks += entries.len();
        entries
    };
    for part in path::parts(rest) {
        if part.contains(DEEP) {
            let mut next = 0;
            while let Some(folder) = found.get(next) {
                let inside = list(folder).into_iter().filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
                found.extend(inside.map(|it| it.path()).filter(|it| !it.ends_with(".git") && !output::is_sure(it)));
                next += 1;
            }
            is_search = true;
        } else if word::is_known(part) {
            found = found.into_iter().map(|it| it.join(part)).filter(|it| it.symlink_metadata().is_ok()).collect();
        } else {
            let matches = if is_search { word::matches_hidden } else { word::matches };
            let entries: Vec<_> = found.iter().flat_map(|folder| list(folder)).collect();
            found = entries
                .iter()
                .filter(|it| matches(part, &it.file_name().to_string_lossy()))
                .map(|it| it.path())
                .collect();
        }
    }
    found
}
