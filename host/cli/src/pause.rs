//! `pause.json`: until when the user has turned enforcement off.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::dirs::Dirs;
use crate::files::{self, Care};

const FORMAT: u32 = 1;
pub(crate) const LONGEST: Duration = Duration::from_hours(24);

#[derive(Serialize, Deserialize)]
struct Pause {
    /// In seconds since 1970.
    until: i64,
}

/// How long the pause still lasts. A file that cannot be read, or that says more than the longest, pauses nothing.
pub(crate) fn left(dirs: &Dirs) -> Option<Duration> {
    let Pause { until } = files::read_stored(&dirs.pause_file(), FORMAT).ok()??;
    let seconds = u64::try_from(until.checked_sub(Timestamp::now().as_second())?).ok()?;
    Some(Duration::from_secs(seconds)).filter(|left| !left.is_zero() && *left <= LONGEST)
}

pub(crate) fn start(dirs: &Dirs, time: Duration) -> Result<()> {
    files::write_stored(
        &dirs.pause_file(),
        FORMAT,
        &Pause { until: (Timestamp::now() + time).as_second() },
        Care::Private,
    )
}

/// Tells whether there was a pause.
pub(crate) fn end(dirs: &Dirs) -> Result<bool> {
    let (was_paused, path) = (left(dirs).is_some(), dirs.pause_file());
    if path.exists() {
        std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    Ok(was_paused)
}

/// What the user is told while it lasts.
pub(crate) fn notice(dirs: &Dirs, left: Duration) -> String {
    let minutes = left.as_secs().div_ceil(60);
    format!("Hookwell is paused for {minutes} more min, so nothing is guarded. {} ends that.", dirs.advice("resume"))
}
