//! `output-rewriter`: chained in order.

use std::borrow::Cow;

use super::Gates;
use super::dispatch::{Gate, rewritten};
use crate::extension::Added;
use crate::native::{Call, async_trait};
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
        for extension in self.each(gate) {
            let (tool, current) = (&*tool.get_or_insert_with(|| self.describe_anyhow(request)), &*output);
            let rewrite = |call: Call| async move {
                let parts = call.output_rewriter().rewrite_output(&call, &extension.view(tool), current).await?;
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
}

fn fitted(mut parts: Vec<String>, output: &ToolOutput) -> Result<Vec<String>, Failure> {
    if parts.len() > output.parts.len() {
        return Err(Failure::bad_result(format!("{} parts for an output of {}", parts.len(), output.parts.len())));
    }
    parts.resize(output.parts.len(), String::new());
    Ok(parts)
}
