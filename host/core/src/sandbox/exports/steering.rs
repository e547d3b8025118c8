//! `context`, `idle-turn` and `stop-check`.

use super::{call_export, item, no_extra, tool_call, tool_output};
use crate::native::{Call, Context, IdleTurn, Proposal, StopCheck, async_trait};
use crate::sandbox::Guest;
use crate::sandbox::bindings::exported::{context, idle_turn, stop_check};
use crate::{Failure, File, Item, Moment, Slot};

#[async_trait]
impl Context for Guest {
    async fn context(&self, call: &Call, moment: Moment<'_>) -> Result<Vec<(Slot, String)>, Failure> {
        let (prompt, tool, output) = match moment {
            Moment::ThreadStart | Moment::Compaction => (None, None, None),
            Moment::TurnStart { prompt } => (prompt, None, None),
            Moment::AfterTool { call, output } => (None, Some(call), output),
        };
        let size = prompt.map_or(0, str::len) + output.map_or(0, |output| output.size());
        let moment = context::Moment {
            name: moment.name().to_string(),
            prompt: prompt.map(Into::into),
            call: tool.map(tool_call),
            output: output.map(tool_output),
            extra: no_extra(),
        };
        let fragments = call_export!(self, call, size, context.call_contribute(moment))?;
        fragments.into_iter().map(|it| Ok((it.slot.parse().map_err(Failure::bad_result)?, it.text))).collect()
    }
}

#[async_trait]
impl IdleTurn for Guest {
    async fn propose(&self, call: &Call, turns_in_a_row: u32) -> Result<Option<Proposal>, Failure> {
        let idle = idle_turn::Idle { turns_in_a_row, extra: no_extra() };
        let Some(proposal) = call_export!(self, call, 0, idle_turn.call_propose(idle))? else { return Ok(None) };
        Ok(Some(match proposal.input {
            idle_turn::Input::Context(text) => Proposal::Context(text),
            idle_turn::Input::Raw(raw) => {
                Proposal::Raw(Item { id: raw.id, kind: raw.kind.parse().map_err(Failure::bad_result)?, text: raw.text })
            }
        }))
    }

    async fn confirm(&self, call: &Call, proposal: &Proposal) -> Result<bool, Failure> {
        let input = match proposal {
            Proposal::Context(text) => idle_turn::Input::Context(text.clone()),
            Proposal::Raw(raw) => idle_turn::Input::Raw(item(raw)),
        };
        let proposal = idle_turn::Proposal { input, extra: no_extra() };
        Ok(call_export!(self, call, 0, idle_turn.call_confirm(proposal))?.start)
    }
}

#[async_trait]
impl StopCheck for Guest {
    async fn check_stop(&self, call: &Call, files: &[File], retries: u32) -> Result<Option<String>, Failure> {
        let stop = stop_check::Stop { files: files.iter().map(super::file).collect(), retries, extra: no_extra() };
        Ok(call_export!(self, call, 0, stop_check.call_check(stop))?.problem)
    }
}
