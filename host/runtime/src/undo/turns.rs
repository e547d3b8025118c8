//! Which files some turns have changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hookwell_host::Site;

use super::fault::Result;
use super::journal::{self, Kind, Record};
use super::{Undo, os};

impl Undo {
    /// The files that the calls of these turns of the site's thread changed. One that came and went is left out.
    pub(super) async fn changed_in(&self, site: &Site, turns: &[String]) -> Result<Vec<PathBuf>> {
        let record = |turn: &String| {
            let mut record = Record::new(site, Kind::Call);
            record.turn = Some(turn.clone());
            record
        };
        let (store, records): (_, Vec<_>) = (self.store(), turns.iter().map(record).collect());
        // A turn that only read has no snapshot.
        let Some(file) = records.iter().map(|it| it.file(&store)).find(|file| file.exists()) else {
            return Ok(Vec::new());
        };
        let first = journal::read(&file)?.into_iter().next().map(|it| it.id);
        let (history, keys): (_, Vec<_>) = (
            self.clone().history(site.clone(), first.as_deref(), 1).await?,
            records.iter().map(Record::turn_key).collect(),
        );
        let mut was_there = BTreeMap::new();
        for change in history.changes.iter().filter(|it| it.word() != "index" && !it.is_folder()) {
            if change.by.is_some_and(|by| keys.contains(&history.records[by].turn_key())) {
                was_there.entry(change.path.clone()).or_insert(change.word() != "created");
            }
        }
        Ok(was_there
            .into_iter()
            .filter(|(path, was_there)| *was_there || os::look(path).is_some())
            .map(|it| it.0)
            .collect())
    }
}
