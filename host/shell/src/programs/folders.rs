//! Which folders exist, and so whether a `cd` may fail.

use super::output::mktemp;
use crate::fallback::Stage;
use crate::scope::Scope;
use crate::walker::Walker;
use crate::word::DEEP;
use crate::{Options, path};

const MAX_EXISTING: usize = 1024;

impl Walker<'_> {
    /// A `cd` or `pushd`, which may fail unless the folder is known to exist.
    pub(super) fn enter(&mut self, folder: &str, scope: &mut Scope) -> crate::Result<()> {
        let origins = || scope.fallbacks.folders.iter().map(|(origin, _)| origin).chain([&scope.cwd]);
        self.spend(origins().map(|origin| origin.len() + folder.len()).sum())?;
        let failed: Vec<_> = origins().filter(|origin| !self.can_enter(origin, folder)).cloned().collect();
        scope.change_folder(folder);
        let moved = std::mem::take(&mut scope.fallbacks.folders);
        scope.fallbacks.add(&failed, Stage::Failed);
        moved.into_iter().for_each(|(folder, stage)| scope.fallbacks.add(&[folder], stage));
        Ok(())
    }

    fn can_enter(&self, origin: &str, folder: &str) -> bool {
        let target = path::normalize(&path::join(origin, folder));
        let (start, inside) = (self.start, format!("{target}/"));
        let given = [origin, start.cwd, start.workspace].into_iter().chain(start.home).chain(start.temp);
        target.contains(DEEP)
            || given.into_iter().any(|known| path::below(known, &target).is_some())
            || self.existing.range(inside.clone()..).next().is_some_and(|known| known.starts_with(&inside))
    }

    /// Remembers the folders that a command makes or tests for.
    pub(super) fn note_folders(&mut self, program: &str, args: &[String], scope: &Scope) {
        let temp;
        let folders = match program {
            "mkdir" => Options::parse(args, "-m|--mode=").operands,
            "mktemp" => {
                temp = mktemp(args, scope);
                vec![temp.as_str()]
            }
            "install" if args.iter().any(|arg| arg == "-d") => Options::parse(args, "-m= -o= -g=").operands,
            "test" | "[" | "[[" => args.windows(2).filter(|pair| pair[0] == "-d").map(|pair| &*pair[1]).collect(),
            "git" => match Options::parse(args, "-b|-B|--branch= --depth= -c= -o=").operands[..] {
                ["clone", url] => vec![path::name(url).trim_end_matches(".git")],
                ["clone", _, folder] | ["init", folder] | ["worktree", "add", folder, ..] => vec![folder],
                _ => return,
            },
            _ => return,
        };
        for folder in folders.into_iter().take(MAX_EXISTING.saturating_sub(self.existing.len())) {
            self.existing.insert(path::normalize(&path::join(&scope.cwd, folder)) + "/");
        }
    }
}
