//! How each runner is started, and how its output is read.

mod api;
mod claude;
mod codex;
mod program;
mod subagent;

use std::num::NonZeroU32;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;

use crate::deadline::Deadline;
use crate::fault::{Fault, Reason, Result};
use crate::{Auth, Kind, Options, Request, Usage};

/// Far more than a model writes in one answer.
pub(crate) const MAX_ANSWER: usize = 1 << 20;
/// A CLI also prints all that its tools read.
const MAX_OUTPUT: usize = 32 << 20;

/// One attempt's question.
pub(crate) struct Job<'a> {
    pub prompt: &'a str,
    /// For the system prompt, so that the prompt goes as it is.
    pub instructions: Option<String>,
    pub schema: Option<&'a Value>,
    /// Whether the schema is known to keep to what a provider can enforce.
    pub is_strict: bool,
    pub model: Option<&'a str>,
    pub max_turns: NonZeroU32,
    pub request: &'a Request,
    pub deadline: &'a Deadline,
}

/// What an attempt showed, as far as it got.
#[derive(Debug, Default)]
pub(crate) struct Received {
    pub answer: String,
    /// Those that the provider named, the one that answered last.
    pub models: Vec<String>,
    pub usage: Usage,
    pub auth: Option<Auth>,
    pub exit: Option<i32>,
    /// How long the CLI ran.
    pub took: Duration,
    pub retry_after: Option<Duration>,
    /// What kept every one of its tools from reading.
    pub unreadable: Option<String>,
}

/// A runner that was found to be there.
#[async_trait]
pub(crate) trait Backend: Send + Sync {
    /// What would be used.
    fn describe(&self) -> String;

    /// Enough of an id to tell the family that will answer if no model is named.
    fn default_model(&self) -> Option<&str> {
        None
    }

    /// The variables that hold its keys, beyond the well-known ones.
    fn key_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// Finds out what a run would show at once anyway.
    async fn check_login(&self, _: &Deadline) -> Result<()> {
        Ok(())
    }

    async fn ask(&self, job: &Job<'_>, received: &mut Received) -> Result<()>;
}

pub(crate) async fn open(
    kind: Kind,
    options: &Options,
    model: Option<&str>,
    request: &Request,
    deadline: &Deadline,
) -> Result<Box<dyn Backend>> {
    Ok(match kind {
        Kind::ClaudeCli => Box::new(claude::Claude::open(options, deadline).await?),
        Kind::CodexCli => Box::new(codex::Codex::open(options, &request.workspace, deadline).await?),
        Kind::Api => Box::new(api::Api::open(options, model, request)?),
        Kind::HostSubagent => Box::new(subagent::Subagent),
    })
}

pub(crate) fn too_large(what: &str, most: usize) -> Fault {
    Reason::OutputTooLarge.because(format!("{what} is larger than {} MiB", most >> 20))
}

fn garbled(what: &str, output: &str) -> Fault {
    // Whole words, so that no part of a key is left to escape its mask.
    let words = output.split_whitespace().take(12).map(|word| if word.len() > 300 { "[…]" } else { word });
    Reason::GarbledOutput.because(format!("{what}: {:?}", words.collect::<Vec<_>>().join(" ")))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Anthropic counts cached input apart, under these names. OpenAI includes it.
fn tokens(usage: &Value) -> Usage {
    let inputs = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    let input_tokens = inputs.iter().filter_map(|name| usage[name].as_u64()).reduce(u64::saturating_add);
    Usage { input_tokens, output_tokens: usage["output_tokens"].as_u64(), usd: None }
}

/// Why one of Anthropic's models stopped, if it did not finish.
fn check_stop(stop_reason: &Value) -> Result<()> {
    match text(stop_reason) {
        "refusal" => Err(Reason::Refusal.because("the model declined to answer")),
        cause @ ("max_tokens" | "model_context_window_exceeded") => Err(cut_off(cause)),
        _ => Ok(()),
    }
}

fn cut_off(cause: &str) -> Fault {
    Reason::TruncatedOutput.because(format!("the model was cut off: {cause}"))
}

/// What a real CLI printed.
#[cfg(test)]
fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
