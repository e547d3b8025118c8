//! `output-rewriter`: chained in order, after the host has taken out the user's secrets.

use std::borrow::Cow;

use serde_json::Value;

use super::Gates;
use super::dispatch::{Gate, rewritten};
use crate::extension::Added;
use crate::native::{Call, async_trait};
use crate::secrets::{self, Redactor};
use crate::{Contributor, Failure, Grant, Objection, ToolCall, ToolOutput, ToolRequest};

/// Changes a tool's output before the model sees it.
#[async_trait]
pub trait OutputRewriter: Send + Sync {
    /// Returns new text for each part, or `None` to keep them. Parts past the end of the list become empty.
    async fn rewrite_output(
        &self,
        call: &Call,
        tool: &ToolCall,
        output: &ToolOutput,
    ) -> Result<Option<Vec<String>>, Failure>;
}

/// What output rewriters did to an output. It gains no case, as none may be passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OutputChange {
    /// Nothing.
    Kept,
    /// They changed its text.
    Rewritten,
    /// One failed, so the output's text is gone and its first part says why.
    Withheld(Objection),
}

impl Added {
    /// As much of a call as this extension may see.
    pub(super) fn view<'a>(&self, tool: &'a ToolCall) -> Cow<'a, ToolCall> {
        if self.has(&Grant::SeeToolInput) { Cow::Borrowed(tool) } else { Cow::Owned(tool.public_part()) }
    }
}

impl Gates {
    /// After a tool call: output rewriters change its output.
    pub async fn rewrite_output(&self, request: &ToolRequest, output: &mut ToolOutput) -> OutputChange {
        let gate = Gate::new(Contributor::OutputRewriter, "rewrite").about(&request.name, self.kind(request));
        let (mut change, mut tool) = (OutputChange::Kept, None);
        let redacting = self.each(gate).filter(|extension| extension.has(&Grant::RedactSecrets));
        for (extension, by_host) in redacting.map(|it| (it, true)).chain(self.each(gate).map(|it| (it, false))) {
            let (tool, current) = (&*tool.get_or_insert_with(|| self.describe_anyhow(request)), &*output);
            let redacted = by_host.then(|| self.without_secrets(extension, tool, current));
            if matches!(redacted, Some(Ok(None))) {
                continue;
            }
            let gate = if by_host { Gate { function: "redact-secrets", ..gate } } else { gate };
            let rewrite = |call: Call| async move {
                let parts = match redacted {
                    Some(parts) => parts?,
                    None => call.output_rewriter().rewrite_output(&call, &extension.view(tool), current).await?,
                };
                Ok(parts.map(|parts| fitted(parts, current)).transpose()?.filter(|parts| *parts != current.parts))
            };
            match self.call(extension, gate, rewritten, rewrite).await {
                Ok(Some(parts)) => (output.parts, change) = (parts, OutputChange::Rewritten),
                Ok(None) => {}
                Err(failure) => {
                    if let Some(objection) = Objection::by_policy(extension, failure) {
                        output.parts.iter_mut().for_each(String::clear);
                        if let Some(first) = output.parts.first_mut() {
                            *first = format!("The tool ran, but its output is withheld. {}", objection.for_model());
                        }
                        return OutputChange::Withheld(objection);
                    }
                }
            }
        }
        change
    }

    /// What the grant `redact-secrets` does. Two of the extension's settings count, if it has them.
    fn without_secrets(
        &self,
        extension: &Added,
        tool: &ToolCall,
        output: &ToolOutput,
    ) -> Result<Option<Vec<String>>, Failure> {
        /// A shorter piece would also be found in secrets that nobody meant to allow.
        const SHORTEST_PIECE: usize = 8;
        let settings = &extension.settings.values;
        if settings.get("redact-output") == Some(&false.into()) || output.parts.iter().all(String::is_empty) {
            return Ok(None);
        }
        let allowed =
            settings.get("allow-keys").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        let is_allowed =
            |value: &str| allowed.clone().any(|it| it == value || (it.len() >= SHORTEST_PIECE && value.contains(it)));
        let (site, files) = (self.site(), tool.files.iter().filter_map(|file| file.path.to_str()));
        let input = tool.command.clone().unwrap_or_else(|| files.collect::<Vec<_>>().join(" "));
        let known = secrets::all(&site, tool.cwd.as_deref().unwrap_or(site.root()), &input, &output.parts);
        let redactor = Redactor::new(&known, &is_allowed).map_err(|error| Failure::bad_result(error.to_string()))?;
        let redacted: Vec<_> = output.parts.iter().map(|part| redactor.redact(part, tool.input.as_str())).collect();
        let has_changed = redacted.iter().any(Option::is_some);
        Ok(has_changed.then(|| {
            redacted.into_iter().zip(&output.parts).map(|(new, old)| new.unwrap_or_else(|| old.clone())).collect()
        }))
    }
}

fn fitted(mut parts: Vec<String>, output: &ToolOutput) -> Result<Vec<String>, Failure> {
    if parts.len() > output.parts.len() {
        return Err(Failure::bad_result(format!("{} parts for an output of {}", parts.len(), output.parts.len())));
    }
    parts.resize(output.parts.len(), String::new());
    Ok(parts)
}
