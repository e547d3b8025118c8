//! Prints a replay's findings as they come, and then its counts.

use std::io;
use std::path::Path;

use hookwell_agents::Past;
use hookwell_host::EventKind;
use hookwell_host::text::{count, one_line};
use hookwell_runtime::log::scrub::scrub;
use serde::Serialize;
use serde_json::json;

use super::side::Finding;
use crate::ui::{harmless_json, painted};

#[derive(Default, Serialize)]
pub(super) struct Report {
    #[serde(skip)]
    json: bool,
    #[serde(skip)]
    candidate: Option<String>,
    #[serde(skip)]
    findings: usize,
    pub transcripts: usize,
    prompts: usize,
    calls: usize,
    denied: usize,
    asked: usize,
    changed: usize,
    not_evaluated: usize,
    /// Why, for each extension that was not.
    #[serde(skip)]
    unknown: std::collections::BTreeSet<String>,
    /// How many findings each extension's rule has, by decision.
    #[serde(skip)]
    groups: std::collections::BTreeMap<(String, Option<String>, &'static str), usize>,
    differing: usize,
    partial_calls: usize,
    skipped_lines: usize,
}

impl Report {
    pub(super) fn start(json: bool, candidate: Option<String>) -> io::Result<Self> {
        if json {
            say!("{{\"findings\": [")?;
        }
        Ok(Self { json, candidate, ..Self::default() })
    }

    /// Counts what happened, and tells whether it is a finding. `before` is the found without the candidate.
    pub(super) fn count(&mut self, past: &Past, found: &Finding, before: Option<&Finding>) -> bool {
        match past {
            Past::Event(EventKind::Prompt(_)) => self.prompts += 1,
            Past::Event(EventKind::BeforeTool(_)) => self.calls += 1,
            Past::Partial => self.partial_calls += 1,
            Past::Skipped => self.skipped_lines += 1,
            _ => {}
        }
        let differs = before.is_some_and(|before| before.differs_from(found));
        self.differing += usize::from(differs);
        match found.decision {
            "deny" => self.denied += 1,
            "ask" => self.asked += 1,
            "rewrite" => self.changed += 1,
            hookwell_host::Report::NOT_EVALUATED => {
                self.not_evaluated += 1;
                self.unknown.extend(found.extension.iter().zip(&found.reason).map(|it| format!("{}: {}", it.0, it.1)));
                return false;
            }
            _ => return differs,
        }
        true
    }

    pub(super) fn print(
        &mut self,
        at: (&Path, usize),
        (past, summary): (&Past, Option<String>),
        found: &Finding,
        before: Option<&Finding>,
    ) -> io::Result<()> {
        let (subject, request) = match past {
            Past::Event(EventKind::BeforeTool(request)) => ("call", Some(request)),
            Past::Event(EventKind::AfterTool(request, _)) => ("output", Some(request)),
            _ => ("prompt", None),
        };
        let (file, line, differs) = (at.0.to_string_lossy(), at.1, before.is_some_and(|it| it.differs_from(found)));
        let tool = request.map(|request| scrub(&request.name));
        self.findings += 1;
        if let Some(extension) = &found.extension {
            *self.groups.entry((extension.clone(), found.rule.clone(), found.decision)).or_default() += 1;
        }
        if self.json {
            let finding = json!({
                "transcript": file,
                "line": line,
                "subject": subject,
                "tool": tool,
                "call": request.map(|request| &request.id),
                "summary": summary,
                "decision": found.decision,
                "extension": found.extension,
                "reason": found.reason,
                "rule": found.rule,
                "installed": before,
                "differs": differs,
            });
            return say!("{} {}", if self.findings == 1 { " " } else { "," }, harmless_json(&finding.to_string()));
        }
        let what = match tool.zip(summary) {
            Some((tool, summary)) if subject == "output" => format!("the output of {tool} {summary}"),
            Some((tool, summary)) => format!("{tool} {summary}"),
            None => "a prompt".into(),
        };
        let was = before.filter(|_| differs).map_or(String::new(), |it| format!("  (differs: now {})", it.decision));
        say!("{}  {}{was}", painted(found.decision), one_line(what.trim_end()))?;
        if let Some(extension) = found.extension.as_deref().or(found.reason.as_ref().map(|_| "Hookwell")) {
            say!("    {extension}: {}", one_line(found.reason.as_deref().unwrap_or("changes it")))?;
        }
        say!("    {}:{line}", one_line(&file))
    }

    pub(super) fn finish(self) -> io::Result<()> {
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        if self.json {
            let mut counts = json!(self);
            counts["rules"] = (groups.iter())
                .map(|((extension, rule, decision), count)| json!({"extension": extension, "rule": rule, "decision": decision, "count": count}))
                .collect();
            return say!("], {}", &harmless_json(&counts.to_string())[1..]);
        }
        for (index, ((extension, rule, decision), count)) in groups.into_iter().enumerate() {
            let rule = rule.as_ref().map_or(String::new(), |rule| format!(" `{}`", one_line(rule)));
            say!("{}{count:5}  {decision:7}  {extension}{rule}", if index == 0 { "\nBy rule:\n" } else { "" })?;
        }
        let Self { denied, asked, changed, differing, .. } = self;
        let (gap, transcripts) = (if self.findings > 0 { "\n" } else { "" }, count(self.transcripts, "transcript"));
        let judged = format!("{} and {}", count(self.calls, "call"), count(self.prompts, "prompt"));
        say!("{gap}{judged} in {transcripts}: {denied} denied, {asked} asked about, {changed} changed.")?;
        if self.not_evaluated > 0 {
            say!("{} not evaluated.", self.not_evaluated)?;
            self.unknown.iter().try_for_each(|why| say!("    {why}"))?;
        }
        self.candidate.iter().try_for_each(|name| say!("With {name}, {differing} differ from what is installed."))?;
        if self.partial_calls + self.skipped_lines > 0 {
            let (calls, lines) = (count(self.partial_calls, "call"), count(self.skipped_lines, "line"));
            say!("Skipped: {calls} that the transcripts do not hold whole, and {lines} cut off or unknown.")?;
        }
        Ok(())
    }
}
