//! Denials that the user may still allow, and those that they have.
//!
//! Each is one small file: `denials/ID.json`, which moves to `allowed/CALL/ID.json`. Removing a file
//! succeeds for only one process, so an id is allowed once and an allowance is used once.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwell_host::EventKind;
use hookwell_host::files::{self, Care, FileError, fingerprint};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::catalog::project::identity;
use crate::log::scrub::scrub;
use crate::{Dirs, Error, Result};

const FORMAT: u32 = 1;
const ID_LENGTH: usize = 6;
/// How long a denial can be allowed, and an allowance for one call waits.
const LIFE: Duration = Duration::from_hours(24);

/// A prompt, a tool call or the agent's request for permission to make it, in a project.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a>(pub &'a Path, pub &'a EventKind);

#[derive(Clone, Serialize, Deserialize)]
pub struct Allowance {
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
    /// The rule that denied it, if the user could turn that off.
    #[serde(default)]
    pub rule: Option<String>,
    /// What that rule is known by, which for one of `[[rules]]` is what it says.
    #[serde(default)]
    pub(crate) rule_key: String,
    /// It is for every call that this rule denies in the repository.
    #[serde(default)]
    pub whole_rule: bool,
}

/// How far an allowance goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Once,
    /// That exact call, in its workspace.
    Always,
    /// Its rule, in its repository.
    Rule,
}

impl Subject<'_> {
    fn fingerprint(self) -> String {
        let (project, Some(request)) = (self.0.as_os_str(), self.1.request()) else {
            let text = if let EventKind::Prompt(prompt) = self.1 { &prompt.text } else { "" };
            return fingerprint(&[self.0.as_os_str(), "".as_ref(), text.as_ref()]);
        };
        let mut input: Value = request.input.parse().unwrap_or_else(|_| request.input.as_str().into());
        // The model words a command's description anew each time.
        if let Some(fields) =
            input.as_object_mut().filter(|it| it.contains_key("command") && !request.name.starts_with("mcp"))
        {
            fields.retain(|key, _| key != "description");
        }
        input.sort_all_objects();
        let (cwd, input) = (request.cwd.clone().unwrap_or_default(), input.to_string());
        let call = fingerprint(&[project, request.name.as_ref(), cwd.as_ref(), input.as_ref()]);
        if matches!(self.1, EventKind::Permission(..)) { fingerprint(&["approval", &call]) } else { call }
    }

    /// The allowances for it. Most users have none at all, and then nothing is hashed.
    pub(crate) fn allowances(self, dirs: &Dirs) -> Vec<Allowance> {
        if dirs.allowed().exists() { in_folder(&dirs.allowed().join(self.fingerprint())).collect() } else { Vec::new() }
    }

    /// Notes that an extension denied it, and returns the id.
    pub(crate) fn denied(
        self,
        dirs: &Dirs,
        extension: &str,
        rule: Option<(&str, String)>,
        summary: String,
    ) -> Result<String> {
        let (now, call) = (Timestamp::now(), self.fingerprint());
        let tool = self.1.request().map_or("prompt", |it| &it.name);
        let (rule, rule_key) = rule.map_or_else(Default::default, |(name, key)| (Some(name.into()), key));
        let id = fingerprint(&[&call, &now.to_string(), &std::process::id().to_string()])[..ID_LENGTH].to_owned();
        let (project, extension, tool, time) = (self.0.into(), extension.into(), scrub(tool), now.as_second());
        let denial = Allowance {
            id: id.clone(),
            project,
            extension,
            tool,
            summary,
            call,
            time,
            always: false,
            rule,
            rule_key,
            whole_rule: false,
        };
        Ok(files::write_stored(&denial_path(dirs, &id), FORMAT, &denial, Care::Hasty).map(|()| id)?)
    }
}

fn key_of_rules(repository: &Path) -> String {
    fingerprint(&["rules".as_ref(), repository.as_os_str()])
}

fn denial_path(dirs: &Dirs, id: &str) -> PathBuf {
    dirs.denials().join(id).with_extension("json")
}

fn read(path: &Path) -> Option<Allowance> {
    let is_fresh = |it: &Allowance| it.always || Timestamp::now().as_second().abs_diff(it.time) < LIFE.as_secs();
    files::read_stored(path, FORMAT).ok().flatten().filter(is_fresh)
}

fn in_folder(folder: &Path) -> impl Iterator<Item = Allowance> + use<> {
    files::ending_in("json", folder).filter_map(|path| read(&path))
}

impl Allowance {
    /// Turns a denial into an allowance, or one that waits into one for always. Hold the lock on edits.
    pub fn grant(dirs: &Dirs, id: &str, extent: Extent) -> Result<Self> {
        let always = extent != Extent::Once;
        let is_id = id.len() == ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let path = denial_path(dirs, &id.to_ascii_lowercase());
        let waiting = || Self::all(dirs).into_iter().find(|it| always && it.id.eq_ignore_ascii_case(id));
        let denial =
            is_id.then(|| read(&path)).flatten().or_else(waiting).ok_or_else(|| Error::UnknownDenial(id.into()))?;
        let mut allowance = Self { always, time: Timestamp::now().as_second(), ..denial.clone() };
        if extent == Extent::Rule {
            denial.rule.as_ref().ok_or_else(|| Error::NoRule(denial.extension.clone()))?;
            let project = identity(&denial.project);
            allowance = Self { call: key_of_rules(&project), project, whole_rule: true, ..allowance };
            if !denial.whole_rule {
                denial.remove(dirs);
            }
        }
        files::write_stored(&allowance.path(dirs), FORMAT, &allowance, Care::Private)?;
        if path.exists() {
            fs::remove_file(&path).map_err(FileError::io("remove", &path))?;
        }
        Ok(allowance)
    }

    /// The rules that are off in a workspace. Most users have no allowance at all.
    pub(crate) fn of_rules(dirs: &Dirs, workspace: impl Fn() -> PathBuf) -> Vec<Self> {
        let folder = dirs.allowed().exists().then(|| dirs.allowed().join(key_of_rules(&identity(&workspace()))));
        folder.iter().flat_map(|folder| in_folder(folder)).collect()
    }

    /// The denials that can still be allowed, the latest first. Of one call only the latest comes.
    pub fn denials(dirs: &Dirs) -> Vec<Self> {
        let mut paths: Vec<_> = files::ending_in("json", &dirs.denials()).collect();
        paths.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok()));
        let mut seen = std::collections::BTreeSet::new();
        paths.iter().filter_map(|path| read(path)).filter(|it| seen.insert(it.call.clone())).collect()
    }

    /// Those that were not used, the oldest first.
    pub fn all(dirs: &Dirs) -> Vec<Self> {
        let mut all: Vec<_> = files::paths_in(&dirs.allowed()).flat_map(|folder| in_folder(&folder)).collect();
        all.sort_by_key(|it| it.time);
        all
    }

    /// Tells whether it was still there.
    pub fn remove(&self, dirs: &Dirs) -> bool {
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
