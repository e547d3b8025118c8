//! Warns the model, then denies its tool calls, as a thread passes its token limits. The manual is `docs/extensions/budget.md`.
//!
//! Only this file and `commands` talk to the host, so the rest runs in native tests.

mod commands;
mod messages;
mod meter;
mod settings;
#[cfg(test)]
mod tests;

use hookwell_guest::state::Scope;
use hookwell_guest::{
    Context, Decision, Fragment, Guard, Moment, MomentName, Result, TokenUsage, ToolCall, Usage, call,
};
use no_wasi as _;

use crate::meter::{Counts, Meter, Reading, Stage};
use crate::settings::Settings;

const METER: &str = "meter";

struct Budget;

impl TokenUsage for Budget {
    fn token_usage(usage: &Usage) -> Result<()> {
        let total = usage.total;
        let all = total.input.saturating_add(total.output);
        let news = update(|meter, settings| {
            meter.record(Counts { uncached: total.uncached(), all, output: total.output });
            meter.news_for_user(settings)
        })?;
        if let Some(reading) = news {
            call::show(&messages::status(&reading));
        }
        Ok(())
    }
}

impl Context for Budget {
    fn context(moment: &Moment) -> Result<Vec<Fragment>> {
        // The one warning must reach the main agent, which never sees a subagent's context.
        if !matches!(moment.name, MomentName::TurnStart | MomentName::AfterTool) || call::place().subagent_id.is_some()
        {
            return Ok(Vec::new());
        }
        Ok(update(Meter::news_for_model)?.iter().map(messages::warning).map(Fragment::user).collect())
    }
}

impl Guard for Budget {
    fn check(tool: &ToolCall) -> Result<Decision> {
        // A call outside any thread, such as a dry run, has used nothing.
        if call::place().thread_id.is_none() || settings()?.allows(&tool.name) {
            return Ok(Decision::Pass);
        }
        let reading = read()?;
        Ok(if reading.stage() == Stage::Spent { Decision::Deny(messages::warning(&reading)) } else { Decision::Pass })
    }
}

fn read() -> Result<Reading> {
    Ok(Scope::Thread.get::<Meter>(METER)?.unwrap_or_default().read(&settings()?))
}

fn update<R>(change: impl Fn(&mut Meter, &Settings) -> R) -> Result<R> {
    let settings = settings()?;
    Scope::Thread.update(METER, |meter| change(meter, &settings))
}

/// Each is read by its name, so that an error, as for a negative limit, names it.
fn settings() -> Result<Settings> {
    use hookwell_guest::settings::get;
    Ok(Settings {
        hard_limit: get("hard-limit")?,
        warn_limit: get("warn-limit")?,
        count: get("count")?,
        allow_tools: get("allow-tools")?,
    })
}

hookwell_guest::export!(Budget: TokenUsage, Context, Guard, Commands);
