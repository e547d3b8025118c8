//! Denials that the user may still allow, and those that they have.
//!
//! Each is one small file: `denials/ID.json`, which moves to `allowed/CALL/ID.json`. Removing a file
//! succeeds for only one process, so an id is allowed once and an allowance is used once.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use hookwell_agents::Agent;
use hookwell_host::ToolRequest;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::dirs::Dirs;
use crate::files::{self, Care};
use crate::fingerprint::fingerprint;
use crate::scrub::{scrub, summary};

const FORMAT: u32 = 1;
const ID_LENGTH: usize = 6;
/// How long a denial can be allowed, and an allowance for one call waits.
const LIFE: Duration = Duration::from_hours(24);

/// A tool call or a prompt, in a project.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Call(&'a Path, &'a ToolRequest),
    /// The agent's request for permission to make that call, which comes after the guards.
    Approval(&'a Path, &'a ToolRequest),
    Prompt(&'a Path, &'a str),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Allowance {
    pub id: String,
    pub project: PathBuf,
    pub extension: String,
    pub tool: String,
    /// The command or the path, scrubbed, so that the user knows it again.
    pub summary: String,
    /// The subject's fingerprint.
    call: String,
    /// In seconds since 1970.
    time: i64,
    pub always: bool,
}

impl Subject<'_> {
    fn fingerprint(self) -> String {
        match self {
            Self::Prompt(project, text) => fingerprint(&[project.as_os_str(), "".as_ref(), text.as_ref()]),
            Self::Approval(project, request) => fingerprint(&["approval", &Self::Call(project, request).fingerprint()]),
            Self::Call(project, request) => {
                let mut input: Value = request.input.parse().unwrap_or_else(|_| request.input.as_str().into());
                Agent::drop_wording(&request.name, &mut input);
                input.sort_all_objects();
                let (cwd, input) = (request.cwd.clone().unwrap_or_default(), input.to_string());
                fingerprint(&[project.as_os_str(), request.name.as_ref(), cwd.as_ref(), input.as_ref()])
            }
        }
    }

    /// The allowances for it. Most users have none at all, and then nothing is hashed.
    pub(crate) fn allowances(self, dirs: &Dirs) -> Vec<Allowance> {
        if dirs.allowed().exists() { in_folder(&dirs.allowed().join(self.fingerprint())).collect() } else { Vec::new() }
    }

    /// Notes that an extension denied it, and returns the id.
    pub(crate) fn denied(self, dirs: &Dirs, extension: &str) -> Result<String> {
        let (now, call) = (Timestamp::now(), self.fingerprint());
        let (project, tool, summary) = match self {
            Self::Prompt(project, _) => (project, "prompt", String::new()),
            Self::Call(project, request) | Self::Approval(project, request) => {
                (project, request.name.as_str(), summary(request))
            }
        };
        let id = fingerprint(&[&call, &now.to_string(), &std::process::id().to_string()])[..ID_LENGTH].to_owned();
        let (project, extension, tool, time) = (project.into(), extension.into(), scrub(tool), now.as_second());
        let denial = Allowance { id: id.clone(), project, extension, tool, summary, call, time, always: false };
        files::write_stored(&denial_path(dirs, &id), FORMAT, &denial, Care::Hasty).map(|()| id)
    }
}

fn denial_path(dirs: &Dirs, id: &str) -> PathBuf {
    dirs.denials().join(id).with_extension("json")
}

fn read(path: &Path) -> Option<Allowance> {
    let is_fresh = |it: &Allowance| it.always || Timestamp::now().as_second().abs_diff(it.time) < LIFE.as_secs();
    files::read_stored(path, FORMAT).ok().flatten().filter(is_fresh)
}

fn paths(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn in_folder(folder: &Path) -> impl Iterator<Item = Allowance> + use<> {
    paths(folder).filter(|path| path.extension().is_some_and(|it| it == "json")).filter_map(|path| read(&path))
}

impl Allowance {
    /// Turns a denial into an allowance, or one that waits into one for always. Hold the lock on edits.
    pub(crate) fn grant(dirs: &Dirs, id: &str, always: bool) -> Result<Self> {
        let is_id = id.len() == ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let path = denial_path(dirs, &id.to_ascii_lowercase());
        let waiting = || Self::all(dirs).into_iter().find(|it| always && it.id.eq_ignore_ascii_case(id));
        let Some(denial) = is_id.then(|| read(&path)).flatten().or_else(waiting) else {
            bail!(
                "no denial has the id {id:?}: it was used, is over a day old, or is mistyped. `hookwell log` shows the ids"
            )
        };
        let allowance = Self { always, time: Timestamp::now().as_second(), ..denial };
        files::write_stored(&allowance.path(dirs), FORMAT, &allowance, Care::Private)?;
        if path.exists() {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(allowance)
    }

    /// Those that were not used, the oldest first.
    pub(crate) fn all(dirs: &Dirs) -> Vec<Self> {
        let mut all: Vec<_> = paths(&dirs.allowed()).flat_map(|folder| in_folder(&folder)).collect();
        all.sort_by_key(|it| it.time);
        all
    }

    /// Tells whether it was still there.
    pub(crate) fn remove(&self, dirs: &Dirs) -> bool {
        let path = self.path(dirs);
        let removed = fs::remove_file(&path).is_ok();
        // They go only if they are empty.
        path.ancestors().skip(1).take(2).for_each(|folder| drop(fs::remove_dir(folder)));
        removed
    }

    fn path(&self, dirs: &Dirs) -> PathBuf {
        dirs.allowed().join(&self.call).join(&self.id).with_extension("json")
    }
}
