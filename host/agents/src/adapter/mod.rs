//! What an adapter is, and what adapters are made of. Nothing here knows which agents there are.

pub(crate) mod answer;
pub(crate) mod claude_style;
pub(crate) mod folders;
pub(crate) mod guess;
pub(crate) mod health;
pub(crate) mod mentions;
pub(crate) mod patch;
pub(crate) mod rules;
pub(crate) mod said;
pub(crate) mod spec;
pub(crate) mod tools;
pub(crate) mod transcripts;
pub(crate) mod wiring;

use std::path::{Path, PathBuf};

use hookwell_executor::Shell;
use hookwell_host::{Capabilities, EventType, Response};
use serde_json::Value;

use self::answer::{Answer, Decoded};
use self::folders::Folders;
use self::health::{Ailment, Probe, Skip, Stage};
use self::spec::Spec;
use self::wiring::{SettingsFile, Wiring};
use crate::json::Fields;

/// One agent. Only the first four functions are needed.
pub(crate) trait Adapter: Sync {
    fn spec(&self) -> &'static Spec;

    /// Reads an event of a type in the spec. An error quotes nothing from the event.
    fn decode(&self, event_type: EventType, fields: Fields<'_>) -> Result<Decoded, String>;

    /// Writes a response that already fits its capabilities.
    fn encode(&self, response: &Response, answer: &mut Answer<'_>);

    /// The files that `setup` edits, the one with the hooks first.
    fn settings(&self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile>;

    /// Whether an event that came through another agent's hook is its own.
    fn detect(&self, _fields: &Fields<'_>) -> bool {
        false
    }

    /// The event's name, as the spec has it.
    fn event_name(&self, fields: &Fields<'_>) -> Option<String> {
        fields.text("hook_event_name")
    }

    /// For an agent whose environment tells more than the spec.
    fn capabilities(&self) -> Capabilities {
        self.spec().capabilities
    }

    /// The other files and folders that can switch hooks off, such as an administrator's.
    fn switch_files(&self, _folders: &Folders) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What keeps it from calling the hooks in `file` when it starts in `folder`, besides the hooks' own entries.
    fn obstacles(&self, _folders: &Folders, _file: &Path, _folder: &Path) -> Vec<Ailment> {
        Vec::new()
    }

    /// Why it skips the handler at this event, group and index of a file, if it does.
    fn skips(&self, _folders: &Folders, _file: &Path, _at: (&str, usize, usize), _handler: &Value) -> Option<Skip> {
        None
    }

    /// A headless run that can reach no provider, or why there can be none.
    fn probe(&self, _folders: &Folders, _stage: &Stage<'_>) -> Result<Probe, String> {
        Err("Hookwell cannot start it for a test".into())
    }

    /// The shell that runs its hooks, a line that starts that shell as it does, and the files that the shell reads.
    fn shell_start(&self) -> (Shell, &'static str, &'static str) {
        (Shell::sh(), ":", "the file that `BASH_ENV` or `ENV` names")
    }
}
