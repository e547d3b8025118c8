//! `hookwell review`.

mod inputs;
mod show;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookwell_host::files::{self, Care};
use hookwell_runners::{Kind, Reason, Record, Request, ReviewVerdict, Status};
use hookwell_runtime::services::ask_in_turn;
use hookwell_runtime::{Config, Dirs, ReviewConfig};

use self::show::Progress;
use crate::ui::print_json;

const USAGE: u8 = 2;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell review --runner RUNNER                  `hookwell runners` lists them
  hookwell review --runner api --model MODEL --native-model YOUR_AGENTS_MODEL --fail-on-findings
  hookwell review --prompt task.md --schema answer.json --json

Exit codes: 0 it ran, 1 it failed, 2 wrong usage, 3 refused or no runner available, 124 timeout")]
pub(crate) struct Args {
    /// Who reviews [default: `review.runner` in the config]
    #[arg(long, value_parser = runner())]
    runner: Option<Kind>,
    /// Send this file, or with `-` stdin, in place of the working tree's diff
    #[arg(long, value_name = "FILE")]
    prompt: Option<PathBuf>,
    /// Write the record to this file, as JSON
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The model to ask
    #[arg(long)]
    model: Option<String>,
    /// The model that did the work; refuse unless the reviewer is known to be of another family
    #[arg(long, value_name = "MODEL")]
    native_model: Option<String>,
    /// Ask for JSON that fits this JSON Schema, in place of a verdict
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// The most turns that the runner may take, if it has such a limit [default: 50]
    #[arg(long, value_name = "N")]
    max_turns: Option<NonZeroU32>,
    /// For host-subagent, the file that the subagent wrote
    #[arg(long, value_name = "FILE")]
    result: Option<PathBuf>,
    /// The runner to use if the first cannot be had
    #[arg(long, value_name = "RUNNER", value_parser = runner())]
    fallback: Option<Kind>,
    /// The time for the whole review [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Exit with 1 unless the verdict is clean
    #[arg(long, conflicts_with = "schema")]
    fail_on_findings: bool,
    /// Print the record
    #[arg(long)]
    json: bool,
}

fn runner() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.name())).try_map(|name| name.parse())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("it must be a number above 0")
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<ExitCode> {
    let config = Config::load(dirs)?.review;
    let Some(kind) = args.runner.or(config.runner) else {
        eprintln!("error: name a reviewer with --runner; {} lists them", dirs.advice("runners"));
        return Ok(USAGE.into());
    };
    let fallback = args.fallback.or(config.fallback).filter(|fallback| *fallback != kind);
    let out = inputs::check_out(&args);
    let (mut record, signal) = match out.clone().and_then(|()| inputs::request(&args, &config, kind, fallback)) {
        Ok(request) => ask(dirs, &config, &args, kind, fallback, request).await,
        Err(fault) => (Record::rejected(kind, fault), None),
    };
    record.verdict.take_if(|_| args.schema.is_some());

    // Each is tried whatever became of the other, since a review costs money.
    let written = args.out.as_ref().filter(|_| out.is_ok()).map_or(Ok(()), |path| {
        files::write(path, format!("{:#}\n", serde_json::json!(record)).as_bytes(), Care::Private)
    });
    let shown = if args.json { print_json(&serde_json::to_value(&record)?) } else { show::record(&record) };
    written?;
    shown?;
    Ok(exit_code(&record, signal, args.fail_on_findings).into())
}

/// Also returns the signal that cancelled it, if one did.
async fn ask(
    dirs: &Dirs,
    config: &ReviewConfig,
    args: &Args,
    kind: Kind,
    fallback: Option<Kind>,
    mut request: Request,
) -> (Record, Option<i32>) {
    let progress = Progress::new(args.json);
    let (cancel, retries) = (request.cancel.clone(), progress.clone());
    request.on_retry = Arc::new(move |wait| retries.note(&format!("rate limited; trying again in {wait:.1?}")));
    progress.asking(kind);
    let others = fallback.map(|kind| (kind, config.runner(kind, dirs)));
    let review = ask_in_turn(config.runner(kind, dirs), others, request, |before, next, request| {
        progress.note(&format!("{kind}: {}", before.detail.as_deref().unwrap_or_default()));
        progress.note(&format!("{kind} unavailable; using {next}"));
        progress.asking(next);
        // One CLI cannot run another's models.
        if config.model(next).is_some() || next != Kind::Api {
            request.model = None;
        }
    });
    let mut review = std::pin::pin!(review);
    tokio::select! {
        // The handlers are in place before any process is started.
        biased;
        signal = hookwell_executor::termination() => {
            cancel.cancel();
            (review.await, Some(signal))
        }
        record = &mut review => (record, None),
    }
}

fn exit_code(record: &Record, signal: Option<i32>, must_be_clean: bool) -> u8 {
    use Reason::*;
    let is_usage = matches!(
        record.reason,
        Some(EmptyPrompt | PromptTooLarge | InvalidSchema | OutputIsInput | InvalidInput | NoRepository | NoChanges)
    );
    match record.status {
        _ if is_usage => USAGE,
        _ if must_be_clean => u8::from(record.verdict != Some(ReviewVerdict::Clean)),
        Status::Completed | Status::Unverified => 0,
        Status::Unavailable => 3,
        Status::Timeout => 124,
        Status::Cancelled => signal.map_or(1, |signal| 128 + signal as u8),
        _ => 1,
    }
}
