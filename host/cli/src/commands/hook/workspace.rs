//! Where an event happens.

use std::path::PathBuf;

use hookwell_agents::{EventKind, HookEvent, Opening};
use hookwell_host::Place;

use crate::dirs::Dirs;
use crate::threads;

/// The event's place, and the folder whose project counts if that is another.
pub(super) fn of(dirs: &Dirs, event: &HookEvent) -> (Place, Option<PathBuf>) {
    let variable = event.agent.workspace_variable().and_then(std::env::var_os).filter(|value| !value.is_empty());
    let place = Place::new(variable.clone().map(Into::into).or(event.cwd.clone()).unwrap_or_else(|| ".".into()));
    // Where no variable names the project, `cwd` follows the model's calls, and must not lead it away from the project's guards.
    let id = event.thread_id.as_ref().filter(|_| variable.is_none() && dirs.projects().exists());
    let first = id.and_then(|id| threads::read(dirs, event.agent, id).ok().flatten()).map(|mut record| {
        if let EventKind::SessionStart(Opening::Resume) = event.kind {
            record.resumed_in = Some(place.workspace().into());
        }
        record.project(dirs).to_owned()
    });
    (place, first)
}
