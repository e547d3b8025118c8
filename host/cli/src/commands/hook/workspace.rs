//! Where an event happens.

use std::path::{Path, PathBuf};

use hookwell_agents::{EventKind, HookEvent, Opening};
use hookwell_host::Place;

use crate::dirs::Dirs;
use crate::threads;

fn named(event: &HookEvent) -> Option<PathBuf> {
    event.agent.workspace_variable().and_then(std::env::var_os).filter(|value| !value.is_empty()).map(Into::into)
}

/// The event's place, as far as the event tells.
pub(super) fn place(event: &HookEvent) -> Place {
    starting_in(&named(event).or(event.cwd.clone()).unwrap_or_else(|| ".".into()), event)
}

/// The same for a thread that is known to have started in this folder.
pub(super) fn starting_in(folder: &Path, event: &HookEvent) -> Place {
    event.cwd.iter().filter(|cwd| cwd.is_absolute()).fold(Place::new(folder), Place::now_in)
}

/// The folder whose project counts, if that is not the event's own.
pub(super) fn project(dirs: &Dirs, event: &HookEvent, place: &Place) -> Option<PathBuf> {
    // Where no variable names the project, `cwd` follows the model's calls, and must not lead it away from the project's guards.
    let id = event.thread_id.as_ref().filter(|_| named(event).is_none() && dirs.projects().exists());
    id.and_then(|id| threads::read(dirs, event.agent, id).ok().flatten()).map(|mut record| {
        if let EventKind::SessionStart(Opening::Resume) = event.kind {
            record.resumed_in = Some(place.workspace().into());
        }
        record.project(dirs).to_owned()
    })
}
