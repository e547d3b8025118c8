//! `stop-check`: all run, and the model gets every problem at once.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Gates;
use super::dispatch::Gate;
use super::idle_turn::Offer;
use crate::call::Manner;
use crate::native::{Call, async_trait};
use crate::{Access, Contributor, Failure, File, Mode, Site};

/// Checks the agent's work before it stops.
#[async_trait]
pub trait StopCheck: Send + Sync {
    /// Returns what the model is to fix, or `None` to let it stop. `retries` is how often in a row this check has sent
    /// it back.
    async fn check_stop(&self, call: &Call, files: &[File], retries: u32) -> Result<Option<String>, Failure>;
}

/// The work that has yet to pass the checks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unchecked {
    /// The turns that did it. A model that is sent back and changes nothing has fixed nothing.
    pub turns: Vec<String>,
    /// How often each extension has sent the model back over it.
    pub retries: BTreeMap<String, u32>,
}

impl Gates {
    /// Runs the checks, and counts those that send the model back.
    pub(crate) async fn check_stop(&self, work: &mut Unchecked, turns_in_a_row: u32) -> Option<Offer> {
        let gate = Gate::new(Contributor::StopCheck, "check").manner(Manner { long: true, read_only: false });
        self.each(gate).next().filter(|_| !work.turns.is_empty() && self.place.config.mode != Some(Mode::Plan))?;
        let (files, mut problems) = (self.site().changed_in(&work.turns).await, Vec::new());
        for extension in self.each(gate) {
            let (files, retries) = (&files, work.retries.get(extension.name()).copied().unwrap_or(0));
            let check = |call: Call| async move {
                let problem =
                    call.stop_check().check_stop(&call, files, retries).await?.filter(|it| !it.trim().is_empty());
                if problem.is_some()
                    && (retries >= extension.limits.retries || turns_in_a_row >= extension.limits.idle_turns)
                {
                    call.show_for_host("The check still fails, and the model is not sent back again.".into());
                    return Ok(None);
                }
                Ok(problem)
            };
            if let Ok(Some(problem)) =
                self.call(extension, gate, |it| (if it.is_some() { "continue" } else { "pass" }, None), check).await
            {
                work.retries.insert(extension.name().into(), retries + 1);
                problems.push((extension.clone(), problem));
            }
        }
        Offer::of_checks(problems)
    }
}

impl Site {
    /// The files that these turns of the thread changed. Where no snapshots tell, all unsaved work counts.
    pub async fn changed_in(&self, turns: &[String]) -> Vec<File> {
        let mut paths = None::<Vec<PathBuf>>;
        if let Some(snapshots) = &self.host.snapshots {
            paths = snapshots.changed(self, turns).await;
        }
        if let (None, Some(facts)) = (&paths, &self.host.outside.facts) {
            let unsaved = facts.open(self.clone()).unsaved_below(self.root()).await.unwrap_or_default();
            paths = Some(unsaved.into_iter().filter(|it| it.changed).map(|it| it.path).collect());
        }
        let file = |path: PathBuf| {
            File::new(&path, if path.symlink_metadata().is_ok() { Access::Write } else { Access::Delete })
        };
        paths.unwrap_or_default().into_iter().map(file).collect()
    }
}
