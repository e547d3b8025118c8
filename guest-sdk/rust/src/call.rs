//! Where the current call takes place.

use crate::__bindings::imports::call as wit;
use crate::{Error, Item, Mode, Result};

/// The answer of [`place`]. Paths are absolute, with links resolved. An id is
/// missing where the call is outside such a scope.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Place {
    /// This extension's name.
    pub extension: String,
    /// The agent's name in `hookwell setup`, or the name that an embedder chose.
    pub agent: String,
    /// The model's id, if known.
    pub model: Option<String>,
    /// How freely the agent may act, if known.
    pub mode: Option<Mode>,
    /// One run of the agent.
    pub session_id: Option<String>,
    /// One conversation.
    pub thread_id: Option<String>,
    /// One prompt and its answer.
    pub turn_id: Option<String>,
    /// The subagent that acts, if it is not the main agent.
    pub subagent_id: Option<String>,
    /// The workspace root.
    pub workspace: String,
    /// The user's home folder, if known.
    pub home: Option<String>,
    /// The folders for temporary files.
    pub temp: Vec<String>,
    /// The files and folders that keep Hookwell in force: its own, and the agents' hook settings.
    pub protected: Vec<String>,
}

/// Where the current call takes place.
pub fn place() -> Place {
    let place = wit::current();
    Place {
        extension: place.extension,
        agent: place.agent,
        model: place.model,
        mode: place.mode.map(Mode::from),
        session_id: place.session_id,
        thread_id: place.thread_id,
        turn_id: place.turn_id,
        subagent_id: place.subagent_id,
        workspace: place.workspace,
        home: place.home,
        temp: place.temp,
        protected: place.protected,
    }
}

/// Makes a path absolute, from the workspace root, and resolves `.`, `..` and
/// links. A part that does not exist is kept as it is.
pub fn resolve_path(path: &str) -> Result<String> {
    wit::resolve_path(path).map_err(Error::from_wit)
}

/// Every folder that counts as the workspace: each worktree's root, and the folder in which the agent started.
pub fn workspace_folders() -> Vec<String> {
    wit::workspace_folders()
}

/// Whether a path is on the host's list of credentials. No link in it is followed.
pub fn is_credential(path: &str) -> bool {
    wit::is_credential(path)
}

/// What the host knows of one agent, or of all, as words separated by spaces. The contract lists the keys.
pub fn agent_fact(agent: Option<&str>, key: &str) -> String {
    wit::agent_fact(agent, key)
}

/// Shows the user, and not the model, a message.
pub fn show(message: &str) {
    wit::show(message);
}

/// Tells the model why a call's input was changed. It counts only in a rewriter that does change it.
pub fn note(text: &str) {
    wit::note(text);
}

/// Names the rule behind this call's answer, for the log and for the user. The last name counts.
pub fn cite(rule: &str) {
    wit::cite(rule);
}

/// The thread's latest messages, the oldest first: the user's with `see:prompts`, and the model's with `see:messages`.
pub fn recent_messages(count: u32) -> Result<Vec<Item>> {
    Ok(wit::recent_messages(count).map_err(Error::from_wit)?.into_iter().map(Item::from_wit).collect())
}

/// The answer of [`local_time`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DateTime {
    /// Such as 2027.
    pub year: i32,
    /// From 1.
    pub month: u8,
    /// From 1.
    pub day: u8,
    /// From 0 to 23.
    pub hour: u8,
    /// From 0.
    pub minute: u8,
    /// From 0.
    pub second: u8,
    /// 1 for Monday, up to 7 for Sunday.
    pub weekday: u8,
    /// The seconds by which it is ahead of UTC.
    pub utc_offset: i32,
}

/// The time in the user's time zone.
pub fn local_time() -> DateTime {
    let wit::DateTime { year, month, day, hour, minute, second, weekday, utc_offset, .. } = wit::local_time();
    DateTime { year, month, day, hour, minute, second, weekday, utc_offset }
}
