//! A review, for a person. A model's words are indented, so that none can pass for the status line.

use std::io::{self, Write};
use std::time::Duration;

use hookwell_host::text::plain;
use hookwell_runners::{Kind, Record, Status};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A spinner on a terminal, and lines elsewhere. It is cleared when the last clone is dropped.
#[derive(Clone)]
pub(super) struct Progress {
    bar: ProgressBar,
    is_quiet: bool,
}

impl Progress {
    pub(super) fn new(is_quiet: bool) -> Self {
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}").expect("it is valid");
        Self { bar: bar.with_style(style).with_finish(ProgressFinish::AndClear), is_quiet }
    }

    pub(super) fn asking(&self, kind: Kind) {
        let message = format!("Asking {kind} for a {}", kind.capabilities().label);
        if !self.bar.is_hidden() {
            self.bar.set_message(message);
            self.bar.enable_steady_tick(Duration::from_millis(100));
        } else if !self.is_quiet {
            self.note(&message);
        }
    }

    /// Shown even when quiet.
    pub(super) fn note(&self, text: &str) {
        self.bar.suspend(|| complain(text));
    }
}

/// After a hang-up there is no terminal, and the record must still be written.
fn complain(text: &str) {
    let _ = writeln!(io::stderr(), "{}", plain(text).replace('\n', "\n    "));
}

pub(super) fn record(record: &Record) -> io::Result<()> {
    let review: serde_json::Value = record.output.parse().unwrap_or_default();
    match (record.verdict, record.status) {
        (None, Status::Completed) => say!("{}", plain(record.output.trim()))?,
        (Some(_), Status::Completed) if review.is_object() => {
            for finding in &record.findings {
                let line = finding.line.map_or(String::new(), |line| format!(":{line}"));
                let place = finding.file.as_ref().map_or(String::new(), |file| format!(" ({file}{line})"));
                say!("[{}] {}", finding.severity, plain(&format!("{}{place}", finding.title)).replace('\n', " "))?;
                indented(&finding.detail)?;
            }
            indented(review["summary"].as_str().unwrap_or_default())?;
        }
        _ => indented(&record.output)?,
    }
    if let Some((reason, detail)) = record.reason.zip(record.detail.as_ref()) {
        let level = if record.status == Status::Unverified { "warning" } else { "error" };
        complain(&format!("{level}: {detail} ({reason})"));
    }
    if let Some(verdict) = record.verdict {
        say!("Verdict: {verdict} ({}, {})", record.capabilities.label, cost(record))?;
    }
    let word = |word: &Option<String>| plain(word.as_deref().unwrap_or("unknown")).replace(char::is_whitespace, "_");
    let (Record { status, runner, .. }, model, family) = (record, word(&record.model), word(&record.family));
    let label = if *runner == Kind::Api { " label=supplied-input-review" } else { "" };
    say!("OUTSIDE_STATUS: {status} provider={runner} model={model} family={family}{label}")
}

fn indented(text: &str) -> io::Result<()> {
    match plain(text).trim() {
        "" => Ok(()),
        text => say!("    {}\n", text.replace(['\n', '\u{2028}', '\u{2029}'], "\n    ")),
    }
}

fn cost(record: &Record) -> String {
    let tokens = record.usage.input_tokens.zip(record.usage.output_tokens);
    let tokens = tokens.map_or(String::new(), |(input, output)| format!(", {input} tokens in, {output} out"));
    let usd = record.usage.usd.map_or(String::new(), |usd| format!(", ${usd:.2}"));
    format!("{:.1} s{tokens}{usd}", record.wall_s)
}
