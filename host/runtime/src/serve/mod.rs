//! The runtime for a program in any language: the methods of `hookwell serve`, without the pipe.
//!
//! A request reads files and waits for locks, so give each a thread that may block.

mod methods;
mod open;
pub mod protocol;
mod scope;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hookwell_agents::Agent;
use hookwell_executor::Cancel as Signal;
use hookwell_host::{AgentEvent, Capabilities, EventKind, Gates, Report, Response, lock};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use self::protocol::*;
use self::scope::Scope;
use crate::configured::ConfiguredHost;
use crate::events::{Cancel, Errand, Shared};
use crate::log::Entry;

/// A client asks for an idle turn itself, when no work is pending.
const OBEYED: Capabilities = Capabilities { idles_at_stop: false, ..Capabilities::ALL };

type Result<T, E = Fault> = std::result::Result<T, E>;

/// Why a request has no result.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Unreadable(String),
    #[error("{0}")]
    Request(String),
    #[error("there is no method {0:?}")]
    Method(String),
    #[error("{0}")]
    Params(String),
    #[error("{0}")]
    Failed(String),
    /// The answer to `initialize`, and then to every request.
    #[error("{0}")]
    Options(String),
    #[error("the request was cancelled")]
    Cancelled,
}

impl Fault {
    pub fn code(&self) -> i32 {
        match self {
            Self::Unreadable(_) => -32700,
            Self::Request(_) => -32600,
            Self::Method(_) => -32601,
            Self::Params(_) => -32602,
            Self::Failed(_) => -32603,
            Self::Options(_) => -32001,
            Self::Cancelled => -32800,
        }
    }

    fn no_thread(id: &str) -> Self {
        Self::Params(format!("the thread {id:?} is not open"))
    }
}

impl From<crate::Error> for Fault {
    fn from(error: crate::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// Reads a method's parameters. The cause leaves out the place, which the client never sees.
pub fn parse<T: serde::de::DeserializeOwned>(params: &RawValue) -> Result<T> {
    serde_json::from_str(params.get()).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        Fault::Params(error.to_string().trim_end_matches(&place).into())
    })
}

/// Lists the methods once, for the dispatch and for the schema. Those before the semicolon are the pipe's to answer.
macro_rules! methods {
    (
        $($own:literal ($own_params:ty) -> $own_result:ty, $own_text:literal,)*;
        $($name:literal $function:ident($params:ty) -> $result:ty, $text:literal,)*
    ) => {
        impl Server {
            /// Answers a request, unless the signal gives it up.
            pub async fn answer(&self, method: &str, params: &RawValue, signal: Signal) -> Result<Box<RawValue>> {
                let request = Request { server: self, cancel: Cancel::by(signal) };
                let result = match method {
                    $($name => to_raw_value::<$result>(&Box::pin(request.$function(parse::<$params>(params)?)).await?),)*
                    _ => return Err(Fault::Method(method.into())),
                };
                result.map_err(|error| Fault::Failed(error.to_string()))
            }

            /// Answers `work/ready`, which only waits, and so may run on any thread.
            pub async fn wait(&self, params: &RawValue, signal: Signal) -> Result<Done> {
                Request { server: self, cancel: Cancel::by(signal) }.work_ready(parse(params)?).await
            }
        }

        /// The JSON Schema of a request. `methods` has each method's parameters and result.
        pub fn schema() -> Value {
            let (mut generator, mut methods) = (schemars::SchemaGenerator::default(), Map::new());
            let mut add = |name: &str, text: &str, [params, result]: [schemars::Schema; 2]| {
                methods.insert(name.into(), json!({"description": text, "params": params, "result": result}));
            };
            $(add($own, $own_text, [generator.subschema_for::<$own_params>(), generator.subschema_for::<$own_result>()]);)*
            $(add($name, $text, [generator.subschema_for::<$params>(), generator.subschema_for::<$result>()]);)*
            let case = |(name, it): (&String, &Value)| json!({"properties": {"method": {"const": name}, "params": it["params"]}});
            json!({
                "$schema": "https://json-schema.org/draft/2020-12/schema",
                "title": "A request to `hookwell serve`",
                "type": "object",
                "required": ["jsonrpc", "method"],
                "properties": {"jsonrpc": {"const": "2.0"}, "id": {"type": ["number", "string"]}},
                "oneOf": methods.iter().map(case).collect::<Vec<_>>(),
                "methods": methods,
                "$defs": generator.definitions(),
            })
        }
    };
}

methods! {
    "initialize" (Initialize) -> Greeting, "The first request. Later ones need not wait for its answer.",
    "ping" (Nothing) -> Done, "Is answered at once, however busy the server is.",
    "$/cancelRequest" (CancelRequest) -> Done, "Gives up a request. One that starts a thread or ends a scope runs to its end.",
    "work/ready" (OfThread) -> Done, "Waits until no turn runs.",
    ;
    "work/announce" work_announce(Work) -> Done, "The user has work for the thread, so no idle turn starts.",
    "work/withdraw" work_withdraw(Work) -> Done, "That work has started, or is gone.",
    "thread/start" thread_start(ThreadStart) -> Answer, "Starts or resumes a thread, and gives its context.",
    "thread/configure" thread_configure(Configure) -> Answer, "Changes the model or the mode.",
    "thread/usage" thread_usage(Usage) -> Answer, "Tells of the tokens that a response used.",
    "thread/notice" thread_notice(Notice) -> Answer, "Tells of a rarer event. After a compaction, it gives the thread's context again.",
    "thread/idle" thread_idle(Idle) -> Answer, "Lets an extension start a turn. The decision is then `continue`.",
    "thread/end" thread_end(ThreadEnd) -> Answer, "Ends a thread, and what is open in it. Its state stays.",
    "session/end" session_end(SessionEnd) -> Answer, "Ends a session's threads, and clears its state.",
    "turn/start" turn_start(TurnStart) -> Answer, "Judges a prompt. Unless that is denied, it starts a turn in place of any that runs, and gives its context.",
    "turn/item" turn_item(EditItem) -> Reply, "Lets extensions change what the model produced.",
    "turn/stop" turn_stop(TurnStop) -> Answer, "The model has finished its answer.",
    "turn/abort" turn_abort(TurnAbort) -> Answer, "The turn ends early.",
    "tool/start" tool_start(ToolStart) -> Answer, "Rewrites and judges a call, and saves the files that it may change.",
    "tool/approve" tool_approve(ToolApprove) -> Answer, "Lets extensions answer a question that you would put to the user.",
    "tool/finish" tool_finish(ToolFinish) -> Answer, "A call has run. Its output is redacted or withheld, and context may be added.",
    "tool/end" tool_end(ToolEnd) -> Answer, "A call that was not denied ends with no output.",
    "tools/list" tools_list(InWorkspace) -> Tools, "The tools that extensions offer to the model.",
    "tools/run" tools_run(RunTool) -> Reply, "Runs one of those, between `tool/start` and `tool/finish`.",
    "commands/list" commands_list(OfExtension) -> Commands, "An extension's commands.",
    "commands/run" commands_run(RunCommand) -> Reply, "Runs one of those. It is pending work while it runs.",
    "hook" hook(Hook) -> HookAnswer, "Answers an event in an agent's own format, for a program that is built on that agent.",
}

/// The runtime, and the scopes that one client has open in it.
pub struct Server {
    shared: Shared,
    /// The same runtime for each agent in whose format events have come.
    built_on: tokio::sync::Mutex<Vec<(Agent, Arc<Shared>)>>,
    threads: Mutex<HashMap<String, Arc<Scope>>>,
    sessions: Mutex<BTreeSet<String>>,
    /// The servers of the tools that are described as MCP tools.
    mcp_servers: HashMap<String, String>,
    /// The folder to remove at the end.
    temporary: Option<PathBuf>,
}

struct Request<'a> {
    server: &'a Server,
    cancel: Cancel,
}

impl Server {
    /// Ends every scope that is open.
    pub async fn close(&self) {
        self.end_session(None).await;
    }

    /// Removes the state, if that is temporary.
    pub fn discard(&self) {
        if let Some(folder) = &self.temporary {
            let _ = (std::fs::remove_dir_all(folder.join("data")), std::fs::remove_dir(folder));
        }
    }

    fn scope(&self, thread: &str) -> Result<Arc<Scope>> {
        lock(&self.threads).get(thread).cloned().ok_or_else(|| Fault::no_thread(thread))
    }

    /// The open thread of this id, or a new one.
    fn enter(&self, id: &str, workspace: &Path, session: Option<&String>) -> Result<Arc<Scope>> {
        let folder = workspace.canonicalize().ok().filter(|it| it.is_dir());
        let folder =
            folder.ok_or_else(|| Fault::Params(format!("the workspace {} is no folder", workspace.display())))?;
        let new = || Scope::new(id.into(), folder.clone(), session.cloned()).into();
        let scope = lock(&self.threads).entry(id.into()).or_insert_with(new).clone();
        if scope.workspace != folder {
            return Err(Fault::Params(format!("the thread {id:?} is open in {}", scope.workspace.display())));
        }
        lock(&self.sessions).extend(scope.session.clone());
        Ok(scope)
    }

    /// Answers an event that is never given up.
    async fn tell(&self, event: &AgentEvent) -> Response {
        Box::pin(self.shared.respond(Errand::new(event, OBEYED))).await
    }

    /// Ends a thread, unless others than this holder hold it. Returns the notices.
    async fn end_thread(&self, scope: &Scope, holder: Option<&str>) -> Vec<String> {
        let (_busy, mut life) = (scope.busy(), scope.change.lock().await);
        life.holders.retain(|it| holder.is_some_and(|holder| holder != it));
        if !life.holders.is_empty() || std::mem::replace(&mut life.has_ended, true) {
            return Vec::new();
        }
        let notices = self.tell(&scope.event(EventKind::SessionEnd)).await.notices;
        lock(&self.threads).remove(&scope.id);
        scope.turn.send_replace(None);
        notices
    }

    /// Ends this session, or else all. Returns the notices.
    async fn end_session(&self, id: Option<&str>) -> Vec<String> {
        let is_meant = |session: Option<&str>| id.is_none() || id == session;
        let scopes: Vec<_> =
            lock(&self.threads).values().filter(|it| is_meant(it.session.as_deref())).cloned().collect();
        let mut notices = Vec::new();
        for scope in scopes {
            notices.extend(self.end_thread(&scope, None).await);
        }
        let mut sessions: BTreeSet<_> = lock(&self.sessions).extract_if(.., |it| is_meant(Some(it))).collect();
        // An earlier server may have had its threads.
        sessions.extend(id.map(String::from));
        for session in sessions {
            let end = self.shared.call((None, "/".as_ref()), Entry::default(), async |_, gates| {
                let mut place = gates.place().clone();
                place.session_id = Some(session);
                gates.at(place).session_end().await;
            });
            notices.extend(end.await.err().map(|error| format!("Hookwell: {error}")));
        }
        notices
    }

    async fn built_on(&self, agent: Agent) -> Result<Arc<Shared>> {
        let mut known = self.built_on.lock().await;
        if let Some((_, shared)) = known.iter().find(|it| it.0 == agent) {
            return Ok(shared.clone());
        }
        let shared = Arc::new(self.shared.built_on(agent).await?);
        known.push((agent, shared.clone()));
        Ok(shared)
    }
}

impl Request<'_> {
    /// Answers an event, unless the request is given up.
    async fn ask(&self, event: &AgentEvent, can_ask: bool) -> Result<Response> {
        let errand =
            Errand { cancel: Some(&self.cancel), ..Errand::new(event, Capabilities { ask: can_ask, ..OBEYED }) };
        self.cancel.run(Box::pin(self.server.shared.respond(errand))).await.ok_or(Fault::Cancelled)
    }

    /// The same for calls that no event brings about.
    async fn call<T>(
        &self,
        scope: &Scope,
        why: Entry,
        work: impl AsyncFnOnce(&ConfiguredHost, &Gates) -> T,
    ) -> Result<(T, Vec<Report>)> {
        let called = self.server.shared.call((Some(&scope.id), &scope.workspace), why, work);
        Ok(self.cancel.run(called).await.ok_or(Fault::Cancelled)??)
    }
}
