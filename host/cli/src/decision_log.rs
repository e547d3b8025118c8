//! `decisions.jsonl`: one line for each event at which an extension or a hook was called, or Hookwell failed.
//!
//! It holds no input, output or prompt. The only free text is reasons, which are scrubbed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hookwell_host::Report;
use hookwell_host::hooks::{HookAnswer, HookDecision};
use serde::Serialize;

use crate::dirs::Dirs;
use crate::files;
use crate::scrub::scrub;

const FORMAT: u32 = 1;
/// No string can hold this, as its quotes would be escaped.
pub(crate) const LINE_START: &str = "{\"version\":";
/// At this size the file becomes `decisions.1.jsonl`, in the place of the one before.
const MAX_SIZE: u64 = 8 << 20;
/// Ids and names come from the agent, and could be of any length.
const MAX_NAME: usize = 200;

/// What was decided at one event.
#[derive(Default)]
pub(crate) struct Entry<'a> {
    pub agent: Option<&'a str>,
    pub event: Option<&'a str>,
    pub thread: Option<&'a str>,
    pub tool: Option<&'a str>,
    pub call: Option<&'a str>,
    pub decision: &'a str,
    pub extension: Option<&'a str>,
    pub reason: Option<&'a str>,
    /// The native hook whose objection decided.
    pub hook: Option<&'a str>,
    /// What `hookwell allow` takes.
    pub id: Option<&'a str>,
    pub workspace: Option<&'a Path>,
    pub reports: &'a [Report],
    pub hooks: &'a [HookAnswer],
}

#[derive(Serialize)]
struct Call<'a> {
    extension: &'a str,
    contributor: &'a str,
    function: &'a str,
    answer: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<&'a str>,
    /// What it printed before it failed, which is where a panic's message is.
    #[serde(skip_serializing_if = "Option::is_none")]
    log: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    refused: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shadow: bool,
    micros: u128,
}

fn hook_json(hook: &HookAnswer) -> serde_json::Value {
    let (answer, reason) = match (&hook.decision, &hook.halt) {
        (HookDecision::Deny(reason), _) => ("deny", Some(reason)),
        (_, Some(reason)) => ("abort", Some(reason)),
        (HookDecision::Ask(reason), _) => ("ask", Some(reason)),
        _ if hook.failure.is_some() => ("failed", hook.failure.as_ref()),
        _ if hook.input.is_some() || hook.output.is_some() => ("rewrite", None),
        (HookDecision::Allow, _) => ("allow", None),
        _ if hook.context.is_some() => ("add", None),
        _ => ("pass", None),
    };
    serde_json::json!({
        "hook": hook_name(&hook.hook),
        "answer": answer,
        "reason": reason.map(|reason| scrub(reason)),
        "warnings": hook.warnings.iter().map(|warning| scrub(warning)).collect::<Vec<_>>(),
        "micros": hook.duration.as_micros(),
    })
}

/// Its command may hold a token.
fn hook_name(title: &str) -> String {
    scrub(title.trim_start_matches("the hook "))
}

impl Entry<'_> {
    /// A log that cannot be written changes no decision.
    pub(crate) fn append(&self, dirs: &Dirs) {
        let _span = tracing::info_span!("log").entered();
        if let Err(error) = append_line(&dirs.log_file(), &(self.line().to_string() + "\n")) {
            tracing::warn!(%error, "cannot write the decision log");
        }
    }

    fn line(&self) -> serde_json::Value {
        let name = |text: Option<&str>| text.map(|text| text[..text.floor_char_boundary(MAX_NAME)].to_owned());
        let calls = self.reports.iter().map(|report| Call {
            extension: &report.extension,
            contributor: report.contributor.as_str(),
            function: report.function,
            answer: report.answer,
            reason: report.reason.as_deref().map(scrub),
            failure: report.failure.as_ref().map(|failure| failure.kind()),
            log: report.failure.as_ref().filter(|_| !report.log.is_empty()).map(|_| scrub(&report.log)),
            refused: report.refusals.iter().map(|refusal| scrub(refusal)).collect(),
            shadow: report.shadow,
            micros: report.duration.as_micros(),
        });
        serde_json::json!({
            "version": FORMAT,
            "time": format!("{:.3}", jiff::Timestamp::now()),
            "agent": self.agent,
            "event": name(self.event),
            "workspace": self.workspace.or(self.reports.first().map(|it| it.place.workspace())).map(Path::to_string_lossy),
            "thread": name(self.thread),
            "tool": name(self.tool),
            "call": name(self.call),
            "decision": self.decision,
            "extension": self.extension,
            "reason": self.reason.map(scrub),
            "hook": self.hook.map(hook_name),
            "id": self.id,
            "calls": calls.collect::<Vec<_>>(),
            "hooks": self.hooks.iter().map(hook_json).collect::<Vec<_>>(),
        })
    }
}

/// Where a full log goes.
pub(crate) fn older(log: &Path) -> PathBuf {
    log.with_extension("1.jsonl")
}

fn append_line(path: &Path, line: &str) -> io::Result<()> {
    let mut file = files::open_private(path)?;
    // One write to a file in append mode does not mix with another process's.
    file.write_all(line.as_bytes())?;
    // Of the processes that find it full, only the one with the lock moves it, and only if it is still the full one.
    if file.metadata()?.len() > MAX_SIZE && file.try_lock().is_ok() && path.metadata()?.len() > MAX_SIZE {
        std::fs::rename(path, older(path))?;
    }
    Ok(())
}
