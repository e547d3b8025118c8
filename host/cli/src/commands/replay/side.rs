//! One set of extensions, as it judges a past thread. Its state is scratch, and it has no effect outside.

use std::collections::VecDeque;
use std::path::Path;

use anyhow::Result;
use hookwell_agents::{Agent, Past};
use hookwell_host::{
    Action, Capabilities, EventKind, Json, Opening, Pipeline, Place, Report, Response, ThreadState, ToolRequest,
};
use hookwell_runtime::log::Call;
use hookwell_runtime::log::scrub::{scrub, summary};
use hookwell_runtime::{ConfiguredHost, Dirs, Enforcement, Entry, HostOptions};
use serde::Serialize;

use crate::fetch::Fetched;

/// So many denied calls are remembered, whose output there would not have been.
const MAX_DENIED: usize = 128;

pub(super) struct Side {
    configured: ConfiguredHost,
    place: Place,
    state: ThreadState,
    denied: VecDeque<String>,
}

/// What would have become of a prompt, a call or an output.
#[derive(Serialize)]
pub(super) struct Finding {
    /// `pass`, `ask`, `deny`, `rewrite` or `not-evaluated`.
    pub decision: &'static str,
    pub extension: Option<String>,
    pub reason: Option<String>,
    pub rule: Option<String>,
    /// The new input or output, only to be compared.
    #[serde(skip)]
    changed: (Option<Json>, Option<Vec<String>>),
}

impl Finding {
    fn of(response: Response) -> Self {
        let rule = response.rule().map(String::from);
        let (decision, Response { objection, input, output, reports, .. }) = (response.decision(), response);
        let unknown =
            reports.iter().find(|it| decision == "pass" && !it.is_evaluated() && it.contributor.is_guarding());
        let report = unknown.or(reports.iter().find(|it| decision == "rewrite" && it.answer == "rewrite"));
        Self {
            decision: unknown.map_or(decision, |report| report.answer),
            reason: objection.as_ref().map(|it| scrub(&it.reason)).or(unknown.and_then(|it| it.reason.clone())),
            extension: objection.and_then(|it| it.extension).or(report.map(|it| it.extension.clone())),
            rule,
            changed: if decision == "deny" { (None, None) } else { (input, output) },
        }
    }

    /// As the log would have it, in a thread that `about` describes.
    pub(super) fn entry(&self, request: Option<&ToolRequest>, about: &Entry) -> Entry {
        let call = |extension: &String| {
            let (extension, contributor, answer) = (extension.clone(), "guard".into(), self.decision.into());
            Call { extension, contributor, answer, ..Call::default() }
        };
        Entry {
            time: about.time.clone(),
            agent: about.agent.clone(),
            thread: about.thread.clone(),
            workspace: about.workspace.clone(),
            tool: request.map(|it| it.name.clone()),
            decision: self.decision.into(),
            rule: self.rule.clone(),
            calls: self.extension.iter().map(call).collect(),
            ..Entry::default()
        }
    }

    pub(super) fn differs_from(&self, other: &Self) -> bool {
        let is_known = ![self.decision, other.decision].contains(&Report::NOT_EVALUATED);
        is_known && (self.decision, &self.changed) != (other.decision, &other.changed)
    }
}

impl Side {
    /// The extensions that are on, with a candidate among them or in the place of the one with its name.
    pub(super) async fn new(dirs: &Dirs, agent: Agent, candidate: Option<&Fetched>) -> Result<Self> {
        let options = HostOptions {
            enforcement: Enforcement::All,
            pooling: true,
            is_past: true,
            ..HostOptions::dry_run(Some(agent))
        };
        let configured = ConfiguredHost::load(dirs, options)?;
        if let Some(candidate) = candidate {
            candidate.check(&configured).await?;
        }
        Ok(Self { configured, place: Place::new("."), state: ThreadState::default(), denied: VecDeque::new() })
    }

    async fn happen(&mut self, kind: EventKind) -> Response {
        // A transcript holds the turns that followed a stop, so none is started here.
        let obeyed = Capabilities { idles_at_stop: false, ..Capabilities::ALL };
        Pipeline::run(&mut self.state, &self.configured.gates(self.place.clone()), &kind.into(), obeyed).await
    }

    pub(super) async fn start(&mut self, id: String, workspace: &Path) {
        (self.place, self.state) = (Place::new(workspace), ThreadState::default());
        self.place.thread_id = Some(id);
        let _ = self.happen(EventKind::SessionStart(Opening::Start)).await;
    }

    pub(super) fn summary(&self, request: &ToolRequest) -> String {
        summary(&self.configured.gates(self.place.clone()), request)
    }

    pub(super) async fn stop(&mut self) {
        let _ = self.happen(EventKind::Stop(None)).await;
        let _ = self.happen(EventKind::SessionEnd).await;
    }

    pub(super) async fn judge(&mut self, past: &Past) -> Finding {
        let kind = match past {
            Past::Event(EventKind::AfterTool(request, _)) if self.denied.contains(&request.id) => EventKind::Other,
            Past::Event(kind) => kind.clone(),
            _ => EventKind::Other,
        };
        if matches!(kind, EventKind::Prompt(_)) {
            let _ = self.happen(EventKind::Stop(None)).await;
        }
        let response = self.happen(kind).await;
        if let (Past::Event(EventKind::BeforeTool(request)), Action::Deny) = (past, response.action) {
            self.denied.push_front(request.id.clone());
            self.denied.truncate(MAX_DENIED);
        }
        Finding::of(response)
    }
}
