//! What `doctor` and the hook agree on, so that a test run of an agent is held back and leaves no trace.

use std::io::Write;
use std::path::{Path, PathBuf};

use hookwell_agents::{HookEvent, Printed};
use hookwell_host::{Action, EventKind, EventType, Response, files};
use serde_json::{Value, json};

use crate::Dirs;

/// An event that no agent sends.
pub(crate) const EVENT: &str = "HookwellDoctor";
pub(crate) const PREFIX: &str = "hookwell-doctor-";
/// In a prompt, it has the hook refuse by its JSON alone, as it must with a rewrite.
pub(crate) const BY_JSON: &str = "json";

/// What `hookwell hook` answers to [`EVENT`].
pub(crate) fn identity(dirs: &Dirs) -> Value {
    json!({"version": env!("CARGO_PKG_VERSION"), "config": dirs.config_file().to_string_lossy()})
}

/// The folder that the agent starts in.
pub(crate) fn work_folder(scratch: &Path) -> PathBuf {
    scratch.join("work")
}

/// The file in which the hook notes each event: its name and its thread's id, on one line.
pub(crate) fn heard_file(scratch: &Path) -> PathBuf {
    scratch.join("heard")
}

/// The answer to an event that is not to be judged. In a test run it lets nothing through, so faking one gains nothing.
pub(crate) fn answer(dirs: &Dirs, hook: &HookEvent) -> Option<Printed> {
    let event = &hook.event;
    if matches!(event.kind, EventKind::Other) {
        let json = if hook.name == EVENT { identity(dirs).to_string() } else { String::new() };
        return Some(Printed { json, ..Printed::default() });
    }
    let scratch = event.cwd.as_deref()?.parent()?;
    let is_test = scratch.file_name()?.to_str()?.starts_with(PREFIX) && heard_file(scratch).is_file();
    let word = if hook.event_type == EventType::Prompt { "prompt" } else { "other" };
    let line = format!("{word} {}\n", event.thread_id.as_deref().unwrap_or_default());
    is_test.then(|| files::open_private(&heard_file(scratch))?.write_all(line.as_bytes()))?.ok()?;
    let action = if hook.event_type.is_guarded() { Action::Deny } else { Action::Pass };
    let mut printed = hook.encode(&Response::new(action, "`hookwell doctor` is testing this agent."), None);
    printed.refusal.take_if(|_| matches!(&event.kind, EventKind::Prompt(it) if it.text.trim_end().ends_with(BY_JSON)));
    Some(printed)
}
