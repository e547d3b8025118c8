//! One event's way through the gates.

use anyhow::Result;
use hookwell_agents::{EventKind, HookEvent};
use hookwell_host::hooks::Occasion;
use hookwell_host::text::labelled;
use hookwell_host::{Gates, Place};

use super::outcome::{IGNORED, Outcome};
use super::workspace;
use crate::dirs::Dirs;
use crate::embedded::{Embedded, Enforcement, Purpose};
use crate::fingerprint::fingerprint;
use crate::pause;
use crate::threads::{self, Action, Step, ThreadRecord};

pub(super) struct Visit<'a> {
    pub event: &'a HookEvent,
    pub embedded: &'a Embedded,
    /// The thread as it was when it was last read.
    pub record: ThreadRecord,
    pub outcome: Outcome,
    /// Why the record could not be saved, if so.
    pub unsaved: Option<anyhow::Error>,
    /// All gates of the event share these ones' deadline.
    first_gates: Gates,
}

pub(super) async fn visit(dirs: &Dirs, event: &HookEvent, place: Place) -> Result<Outcome> {
    let first = workspace::project(dirs, event, &place);
    let (folder, paused) = (Some(place.workspace()), pause::left(dirs));
    let purpose = Purpose {
        gate_time: event.moment.gate_time(),
        folder,
        workspace: first.as_deref().or(folder),
        event: Some(event),
        enforcement: paused.map_or(Enforcement::AsConfigured, |_| Enforcement::Paused),
        ..Purpose::live(Some(event.agent))
    };
    // The process is about to end, which frees compiled code faster than dropping it does.
    let embedded = Box::leak(Box::new(Embedded::load(dirs, purpose)?));
    let mut visit = Visit {
        event,
        embedded,
        record: ThreadRecord::new(event.agent, event.thread_id.clone(), place.workspace().into()),
        outcome: Outcome::default(),
        unsaved: None,
        first_gates: embedded.host.gates(place),
    };

    let session_started = visit.arrive().await;
    match &event.kind {
        EventKind::SessionStart(opening) => visit.session_start(*opening).await,
        EventKind::Prompt(prompt) => visit.prompt(prompt, session_started).await,
        EventKind::BeforeTool(request) => visit.before_tool(request.clone()).await,
        EventKind::Permission(request, question) => visit.permission(request.clone(), question).await,
        EventKind::AfterTool(request, ran) => visit.after_tool(request.clone(), ran).await,
        EventKind::Stop(last_message) => visit.stop(last_message.as_deref()).await,
        EventKind::Abort(reason) => {
            visit.abort(*reason).await;
            let _ = visit.hooks(Occasion::Abort(*reason)).await;
        }
        EventKind::Notice(notice) => visit.notice(notice).await,
        EventKind::SessionEnd => visit.session_end().await,
        _ => {}
    }
    if let Some(left) = paused {
        visit.tell_of_pause(&pause::notice(dirs, left));
    }
    Ok(visit.finish().await)
}

impl Visit<'_> {
    /// The gates where the thread is now.
    pub(super) fn gates(&self) -> Gates {
        self.first_gates.at(self.place())
    }

    fn place(&self) -> Place {
        let mut place = self.record.place(self.first_gates.place().clone());
        place.subagent_id.clone_from(&self.event.subagent_id);
        place
    }

    /// Changes the thread's record, and then, with no lock held, calls the gates that became due.
    pub(super) async fn update<T>(&mut self, change: impl FnOnce(&mut ThreadRecord) -> T) -> T {
        let (value, saved) = threads::update(&self.embedded.dirs, &mut self.record, change);
        self.unsaved = self.unsaved.take().or(saved.err());
        if self.record.workspace != self.first_gates.place().workspace() {
            self.first_gates = self.first_gates.at(workspace::starting_in(&self.record.workspace, self.event));
        }
        for step in self.record.take_steps() {
            self.take(step).await;
        }
        value
    }

    async fn take(&self, Step { session, turn, action }: Step) {
        let mut place = self.place();
        (place.session_id, place.turn_id) = (session, turn);
        let gates = self.first_gates.at(place);
        match action {
            Action::ThreadStart => gates.thread_start().await,
            Action::ThreadResume => gates.thread_resume().await,
            Action::ThreadStop => {
                gates.thread_stop().await;
                gates.session_end().await;
            }
            Action::TurnStart(starter, prompt) => gates.turn_start(&starter, prompt.as_deref()).await,
            Action::TurnStop(last_message) => gates.turn_stop(last_message.as_deref()).await,
            Action::TurnAbort(reason) => gates.turn_abort(reason).await,
            Action::ToolStart(run) => gates.tool_start(&run).await,
            Action::ToolFinish(run, outcome) => gates.tool_finish(&run, outcome).await,
            Action::ConfigChanged(since) => gates.config_changed(&since).await,
            Action::Usage(usage) => gates.token_usage(&usage).await,
        }
    }

    /// Adds what extensions want the user to read, and each problem the first time that it comes up.
    async fn finish(mut self) -> Outcome {
        let mut reports = self.embedded.take_reports();
        if self.outcome.is_ignored {
            // What a rewriter says it has done did not happen.
            for report in reports.iter_mut().filter(|report| report.answer == "rewrite" && !report.shadow) {
                (report.answer, report.messages) = (IGNORED, Vec::new());
            }
        }
        let mut problems: Vec<_> = self.embedded.notices.iter().map(|note| (note.clone(), note.clone())).collect();
        let warnings = self.finish_hooks();
        problems.extend(warnings.into_iter().map(|warning| (fingerprint(&[&warning]), warning)));
        for report in reports.iter().filter(|report| !report.shadow) {
            let name = &report.extension;
            self.outcome.answer.messages.extend(report.messages.iter().map(|message| labelled(name, message)));
            if let Some(failure) = report.failure.as_ref().filter(|_| !self.outcome.tells_of(report)) {
                let text = format!(
                    "{name} failed as `{}`: {failure}. {}",
                    report.contributor,
                    self.embedded.remedy(name, failure)
                );
                problems.push((format!("{name} {}", failure.kind()), text));
            }
        }
        if !problems.is_empty() {
            self.update(|record| problems.retain(|(key, _)| record.first_sight(key))).await;
        }
        let unsaved = self.unsaved.map(|error| format!("{error:#}"));
        let problems = problems.into_iter().map(|(_, text)| text).chain(unsaved);
        self.outcome.answer.messages.extend(problems.map(|text| format!("Hookwell: {text}")));
        (self.outcome.reports, self.outcome.workspace) = (reports, Some(self.record.workspace));
        self.outcome
    }
}
