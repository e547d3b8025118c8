//! One event may reach Hookwell twice: through the user's settings, and through the project's.
//!
//! Neither hook can know that the agent runs the other. So whichever gets the event first judges it, and
//! leaves its answer for the other. Only the other can take that, and only once, so a retry is judged again.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hookwell_agents::setup::{Folders, Level};
use hookwell_agents::{HookEvent, Printed};
use hookwell_host::patience;
use serde::{Deserialize, Serialize};

use crate::dirs::Dirs;
use crate::files;
use crate::fingerprint::fingerprint;

/// Agents start an event's hooks together, or one right after the other.
const FRESH: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(30);

/// What the first hook leaves. It lasts for seconds, so it is no stored format.
#[derive(Serialize, Deserialize)]
struct Left {
    by_project: bool,
    time: SystemTime,
    /// `None` if saying it twice would do it twice, as with context.
    answer: Option<Printed>,
}

pub(super) enum Turn {
    /// This hook judges the event, and with a claim leaves its answer.
    Judge(Option<Claim>),
    /// The other has, and this is what to say again.
    Repeat(Option<Printed>),
}

pub(super) struct Claim {
    file: File,
    by_project: bool,
}

pub(super) fn take_turn(dirs: &Dirs, event: &HookEvent, workspace: &Path, by_project: bool) -> Turn {
    // The two may run different versions or read different configs. Then each has its own say.
    let judge = || crate::probe::identity(Some(dirs)).to_string();
    let path = || dirs.twins().join(fingerprint(&[event.agent.name(), &judge(), event.payload_text()]));
    let Some(path) = may_have_twin(dirs, event, workspace, by_project).then(path) else { return Turn::Judge(None) };
    let Ok(mut file) = files::open_private(&path) else { return Turn::Judge(None) };
    let arrived = SystemTime::now();
    if patience::lock(&file, PATIENCE).is_err() {
        return if event.moment.is_guarded() { Turn::Judge(None) } else { Turn::Repeat(None) };
    }
    let mut text = String::new();
    let left = file.read_to_string(&mut text).ok().and_then(|_| serde_json::from_str::<Left>(&text).ok());
    let is_for_this =
        |left: &Left| left.by_project != by_project && left.time + FRESH > arrived && left.time.elapsed().is_ok();
    match (file.set_len(0), left.filter(is_for_this)) {
        (Err(_), _) => Turn::Judge(None),
        (Ok(()), None) => Turn::Judge(Some(Claim { file, by_project })),
        (Ok(()), Some(left)) => {
            // An empty one that stays expires.
            let _ = fs::remove_file(path);
            Turn::Repeat(left.answer)
        }
    }
}

impl Claim {
    pub(super) fn leave(mut self, answer: Option<Printed>) {
        let left = Left { by_project: self.by_project, time: SystemTime::now(), answer };
        // Without it, the other hook judges too.
        let _ = serde_json::to_vec(&left).map(|json| self.file.write_all(&json));
    }
}

/// Most users have one hook, and must not pay for a file at every event.
fn may_have_twin(dirs: &Dirs, event: &HookEvent, workspace: &Path, by_project: bool) -> bool {
    let (agent, Some(folders)) = (event.agent, std::env::home_dir().map(Folders::new)) else { return false };
    if by_project {
        return agent.wired_in(&agent.user_hook_file(&folders)) == Some(Level::User);
    }
    let of_project: Option<PathBuf> = agent.hook_files(&folders).into_iter().find(|path| path.is_relative());
    let is_wired =
        |folder: &Path| of_project.iter().any(|file| agent.wired_in(&folder.join(file)) == Some(Level::Project));
    // Such an agent's events also follow its calls out of the project.
    match agent.finds_project_above() {
        true => dirs.twins().exists() || workspace.ancestors().any(is_wired),
        false => is_wired(workspace),
    }
}
