//! A call to an extension that no event brought about: a command, or a tool through MCP.

use anyhow::Result;
use hookwell_host::{Place, Report};

use crate::decision_log::Entry;
use crate::dirs::Dirs;
use crate::embedded::{Embedded, Purpose};
use crate::threads::ThreadRecord;

pub(super) struct Errand<'a> {
    pub embedded: Embedded,
    /// `None` outside any thread.
    thread: Option<&'a ThreadRecord>,
}

impl<'a> Errand<'a> {
    pub(super) fn new(dirs: &Dirs, thread: Option<&'a ThreadRecord>) -> Result<Self> {
        let workspace = thread.map(|thread| thread.project(dirs));
        let purpose = Purpose { workspace, ..Purpose::live(thread.map(|thread| thread.agent)) };
        Ok(Self { embedded: Embedded::load(dirs, purpose)?, thread })
    }

    /// Where its thread is now, or else the current folder.
    pub(super) fn place(&self) -> Place {
        self.thread.map_or_else(|| Place::new("."), |thread| thread.place(Place::new(&thread.workspace)))
    }

    /// Logs the calls that were made, under its thread, and returns them.
    pub(super) fn log(&self, entry: Entry<'_>) -> Vec<Report> {
        let reports = self.embedded.take_reports();
        let agent = self.thread.map(|thread| thread.agent.name());
        let thread = self.thread.and_then(|thread| thread.id.as_deref());
        Entry { agent, thread, reports: &reports, ..entry }.append(&self.embedded.dirs);
        reports
    }
}
