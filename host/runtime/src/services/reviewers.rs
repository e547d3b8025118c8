//! The reviewers behind extensions' `runner` import.

use std::ffi::OsString;
use std::time::{Duration, SystemTime};

use hookwell_host::native::async_trait;
use hookwell_host::reach::{ReachError, RunnerRequest, RunnerResponse, Runners};
use hookwell_runners::{Input, Kind, Reason, Record, Request, Runner, Schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::assistant::Assistant;
use crate::Dirs;
use crate::config::ReviewConfig;

/// A review leaves this much of a gate's time, or a tenth of it, in which to end its processes and answer.
const LEFT_FOR_THE_GATE: Duration = Duration::from_secs(10);

pub(crate) struct ForExtensions {
    pub config: ReviewConfig,
    pub dirs: Dirs,
}

/// What an extension asks, with as much of its place as a review needs.
#[derive(Serialize, Deserialize)]
pub(super) struct Question {
    runners: Vec<String>,
    workspace: OsString,
    prompt: Option<String>,
    model: Option<String>,
    schema: Option<String>,
    other_family: bool,
    native_model: Option<String>,
    time_left: Duration,
    extra: String,
}

#[async_trait]
impl Runners for ForExtensions {
    async fn run(&self, asked: RunnerRequest) -> Result<RunnerResponse, ReachError> {
        let RunnerRequest { runners, place, prompt, model, schema, other_family, time_left, extra, .. } = asked;
        let (workspace, native_model) = (place.workspace().into(), place.config.model.clone());
        let schema = schema.map(|schema| schema.as_str().into());
        let question =
            Question { runners, workspace, prompt, model, schema, other_family, native_model, time_left, extra };
        match Assistant::if_needed(&self.dirs) {
            Some(assistant) => assistant.review(&question).await,
            #[cfg(hookwell_small)]
            None => Err(ReachError::new("unavailable", "this program has no reviewers")),
            #[cfg(not(hookwell_small))]
            None => question.ask(&self.config, &self.dirs).await,
        }
    }
}

/// Those of `names` that the user configured: their own choice first, and their fallback last.
fn in_order(config: &ReviewConfig, names: &[String]) -> Vec<Kind> {
    let mut kinds: Vec<Kind> = names.iter().filter_map(|name| name.parse().ok()).collect();
    // An extension has no subagent whose result could be bound.
    kinds.retain(|&kind| kind != Kind::HostSubagent && config.is_configured(kind));
    kinds.sort_by_key(|&kind| (config.runner != Some(kind), config.fallback == Some(kind), kind));
    kinds
}

#[cfg(not(hookwell_small))]
impl Question {
    pub(super) async fn ask(self, config: &ReviewConfig, dirs: &Dirs) -> Result<RunnerResponse, ReachError> {
        let unavailable = |cause: String| ReachError::new("unavailable", cause);
        let mut runners = in_order(config, &self.runners).into_iter().map(|kind| (kind, config.runner(kind, dirs)));
        let (_, first) = runners.next().ok_or_else(|| {
            let (file, names) = (dirs.config_file(), self.runners.join(", "));
            unavailable(format!("no runner of these is configured under [review] in {}: {names}", file.display()))
        })?;

        let since = self.extra.parse::<Value>().ok().and_then(|extra| extra["changed_since_ms"].as_u64());
        let since = since.and_then(|ms| SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(ms)));
        let input = self.prompt.map_or(since.map_or(Input::Changes, Input::ChangesSince), Input::Prompt);
        let mut request = config.request(input, self.workspace);
        request.timeout = request.timeout.min(self.time_left - LEFT_FOR_THE_GATE.min(self.time_left / 10));
        request.model = self.model;
        let schema = self.schema.map(|schema| Schema::parse(&schema)).transpose();
        request.schema = schema.map_err(|fault| ReachError::new("invalid", fault))?;
        if self.other_family {
            let unknown = || unavailable("the agent has not told its model, so no family can be compared".into());
            request.native_model = Some(self.native_model.ok_or_else(unknown)?);
        }

        let mut paid = false;
        let record = ask_in_turn(first, runners, request, |before, _, _| paid |= before.attempts > 0).await;
        let mut response = RunnerResponse::default();
        response.runner = record.runner.to_string();
        response.status = record.status.to_string();
        response.verdict = record.verdict.map(|verdict| verdict.to_string());
        response.reason = record.reason.map(|reason| reason.to_string());
        response.free = !paid && record.attempts == 0;
        response.extra = json!({"detail": record.detail, "findings": record.findings}).to_string();
        (response.model, response.family, response.output) = (record.model, record.family, record.output);
        Ok(response)
    }
}

/// Asks `first`, and each of `others` while the one before could not be had. They share the request's time.
/// `prepare` is given the record of the one that gave way, and may change the request.
pub async fn ask_in_turn(
    first: Runner,
    others: impl IntoIterator<Item = (Kind, Runner)>,
    mut request: Request,
    mut prepare: impl FnMut(&Record, Kind, &mut Request),
) -> Record {
    let (started, timeout) = (std::time::Instant::now(), request.timeout);
    let mut record = first.run(&request).await;
    for (kind, runner) in others {
        if !gives_way(&record) {
            break;
        }
        request.timeout = timeout.saturating_sub(started.elapsed());
        prepare(&record, kind, &mut request);
        let before = std::mem::replace(&mut record, runner.run(&request).await);
        record.fallback_from = Some(before.runner);
    }
    record
}

/// An answer that was given stands, even a refusal: asking on until one pleases would be no review.
fn gives_way(record: &Record) -> bool {
    use Reason::*;
    match record.reason {
        Some(NotInstalled | UnsupportedVersion | NoKey | Misconfigured | NoResult | LoginFailed | RateLimited) => true,
        Some(SameFamily | UnknownFamily) => record.attempts == 0,
        _ => false,
    }
}
