//! The outside reviewers, as the user set them up.

mod config;
mod import;

pub(crate) use config::{ReviewConfig, how_to_choose};
use hookwell_runners::{Kind, Reason, Record, Request, Runner};
pub(crate) use import::ForExtensions;

/// Asks `first`, and each of `others` while the one before could not be had. They share the request's time.
/// `prepare` is given the record of the one that gave way, and may change the request.
pub(crate) async fn ask_in_turn(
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
