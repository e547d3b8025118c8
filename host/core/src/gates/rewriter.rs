//! `rewriter`: chained in order.

use super::Gates;
use super::dispatch::{Gate, rewritten};
use crate::native::{Call, async_trait};
use crate::{Contributor, Failure, Fragment, Grant, Json, Objection, ToolCall, ToolRequest};

/// Changes a tool's input, before guards judge it.
#[async_trait]
pub trait Rewriter: Send + Sync {
    /// Called for the tool kinds that the manifest lists and asks to rewrite.
    async fn rewrite(&self, call: &Call, tool: &ToolCall) -> Result<Rewrite, Failure>;
}

/// What a [`Rewriter`] does to a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rewrite {
    /// Leaves it as it is.
    Keep,
    /// Gives a shell call a new command line.
    Command(String),
    /// Replaces the whole input with this object.
    Input(Json),
}

impl Gates {
    /// `None` for an unreadable call that only extensions in shadow mode would have got.
    pub(super) fn describe_for_guards(&self, request: &ToolRequest) -> Result<Option<ToolCall>, Objection> {
        let is_enforced = |contributor| self.wanting(contributor, Some(self.kind(request))).any(|it| !it.shadow);
        match self.describe(request) {
            Err(cause) if is_enforced(Contributor::Guard) || is_enforced(Contributor::Rewriter) => {
                let reason = format!("Guards cannot judge this call, because its input is unreadable: {cause}.");
                Err(Objection::of_host(&reason))
            }
            described => Ok(described.ok()),
        }
    }

    /// Runs the rewriters, and returns the call as it then is. `None` if neither they nor a guard get the call.
    /// `notes` gains what they tell the model.
    pub(super) async fn rewrite_input(
        &self,
        request: &mut ToolRequest,
        notes: &mut Vec<Fragment>,
    ) -> Result<Option<ToolCall>, Objection> {
        let kind = self.kind(request);
        let wanted = |contributor| self.wanting(contributor, Some(kind)).next().is_some();
        if !wanted(Contributor::Guard) && !wanted(Contributor::Rewriter) {
            return Ok(None);
        }
        let Some(mut tool) = self.describe_for_guards(request)? else { return Ok(None) };
        let gate = Gate::new(Contributor::Rewriter, "rewrite").about(&request.name, tool.kind);
        for extension in self.each(gate) {
            let (request, current) = (&*request, &tool);
            let rewrite = |call: Call| async move {
                let rewrite = call.rewriter().rewrite(&call, current).await?;
                let Some(input) = new_input(current, rewrite)? else { return Ok(None) };
                call.extension().require(&Grant::RewriteInput(current.kind))?;
                let new = self.describe(&ToolRequest { input, ..request.clone() }).map_err(Failure::bad_result)?;
                Ok(Some((new, Fragment::of_note(extension, &call.take_note()))))
            };
            match self.call(extension, gate, rewritten, rewrite).await {
                Ok(Some((new, note))) => {
                    tool = new;
                    notes.extend(note);
                }
                Ok(None) => {}
                Err(failure) => Objection::by_policy(extension, failure).map_or(Ok(()), Err)?,
            }
        }
        request.input = tool.input.clone();
        Ok(Some(tool))
    }
}

fn new_input(tool: &ToolCall, rewrite: Rewrite) -> Result<Option<Json>, Failure> {
    let input = match (rewrite, tool.command_field) {
        (Rewrite::Keep, _) => return Ok(None),
        (Rewrite::Command(command), _) if tool.command.as_ref() == Some(&command) => return Ok(None),
        (Rewrite::Command(command), Some(field)) => Json::object(tool.input.as_str(), &[(field, &command)]),
        (Rewrite::Command(_), None) => return Err(Failure::bad_result("only a shell call has a command to rewrite")),
        (Rewrite::Input(input), _) => Json::object(input.as_str(), &[]),
    };
    input.map(Some).map_err(|error| Failure::bad_result(format!("an input must be a JSON object: {error}")))
}
