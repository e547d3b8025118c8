//! A project's own extensions and hooks, and the user's trust in them.
//!
//! Nothing runs from the project's file itself. What is in force is a copy that the user trusted,
//! which lies outside the project with the components that it pins.

mod file;
mod locate;

use std::path::{Path, PathBuf};

pub use file::ProjectFile;
use hookwell_host::files::{self, Care, FileError, fingerprint};
use hookwell_host::text::plain;
pub use locate::{identity, repository};
use serde::{Deserialize, Serialize};

use crate::catalog::installed::Record;
use crate::config::Origin;
use crate::progress::note;
use crate::{Dirs, Error, Result};

pub const FILE: &str = ".hookwell.toml";
const FORMAT: u32 = 1;
const MAX_SIZE: u64 = 256 << 10;
/// Branches differ, and going back to one should not ask again.
const MAX_COPIES: usize = 8;

pub struct Project {
    pub root: PathBuf,
    trust: Trust,
}

/// One file in `projects/`.
#[derive(Serialize, Deserialize)]
struct Trust {
    project: PathBuf,
    /// The latest is last.
    copies: Vec<Trusted>,
}

#[derive(Serialize, Deserialize)]
pub struct Trusted {
    pub text: String,
    pub extensions: Vec<Record>,
    /// Whether the user gave its confined hooks and checks full trust, as the system could not confine them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unconfined: bool,
}

/// What a project adds, now.
#[derive(Default)]
pub struct InForce {
    pub file: ProjectFile,
    pub extensions: Vec<Record>,
    /// Why that is not what the project's file says.
    pub notices: Vec<String>,
}

fn record_path(dirs: &Dirs, id: &Path) -> PathBuf {
    dirs.projects().join(fingerprint(&[id])).with_extension("json")
}

/// Git may check a file out with either line ending.
fn normalised(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

impl Project {
    /// What is in force in a workspace. A repository inside a trusted project, which an agent can make, keeps that
    /// project's extensions. It does not get its hooks, whose commands would then start the inner one's scripts.
    pub fn in_force_at(dirs: &Dirs, workspace: &Path) -> Result<InForce> {
        let found = Self::find(dirs, workspace)?;
        let is_trusted = found.as_ref().is_some_and(|project| project.latest().is_some());
        let mut own = found.map(|project| project.in_force(dirs)).transpose()?.unwrap_or_default();
        if !is_trusted
            && dirs.projects().exists()
            && let Some(top) = repository(workspace)
            && let Some(outer) = Self::around(dirs, top)?
        {
            let mut in_force = outer.in_force(dirs)?;
            if !std::mem::take(&mut in_force.file.hooks).is_empty() {
                let path = outer.path();
                let (path, top) = (path.display(), top.display());
                own.notices.push(format!("The hooks of {path} do not run in the repository {top}."));
            }
            in_force.notices.extend(own.notices);
            return Ok(in_force);
        }
        Ok(own)
    }

    /// Whether a trusted project's extensions are in force in a workspace.
    pub fn covers(dirs: &Dirs, workspace: &Path) -> bool {
        !Self::in_force_at(dirs, workspace).is_ok_and(|it| it.file.origin.path.as_os_str().is_empty())
    }

    /// What to tell a user who is about to trust a project inside another.
    pub fn displacing(&self, dirs: &Dirs) -> Option<String> {
        let outer = Self::around(dirs, &self.root).ok()??.path();
        Some(plain(&format!("In {} it takes the place of {}.", self.root.display(), outer.display())).into())
    }

    /// The nearest trusted project above a folder, in whatever repository.
    fn around(dirs: &Dirs, mut folder: &Path) -> Result<Option<Self>> {
        while let Some(above) = folder.parent() {
            if let Some(project) = Self::find(dirs, above)?.filter(|project| project.latest().is_some()) {
                return Ok(Some(project));
            }
            let Some(top) = repository(above) else { break };
            folder = top;
        }
        Ok(None)
    }

    /// The folder that `--project` means. Unlike [`here`](Self::here) it is found even if a record of trust is damaged.
    pub fn root_here(dirs: &Dirs) -> Result<PathBuf> {
        let here = std::env::current_dir()?;
        Ok(Self::at(dirs, &here).map_or_else(|_| repository(&here).unwrap_or(&here).into(), |project| project.root))
    }

    /// The nearest folder that was trusted, so that no new file below it ends its guards; or else the nearest with a file.
    fn find(dirs: &Dirs, workspace: &Path) -> Result<Option<Self>> {
        let (candidates, _) = locate::candidates(workspace);
        if dirs.projects().exists() {
            for locate::Candidate { root, id } in &candidates {
                if let Some(trust) = files::read_stored(&record_path(dirs, id), FORMAT)? {
                    return Ok(Some(Self { root: root.clone(), trust }));
                }
            }
        }
        Ok(candidates.into_iter().find(|candidate| candidate.root.join(FILE).exists()).map(Self::untrusted))
    }

    /// The project of the current folder. A new one starts at the root of the repository, if there is one.
    pub fn here(dirs: &Dirs) -> Result<Self> {
        Self::at(dirs, &std::env::current_dir()?)
    }

    /// The same for any folder.
    pub fn at(dirs: &Dirs, here: &Path) -> Result<Self> {
        let (mut candidates, in_repository) = locate::candidates(here);
        let with_file = candidates.iter().position(|candidate| candidate.root.join(FILE).exists());
        let found = Self::find(dirs, here)?;
        Ok(match (found, with_file) {
            (Some(found), Some(index)) if found.root.starts_with(&candidates[index].root) => found,
            (_, Some(index)) => Self::untrusted(candidates.swap_remove(index)),
            (Some(found), None) => found,
            (None, None) => {
                Self::untrusted(candidates.swap_remove(if in_repository { candidates.len() - 1 } else { 0 }))
            }
        })
    }

    fn untrusted(locate::Candidate { root, id }: locate::Candidate) -> Self {
        Self { root, trust: Trust { project: id, copies: Vec::new() } }
    }

    pub fn path(&self) -> PathBuf {
        self.root.join(FILE)
    }

    /// The file as it is now.
    pub fn text(&self) -> Result<Option<String>> {
        let path = self.path();
        // A clone could have made it a link to a device.
        if path.metadata().is_ok_and(|it| !it.is_file() || it.len() > MAX_SIZE) {
            let cause = format!("it is not a plain file of at most {} KiB", MAX_SIZE >> 10);
            return Err(FileError::invalid(&path, cause).into());
        }
        Ok(files::read_text(&path)?.as_deref().map(normalised))
    }

    pub fn latest(&self) -> Option<&Trusted> {
        self.trust.copies.last()
    }

    /// The extensions of every trusted copy, those of the file as it is now first, and then the latest first.
    /// Another branch must not make Hookwell forget a signer.
    pub fn known_extensions(&self) -> impl Iterator<Item = &Record> {
        let current = self.text().ok().flatten().and_then(|text| self.copy_of(&text));
        current.into_iter().chain(self.trust.copies.iter().rev()).flat_map(|copy| &copy.extensions)
    }

    /// The trusted copy with this text.
    pub fn copy_of(&self, text: &str) -> Option<&Trusted> {
        self.trust.copies.iter().find(|copy| copy.text == text)
    }

    /// Fails unless the file is new or trusted, since a command that edits it trusts the result.
    pub fn require_trusted(&self, dirs: &Dirs) -> Result<()> {
        match (self.text()?, self.latest()) {
            (None, Some(_)) => {
                let advice = format!("put it back, or run {}", dirs.advice("trust --revoke"));
                return Err(Error::ProjectFileGone(self.path()).advise(advice));
            }
            (Some(text), _) if self.copy_of(&text).is_none() => {
                return Err(Error::NotTrusted(self.path()).advise(format!("run {} first", dirs.advice("trust"))));
            }
            (_, None) if let Some(it) = self.displacing(dirs) => {
                note(&format!("warning: this starts a new {FILE}. {it}"))
            }
            _ => {}
        }
        Ok(())
    }

    fn in_force(&self, dirs: &Dirs) -> Result<InForce> {
        let (path, now) = (self.path(), self.text().ok().flatten());
        let current = now.as_ref().and_then(|text| self.copy_of(text));
        let advice = || format!("To review it, run {} in the project.", dirs.advice("trust"));
        let Some(copy) = current.or(self.latest()) else {
            let notice = format!("{} has no effect until you trust it. {}", path.display(), advice());
            return Ok(InForce { notices: vec![notice], ..InForce::default() });
        };
        let how = if path.exists() { "has changed" } else { "is gone" };
        let notice =
            || format!("{} {how}, so the copy that you last trusted stays in force. {}", path.display(), advice());
        let mut notices = Vec::from_iter(current.is_none().then(notice));
        let parse = |copy: &Trusted| ProjectFile::parse(Origin { path: path.clone(), text: copy.text.clone() });
        let mut file = parse(copy)?;
        if let Some(latest) = self.latest().filter(|latest| latest.text != copy.text) {
            let names = latest.extensions.iter().map(|it| &it.name);
            let names = names.filter(|name| copy.extensions.iter().all(|it| it.name != **name)).cloned();
            let ProjectFile { hooks, rules, checks, .. } = parse(latest).unwrap_or_default();
            let hooks = hooks.iter().filter(|it| !file.hooks.contains(it)).map(|it| it.get_ref().title());
            let rules = rules.iter().filter(|it| file.rules.iter().all(|kept| kept.setting != it.setting));
            let checks = checks.iter().filter(|it| !file.checks.contains(it)).map(|it| it.get_ref().title());
            let more =
                rules.map(|it| format!("the rule `{}`", it.name)).chain(checks.map(|it| format!("the check `{it}`")));
            let lost: Vec<_> = names.chain(hooks).chain(more).collect();
            let lacks = if lost.is_empty() { String::new() } else { format!(", which lacks {}", lost.join(", ")) };
            notices.push(format!("{} is back at an earlier text{lacks}. {}", path.display(), advice()));
        }
        if copy.unconfined && hookwell_executor::why_not_confining().is_some() {
            file.unconfine();
        }
        Ok(InForce { file, extensions: copy.extensions.clone(), notices })
    }

    /// The one step that puts a copy in force. Hold the lock on edits.
    pub fn trust(mut self, dirs: &Dirs, copy: Trusted) -> Result<()> {
        let (path, text, extensions) =
            (record_path(dirs, &self.trust.project), normalised(&copy.text), &copy.extensions);
        self.trust = files::read_stored(&path, FORMAT)?.unwrap_or(self.trust);
        extensions.iter().try_for_each(|it| files::write(&dirs.project_names().join(&it.name), &[], Care::Private))?;
        let copies = &mut self.trust.copies;
        copies.retain(|copy| copy.text != text);
        copies.drain(..copies.len().saturating_sub(MAX_COPIES - 1));
        copies.push(Trusted { text, ..copy });
        Ok(files::write_stored(&path, FORMAT, &self.trust, Care::Private)?)
    }

    /// Ends all trust in the project that is in force in the current folder, even if its record is damaged. Returns its folder.
    pub fn distrust(dirs: &Dirs) -> Result<Option<PathBuf>> {
        let here = std::env::current_dir()?;
        let inside_out = std::iter::successors(Some(&*here), |folder| repository(folder)?.parent());
        let mut candidates = inside_out.flat_map(|folder| locate::candidates(folder).0);
        let trusted = candidates.find(|candidate| record_path(dirs, &candidate.id).exists());
        trusted.map(|it| Ok(std::fs::remove_file(record_path(dirs, &it.id)).map(|()| it.root)?)).transpose()
    }
}

/// Whether a trusted project has or had an extension of this name. The user's table for it outlasts the trust.
pub fn ever_had(dirs: &Dirs, name: &str) -> bool {
    files::paths_in(&dirs.project_names()).any(|path| path.file_name().is_some_and(|it| it == name))
}

/// Each trusted project, with its copies.
pub fn all_trusted(dirs: &Dirs) -> Result<Vec<(PathBuf, Vec<Trusted>)>> {
    let read = files::ending_in("json", &dirs.projects())
        .filter_map(|path| files::read_stored::<Trust>(&path, FORMAT).transpose());
    read.map(|trust| Ok(trust.map(|trust| (trust.project, trust.copies))?)).collect()
}
