//! One call to one extension: all that it can reach while it runs.

use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value};

use crate::clock::Clock;
use crate::extension::Added;
use crate::host::Shared;
use crate::reach::ReachError;
use crate::report::Withheld;
use crate::state::State;
use crate::text::{self, Size};
use crate::workspace::Landmarks;
use crate::{Grant, Place, Scope, lock};

/// More than this many would bury the agent's own output.
const MAX_MESSAGES: usize = 4;
const MAX_REFUSALS: usize = 8;
const MAX_RULE: usize = 200;

/// One call to one extension: where it is, and its settings, state and log.
#[derive(Clone)]
pub struct Call(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    pub host: Arc<Shared>,
    pub place: Arc<Place>,
    pub extension: Arc<Added>,
    pub manner: Manner,
    pub clock: Clock,
    pub notes: Mutex<Notes>,
    pub state_operations: AtomicUsize,
    /// How often it has waited for something outside, and how many bytes it has written to files.
    pub waits: AtomicUsize,
    pub written: AtomicUsize,
    pub withheld: Mutex<Option<Withheld>>,
}

/// How a call differs from one at an ordinary gate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Manner {
    /// A tool or command, with more time.
    pub long: bool,
    /// It must have no effects.
    pub read_only: bool,
}

/// What an extension logged and showed.
#[derive(Default)]
pub(crate) struct Notes {
    log: Vec<u8>,
    messages: Vec<String>,
    refusals: Vec<String>,
    for_model: String,
    rule: Option<String>,
    used: usize,
}

impl Call {
    /// Where the call is.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// The workspace root, as this extension has it. Grants that reach files were given for the folder in which the
    /// agent starts, so with one of those it is that folder, unless the extension also has [`Grant::Repository`].
    pub fn workspace(&self) -> &Path {
        let (layout, extension) = (self.place().workspace.layout(&self.0.host.landmarks), self.extension());
        if extension.permits.reaches_files() && !extension.has(&Grant::Repository) {
            &layout.folder
        } else {
            &layout.root
        }
    }

    pub(crate) fn landmarks(&self) -> &Landmarks {
        self.place().workspace.landmarks(&self.0.host.landmarks)
    }

    /// The extension's settings, with the user's values over the defaults.
    pub fn settings(&self) -> &Map<String, Value> {
        &self.0.extension.settings.values
    }

    /// The extension's state in one scope.
    pub fn state(&self, scope: Scope) -> State<'_> {
        State { call: self, scope }
    }

    /// Adds a line to the call's log.
    pub fn log(&self, line: &str) {
        self.print(line.as_bytes());
        self.print(b"\n");
    }

    /// Shows the user, and not the model, a message.
    pub fn show(&self, message: &str) {
        let mut notes = lock(&self.0.notes);
        let room = self.take_room(&mut notes, message.len());
        if room > 0 && notes.messages.len() < MAX_MESSAGES {
            notes.messages.push(text::reason(&message[..message.floor_char_boundary(room)]));
        }
    }

    /// Tells the model why a call's input was changed. It counts only in a rewriter that does change it.
    pub fn note(&self, text: &str) {
        let mut notes = lock(&self.0.notes);
        let room = self.0.extension.limits.log.saturating_sub(notes.for_model.len() + 1);
        notes.for_model.extend([&text[..text.floor_char_boundary(room)], "\n"].into_iter().filter(|_| room > 0));
    }

    /// Names the rule behind this call's answer. The last name counts.
    pub fn cite(&self, rule: &str) {
        lock(&self.0.notes).rule = (!rule.is_empty()).then(|| text::one_line(&text::cut_middle(rule, MAX_RULE)));
    }

    pub(crate) fn take_rule(&self) -> Option<String> {
        lock(&self.0.notes).rule.take()
    }

    pub(crate) fn take_note(&self) -> String {
        std::mem::take(&mut lock(&self.0.notes).for_model)
    }

    /// Fails unless the extension has this grant.
    pub(crate) fn require(&self, grant: &Grant) -> Result<(), ReachError> {
        self.extension().has(grant).then_some(()).ok_or_else(|| ReachError::lacks(grant))
    }

    /// Shows the user a message of the host's, which no limit of the extension's can drop.
    pub(crate) fn show_for_host(&self, message: String) {
        lock(&self.0.notes).messages.push(message);
    }

    /// Notes what an import refused. A guest that has filled its log cannot hide that.
    pub(crate) fn note_refusal(&self, cause: &str) {
        let cause = text::plain(&text::cut_middle(cause, 400)).into_owned();
        self.log(&format!("refused: {cause}"));
        let refusals = &mut lock(&self.0.notes).refusals;
        if refusals.len() < MAX_REFUSALS && !refusals.contains(&cause) {
            refusals.push(cause);
        }
    }

    pub(crate) fn print(&self, bytes: &[u8]) {
        let mut notes = lock(&self.0.notes);
        let room = self.take_room(&mut notes, bytes.len());
        notes.log.extend_from_slice(&bytes[..room]);
    }

    /// Counts `size` bytes against the limit, and returns how many of them fit.
    fn take_room(&self, notes: &mut Notes, size: usize) -> usize {
        let room = self.0.extension.limits.log.saturating_sub(notes.used).min(size);
        notes.used = notes.used.saturating_add(size);
        room
    }

    /// The log, the messages and the refusals, fit for a terminal.
    pub(crate) fn take_notes(&self) -> (String, Vec<String>, Vec<String>) {
        let notes = std::mem::take(&mut *lock(&self.0.notes));
        let mut log = text::plain(&String::from_utf8_lossy(&notes.log)).into_owned();
        let limit = self.0.extension.limits.log;
        // A replaced character may be longer than the one that was printed.
        if notes.used.max(log.len()) > limit {
            log.truncate(log.floor_char_boundary(limit));
            log += &format!("\n[output past {} was dropped]\n", Size(limit));
        }
        (log, notes.messages, notes.refusals)
    }

    pub(crate) fn extension(&self) -> &Added {
        &self.0.extension
    }
}
