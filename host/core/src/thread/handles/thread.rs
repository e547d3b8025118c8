//! One conversation.

use std::sync::Arc;

use super::ledger::{Core, Within};
use super::{ScopeError, Session, Turn};
use crate::{
    Action, Capabilities, Command, Event, EventName, Fragment, Gates, Objection, Opening, Pipeline, Prompt, Reply,
    Response, RunError, ThreadConfig, ThreadState, Tool, Usage,
};

/// One conversation, from [`Session::start_thread`] or [`Session::resume_thread`].
///
/// It stops by [`stop`](Self::stop), with its session, or when its last clone
/// and its last turn are dropped. After that it calls no extension.
#[derive(Clone)]
pub struct Thread(Arc<Inner>);

/// What comes of a rarer event.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Aftermath {
    /// What is added to the prompt: the thread's after a compaction, and the subagent's when one starts.
    pub context: Vec<Fragment>,
    /// A native hook wants a subagent that stops to go on, with this.
    pub continuation: Option<Objection>,
    /// Why a native hook wants the turn to end, if one does.
    pub halt: Option<Objection>,
}

struct Inner {
    core: Arc<Core>,
    _session: Session,
}

impl Thread {
    pub(super) fn new(core: Arc<Core>, session: Session) -> Self {
        Self(Arc::new(Inner { core, _session: session }))
    }

    pub(super) fn core(&self) -> &Arc<Core> {
        &self.0.core
    }

    /// The id that it was opened with.
    pub fn id(&self) -> &str {
        &self.core().id
    }

    /// What native hooks and extensions add to the prompt when the thread starts or resumes.
    pub async fn context(&self) -> Vec<Fragment> {
        let gates = self.gates().await;
        self.core().with_kept_context(&gates, gates.context_at_thread_start().await)
    }

    /// The tools that extensions offer to the model. Run one with
    /// [`RunningTool::run_extension_tool`](crate::RunningTool::run_extension_tool).
    pub async fn tools(&self) -> Vec<Tool> {
        self.gates().await.tools().await
    }

    /// Lets native hooks and prompt guards judge the user's prompt, and then starts a turn. A
    /// turn that still runs is aborted as replaced; to wait for it instead, see
    /// [`announce_work`](Self::announce_work).
    pub async fn start_turn(&self, prompt: Prompt) -> Result<Turn, ScopeError> {
        let _pending = self.announce_work();
        self.gates().await;
        let mut thread = Within(self.core(), None);
        let mut pipeline = Pipeline::new(&mut thread, Capabilities::ALL);
        pipeline.judge_prompt(&prompt, false).await;
        let Response { objection, halt, context, .. } = pipeline.response;
        objection.or(halt).map_or(Ok(()), |objection| Err(ScopeError::Refused(objection)))?;
        self.core().keep_context(context);
        let (id, started) = {
            let mut ledger = self.core().ledger();
            if !ledger.has(None) {
                return Err(ScopeError::Ended);
            }
            self.core().start_turn(&mut ledger, |state| _ = state.prompt(None, &prompt.text))
        };
        let turn = Turn { thread: self.clone(), id, prompt: Some(prompt.text) };
        started.await;
        Ok(turn)
    }

    /// Changes the thread's configuration, and tells extensions. A change to an
    /// extension's settings is told here too, or else when the next turn starts.
    pub async fn configure(&self, config: ThreadConfig) {
        let core = self.core();
        core.disturb(&mut core.ledger());
        let settings = core.gates().config_snapshot();
        let configure = |state: &mut ThreadState| {
            state.config = config;
            state.tell_config(settings);
        };
        core.change(None, configure).await;
    }

    /// Tells extensions of a usage checkpoint.
    pub async fn record_usage(&self, usage: Usage) {
        self.gates().await.token_usage(&usage).await;
    }

    /// Tells extensions and native hooks of a rarer event.
    pub async fn event(&self, event: Event) -> Aftermath {
        let gates = self.gates().await;
        let mut thread = Within(self.core(), None);
        let mut pipeline = Pipeline::new(&mut thread, Capabilities::ALL);
        pipeline.notice(&event, None).await;
        if event.name == EventName::Compaction {
            pipeline.session_start(Opening::Compaction).await;
            pipeline.response.context = self.core().with_kept_context(&gates, pipeline.response.context);
        }
        let Response { action, objection, halt, context, .. } = pipeline.response;
        Aftermath { context, continuation: objection.filter(|_| action == Action::Block), halt }
    }

    /// One extension's commands.
    pub async fn commands(&self, extension: &str) -> Result<Vec<Command>, RunError> {
        self.gates().await.commands(extension).await
    }

    /// Runs an extension's command for the user. It is pending work while it runs.
    pub async fn run_command(&self, extension: &str, command: &str, arguments: &[String]) -> Result<Reply, RunError> {
        let _pending = self.announce_work();
        self.gates().await.run_command(extension, command, arguments).await
    }

    /// Aborts a turn that still runs, as interrupted, and stops the thread. Its state stays, for a resume.
    pub async fn stop(self) {
        self.core().stop().await;
    }

    /// The gates as they are once the ends of dropped handles have run.
    pub(super) async fn gates(&self) -> Gates {
        let settled = self.core().ledger().settled();
        settled.await;
        self.core().gates()
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        if self.core.ledger().has(None) {
            self.core.stop();
        }
    }
}
