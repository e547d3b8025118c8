//! The `shell` import.

use std::path::Path;

use hookwell_shell::{Problem, Redirect, Start, path, runs};

use super::call::{check_size, text};
use super::{Answer, Data, error};
use crate::sandbox::bindings::imported::{shell, types};
use crate::sandbox::bindings::no_extra;
use crate::{Access, Grant, paths};

impl Data {
    fn read_line<T>(&mut self, cwd: Option<String>, read: impl FnOnce(&Start) -> Result<T, Problem>) -> Answer<T> {
        self.answer(self.call.require(&Grant::SeeToolInput))?;
        let cwd = cwd.unwrap_or_default();
        let (workspace, landmarks) = (text(self.call.workspace()), self.call.landmarks());
        let cwd = check_size(&cwd).map(|()| path::normalize(&path::join(&workspace, &cwd)))?;
        let (home, temp) = (landmarks.home.as_deref().map(text), landmarks.temp.first().map(|it| text(it)));
        let start =
            Start { cwd: &cwd, workspace: &workspace, home: home.as_deref(), temp: temp.as_deref(), variables: &[] };
        read(&start).map_err(|_| error("limit", "the command is too complex to read; split it into several"))
    }
}

fn lower(run: runs::Run) -> shell::Run {
    let redirection = |it: Redirect| {
        let (kind, target) = it.into_parts();
        shell::Redirection { kind: kind.into(), target, extra: no_extra() }
    };
    let (place, mut words) = (run.place(), run.words.into_iter());
    let program = words.next().unwrap_or_default();
    shell::Run {
        program: path::name(&program).into(),
        path: program,
        args: words.collect(),
        cwd: run.cwd,
        via: run.via,
        redirections: run.redirects.into_iter().map(redirection).collect(),
        unresolved: run.unresolved,
        start: place.as_ref().and_then(|it| it.start.try_into().ok()),
        end: place.and_then(|it| it.end.try_into().ok()),
        extra: no_extra(),
    }
}

impl shell::Host for Data {
    fn runs(&mut self, command: String, cwd: Option<String>) -> Answer<Vec<shell::Run>> {
        Ok(self.read_line(cwd, |start| runs::runs(&command, start))?.into_iter().map(lower).collect())
    }

    fn files(&mut self, command: String, cwd: Option<String>) -> Answer<Vec<types::File>> {
        let mut files: Vec<types::File> = Vec::new();
        for (named, how) in self.read_line(cwd, |start| runs::files(&command, start))? {
            self.count_lookup()?;
            let access = how.access();
            let path = match Path::new(&named) {
                named if !named.is_absolute() => named.into(),
                // Deleting a link leaves its target alone.
                named if access == Access::Delete.as_str() => paths::resolve_parent(named),
                named => paths::resolve(named),
            };
            let (path, named_path, access) = (text(&path), path::normalize(&named), access.into());
            files.push(types::File { path, named_path, access, text: None, old_text: None, extra: no_extra() });
        }
        Ok(files)
    }

    fn replace(&mut self, command: String, cwd: Option<String>, changes: Vec<shell::Change>) -> Answer<String> {
        let runs = self.read_line(cwd, |start| runs::runs(&command, start))?;
        let missing = |index| error("invalid", format!("there is no run {index}, as the command has {}", runs.len()));
        let find = |change: &shell::Change| runs.get(change.run as usize).ok_or_else(|| missing(change.run));
        let changes = changes.iter().map(|it| Ok((find(it)?, &it.words[..]))).collect::<Answer<Vec<_>>>()?;
        runs::replace(&command, &changes).map_err(|(index, cause)| {
            error(
                "invalid",
                format!("cannot replace `{}`: {cause}", hookwell_shell::word::shown(&changes[index].0.words[0])),
            )
        })
    }
}
