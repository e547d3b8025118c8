//! Sessions, prompts and notices.

use hookwell_agents::{Effect, EventKind, HookEvent, Moment, Opening};
use hookwell_host::hooks::{MAX_CONTINUATIONS, Occasion};
use hookwell_host::{AbortReason, Contributor, Event, EventName, Place, Prompt, ThreadConfig, Verdict};

use super::visit::Visit;
use crate::allowances::Subject;
use crate::commands::run;
use crate::config::Mode;
use crate::embedded::Embedded;
use crate::files::{self, Care};
use crate::threads::{Action, ThreadRecord};

impl Visit<'_> {
    /// What comes first at every event: the session, the configuration and
    /// token usage. Tells whether a session started.
    pub(super) async fn arrive(&mut self) -> bool {
        let (event, gates) = (self.event, self.gates());
        let reads_transcript = gates.has(Contributor::TokenUsage) || gates.has(Contributor::IdleTurn);
        let (started, unshown) = self
            .update(|record| {
                if matches!(event.kind, EventKind::SessionStart(Opening::Fork)) && !record.had_session() {
                    record.transcript.start_at(format!("{:.3}", jiff::Timestamp::now()));
                }
                let news = event.transcript.as_ref().filter(|_| reads_transcript).and_then(|path| {
                    let news = match event.subagent_id {
                        Some(_) => record.transcript.advance_for_subagent(event.agent, path),
                        None => record.transcript.advance(event.agent, path),
                    };
                    news.inspect_err(|error| tracing::warn!(%error, "cannot read the transcript")).ok()
                });
                let news = news.unwrap_or_default();
                // A subagent has a model and a mode of its own.
                for newer in [&news.config].into_iter().chain(event.subagent_id.is_none().then_some(&event.config)) {
                    learn(&mut record.config, newer);
                }
                let started = open_session(record, event);
                if record.is_open() {
                    let now = gates.at(record.place(gates.place().clone())).config_snapshot();
                    let since = std::mem::replace(&mut record.told, now);
                    if !started && since != record.told {
                        record.due(Action::ConfigChanged(since));
                    }
                    // A background subagent's work is no turn.
                    if event.moment == Moment::BeforeTool && event.subagent_id.is_none() {
                        record.ensure_turn(event.turn_id.as_deref());
                        record.stops_without_call = 0;
                    }
                    news.usage.into_iter().for_each(|usage| record.due(Action::Usage(usage)));
                }
                (started, if event.moment == Moment::Stop { record.take_unshown() } else { Vec::new() })
            })
            .await;
        self.outcome.answer.messages.extend(unshown);
        started
    }

    pub(super) async fn session_start(&mut self, opening: Opening) {
        let occasion = match opening {
            Opening::Compaction => Occasion::Compacted,
            Opening::Resume => Occasion::ThreadResume,
            _ => Occasion::ThreadStart,
        };
        let _ = self.hooks(occasion).await;
        let (gates, Embedded { dirs, config, .. }) = (self.gates(), self.embedded);
        if opening == Opening::Compaction {
            return self.outcome.answer.context.extend(gates.context_after_compaction().await);
        }
        self.outcome.answer.context.extend(gates.context_at_thread_start().await);
        if config.mode == Some(Mode::Shadow) {
            let enforce = dirs.advice("config set mode enforce");
            self.outcome
                .answer
                .messages
                .push(format!("Hookwell is in shadow mode, so it only logs. {enforce} ends that."));
        }
        self.tell_of_old_setup();
        crate::expiry::run(self.embedded).await;
    }

    /// Says once what to run, if the user's own setup lacks a file that `setup` now writes.
    fn tell_of_old_setup(&mut self) {
        let (agent, dirs, Ok(folders)) = (self.event.agent, &self.embedded.dirs, crate::dirs::agent_folders()) else {
            return;
        };
        let marker = dirs.told().join(agent.name());
        if agent.lacks_files(&folders)
            && !marker.exists()
            && agent.wired_in(&agent.user_hook_file(&folders)).is_some()
            && files::write(&marker, b"", Care::Hasty).is_ok()
        {
            let setup = dirs.advice(&format!("setup {}", agent.name()));
            let message =
                format!("Hookwell: run {setup} once more, to be guarded in folders that {agent} does not trust.");
            self.outcome.answer.messages.push(message);
        }
    }

    pub(super) async fn session_end(&mut self) {
        // The agent waits only briefly, and the record must be saved whatever a hook does.
        self.update(ThreadRecord::end_session).await;
        let _ = self.hooks(Occasion::ThreadStop).await;
    }

    pub(super) async fn prompt(&mut self, prompt: &Prompt, session_started: bool) {
        // The model writes a subagent's prompt, so that is judged, but is no command and starts no turn.
        let (by_user, agent_turn) = (self.event.subagent_id.is_none(), self.event.turn_id.as_deref());
        let continues = by_user && self.update(|record| record.take_continuation(agent_turn, &prompt.text)).await;
        if by_user
            && !continues
            && let Some(words) = run::in_prompt(&prompt.text)
        {
            let reply = match words.split_first() {
                Some((extension, words)) => run::command(self.embedded, &self.gates(), extension, words).await.text,
                None => "Usage: hookwell run EXTENSION COMMAND [ARGS]".into(),
            };
            // Holding the prompt back is the only way to show a reply and keep it from the model.
            (self.outcome.answer.effect, self.outcome.is_command) = (Effect::Deny(reply), true);
            return;
        }
        if let Verdict::Ask(objection) | Verdict::Deny(objection) = self.hooks(Occasion::Prompt(prompt)).await.verdict {
            self.outcome.answer.effect = Effect::Deny(self.outcome.for_user(self.embedded, &objection));
            return;
        }
        if continues || self.outcome.answer.halt.is_some() {
            return;
        }
        let workspace = self.record.workspace.clone();
        let subject = Subject::Prompt(&workspace, &prompt.text);
        let allowances = subject.allowances(&self.embedded.dirs);
        let objection = match self.excusing(&allowances).check_prompt(prompt).await {
            Verdict::Ask(objection) | Verdict::Deny(objection) => Some(objection),
            Verdict::Pass => self.spend(&allowances),
        };
        if let Some(objection) = objection {
            let reason = self.outcome.for_user(self.embedded, &objection);
            self.outcome.answer.effect = Effect::Deny(format!("Hookwell held this prompt back. {reason}"));
            return self.offer_to_allow(subject, &objection);
        }
        if session_started {
            let context = self.gates().context_at_thread_start().await;
            self.outcome.answer.context.extend(context);
        }
        if by_user && self.update(|record| record.prompt(agent_turn, &prompt.text)).await {
            let context = self.gates().context_at_turn_start(Some(&prompt.text)).await;
            self.outcome.answer.context.extend(context);
        }
    }

    pub(super) async fn abort(&mut self, reason: AbortReason) {
        if self.event.subagent_id.is_none() {
            self.update(|record| record.abort_turn(reason)).await;
        }
    }

    pub(super) async fn notice(&mut self, notice: &Event) {
        let hooked = self.hooks(Occasion::Event(notice)).await;
        if notice.name == EventName::SubagentStop {
            let (subagent, objection) = (self.event.subagent_id.as_deref(), hooked.continuation());
            let in_a_row =
                self.update(|record| record.subagent_stop(subagent.unwrap_or_default(), objection.is_some())).await;
            match objection.filter(|_| self.record.id.is_some() && self.unsaved.is_none()) {
                Some(objection) if in_a_row <= MAX_CONTINUATIONS => {
                    self.outcome.answer.effect = Effect::Block(self.outcome.for_user(self.embedded, objection));
                    return;
                }
                Some(_) => self
                    .outcome
                    .answer
                    .messages
                    .push(format!("Stopped a subagent after {MAX_CONTINUATIONS} continuations.")),
                None => {}
            }
            self.update(|record| record.abort_calls(|whose| whose.is_some() && whose == subagent)).await;
        }
        if self.record.is_open() {
            self.gates().event(notice).await;
        }
    }
}

/// An event that does not name the model or the mode leaves it as it was.
fn learn(config: &mut ThreadConfig, newer: &ThreadConfig) {
    config.model = newer.model.clone().or(config.model.take());
    config.mode = newer.mode.or(config.mode);
}

/// Starts a session if the event says so, or shows work in a thread whose start was missed.
fn open_session(record: &mut ThreadRecord, event: &HookEvent) -> bool {
    let resumed = match event.kind {
        EventKind::SessionStart(opening @ (Opening::Start | Opening::Fork | Opening::Resume)) => {
            opening == Opening::Resume
        }
        _ if record.is_open() => return false,
        EventKind::SessionEnd | EventKind::Abort(_) => return false,
        // Only work starts a thread again that has ended. Anything else has come late.
        EventKind::Notice(_) | EventKind::AfterTool(..) | EventKind::Stop(_) if record.had_session() => return false,
        _ => false,
    };
    if resumed && let Some(cwd) = &event.cwd {
        record.resumed_in = Some(Place::new(cwd).workspace().into());
    }
    record.start_session(resumed);
    true
}
