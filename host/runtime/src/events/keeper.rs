//! Keeps a thread's state for the pipeline during one event, and knows what the user has allowed.

use std::collections::BTreeSet;
use std::path::Path;

use hookwell_agents::HookEvent;
use hookwell_host::files::FileError;
use hookwell_host::native::async_trait;
use hookwell_host::{
    AgentEvent, Contributor, EventKind, EventType, Gates, Keeper, Objection, Opening, Place, StateChange, Step,
    ToolRequest,
};

use super::{Cancel, Errand};
use crate::allowances::{Allowance, Subject};
use crate::commands;
use crate::configured::ConfiguredHost;
use crate::threads::{self, Memory, ThreadRecord};

pub(super) struct ThreadKeeper<'a> {
    pub host: &'a ConfiguredHost,
    pub event: &'a AgentEvent,
    pub hook: Option<&'a HookEvent>,
    /// Set if the user's files are left alone.
    pub memory: Option<&'a Memory>,
    /// The thread as it was when it was last read.
    pub record: ThreadRecord,
    /// Why the record could not be saved, if so.
    pub unsaved: Option<FileError>,
    /// The prompt was a command, so holding it back is no denial.
    pub is_command: bool,
    /// What earlier answers could not show. It is set at the event's first change.
    pub unshown: Option<Vec<String>>,
    cancel: Option<&'a Cancel>,
    pub allowances: Vec<Allowance>,
    /// All gates of the event share these ones' deadline.
    first_gates: Gates,
}

/// An event's place, in a thread that started in this folder.
pub(super) fn place(folder: &Path, event: &AgentEvent) -> Place {
    event.cwd.iter().filter(|cwd| cwd.is_absolute()).fold(Place::new(folder), Place::now_in)
}

impl<'a> ThreadKeeper<'a> {
    pub(super) fn new(
        host: &'a ConfiguredHost,
        agent: &str,
        Errand { event, hook, cancel, .. }: Errand<'a>,
        place: Place,
        memory: Option<&'a Memory>,
    ) -> Self {
        let record = ThreadRecord::new(agent, event.thread_id.clone(), place.workspace().into());
        let (unsaved, is_command, unshown, allowances) = Default::default();
        let first_gates = host.gates(place);
        Self { host, event, hook, memory, record, unsaved, is_command, unshown, cancel, allowances, first_gates }
    }

    /// Changes the thread's record, so that no other change comes between.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut ThreadRecord)) -> Vec<Step> {
        match self.memory.zip(self.event.thread_id.as_ref()) {
            Some((memory, id)) => memory.edit(id, &mut self.record, change),
            None => {
                let saved = self.record.update(&self.host.dirs, change);
                self.unsaved = self.unsaved.take().or(saved.err());
                std::mem::take(&mut self.record.state.steps)
            }
        }
    }
}

/// What comes before the event itself: where a thread resumes, and what its transcript has gained.
fn arrive(record: &mut ThreadRecord, event: &AgentEvent, hook: Option<&HookEvent>, counts_tokens: bool) -> Vec<String> {
    let ThreadRecord { about, state } = record;
    match (&event.kind, &event.cwd) {
        // An embedder may use an id again, in another folder.
        (EventKind::SessionStart(opening), _)
            if let (None, Some(workspace), false) = (hook, &event.workspace, *opening == Opening::Compaction) =>
        {
            (about.workspace, about.resumed_in) = (Place::new(workspace).workspace().into(), None);
        }
        (EventKind::Usage(usage), _) => about.set_tokens(usage.total),
        (EventKind::SessionStart(Opening::Fork), _) if !state.had_session => {
            about.transcript.start_at(format!("{:.3}", jiff::Timestamp::now()));
        }
        (EventKind::SessionStart(Opening::Resume), Some(cwd)) => {
            about.resumed_in = Some(Place::new(cwd).workspace().into())
        }
        _ => {}
    }
    if let Some(HookEvent { agent, transcript: Some(path), .. }) = hook.filter(|_| counts_tokens) {
        let news = match event.subagent_id {
            Some(_) => about.transcript.advance_for_subagent(*agent, path),
            None => about.transcript.advance(*agent, path),
        };
        let news = news.inspect_err(|error| tracing::warn!(%error, "cannot read the transcript")).unwrap_or_default();
        state.learn(&news.config);
        state.usage = news.usage;
    }
    if let Some(usage) = hook.filter(|_| counts_tokens).and_then(|hook| hook.used?.after(about.tokens())) {
        about.set_tokens(usage.total);
        state.usage = Some(usage);
    }
    if event.kind.event_type() == hook.map_or(EventType::Stop, |hook| hook.agent.spec().shows_notices_at) {
        std::mem::take(&mut about.unshown)
    } else {
        Vec::new()
    }
}

#[async_trait]
impl Keeper for ThreadKeeper<'_> {
    async fn update(&mut self, change: StateChange<'_>) -> Vec<Step> {
        let counts_tokens = [Contributor::TokenUsage, Contributor::IdleTurn].iter().any(|&it| self.first_gates.has(it));
        let (event, hook, mut unshown) = (self.event, self.hook, self.unshown.take());
        let steps = self.edit(|record| {
            unshown.get_or_insert_with(|| arrive(record, event, hook, counts_tokens));
            let session = record.state.session.clone();
            change(&mut record.state);
            if record.is_open() && record.state.session != session {
                record.about.shown.clear();
            }
            let new_calls = record.state.open_calls.iter_mut().filter(|call| call.process_group.is_none());
            new_calls.for_each(|call| call.process_group = threads::process_group());
        });
        self.unshown = unshown;
        if self.record.about.workspace != self.first_gates.place().workspace() {
            self.first_gates = self.first_gates.at(place(&self.record.about.workspace, event));
        }
        self.cancel.inspect(|it| it.hold(!steps.is_empty()));
        steps
    }

    fn steps_taken(&self) {
        self.cancel.inspect(|it| it.hold(false));
    }

    fn gates(&self) -> Gates {
        let mut place = self.record.place(self.first_gates.place().clone());
        place.subagent_id.clone_from(&self.event.subagent_id);
        self.first_gates.at(place)
    }

    fn is_kept(&self) -> bool {
        self.event.thread_id.is_some() && self.unsaved.is_none()
    }

    async fn excused(&mut self) -> Vec<String> {
        if self.memory.is_none() {
            self.allowances = Subject(&self.record.about.workspace, &self.event.kind).allowances(&self.host.dirs);
            self.allowances.retain(|it| it.extension != crate::managed::NAME);
        }
        self.allowances.iter().map(|it| it.extension.clone()).collect()
    }

    /// Uses up one allowance for each extension.
    async fn spend(&mut self) -> bool {
        self.allowances.iter().map(|it| &it.extension).collect::<BTreeSet<_>>().into_iter().all(|extension| {
            let own = || self.allowances.iter().filter(|it| it.extension == *extension);
            own().any(|it| it.always) || own().any(|it| it.remove(&self.host.dirs))
        })
    }

    async fn objection(&self, request: &ToolRequest) -> Option<Objection> {
        let hook = self.hook.filter(|_| self.allowances.iter().all(|it| it.extension != super::leaks::SECRETS))?;
        super::foresight::objection(self.host, hook, self.first_gates.place(), request).await
    }

    async fn command(&mut self, prompt: &str) -> Option<String> {
        let is_ours = self.memory.is_none() && !self.hook.is_some_and(|hook| hook.is_repeat);
        let words = commands::in_prompt(prompt).filter(|_| is_ours)?;
        self.is_command = true;
        Some(match words.split_first() {
            Some((extension, words)) => commands::run(self.host, &self.gates(), extension, words).await.text,
            None => "Usage: hookwell run EXTENSION COMMAND [ARGS]".into(),
        })
    }
}
