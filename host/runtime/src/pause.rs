//! `pause.json`: until when the user has turned enforcement off. `pauses.json` has the same for one extension or one
//! project.

use std::path::PathBuf;
use std::time::Duration;

use hookwell_host::files::{self, Care, FileError};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::catalog::project::identity;
use crate::managed::{Policy, Way};
use crate::{Dirs, Result};

const FORMAT: u32 = 1;
/// No pause lasts longer.
pub const LONGEST: Duration = Duration::from_hours(24);

#[derive(Serialize, Deserialize)]
struct Pause {
    /// In seconds since 1970.
    until: i64,
}

/// A pause of one extension, of one project, or of one extension in one project.
#[derive(Clone, Serialize, Deserialize)]
pub struct Partial {
    until: i64,
    pub extension: Option<String>,
    /// As [`identity`] gives it.
    pub project: Option<PathBuf>,
}

#[derive(Default, Serialize, Deserialize)]
struct Partials {
    pauses: Vec<Partial>,
}

/// A file that says more than the longest pauses nothing.
fn time_until(until: i64) -> Option<Duration> {
    let seconds = u64::try_from(until.checked_sub(Timestamp::now().as_second())?).ok()?;
    Some(Duration::from_secs(seconds)).filter(|left| !left.is_zero() && *left <= LONGEST)
}

/// How long the pause of everything still lasts. A file that cannot be read pauses nothing.
pub fn left(dirs: &Dirs) -> Option<Duration> {
    let Pause { until } = files::read_stored(&dirs.pause_file(), FORMAT).ok()??;
    time_until(until)
}

fn all_partial(dirs: &Dirs) -> Vec<Partial> {
    let Partials { pauses } = files::read_stored(&dirs.pauses_file(), FORMAT).ok().flatten().unwrap_or_default();
    pauses.into_iter().filter(|it| time_until(it.until).is_some()).collect()
}

/// Those that hold in a workspace.
pub(crate) fn partial(dirs: &Dirs, workspace: impl Fn() -> PathBuf) -> Vec<Partial> {
    let is_here = |it: &Partial| it.project.as_ref().is_none_or(|project| *project == identity(&workspace()));
    all_partial(dirs).into_iter().filter(is_here).collect()
}

impl Partial {
    /// Takes the place of an earlier pause of the same. Hold the lock on edits.
    pub fn start(dirs: &Dirs, time: Duration, extension: Option<String>, project: Option<PathBuf>) -> Result<Self> {
        let (new, mut pauses) =
            (Self { until: (Timestamp::now() + time).as_second(), extension, project }, all_partial(dirs));
        pauses.retain(|old| (&old.extension, &old.project) != (&new.extension, &new.project));
        pauses.push(new.clone());
        Ok(files::write_stored(&dirs.pauses_file(), FORMAT, &Partials { pauses }, Care::Private).map(|()| new)?)
    }

    /// What the user is told while it lasts.
    pub fn notice(&self, dirs: &Dirs) -> String {
        let minutes = time_until(self.until).unwrap_or_default().as_secs().div_ceil(60);
        let place = self.project.as_ref().map_or(String::new(), |project| format!(" in {}", project.display()));
        let what = self.extension.as_deref().unwrap_or("Every guard");
        format!("{what} is paused{place} for {minutes} more min. {} ends that.", dirs.advice("resume"))
    }
}

/// Starts a pause.
pub fn start(dirs: &Dirs, time: Duration) -> Result<()> {
    let pause = Pause { until: (Timestamp::now() + time).as_second() };
    Ok(files::write_stored(&dirs.pause_file(), FORMAT, &pause, Care::Private)?)
}

/// Ends every pause, and tells whether there was one.
pub fn end(dirs: &Dirs) -> Result<bool> {
    let was_paused = left(dirs).is_some() || !all_partial(dirs).is_empty();
    for path in [dirs.pause_file(), dirs.pauses_file()].iter().filter(|path| path.exists()) {
        std::fs::remove_file(path).map_err(FileError::io("remove", path))?;
    }
    Ok(was_paused)
}

/// What the user is told while it lasts.
pub fn notice(dirs: &Dirs, left: Duration) -> String {
    format!("Hookwell is paused {}. {} ends that.", effect(left), dirs.advice("resume"))
}

/// How long a pause lasts, and what it leaves on.
pub(crate) fn effect(left: Duration) -> String {
    let holds = Policy::load().map_or(true, |policy| policy.is_some_and(|it| !it.lets_users(Way::Pause)));
    let effect = if holds { "only the administrator's policy holds" } else { "nothing is guarded" };
    format!("for {} more min, so {effect}", left.as_secs().div_ceil(60))
}
