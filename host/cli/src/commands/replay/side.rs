//! One set of extensions, as it judges a past thread. Its state is scratch, and it has no effect outside.

use std::collections::VecDeque;
use std::path::Path;

use anyhow::Result;
use hookwell_agents::{Agent, Past};
use hookwell_host::{Gates, Json, Objection, Outcome, OutputChange, Place, Report, Starter, Verdict};
use serde::Serialize;

use crate::dirs::Dirs;
use crate::embedded::{Embedded, Enforcement, Purpose};
use crate::fetch::Fetched;
use crate::scrub::scrub;

/// So many denied calls are remembered, whose output there would not have been.
const MAX_DENIED: usize = 128;

pub(super) struct Side {
    embedded: Embedded,
    place: Place,
    turns: usize,
    denied: VecDeque<String>,
}

/// What would have become of a prompt, a call or an output.
#[derive(Serialize)]
pub(super) struct Ruling {
    /// `pass`, `ask`, `deny`, `rewrite` or `not-evaluated`.
    pub decision: &'static str,
    pub extension: Option<String>,
    pub reason: Option<String>,
    /// The new input or output, only to be compared.
    #[serde(skip)]
    changed: (Option<Json>, Option<Vec<String>>),
}

impl Ruling {
    fn plain(decision: &'static str, extension: Option<String>) -> Self {
        Self { decision, extension, reason: None, changed: (None, None) }
    }

    fn of(decision: &'static str, objection: Objection) -> Self {
        Self { reason: Some(scrub(&objection.reason)), ..Self::plain(decision, objection.extension) }
    }

    fn of_verdict(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::plain("pass", None),
            Verdict::Ask(objection) => Self::of("ask", objection),
            Verdict::Deny(objection) => Self::of("deny", objection),
        }
    }

    pub(super) fn differs_from(&self, other: &Self) -> bool {
        let is_known = ![self.decision, other.decision].contains(&Report::NOT_EVALUATED);
        is_known && (self.decision, &self.changed) != (other.decision, &other.changed)
    }
}

impl Side {
    /// The extensions that are on, with a candidate among them or in its namesake's place.
    pub(super) async fn new(dirs: &Dirs, agent: Agent, candidate: Option<&Fetched>) -> Result<Self> {
        let purpose = Purpose { enforcement: Enforcement::All, pooling: true, ..Purpose::dry_run(Some(agent)) };
        let embedded = Embedded::load(dirs, purpose)?;
        if let Some(candidate) = candidate {
            candidate.check(&embedded).await?;
        }
        Ok(Self { embedded, place: Place::new("."), turns: 0, denied: VecDeque::new() })
    }

    fn gates(&self) -> Gates {
        self.embedded.host.gates(self.place.clone())
    }

    pub(super) async fn start(&mut self, id: String, workspace: &Path) {
        self.place = Place::new(workspace);
        (self.place.session_id, self.place.thread_id) = (Some(id.clone()), Some(id));
        self.gates().thread_start().await;
    }

    pub(super) async fn stop(&mut self) {
        self.stop_turn().await;
        self.gates().thread_stop().await;
        self.gates().session_end().await;
    }

    async fn stop_turn(&mut self) {
        if self.place.turn_id.is_some() {
            self.gates().turn_stop(None).await;
            self.place.turn_id = None;
        }
    }

    async fn start_turn(&mut self, prompt: Option<&str>) {
        self.stop_turn().await;
        self.turns += 1;
        self.place.turn_id = Some(self.turns.to_string());
        self.gates().turn_start(&Starter::User, prompt).await;
    }

    pub(super) async fn judge(&mut self, past: &Past) -> Ruling {
        let mut ruling = self.call_gates(past).await;
        let reports = self.embedded.take_reports();
        let unknown = reports.iter().find(|report| !report.is_evaluated() && report.contributor.is_guarding());
        let rewriter = reports.iter().find(|report| report.answer == "rewrite");
        if ruling.decision == "pass" && ruling.changed != (None, None) {
            (ruling.decision, ruling.extension) = ("rewrite", rewriter.map(|report| report.extension.clone()));
        }
        if let Some(report) = unknown.filter(|_| ruling.decision == "pass") {
            ruling = Ruling {
                reason: report.reason.clone(),
                ..Ruling::plain(report.answer, Some(report.extension.clone()))
            };
        }
        ruling
    }

    async fn call_gates(&mut self, past: &Past) -> Ruling {
        let pass = Ruling::plain("pass", None);
        match past {
            Past::Prompt(prompt) => {
                let verdict = self.gates().check_prompt(prompt).await;
                self.start_turn(Some(&prompt.text)).await;
                Ruling::of_verdict(verdict)
            }
            Past::Call(original) => {
                if self.place.turn_id.is_none() {
                    self.start_turn(None).await;
                }
                let (gates, mut request) = (self.gates(), original.clone());
                let ruling = Ruling::of_verdict(gates.before_tool(&mut request).await);
                if ruling.decision == "deny" {
                    gates.tool_finish(&gates.tool_run(&request), Outcome::Blocked).await;
                    self.denied.push_front(request.id);
                    self.denied.truncate(MAX_DENIED);
                    return ruling;
                }
                gates.tool_start(&gates.tool_run(&request)).await;
                Ruling { changed: (Some(request.input).filter(|input| *input != original.input), None), ..ruling }
            }
            Past::Output(request, output) if !self.denied.contains(&request.id) => {
                let (gates, mut output) = (self.gates(), output.clone());
                gates.tool_finish(&gates.tool_run(request), Outcome::Completed { success: output.success }).await;
                let change = gates.rewrite_output(request, &mut output).await;
                // An extension may keep count there, though what it adds changes nothing now.
                gates.context_after_tool(request, &output).await;
                match change {
                    OutputChange::Kept => pass,
                    OutputChange::Rewritten => Ruling { changed: (None, Some(output.parts)), ..pass },
                    OutputChange::Withheld(objection) => Ruling::of("deny", objection),
                }
            }
            Past::Usage(usage) => {
                self.gates().token_usage(usage).await;
                pass
            }
            _ => pass,
        }
    }
}
