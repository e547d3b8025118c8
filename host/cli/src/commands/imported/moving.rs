//! What importing and restoring share: the two files between which hooks move, and the change itself.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hookwell_agents::hooks::{Handler, NativeHook};
use hookwell_agents::install::{JsonText, TomlText};
use hookwell_agents::{Agent, Folders};
use hookwell_host::files::{self, Care, fingerprint};
use hookwell_runtime::{Dirs, Project, Trusted};
use serde_json::Value;

pub(crate) struct Ends {
    pub agent: Agent,
    pub folders: Folders,
    /// The agent's file.
    pub settings: PathBuf,
    /// The user's config, or the project's file.
    pub ours: PathBuf,
    project: Option<Project>,
}

/// A settings file without the hooks that Hookwell can run.
pub(crate) struct Move {
    pub text: String,
    pub hooks: Vec<NativeHook>,
    /// Each with its reason.
    pub staying: Vec<(Handler, String)>,
    /// Whether a handler that stays has a new index.
    pub shifts: bool,
}

impl Ends {
    pub(crate) fn new(dirs: &Dirs, folders: Folders, agent: Agent, project: Option<&Path>) -> Result<Self> {
        let project = project.map(|folder| Project::at(dirs, folder)).transpose()?;
        let settings = folders.hook_file(agent.spec(), project.as_ref().map(|project| project.root.as_path()));
        let is_own = settings == folders.hook_file(agent.spec(), None);
        ensure!(project.is_none() || !is_own, "here the project's settings are your own");
        Ok(Self { agent, folders, settings, ours: project.as_ref().map_or(dirs.config_file(), Project::path), project })
    }

    pub(crate) fn root(&self) -> Option<&Path> {
        self.project.as_ref().map(|project| project.root.as_path())
    }

    /// What marks a hook as being from this file. A project's holds no personal path.
    pub(crate) fn mark(&self) -> PathBuf {
        self.root().and_then(|root| self.settings.strip_prefix(root).ok()).unwrap_or(&self.settings).into()
    }

    pub(crate) fn backups(&self, dirs: &Dirs) -> PathBuf {
        dirs.backups().join(format!("{}-{:.8}", self.agent.name(), fingerprint(&[&self.settings])))
    }

    pub(crate) fn require_trusted(&self, dirs: &Dirs) -> Result<()> {
        Ok(self.project.iter().try_for_each(|project| project.require_trusted(dirs))?)
    }

    /// Stages both files, and returns the step that writes each. The trust in a project's file follows the change.
    pub(crate) fn stage<'a>(
        self,
        dirs: &'a Dirs,
        settings: &str,
        ours: &TomlText,
    ) -> Result<(files::Staged, impl FnOnce() -> Result<()> + use<'a>)> {
        let (care, text) = (if self.project.is_some() { Care::Shared } else { Care::Private }, ours.text());
        let of_agent = files::stage(&self.settings, settings.as_bytes(), care)?;
        let ours = files::stage(&self.ours, text.as_bytes(), care)?;
        let write_ours = move || {
            if let Some(project) = self.project {
                let before = project.text()?.unwrap_or_default();
                // A file that was not trusted does not become so by losing its hooks.
                let of_new_file = (before.is_empty() && project.latest().is_none()).then(Default::default);
                let kept = project.copy_of(&before).map(|it| (it.extensions.clone(), it.unconfined));
                if let Some((extensions, unconfined)) = kept.or(of_new_file) {
                    project.trust(dirs, Trusted { text, extensions, unconfined })?;
                }
            }
            Ok(ours.commit()?)
        };
        Ok((of_agent, write_ours))
    }

    pub(crate) fn plan(&self, text: &str) -> Result<Move> {
        let mut json = JsonText::parse(&self.settings, text)?;
        let before = json.value()?;
        let (mut moving, mut staying) = (Vec::new(), Vec::new());
        for handler in self.agent.handlers(&self.folders, &self.settings, &before) {
            match handler.hook.clone() {
                Ok(hook) => moving.push((handler, hook)),
                Err(reason) => staying.push((handler, reason)),
            }
        }
        let mut shifts = false;
        for (Handler { event, group, index, .. }, _) in moving.iter().rev() {
            let (group_key, index_key) = (group.to_string(), index.to_string());
            let path = ["hooks", event, &group_key, "hooks", &index_key];
            json.remove(&path)?;
            let groups = &json.value()?["hooks"][event];
            let left = groups[group]["hooks"].as_array().map_or(0, Vec::len);
            shifts |= left > *index;
            // An empty group keeps those after it, Hookwell's among them, in their places.
            let holds_a_place = self.agent.spec().trusts_by_position && groups.get(group + 1).is_some();
            if left == 0 && !holds_a_place {
                json.remove(&path[..if groups.as_array().is_some_and(|it| it.len() == 1) { 2 } else { 3 }])?;
            }
        }
        let marked = |(_, mut hook): (Handler, NativeHook)| {
            hook.imported_from = Some(self.mark());
            hook
        };
        Ok(Move { text: json.text(), hooks: moving.into_iter().map(marked).collect(), staying, shifts })
    }
}

/// The hooks in one of our files, whatever else is wrong with it. One that cannot be read is `None`.
pub(crate) fn hooks_in(file: &TomlText) -> Result<Vec<Option<NativeHook>>> {
    let Value::Array(listed) = file.value()?["hooks"].take() else { return Ok(Vec::new()) };
    Ok(listed.into_iter().map(|hook| serde_json::from_value(hook).ok()).collect())
}

pub(crate) fn read_settings(ends: &Ends) -> Result<String> {
    Ok(files::read_text(&ends.settings).context("nothing was changed")?.unwrap_or_default())
}
