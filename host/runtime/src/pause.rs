//! `pause.json`: until when the user has turned enforcement off.

use std::time::Duration;

use hookwell_host::files::{self, Care, FileError};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Dirs, Result};

const FORMAT: u32 = 1;
/// No pause lasts longer.
pub const LONGEST: Duration = Duration::from_hours(24);

#[derive(Serialize, Deserialize)]
struct Pause {
    /// In seconds since 1970.
    until: i64,
}

/// How long the pause still lasts. A file that cannot be read, or that says more than the longest, pauses nothing.
pub fn left(dirs: &Dirs) -> Option<Duration> {
    let Pause { until } = files::read_stored(&dirs.pause_file(), FORMAT).ok()??;
    let seconds = u64::try_from(until.checked_sub(Timestamp::now().as_second())?).ok()?;
    Some(Duration::from_secs(seconds)).filter(|left| !left.is_zero() && *left <= LONGEST)
}

/// Starts a pause.
pub fn start(dirs: &Dirs, time: Duration) -> Result<()> {
    let pause = Pause { until: (Timestamp::now() + time).as_second() };
    Ok(files::write_stored(&dirs.pause_file(), FORMAT, &pause, Care::Private)?)
}

/// Tells whether there was a pause.
pub fn end(dirs: &Dirs) -> Result<bool> {
    let (was_paused, path) = (left(dirs).is_some(), dirs.pause_file());
    if path.exists() {
        std::fs::remove_file(&path).map_err(FileError::io("remove", &path))?;
    }
    Ok(was_paused)
}

/// What the user is told while it lasts.
pub fn notice(dirs: &Dirs, left: Duration) -> String {
    let minutes = left.as_secs().div_ceil(60);
    format!("Hookwell is paused for {minutes} more min, so nothing is guarded. {} ends that.", dirs.advice("resume"))
}
