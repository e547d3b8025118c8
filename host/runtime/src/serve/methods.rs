//! What each method does.

use hookwell_agents::Agent;
use hookwell_host::text::labelled;
use hookwell_host::{
    AbortReason, Event, EventKind, EventName, EventType, Item, Opening, Prompt, Report, ToolOutcome, ToolOutput, lock,
};

use super::protocol::*;
use super::scope::Scope;
use super::{Fault, Request, Result};
use crate::commands::reply_of;
use crate::events::{Cancel, Errand};
use crate::log::Entry;

fn notices(reports: &[Report]) -> Vec<String> {
    let of = |it: &Report| {
        let failure = it.failure.iter().map(|failure| format!("Hookwell: {} failed: {failure}.", it.extension));
        it.messages.iter().map(|message| labelled(&it.extension, message)).chain(failure).collect::<Vec<_>>()
    };
    reports.iter().filter(|it| !it.shadow).flat_map(of).collect()
}

fn reply((reply, reports): (hookwell_host::Reply, Vec<Report>)) -> Reply {
    Reply { text: reply.text, success: reply.success, notices: notices(&reports) }
}

impl Request<'_> {
    pub(super) async fn session_end(self, SessionEnd { session }: SessionEnd) -> Result<Answer> {
        Ok(Answer { notices: self.server.end_session(Some(&session)).await, ..Answer::default() })
    }

    pub(super) async fn thread_start(self, params: ThreadStart) -> Result<Answer> {
        loop {
            let scope = self.server.enter(&params.thread, &params.workspace, params.session.as_ref())?;
            let (mut life, mut notices) = (scope.change.lock().await, Vec::new());
            if life.has_ended {
                continue;
            }
            if life.holders.is_empty() {
                let mut event =
                    scope.event(EventKind::SessionStart(if params.resume { Opening::Resume } else { Opening::Start }));
                (event.config.model, event.config.mode) = (params.model, params.mode);
                let response = self.server.tell(&event).await;
                (life.context, notices) = (response.context, response.notices);
            }
            life.holders.insert(params.holder);
            return Ok(Answer { context: life.context.iter().map(Into::into).collect(), notices, ..Answer::default() });
        }
    }

    pub(super) async fn thread_configure(self, Configure { thread, model, mode }: Configure) -> Result<Answer> {
        let scope = self.server.scope(&thread)?;
        let (_busy, mut event) = (scope.busy(), scope.event(EventKind::Other));
        (event.config.model, event.config.mode) = (model, mode);
        Ok(self.server.tell(&event).await.into())
    }

    pub(super) async fn thread_usage(self, Usage { thread, last, total, context_window }: Usage) -> Result<Answer> {
        let scope = self.server.scope(&thread)?;
        let _change = scope.change.lock().await;
        let before = self.server.shared.record(&thread).ok().flatten().map(|it| it.about.tokens());
        let sum = before.unwrap_or_default() + last.into();
        let mut usage = hookwell_host::Usage::new(last.into(), total.map_or(sum, Into::into));
        usage.context_window = context_window;
        Ok(self.server.tell(&scope.event(EventKind::Usage(usage))).await.into())
    }

    pub(super) async fn thread_notice(self, params: Notice) -> Result<Answer> {
        let (scope, mut notice) = (self.server.scope(&params.thread)?, Event::new(params.name));
        (notice.detail, notice.text) = (params.detail, params.text);
        let mut event = scope.event(EventKind::Notice(notice));
        event.subagent_id = params.subagent;
        let mut response = self.server.tell(&event).await;
        if params.name == EventName::Compaction {
            let after = self.server.tell(&scope.event(EventKind::SessionStart(Opening::Compaction))).await;
            response.context.extend(after.context);
            response.notices.extend(after.notices);
        }
        Ok(response.into())
    }

    pub(super) async fn thread_idle(self, Idle { thread, turn }: Idle) -> Result<Answer> {
        let scope = self.server.scope(&thread)?;
        let life = scope.change.lock().await;
        let Some(signal) = scope.search(&self.cancel.signal).filter(|_| !life.has_ended) else {
            return Ok(Answer::default());
        };
        let search = Request { server: self.server, cancel: Cancel::by(signal) };
        match search.open_turn(&scope, turn, EventKind::Idle, AbortReason::Replaced).await {
            Err(Fault::Cancelled) if !self.cancel.signal.is_cancelled() => Ok(Answer::default()),
            answer => answer,
        }
    }

    pub(super) async fn thread_end(self, ThreadEnd { thread, holder }: ThreadEnd) -> Result<Answer> {
        let scope = lock(&self.server.threads).get(&thread).cloned();
        let Some(scope) = scope else { return Ok(Answer::default()) };
        Ok(Answer { notices: self.server.end_thread(&scope, Some(&holder)).await, ..Answer::default() })
    }

    pub(super) async fn work_announce(self, Work { thread, work }: Work) -> Result<Done> {
        self.server.scope(&thread)?.announce(work);
        Ok(Done {})
    }

    pub(super) async fn work_withdraw(self, Work { thread, work }: Work) -> Result<Done> {
        self.server.scope(&thread)?.withdraw(&work);
        Ok(Done {})
    }

    pub(super) async fn work_ready(self, OfThread { thread }: OfThread) -> Result<Done> {
        let scope = self.server.scope(&thread)?;
        let mut turn = scope.turn.subscribe();
        let ready = async {
            // An idle turn may be starting.
            drop(scope.change.lock().await);
            drop(turn.wait_for(Option::is_none).await);
        };
        self.cancel.run(ready).await.map(|()| Done {}).ok_or(Fault::Cancelled)
    }

    pub(super) async fn turn_start(self, params: TurnStart) -> Result<Answer> {
        let scope = self.server.scope(&params.thread)?;
        let kind = EventKind::Prompt(params.files.into_iter().fold(Prompt::new(params.prompt), Prompt::attach));
        if params.subagent.is_some() {
            let mut event = scope.event(kind);
            event.subagent_id = params.subagent;
            return Ok(self.ask(&event, true).await?.into());
        }
        let (_busy, life) = (scope.busy(), scope.change.lock().await);
        if life.has_ended {
            return Err(Fault::no_thread(&scope.id));
        }
        self.open_turn(&scope, params.turn, kind, AbortReason::Interrupted).await
    }

    /// Sends an event that may start a turn. If it is given up after that, the turn is aborted for this reason.
    async fn open_turn(&self, scope: &Scope, id: String, kind: EventKind, reason: AbortReason) -> Result<Answer> {
        let running = || self.server.shared.record(&scope.id).ok().flatten().and_then(|it| it.state.turn);
        let (before, response) = (running(), self.ask(&scope.event(kind), true).await);
        if running().is_some_and(|turn| Some(turn) != before) {
            if response.is_err() {
                let _ = self.server.tell(&scope.event(EventKind::Abort(reason))).await;
            }
            scope.turn.send_replace(response.is_ok().then_some(id));
        }
        Ok(response?.into())
    }

    pub(super) async fn turn_stop(self, TurnStop { thread, turn, message }: TurnStop) -> Result<Answer> {
        self.close_turn(&thread, turn, EventKind::Stop(message)).await
    }

    pub(super) async fn turn_abort(self, TurnAbort { thread, turn, reason }: TurnAbort) -> Result<Answer> {
        self.close_turn(&thread, turn, EventKind::Abort(reason)).await
    }

    /// A turn that has ended, or was replaced, ends no other.
    async fn close_turn(&self, thread: &str, turn: String, kind: EventKind) -> Result<Answer> {
        let Ok(scope) = self.server.scope(thread) else { return Ok(Answer::default()) };
        let _change = scope.change.lock().await;
        if *scope.turn.borrow() != Some(turn) {
            return Ok(Answer::default());
        }
        let response = self.server.tell(&scope.event(kind)).await;
        scope.turn.send_replace(None);
        Ok(response.into())
    }

    pub(super) async fn turn_item(self, EditItem { thread, kind, text, id }: EditItem) -> Result<Reply> {
        let mut item = Item::new(kind, text);
        item.id = id;
        let edit = async |_: &_, gates: &hookwell_host::Gates| {
            hookwell_host::Reply::new(gates.edit_item(item).await.text, true)
        };
        Ok(reply(self.call(&*self.server.scope(&thread)?, Entry::new("Item", "pass"), edit).await?))
    }

    fn tool_event(
        &self,
        thread: &str,
        mut call: Call,
        kind: impl FnOnce(hookwell_host::ToolRequest) -> EventKind,
    ) -> Result<hookwell_host::AgentEvent> {
        let (scope, subagent) = (self.server.scope(thread)?, call.subagent.take());
        call.mcp =
            call.mcp.take().or_else(|| Some((self.server.mcp_servers.get(&call.name)?.clone(), call.name.clone())));
        let mut event = scope.event(kind(call.into()));
        event.subagent_id = subagent;
        Ok(event)
    }

    pub(super) async fn tool_start(self, ToolStart { thread, call, can_ask }: ToolStart) -> Result<Answer> {
        Ok(self.ask(&self.tool_event(&thread, call, EventKind::BeforeTool)?, can_ask).await?.into())
    }

    pub(super) async fn tool_approve(self, ToolApprove { thread, call, question }: ToolApprove) -> Result<Answer> {
        Ok(self.ask(&self.tool_event(&thread, call, |it| EventKind::Permission(it, question))?, true).await?.into())
    }

    pub(super) async fn tool_finish(self, ToolFinish { thread, call, output, success }: ToolFinish) -> Result<Answer> {
        let kind = |it| EventKind::AfterTool(it, ToolOutput::new(output, success).into());
        Ok(self.ask(&self.tool_event(&thread, call, kind)?, true).await?.into())
    }

    pub(super) async fn tool_end(self, ToolEnd { thread, call, outcome }: ToolEnd) -> Result<Answer> {
        let outcome = match outcome {
            Outcome::Blocked => ToolOutcome::Blocked,
            Outcome::Failed => ToolOutcome::Failed { handler_ran: false },
            Outcome::Aborted => ToolOutcome::Aborted,
        };
        Ok(self.server.tell(&self.tool_event(&thread, call, |it| EventKind::ToolEnded(it, outcome))?).await.into())
    }

    pub(super) async fn tools_list(self, InWorkspace { workspace }: InWorkspace) -> Result<Tools> {
        let listed =
            self.server.shared.call((None, &workspace), Entry::default(), async |_, gates| gates.tools().await);
        let (tools, reports) = self.cancel.run(listed).await.ok_or(Fault::Cancelled)??;
        let tool = |it: hookwell_host::Tool| Tool {
            input_schema: it.input_schema.parse().unwrap_or_default(),
            name: it.name,
            description: it.description,
            read_only: it.read_only,
        };
        Ok(Tools { tools: tools.into_iter().map(tool).collect(), notices: notices(&reports) })
    }

    pub(super) async fn tools_run(self, RunTool { thread, name, input }: RunTool) -> Result<Reply> {
        let (scope, entry) =
            (self.server.scope(&thread)?, Entry { tool: Some(name.clone()), ..Entry::new("mcp", "pass") });
        Ok(reply(self.call(&scope, entry, async |_, gates| reply_of(gates.run_tool(&name, &input).await)).await?))
    }

    pub(super) async fn commands_list(self, OfExtension { thread, extension }: OfExtension) -> Result<Commands> {
        let scope = self.server.scope(&thread)?;
        let listed = self.call(&scope, Entry::default(), async |_, gates| gates.commands(&extension).await).await?.0;
        let command =
            |it: hookwell_host::Command| Command { name: it.name, usage: it.usage, description: it.description };
        Ok(Commands {
            commands: listed.map_err(|it| Fault::Params(it.to_string()))?.into_iter().map(command).collect(),
        })
    }

    pub(super) async fn commands_run(self, params: RunCommand) -> Result<Reply> {
        let (scope, words) = (self.server.scope(&params.thread)?, [vec![params.command], params.arguments].concat());
        let _busy = scope.busy();
        let ran =
            self.call(&scope, Entry::new("run", "command"), async |host, gates| match host.find(&params.extension) {
                Some(_) => crate::commands::run(host, gates, &params.extension, &words).await,
                None => hookwell_host::Reply::new(format!("this host has no extension {:?}", params.extension), false),
            });
        Ok(reply(ran.await?))
    }

    pub(super) async fn hook(self, Hook { format, event, thread, can_ask }: Hook) -> Result<HookAnswer> {
        let agent: Agent =
            format.parse().map_err(|error: hookwell_agents::UnknownAgent| Fault::Params(error.to_string()))?;
        let mut hook = agent.read_event(event.as_str().as_bytes()).map_err(|error| Fault::Params(error.to_string()))?;
        let scope = self.server.scope(&thread)?;
        let event = &mut hook.event;
        (event.thread_id, event.session_id) = (Some(scope.id.clone()), scope.session.clone());
        event.workspace = Some(scope.workspace.clone());
        let shared = self.server.built_on(agent).await?;
        let obeyed = hookwell_host::Capabilities { ask: can_ask, ..agent.spec().capabilities };
        let errand = Errand { obeyed, cancel: Some(&self.cancel), ..Errand::of_hook(&hook) };
        let mut response = self.cancel.run(shared.respond(errand)).await.ok_or(Fault::Cancelled)?;
        if hook.event_type == EventType::Prompt && response.may_proceed() {
            let mut life = scope.change.lock().await;
            if !std::mem::replace(&mut life.is_told, true) {
                response.context.splice(..0, life.context.clone());
            }
        }
        let notices = std::mem::take(&mut response.notices);
        Ok(HookAnswer { answer: hook.encode(&response, None).json.parse().unwrap_or_default(), notices })
    }
}
