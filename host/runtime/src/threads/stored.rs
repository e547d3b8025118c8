//! A thread's file. It has types of its own, so that no change to the library's can make a stored one unreadable.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;

use hookwell_agents::TranscriptCursor;
use hookwell_host::{ConfigSnapshot, Json, Mode, OpenCall, Source, ThreadConfig, ThreadState, Tokens, ToolKind};
use serde::{Deserialize, Serialize};

const MAX_SHOWN: usize = 64;

/// What the runtime knows of a thread, beside its state.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub agent: String,
    /// `None` for an event that names no thread. Such a record is not kept.
    pub id: Option<String>,
    pub workspace: PathBuf,
    /// Where the user last resumed it.
    pub(crate) resumed_in: Option<PathBuf>,
    pub(crate) transcript: TranscriptCursor,
    /// The problems that the user was told of in this session.
    pub(crate) shown: BTreeSet<String>,
    /// Notices that the agent could not show beside an answer, and shows when the turn ends.
    #[serde(default)]
    pub(crate) unshown: Vec<String>,
    /// The total of the last usage that no transcript told of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tokens: Option<[u64; 4]>,
}

impl About {
    pub(crate) fn tokens(&self) -> Tokens {
        let [input, cached_input, output, reasoning] = self.tokens.unwrap_or_default();
        Tokens::new(input, cached_input, output, reasoning)
    }

    pub(crate) fn set_tokens(&mut self, total: Tokens) {
        self.tokens = Some([total.input, total.cached_input, total.output, total.reasoning]);
    }

    /// Whether the user has yet to be told of this problem.
    pub(crate) fn first_sight(&mut self, problem: &str) -> bool {
        self.shown.len() < MAX_SHOWN && self.shown.insert(problem.into())
    }

    pub(crate) fn show_later(&mut self, notices: &[String]) {
        self.unshown.retain(|known| !notices.contains(known));
        self.unshown.extend_from_slice(notices);
        self.unshown.drain(..self.unshown.len().saturating_sub(MAX_SHOWN));
    }
}

/// Declares the fields that [`ThreadState`] has under the same names, and copies them both ways.
macro_rules! stored {
    ($($(#[$attribute:meta])* $field:ident: $type:ty,)*) => {
        #[derive(PartialEq, Serialize, Deserialize)]
        pub(super) struct Stored {
            #[serde(flatten)]
            about: About,
            config: Config,
            told: Told,
            calls: Calls,
            $($(#[$attribute])* $field: $type,)*
        }

        impl Stored {
            pub(super) fn new(about: &About, state: &ThreadState) -> Self {
                let told = Told { config: (&state.told.config).into(), settings: state.told.settings.clone() };
                let calls = Calls { open: state.open_calls.iter().map(Into::into).collect(), finished: state.finished_calls.clone() };
                Self { about: about.clone(), config: (&state.config).into(), told, calls, $($field: state.$field.clone(),)* }
            }

            pub(super) fn open(&self) -> (About, ThreadState) {
                let told = ConfigSnapshot { config: (&self.told.config).into(), settings: self.told.settings.clone() };
                let (open_calls, finished_calls) = (self.calls.open.iter().map(Into::into).collect(), self.calls.finished.clone());
                let state = ThreadState { config: (&self.config).into(), told, open_calls, finished_calls, ..ThreadState::default() };
                (self.about.clone(), ThreadState { $($field: self.$field.clone(),)* ..state })
            }
        }
    };
}

stored! {
    session: Option<String>,
    had_session: bool,
    turn: Option<String>,
    agent_turns: VecDeque<String>,
    idle_turns: u32,
    subagent_blocks: BTreeMap<String, u32>,
    interrupted: bool,
    continuation: Option<(usize, String)>,
    #[serde(default)] stops_without_call: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")] notes: Vec<(String, String)>,
    #[serde(default)] unchecked: hookwell_host::Unchecked,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Config {
    model: Option<String>,
    mode: Option<Mode>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Told {
    config: Config,
    settings: BTreeMap<String, Json>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Calls {
    open: Vec<Call>,
    finished: VecDeque<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Call {
    run: Run,
    input: String,
    guard_asked: bool,
    /// A guard asked about it, and it has not started.
    #[serde(default)]
    waits: bool,
    subagent: Option<String>,
    process_group: Option<i32>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Run {
    id: String,
    name: String,
    kind: ToolKind,
    source: Source,
}

impl From<&ThreadConfig> for Config {
    fn from(config: &ThreadConfig) -> Self {
        Self { model: config.model.clone(), mode: config.mode }
    }
}

impl From<&Config> for ThreadConfig {
    fn from(stored: &Config) -> Self {
        let mut config = Self::default();
        (config.model, config.mode) = (stored.model.clone(), stored.mode);
        config
    }
}

impl From<&OpenCall> for Call {
    fn from(call: &OpenCall) -> Self {
        let OpenCall { run, input, started, guard_asked, subagent, process_group, .. } = call.clone();
        let run = Run { id: run.id, name: run.name, kind: run.kind, source: run.source };
        Self { run, input, guard_asked, waits: !started, subagent, process_group }
    }
}

impl From<&Call> for OpenCall {
    fn from(&Call { ref run, ref input, guard_asked, waits, ref subagent, process_group }: &Call) -> Self {
        let (key, input, subagent) = (run.id.clone(), input.clone(), subagent.clone());
        let mut call = Self { key, input, started: !waits, guard_asked, subagent, process_group, ..Self::default() };
        (call.run.id, call.run.name, call.run.kind, call.run.source) =
            (run.id.clone(), run.name.clone(), run.kind, run.source);
        call
    }
}
