//! The threads of a runtime that leaves the user's files alone.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use hookwell_host::files::{self, Care};
use hookwell_host::{Step, lock};

use super::{FORMAT, Stored, ThreadRecord, path, read};
use crate::Dirs;

/// Holds the threads that are in a session. With a folder, each change is written there too, and a thread that is not
/// held is looked for there. So a later runtime can go on with them, and an event that changes nothing opens no file.
pub(crate) struct Memory {
    pub folder: Option<Dirs>,
    /// Each has a lock of its own, so that no thread waits while another is written.
    open: Mutex<HashMap<String, Arc<Mutex<Option<ThreadRecord>>>>>,
}

impl Memory {
    pub(crate) fn new(folder: Option<Dirs>) -> Self {
        Self { folder, open: Mutex::default() }
    }

    pub(crate) fn read(&self, agent: &str, id: &str) -> Option<ThreadRecord> {
        let slot = lock(&self.open).get(id).cloned();
        slot.and_then(|it| lock(&it).clone()).or_else(|| self.stored(agent, id))
    }

    fn stored(&self, agent: &str, id: &str) -> Option<ThreadRecord> {
        read(self.folder.as_ref()?, agent, id).inspect_err(|error| tracing::warn!("{error}")).ok()?
    }

    /// Brings the record of the thread with this id up to date, and changes it. Returns the steps that became due.
    pub(crate) fn edit(
        &self,
        id: &str,
        record: &mut ThreadRecord,
        change: impl FnOnce(&mut ThreadRecord),
    ) -> Vec<Step> {
        let slot = lock(&self.open).entry(id.into()).or_default().clone();
        let mut held = lock(&slot);
        *held = held.take().or_else(|| self.stored(&record.about.agent, id));
        if let Some(known) = held.as_ref().filter(|known| *known != record) {
            record.clone_from(known);
        }
        change(record);
        let steps = std::mem::take(&mut record.state.steps);
        if held.as_ref() != Some(record) {
            if let Some(dirs) = &self.folder {
                let (path, stored) = (path(dirs, &record.about.agent, id), Stored::new(&record.about, &record.state));
                // This runtime goes on all the same.
                files::write_stored(&path, FORMAT, &stored, Care::Hasty).unwrap_or_else(|it| tracing::warn!("{it}"));
            }
            *held = Some(record.clone());
        }
        if !record.is_open() {
            let mut open = lock(&self.open);
            // Another event that waits for the slot may open the thread again.
            if Arc::strong_count(&slot) == 2 {
                open.remove(id);
            }
        }
        steps
    }
}
