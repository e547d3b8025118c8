//! Removes what old threads have left behind, a little at each session's start.
//!
//! One wrong clock must lose nothing. So a long leap since the last run is not believed at once: age is then
//! measured from a time that gains only a few days at each run, until it has caught up or many runs have agreed.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use hookwell_agents::hooks::Spill;
use hookwell_host::disk;
use hookwell_host::files::{self, Care};
use serde::{Deserialize, Serialize};

use crate::configured::ConfiguredHost;
use crate::services::background;
use crate::{Dirs, threads};

const FORMAT: u32 = 1;
const DAY: Duration = Duration::from_hours(24);
/// A holiday.
const CREDIBLE_LEAP: Duration = Duration::from_hours(24 * 21);
const LONGEST_STEP: Duration = Duration::from_hours(72);
/// After so many daily runs it is the earlier clock that was wrong.
const MAX_DOUBTS: u32 = 14;
/// What one event does at most, in each folder and in the store.
const MAX_FILES: usize = 3_000;
const STORE_TIME: Duration = Duration::from_millis(200);

/// `threads/last-expiry`. An empty one has only its time of change.
#[derive(Serialize, Deserialize)]
struct Progress {
    /// The time of the last run, as far as it is believed.
    believed: SystemTime,
    /// How many runs in a row have not believed the clock.
    doubts: u32,
    /// If that run is not finished: what is older than this goes, and so many files were kept so far.
    unfinished: Option<(SystemTime, usize)>,
}

/// `dirs` has the threads and the store.
pub(crate) async fn run(dirs: &Dirs, ConfiguredHost { config, store, .. }: &ConfiguredHost) {
    let (marker, now) = (dirs.threads().join("last-expiry"), SystemTime::now());
    let last = marker.metadata().and_then(|it| it.modified()).ok();
    let stored: Option<Progress> = files::read_stored(&marker, FORMAT).ok().flatten();
    let believed = [last, stored.as_ref().map(|it| it.believed)].into_iter().flatten().fold(now, SystemTime::min);
    let is_due =
        last.is_none_or(|last| now.duration_since(last).map_or_else(|ahead| ahead.duration() > DAY, |age| age >= DAY));
    let doubts = stored.as_ref().map_or(0, |it| it.doubts);
    let is_credible = doubts >= MAX_DOUBTS || believed + CREDIBLE_LEAP.min(config.keep_threads() * 3 / 4) >= now;
    let (believed, doubts) = if is_credible { (now, 0) } else { (believed, doubts + u32::from(is_due)) };
    let latest = believed.checked_sub(config.keep_threads()).unwrap_or(SystemTime::UNIX_EPOCH);
    let (believed, cutoff, kept) = match stored.and_then(|it| it.unfinished) {
        Some((cutoff, kept)) => (believed, cutoff.min(latest), kept),
        None if is_due => (now.min(believed + LONGEST_STEP), latest, 0),
        None => return,
    };

    let kept = sweep(&dirs.threads(), kept, |path, changed| threads::remove_if_older(path, changed, cutoff));
    let is_stale = |changed: SystemTime| changed.elapsed().is_ok_and(|age| age > DAY);
    // A denial can be allowed for a day, and a twin's answer counts for seconds.
    let more = [dirs.denials(), dirs.twins()]
        .map(|it| sweep(&it, 0, |path, at| is_stale(at) && fs::remove_file(path).is_ok()));
    let _ = fs::remove_dir(dirs.twins());
    dirs.all().into_iter().for_each(disk::remove_leftovers);
    Spill::new(dirs.spill()).remove_old();
    crate::undo::tidy(dirs, config.undo);
    let has_more = background::expire(dirs, cutoff, MAX_FILES);
    let stored = tokio::time::timeout(STORE_TIME, store.expire(cutoff)).await;
    if let Ok(Err(error)) = &stored {
        tracing::warn!(%error, "cannot remove old threads' state");
    }

    let has_more = has_more || stored.is_err() || more.iter().flatten().any(|kept| *kept < MAX_FILES);
    let unfinished = kept.or(has_more.then_some(0)).map(|kept| (cutoff, kept));
    // What is left is then tried again at the next start.
    let _ = files::write_stored(&marker, FORMAT, &Progress { believed, doubts, unfinished }, Care::Hasty);
}

/// Offers a folder's files to `removes`, but for the first `kept`. If some remain, tells how many are kept by now.
fn sweep(folder: &Path, mut kept: usize, removes: impl Fn(&Path, SystemTime) -> bool) -> Option<usize> {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten().skip(kept);
    for entry in entries.by_ref().take(MAX_FILES) {
        let (path, Ok(changed)) = (entry.path(), entry.metadata().and_then(|it| it.modified())) else { continue };
        let is_leftover = entry.file_name().as_encoded_bytes().starts_with(b".hookwell-")
            && (disk::remove_if_left_over(&path)
                || (changed.elapsed().is_ok_and(|age| age > DAY) && fs::remove_file(&path).is_ok()));
        kept += usize::from(!(is_leftover || removes(&path, changed)));
    }
    entries.next().map(|_| kept)
}
