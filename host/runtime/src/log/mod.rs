//! `decisions.jsonl`: one line for each event at which an extension or a hook was called, or Hookwell failed.
//!
//! It holds no output or prompt, and nothing of a call that passed. Its free text is scrubbed: the command or path of
//! a call that was denied, asked about or rewritten, reasons, and what extensions log.

mod read;
pub mod scrub;

use std::io::{self, Write};

use hookwell_host::hooks::{HookAnswer, HookDecision};
use hookwell_host::{Report, files};
pub use read::{Logged, Reader};
use scrub::scrub;
use serde::{Deserialize, Serialize};

use crate::Dirs;

const FORMAT: u32 = 1;
/// At this size the file becomes `decisions.1.jsonl`, in the place of the one before.
const MAX_SIZE: u64 = 8 << 20;
/// Ids and names come from the agent, and could be of any length.
const MAX_NAME: usize = 200;

/// What was decided at one event.
#[derive(Default, Serialize, Deserialize)]
pub struct Entry {
    #[serde(default)]
    pub version: u32,
    pub time: String,
    pub agent: Option<String>,
    pub event: Option<String>,
    pub workspace: Option<String>,
    pub thread: Option<String>,
    pub tool: Option<String>,
    pub call: Option<String>,
    pub decision: String,
    pub extension: Option<String>,
    pub reason: Option<String>,
    pub hook: Option<String>,
    pub id: Option<String>,
    /// The call's command or path, or what one of the user's commands changed.
    pub subject: Option<String>,
    pub rule: Option<String>,
    pub user: Option<String>,
    pub machine: Option<String>,
    /// The same on every machine with the same release, files and extensions.
    pub policy: Option<String>,
    #[serde(default)]
    pub calls: Vec<Call>,
    #[serde(default)]
    pub hooks: Vec<HookRun>,
}

/// One extension's part in an event.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    pub extension: String,
    pub contributor: String,
    pub function: String,
    pub answer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// What it logged and printed, which is where a panic's message is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shadow: bool,
    pub micros: u64,
}

/// One native hook's part.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HookRun {
    pub hook: String,
    pub answer: String,
    pub reason: Option<String>,
    pub warnings: Vec<String>,
    pub micros: u64,
}

impl Entry {
    pub fn new(event: &str, decision: &str) -> Self {
        Self { event: Some(event.into()), decision: decision.into(), ..Self::default() }
    }

    pub fn in_thread(self, agent: &str, thread: Option<&str>) -> Self {
        Self { agent: Some(agent.into()), thread: thread.map(Into::into), ..self }
    }

    /// Scrubs it, and adds it to the log with these calls. A log that cannot be written changes no decision.
    pub fn append(mut self, dirs: &Dirs, reports: &[Report], hooks: &[HookAnswer]) {
        let _span = tracing::info_span!("log").entered();
        let names = [&mut self.event, &mut self.thread, &mut self.tool, &mut self.call];
        names.into_iter().flatten().for_each(|name| name.truncate(name.floor_char_boundary(MAX_NAME)));
        let entry = Self {
            version: FORMAT,
            time: format!("{:.3}", jiff::Timestamp::now()),
            workspace: self.workspace.or_else(|| Some(reports.first()?.place.workspace().to_string_lossy().into())),
            reason: self.reason.as_deref().map(scrub),
            hook: self.hook.as_deref().map(hook_name),
            subject: self.subject.as_deref().filter(|it| !it.is_empty()).map(scrub),
            rule: self.rule.as_deref().map(scrub),
            user: user(),
            machine: machine(),
            calls: reports.iter().map(call).collect(),
            hooks: hooks.iter().map(hook_run).collect(),
            ..self
        };
        if let Err(error) = append_line(dirs, &entry) {
            tracing::warn!(%error, "cannot write the decision log");
        }
    }
}

/// From the environment, since asking the system would slow every hook down.
fn user() -> Option<String> {
    let name = ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    #[cfg(unix)]
    let name = name.or_else(|| Some(nix::unistd::getuid().to_string()));
    name.map(|name| name[..name.floor_char_boundary(MAX_NAME)].into())
}

fn machine() -> Option<String> {
    #[cfg(unix)]
    return nix::unistd::gethostname().ok()?.into_string().ok();
    #[cfg(not(unix))]
    std::env::var("COMPUTERNAME").ok()
}

fn call(report: &Report) -> Call {
    Call {
        extension: report.extension.clone(),
        contributor: report.contributor.to_string(),
        function: report.function.into(),
        answer: report.answer.into(),
        reason: report.reason.as_deref().map(scrub),
        rule: report.rule.as_deref().map(scrub),
        failure: report.failure.as_ref().map(|failure| failure.kind().into()),
        log: (!report.log.is_empty()).then(|| scrub(&report.log)),
        refused: report.refusals.iter().map(|refusal| scrub(refusal)).collect(),
        shadow: report.shadow,
        micros: report.duration.as_micros() as u64,
    }
}

fn hook_run(hook: &HookAnswer) -> HookRun {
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
    let (reason, warnings) = (reason.map(|it| scrub(it)), hook.warnings.iter().map(|it| scrub(it)).collect());
    let micros = hook.duration.as_micros() as u64;
    HookRun { hook: hook_name(&hook.hook), answer: answer.into(), reason, warnings, micros }
}

/// Its command may hold a token.
fn hook_name(title: &str) -> String {
    scrub(title.trim_start_matches("the hook "))
}

fn append_line(dirs: &Dirs, entry: &Entry) -> io::Result<()> {
    let path = dirs.log_file();
    let mut file = files::open_private(&path)?;
    // One write to a file in append mode does not mix with another process's.
    file.write_all((serde_json::to_string(entry)? + "\n").as_bytes())?;
    // Of the processes that find it full, only the one with the lock moves it, and only if it is still the full one.
    if file.metadata()?.len() > MAX_SIZE && file.try_lock().is_ok() && path.metadata()?.len() > MAX_SIZE {
        std::fs::rename(path, dirs.older_log_file())?;
    }
    Ok(())
}
