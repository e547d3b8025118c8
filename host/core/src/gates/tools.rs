//! `tools`: each name is prefixed with its extension's.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Gates;
use super::dispatch::{Gate, NoAnswer};
use crate::call::Manner;
use crate::extension::Added;
use crate::limits::BYTES_PER_TOKEN;
use crate::native::{Call, async_trait};
use crate::{Contributor, Failure, Json, text};

/// An extension's name has none, so the first one ends the prefix.
const SEPARATOR: char = '_';
/// Providers allow 64, of which an agent takes 15 for `mcp__hookwell__`.
const MAX_NAME: usize = 49;
const MAX_TOOLS: usize = 64;
const MAX_DESCRIPTION: usize = 4 << 10;
const MAX_SCHEMA: usize = 16 << 10;
const MAX_REPLY: usize = 25_000 * BYTES_PER_TOKEN;

/// Offers tools to the model.
#[async_trait]
pub trait Tools: Send + Sync {
    /// Lists them, by their names without the prefix.
    async fn tools(&self, call: &Call) -> Result<Vec<Tool>, Failure>;

    /// Runs one. The input may not fit its schema.
    async fn run_tool(&self, call: &Call, name: &str, input: &Json) -> Result<Reply, Failure>;
}

/// A tool, as the model is told of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tool {
    /// Lower-case letters, digits, `_` and `-`. The host puts the extension's name and `_` before it.
    pub name: String,
    /// The host labels it with the extension's name.
    pub description: String,
    /// A JSON Schema for an object.
    pub input_schema: Json,
    /// Whether the tool changes nothing. The host then makes its state read-only.
    pub read_only: bool,
}

impl Tool {
    /// A tool that is not read-only.
    pub fn new(name: impl Into<String>, description: impl Into<String>, input_schema: impl Into<Json>) -> Self {
        Self { name: name.into(), description: description.into(), input_schema: input_schema.into(), read_only: false }
    }
}

/// What a tool or command gives back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// The result, or why there is none. The host labels a tool's for the model,
    /// and makes a command's fit for a terminal.
    pub text: String,
    /// Whether the request was met.
    pub success: bool,
}

impl Reply {
    /// A reply.
    pub fn new(text: impl Into<String>, success: bool) -> Self {
        Self { text: text.into(), success }
    }
}

/// Why a tool or command gave no reply.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// No extension offers it.
    #[error("no extension offers `{0}`")]
    Unknown(String),
    /// Its extension failed.
    #[error("{0}")]
    Failed(crate::Objection),
}

impl RunError {
    pub(super) fn unknown(name: &str) -> Self {
        Self::Unknown(text::reason(name))
    }

    pub(super) fn failed(extension: &Added, why: NoAnswer) -> Self {
        Self::Failed(match why {
            NoAnswer::Failed(failure) => crate::Objection::of_failure(extension, failure),
            NoAnswer::SetAside => crate::Objection::of(extension, "It is in shadow mode or a dry run, and cannot act."),
        })
    }
}

/// One bad tool would make the provider refuse every request, so they are checked here.
fn offered(extension: &str, tools: Vec<Tool>) -> Result<Vec<Tool>, String> {
    if tools.len() > MAX_TOOLS {
        return Err(format!("it has more than {MAX_TOOLS} tools"));
    }
    let mut names = BTreeSet::new();
    let offer = |tool: Tool| {
        let name = format!("{extension}{SEPARATOR}{}", tool.name);
        let plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(&byte);
        if tool.name.is_empty() || name.len() > MAX_NAME || !name.bytes().all(plain) || !names.insert(name.clone()) {
            return Err(format!("{name:?} is not a unique name of up to {MAX_NAME} of a-z, 0-9, _ and -"));
        }
        let is_object = |schema: serde_json::Value| schema["type"] == "object";
        if tool.input_schema.as_str().len() > MAX_SCHEMA || !tool.input_schema.parse().is_ok_and(is_object) {
            return Err(format!("the schema of {name} must have the type `object`, in {}", text::Size(MAX_SCHEMA)));
        }
        Ok(Tool { name, description: text::label(extension, &tool.description, MAX_DESCRIPTION), ..tool })
    };
    tools.into_iter().map(offer).collect()
}

impl Gates {
    /// Every extension's tools. An extension that fails offers none.
    pub async fn tools(&self) -> Vec<Tool> {
        let mut all = Vec::new();
        for extension in self.wanting(Contributor::Tools, None) {
            all.extend(self.tools_of(extension).await.unwrap_or_default());
        }
        all
    }

    /// Runs a tool, by its name as [`tools`](Self::tools) gives it.
    pub async fn run_tool(&self, name: &str, input: &Json) -> Result<Reply, RunError> {
        let (prefix, own_name) = name.split_once(SEPARATOR).unwrap_or_default();
        let extension = self.offering(Contributor::Tools, prefix).ok_or_else(|| RunError::unknown(name))?;
        let failed = |failure| RunError::failed(extension, failure);
        let tools = self.tools_of(extension).await.map_err(failed)?;
        let read_only = tools.iter().find(|tool| tool.name == name).ok_or_else(|| RunError::unknown(name))?.read_only;

        let gate = Gate::new(Contributor::Tools, "run").manner(Manner { long: true, read_only });
        let run = |call: Call| async move { call.tools().run_tool(&call, own_name, input).await };
        let reply = self.call(extension, gate, |_| ("ok", None), run).await.map_err(failed)?;
        Ok(Reply { text: text::label(prefix, &reply.text, MAX_REPLY), ..reply })
    }

    async fn tools_of(&self, extension: &Arc<Added>) -> Result<Vec<Tool>, NoAnswer> {
        let gate = Gate::new(Contributor::Tools, "describe").manner(Manner { long: false, read_only: true });
        let describe = |call: Call| async move {
            offered(extension.name(), call.tools().tools(&call).await?).map_err(Failure::BadResult)
        };
        self.call(extension, gate, |_| ("ok", None), describe).await
    }
}
