//! The `facts` import.

use std::path::PathBuf;

use super::call::{check_size, text};
use super::{Answer, Data};
use crate::call::Call;
use crate::reach::{Facts, PathStatus};
use crate::sandbox::bindings::imported::facts;
use crate::sandbox::bindings::no_extra;

impl Data {
    /// What it takes to ask about a path.
    fn about(&mut self, path: &str) -> Answer<(Call, &mut dyn Facts, PathBuf)> {
        check_size(path).and_then(|()| self.count_lookup())?;
        let facts = self.facts.take().map_or_else(|| self.answer(self.call.open_facts()), Ok)?;
        let path = self.answer(self.call.path_for_facts(path));
        Ok((self.call.clone(), &mut **self.facts.insert(facts), path?))
    }
}

fn lower(it: PathStatus) -> facts::PathStatus {
    facts::PathStatus {
        path: text(&it.path),
        repository: it.repository.as_deref().map(text),
        exists: it.exists,
        is_folder: it.is_folder,
        tracked: it.tracked,
        ignored: it.ignored,
        changed: it.changed,
        staged: it.staged,
        unstaged: it.unstaged,
        conflict: it.conflict,
        clean_before_turn: it.clean_before_turn,
        extra: no_extra(),
    }
}

impl facts::Host for Data {
    async fn status(&mut self, path: String) -> Answer<facts::PathStatus> {
        let (call, facts, path) = self.about(&path)?;
        let status = call.0.clock.waiting(facts.status(&path)).await;
        self.answer(status).map(lower)
    }

    async fn is_committed(&mut self, path: String) -> Answer<bool> {
        let (call, facts, path) = self.about(&path)?;
        let is_committed = call.0.clock.waiting(facts.is_committed(&path)).await;
        self.answer(is_committed)
    }

    async fn unsaved_below(&mut self, path: String) -> Answer<Vec<facts::PathStatus>> {
        let (call, facts, path) = self.about(&path)?;
        let found = call.0.clock.waiting(facts.unsaved_below(&path)).await;
        Ok(self.answer(found)?.into_iter().map(lower).collect())
    }

    async fn names_in(&mut self, folder: String) -> Answer<Vec<String>> {
        check_size(&folder).and_then(|()| self.count_lookup())?;
        self.answer(self.call.names_in(if folder.is_empty() { "." } else { &folder }))
    }

    async fn is_branch(&mut self, name: String, folder: Option<String>) -> Answer<bool> {
        let (call, facts, folder) = self.about(&(folder.unwrap_or(".".into()) + "/"))?;
        let is_branch = call.0.clock.waiting(facts.is_branch(&name, &folder)).await;
        self.answer(is_branch)
    }

    async fn current_branch(&mut self, folder: Option<String>) -> Answer<Option<String>> {
        let (call, facts, folder) = self.about(&(folder.unwrap_or(".".into()) + "/"))?;
        let branch = call.0.clock.waiting(facts.current_branch(&folder)).await;
        self.answer(branch)
    }
}
