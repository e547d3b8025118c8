//! The gates. Each file has one contributor's trait, and the rule by which its answers merge.

pub(crate) mod approval;
pub(crate) mod commands;
pub(crate) mod config;
pub(crate) mod context;
mod dispatch;
pub(crate) mod events;
pub(crate) mod guard;
mod hooks;
pub(crate) mod idle_turn;
pub(crate) mod output_rewriter;
pub(crate) mod rewriter;
pub(crate) mod snapshots;
pub(crate) mod stop_check;
pub(crate) mod thread_lifecycle;
pub(crate) mod token_usage;
pub(crate) mod tool_lifecycle;
pub(crate) mod tools;
pub(crate) mod turn_item;
pub(crate) mod turn_lifecycle;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::extension::Added;
use crate::hooks::HookAnswer;
use crate::host::{Extensions, Shared};
use crate::state::{Space, StoreError};
use crate::{Contributor, Effects, Place, Report, Scope, ToolCall, ToolKind, ToolRequest, clock, lock};

type Recorded = (Vec<Report>, Vec<HookAnswer>);

/// The gates at one place and moment, from [`Host::gates`](crate::Host::gates).
///
/// It holds the extensions that the host had when it was made, and its time
/// runs from then. It does not know in which order gates come: that is the
/// work of the [`Pipeline`](crate::Pipeline).
///
/// Extensions are called one after another, in the order in which they were
/// added, so no result depends on timing.
#[derive(Clone)]
pub struct Gates {
    host: Arc<Shared>,
    extensions: Extensions,
    place: Arc<Place>,
    end: Instant,
    /// False once the thread has stopped.
    with_hooks: bool,
    recorded: Option<Arc<Mutex<Recorded>>>,
}

impl Gates {
    pub(crate) fn new(host: Arc<Shared>, extensions: Extensions, place: Arc<Place>) -> Self {
        Self { end: clock::after(host.gate_time), host, extensions, place, with_hooks: true, recorded: None }
    }

    /// Gates that call nothing.
    pub(crate) fn closed(host: Arc<Shared>, place: Arc<Place>) -> Self {
        Self { with_hooks: false, ..Self::new(host, Arc::new([]), place) }
    }

    /// The same extensions and the same deadline, at another place.
    pub fn at(&self, place: impl Into<Arc<Place>>) -> Self {
        Self { place: place.into(), ..self.clone() }
    }

    /// The same gates without these extensions, for a call that the user lets past them.
    pub fn without(&self, names: &[&str]) -> Self {
        let others = self.extensions.iter().filter(|extension| !names.contains(&extension.name()));
        Self { extensions: others.cloned().collect(), ..self.clone() }
    }

    /// The same gates. They, and all that are made from them, keep what observers are told.
    pub fn recording(&self) -> Self {
        Self { recorded: Some(Arc::default()), ..self.clone() }
    }

    /// The reports and the native hooks' answers since this was last asked.
    pub fn take_recorded(&self) -> Recorded {
        self.recorded.as_ref().map(|recorded| std::mem::take(&mut *lock(recorded))).unwrap_or_default()
    }

    /// The same gates, with their time running from now.
    pub(crate) fn afresh(&self) -> Self {
        Self { end: clock::after(self.host.gate_time), ..self.clone() }
    }

    /// Where these gates are.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// Whether any extension has this contributor.
    pub fn has(&self, contributor: Contributor) -> bool {
        self.wanting(contributor, None).next().is_some()
    }

    /// Ends the session's state. Stop its threads first.
    pub async fn session_end(&self) {
        self.clear(Scope::Session).await;
    }

    fn wanting(&self, contributor: Contributor, kind: Option<ToolKind>) -> impl Iterator<Item = &Arc<Added>> {
        self.extensions.iter().filter(move |extension| extension.wants(contributor, kind))
    }

    fn offering(&self, contributor: Contributor, name: &str) -> Option<&Arc<Added>> {
        self.wanting(contributor, None).find(|extension| extension.name() == name)
    }

    fn kind(&self, request: &ToolRequest) -> ToolKind {
        self.host.toolset.kind(&request.name)
    }

    /// A request in the shape that extensions see, or why the toolset cannot read it.
    fn describe(&self, request: &ToolRequest) -> Result<ToolCall, String> {
        let folder = self.place.workspace().join(request.cwd.as_deref().unwrap_or("".as_ref()));
        let effects = self.host.toolset.effects_in(&folder, &request.name, &request.input);
        Ok(self.shape(request, effects.map_err(|error| error.to_string())?))
    }

    /// What a call of an unknown tool looks like. Only guards get this.
    fn guess(&self, request: &ToolRequest) -> Option<ToolCall> {
        let (kind, effects) = self.host.toolset.guess(&request.name, &request.input)?;
        Some(ToolCall { kind, ..self.shape(request, effects) })
    }

    /// A request in the shape that extensions see. One that cannot be read has no command and no files.
    pub fn describe_anyhow(&self, request: &ToolRequest) -> ToolCall {
        self.describe(request).unwrap_or_else(|_| self.shape(request, Effects::default()))
    }

    fn shape(&self, request: &ToolRequest, effects: Effects) -> ToolCall {
        let home = self.host.landmarks.home.as_deref();
        let mut call = ToolCall::new(request, self.kind(request), effects, self.place.workspace(), home);
        call.mcp = call.mcp.or_else(|| self.host.toolset.mcp_tool(&request.name));
        call
    }

    /// What cannot be cleared now expires later.
    async fn clear(&self, scope: Scope) {
        if let Some(id) = Space::id(scope, &self.host.agent, &self.place)
            && let Err(error) = self.in_time(self.host.store.clear(scope, &id)).await
        {
            tracing::warn!(%scope, %error, "cannot clear state");
        }
    }

    /// Bounds the host's own work on the store. It gets a moment even if an extension has used up the gate's time.
    async fn in_time(&self, work: impl Future<Output = Result<(), StoreError>>) -> Result<(), StoreError> {
        let end = self.end.max(clock::after(Duration::from_millis(200)));
        tokio::time::timeout_at(end.into(), work).await.map_err(|_| StoreError::new("the gate's time ran out"))?
    }
}
