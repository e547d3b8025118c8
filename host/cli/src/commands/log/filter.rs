//! Which events `log` and `replay` show.

use hookwell_runtime::Entry;
use hookwell_runtime::log::Call;
use jiff::{Span, SpanRelativeTo, Timestamp};

#[rustfmt::skip]
const DECISIONS: [&str; 13] = [
    "pass", "rewrite", "ask", "deny", "allow", "abort", "block", "continue", "command", "async", "ignored", "failed",
    "not-evaluated",
];

#[derive(clap::Args)]
pub(crate) struct Filter {
    /// Only this agent's events
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only events at which this extension was called, or a hook with this in its name
    #[arg(long, value_name = "NAME")]
    pub extension: Option<String>,
    /// Only events with this decision, or at which an extension in shadow mode gave it. `failed` is any failure
    #[arg(long, value_parser = DECISIONS, value_delimiter = ',')]
    decision: Vec<String>,
    /// Only events at which this rule applied
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Only the thread whose id starts so
    #[arg(long, value_name = "ID")]
    thread: Option<String>,
    /// Only calls of this tool, by the agent's name for it
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only events since this long ago, such as 30m or 2d
    #[arg(long, value_name = "DURATION", value_parser = since)]
    since: Option<Timestamp>,
    /// Only events in this folder, or one above or below it
    #[arg(long)]
    here: bool,
}

fn since(text: &str) -> Result<Timestamp, &'static str> {
    let time = text.parse::<Span>().and_then(|span| span.abs().to_duration(SpanRelativeTo::days_are_24_hours()));
    time.and_then(|time| Timestamp::now().checked_sub(time)).map_err(|_| "give a time with a unit, such as 30m or 2d")
}

impl Filter {
    /// An entry's native hooks count among its calls.
    pub(crate) fn wants(&self, entry: &Entry) -> bool {
        let here = self.here.then(|| std::env::current_dir().unwrap_or_default());
        let is_named = |name: &str, part: &Call| match part.contributor.is_empty() {
            false => part.extension == name,
            true => part.extension.contains(name),
        };
        let parts =
            || entry.calls.iter().filter(|part| self.extension.as_ref().is_none_or(|name| is_named(name, part)));
        // With an extension named, it is its own answer that is meant.
        let is_decided = |word: &String| {
            let any_counts = self.extension.is_some() || matches!(&**word, "failed" | "not-evaluated");
            (self.extension.is_none() && entry.decision == *word)
                || parts().any(|part| (any_counts || part.shadow) && part.answer == *word)
        };
        (self.agent.is_none() || entry.agent == self.agent)
            && (self.extension.is_none() || parts().next().is_some())
            && (self.decision.is_empty() || self.decision.iter().any(is_decided))
            && (self.rule.is_none() || entry.rule == self.rule || parts().any(|part| part.rule == self.rule))
            && self.thread.as_ref().is_none_or(|start| entry.thread.as_ref().is_some_and(|id| id.starts_with(start)))
            && self.tool.as_ref().is_none_or(|name| entry.tool.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(name)))
            && self.since.is_none_or(|since| entry.time.parse().is_ok_and(|time: Timestamp| time >= since))
            && here
                .is_none_or(|here| entry.workspace.as_ref().is_some_and(|it| super::super::is_near(&here, it.as_ref())))
    }

    /// Whether it asks for events that may have passed.
    pub(super) fn reaches_passes(&self) -> bool {
        !self.decision.is_empty() || self.extension.is_some() || self.tool.is_some() || self.thread.is_some()
    }
}
