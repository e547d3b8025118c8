//! The `call` import.

use std::path::{Path, PathBuf};

use super::{Data, error};
use crate::paths;
use crate::sandbox::bindings::imported::{call, types};
use crate::sandbox::bindings::no_extra;
use crate::workspace::distinct;

/// Each costs system calls that no epoch interrupts.
const MAX_PATHS: u32 = 10_000;
const MAX_PATH_SIZE: usize = 4096;

pub(super) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl Data {
    /// A path from a guest, made absolute by its text alone.
    pub(super) fn absolute(&self, path: &str) -> Result<String, types::Error> {
        check_size(path).map(|()| text(&paths::tidy(&self.call.workspace().join(path))))
    }

    /// Counts a question that the host looks at the disk for.
    pub(super) fn count_lookup(&mut self) -> Result<(), types::Error> {
        if self.paths_resolved == MAX_PATHS {
            return Err(error("limit", format!("one call may resolve {MAX_PATHS} paths")));
        }
        self.paths_resolved += 1;
        Ok(())
    }
}

pub(super) fn check_size(path: &str) -> Result<(), types::Error> {
    let too_long = || error("invalid", format!("a path has at most {MAX_PATH_SIZE} bytes"));
    (path.len() <= MAX_PATH_SIZE).then_some(()).ok_or_else(too_long)
}

impl call::Host for Data {
    fn current(&mut self) -> call::Place {
        let (host, place) = (&self.call.0.host, self.call.place());
        let landmarks = self.call.landmarks();
        let texts = |paths: &[PathBuf]| paths.iter().map(|path| text(path)).collect();
        call::Place {
            extension: self.call.extension().name().into(),
            agent: host.agent.clone(),
            model: place.config.model.clone(),
            mode: place.config.mode.map(|mode| mode.as_str().into()),
            session_id: place.session_id.clone(),
            thread_id: place.thread_id.clone(),
            turn_id: place.turn_id.clone(),
            subagent_id: place.subagent_id.clone(),
            workspace: text(self.call.workspace()),
            home: landmarks.home.as_deref().map(text),
            temp: texts(&landmarks.temp),
            protected: texts(&landmarks.protected),
            extra: no_extra(),
        }
    }

    fn resolve_path(&mut self, path: String) -> Result<String, types::Error> {
        check_size(&path).and_then(|()| self.count_lookup())?;
        Ok(text(&paths::resolve(&self.call.workspace().join(path))))
    }

    fn workspace_folders(&mut self) -> Vec<String> {
        let (workspace, named) = (&self.call.place().workspace, &self.call.0.host.landmarks);
        let starts = [&workspace.start, &workspace.layout(named).folder];
        distinct(workspace.roots(named).iter().chain(starts).cloned()).iter().map(|path| text(path)).collect()
    }

    fn is_credential(&mut self, path: String) -> bool {
        let (workspace, named) = (&self.call.place().workspace, &self.call.0.host.landmarks);
        self.absolute(&path).is_ok_and(|path| workspace.is_credential(named, &path))
    }

    fn agent_fact(&mut self, agent: Option<String>, key: String) -> String {
        hookwell_footprints::fact(agent.as_deref(), &key)
    }

    fn show(&mut self, message: String) {
        self.call.show(&message);
    }

    fn note(&mut self, text: String) {
        self.call.note(&text);
    }

    fn cite(&mut self, rule: String) {
        self.call.cite(&rule);
    }

    fn recent_messages(&mut self, count: u32) -> Result<Vec<types::Item>, types::Error> {
        let messages = self.answer(self.call.recent_messages(count as usize))?;
        Ok(messages.iter().map(crate::sandbox::exports::item).collect())
    }

    fn local_time(&mut self) -> call::DateTime {
        let real = || (jiff::Timestamp::now(), jiff::tz::TimeZone::system().to_offset(jiff::Timestamp::now()));
        let (now, offset) = self.call.0.host.outside.time.unwrap_or_else(real);
        let time = offset.to_datetime(now);
        let weekday = time.weekday().to_monday_one_offset();
        let [month, day, hour, minute, second, weekday] =
            [time.month(), time.day(), time.hour(), time.minute(), time.second(), weekday].map(i8::unsigned_abs);
        let (year, utc_offset) = (time.year().into(), offset.seconds());
        call::DateTime { year, month, day, hour, minute, second, weekday, utc_offset, extra: no_extra() }
    }
}
