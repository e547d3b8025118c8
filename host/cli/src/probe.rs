//! What `doctor` and the hook agree on, so that a test run of an agent is held back and leaves no trace.

use std::io::Write;
use std::path::{Path, PathBuf};

use hookwell_agents::{Answer, Effect, HookEvent, Moment, Printed};
use serde_json::{Value, json};

use crate::dirs::Dirs;
use crate::files;

/// An event that no agent sends.
pub(crate) const EVENT: &str = "HookwellDoctor";
pub(crate) const PREFIX: &str = "hookwell-doctor-";
/// In a prompt, it has the hook refuse by its JSON alone, as it must with a rewrite.
pub(crate) const BY_JSON: &str = "json";

/// What `hookwell hook` answers to [`EVENT`].
pub(crate) fn identity(dirs: Option<&Dirs>) -> Value {
    let config = dirs.map(|dirs| dirs.config_file().to_string_lossy().into_owned());
    json!({"version": env!("CARGO_PKG_VERSION"), "config": config})
}

/// The folder that the agent starts in.
pub(crate) fn work_folder(scratch: &Path) -> PathBuf {
    scratch.join("work")
}

/// The file in which the hook notes each event: its name and its thread's id, on one line.
pub(crate) fn heard_file(scratch: &Path) -> PathBuf {
    scratch.join("heard")
}

/// The answer to an event of a test run. It lets nothing through, so faking such a run gains nothing.
pub(crate) fn answer(event: &HookEvent) -> Option<Printed> {
    let scratch = event.cwd.as_deref()?.parent()?;
    let is_test = scratch.file_name()?.to_str()?.starts_with(PREFIX) && heard_file(scratch).is_file();
    let word = if event.moment == Moment::Prompt { "prompt" } else { "other" };
    let line = format!("{word} {}\n", event.thread_id.as_deref().unwrap_or_default());
    is_test.then(|| files::open_private(&heard_file(scratch))?.write_all(line.as_bytes()))?.ok()?;
    let reason = "`hookwell doctor` is testing this agent.".into();
    let mut printed =
        Answer::new(if event.moment.is_guarded() { Effect::Deny(reason) } else { Effect::Pass }).encode(event);
    if matches!(&event.kind, hookwell_agents::EventKind::Prompt(prompt) if prompt.text.trim_end().ends_with(BY_JSON)) {
        printed.refusal = None;
    }
    Some(printed)
}
