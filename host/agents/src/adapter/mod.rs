//! What an adapter is, and what adapters are made of. Nothing here knows which agents there are.

mod answer;
pub(crate) mod claude_style;
mod folders;
pub(crate) mod guess;
mod health;
pub(crate) mod mentions;
pub(crate) mod patch;
pub(crate) mod plugin;
mod rules;
mod said;
mod spec;
mod tools;
mod transcripts;
mod wiring;

use hookwell_host::{Capabilities, EventType, Response};

pub use self::answer::*;
pub use self::folders::*;
pub use self::health::*;
pub(crate) use self::rules::*;
pub(crate) use self::said::*;
pub use self::spec::*;
pub use self::tools::*;
pub use self::transcripts::*;
pub use self::wiring::*;
use crate::json::Fields;

/// One agent. Only the first four functions are needed.
pub(crate) trait Adapter: Checkup + Sync {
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
}
