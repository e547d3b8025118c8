//! Whether an agent will really call Hookwell.

use std::path::{Path, PathBuf};

use hookwell_host::disk::read_to_string;
use serde_json::Value;

use crate::history::items;
use crate::hooks::Syntax;
use crate::setup::{Entry, Folders, Wiring, is_ours, matches_all};
use crate::{Agent, Moment};

/// How Hookwell stands in an agent's settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Health {
    /// The file that has its hooks.
    pub file: PathBuf,
    /// The project whose file that is, if it is not the user's own.
    pub project: Option<PathBuf>,
    /// The command that is run before a tool, if it is safe to run: a project's file could hold anything.
    pub command: Option<String>,
    /// What keeps the agent from calling it.
    pub ailments: Vec<Ailment>,
}

/// Something that keeps an agent from calling Hookwell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ailment {
    /// What is wrong. It may quote a file.
    pub cause: String,
    /// What the user can do, if that is not to run `setup` again.
    pub fix: Option<String>,
    /// It goes by what agents are known to do, so a probe that succeeds overrules it.
    pub is_guess: bool,
}

impl Ailment {
    pub(crate) fn new(cause: String, fix: impl Into<String>) -> Self {
        Self { cause, fix: Some(fix.into()), is_guess: false }
    }

    /// An administrator's setting.
    pub(crate) fn managed(file: &Path, setting: &str) -> Self {
        let fix = "Ask your administrator to allow users' hooks, or to put Hookwell's hooks into the managed settings.";
        Self::new(
            format!("The managed settings in {} have {setting}, so your own hooks do not run", file.display()),
            fix,
        )
    }
}

#[doc(hidden)]
impl Agent {
    /// `None` unless the user's settings have Hookwell's hooks, or else those of a project that it reads in `folder`.
    pub fn health(self, folders: &Folders, folder: &Path) -> Option<Health> {
        let above = folder.ancestors().take(if self.finds_project_above() { usize::MAX } else { 1 });
        [None].into_iter().chain(above.map(Some)).find_map(|project| {
            let wiring = Wiring { project: project.map(Into::into), ..Wiring::new(vec!["hookwell".into()]) };
            self.health_of(folders, &wiring, folder)
        })
    }

    /// What keeps it from calling the hooks in `file` when it starts in `folder`, besides the hooks' own entries.
    pub fn obstacles(self, folders: &Folders, file: &Path, folder: &Path) -> Vec<Ailment> {
        self.dialect().obstacles(folders, file, folder)
    }

    fn health_of(self, folders: &Folders, wiring: &Wiring, folder: &Path) -> Option<Health> {
        let file = self.settings(folders, wiring).swap_remove(0);
        read_to_string(&file.path).ok().filter(|text| is_ours(text))?;
        let (ailments, project) = (self.obstacles(folders, &file.path, folder), wiring.project.clone());
        let mut health = Health { file: file.path.clone(), project, command: None, ailments };
        let mut ails = |cause: String, fix: Option<&str>| {
            health.ailments.push(Ailment { cause, fix: fix.map(Into::into), is_guess: false })
        };

        let mut others: Vec<_> = self.hook_files(folders).iter().map(|path| folder.join(path)).collect();
        others.sort();
        others.dedup();
        for path in others {
            let Ok(text) = read_to_string(&path) else { continue };
            let listed = self.list_hooks(&text, Syntax::of(&path));
            let switch = self.facts().hooks.switch.0.join(".");
            // Another file's fault costs only its own hooks, unless it switches all off.
            for problem in listed.map_or_else(|problem| vec![problem], |listing| listing.problems) {
                if problem.fatal && (path == file.path || problem.message.starts_with(&switch)) {
                    ails(format!("{}, {problem}", path.display()), Some("Fix that line."));
                }
            }
        }

        let settings = crate::files::settings(&file.path);
        if settings.is_null() {
            return Some(health);
        }
        if let Some((list, name)) = file.disabled
            && settings.pointer(list).is_some_and(|list| items(list).iter().any(|item| item == name))
        {
            let list = list[1..].replace('/', ".");
            ails(format!("{} has {name:?} in {list}", file.path.display()), Some("Take it out of that list."));
        }

        let states = self.trusts_by_position().then(|| crate::codex::hook_states(folders, &file.path));
        let [mut missing, mut narrowed, mut untrusted, mut off] = [const { Vec::new() }; 4];
        for entry in &file.entries {
            let Entry::Hook(event, expected) = entry else { continue };
            let Some((group, index, handler)) = own_handler(&settings["hooks"][event]) else {
                missing.push(*event);
                continue;
            };
            let is_changed =
                ["if", "once", "async"].iter().any(|key| handler[key] != expected[key] && handler[key] != false);
            if is_changed || !matches_all(settings["hooks"][event][group]["matcher"].as_str()) {
                narrowed.push(*event);
            }
            if self.moment(event) == Moment::BeforeTool {
                let is_safe = wiring.project.is_none() || handler["command"] == expected["command"];
                health.command = handler["command"].as_str().filter(|_| is_safe).map(Into::into);
            }
            match states.as_ref().map(|states| states.iter().find(|state| state.is_for(event, group, index))) {
                Some(Some(state)) if !state.enabled => off.push(*event),
                Some(state) if !state.is_some_and(|state| state.trusts(handler)) => untrusted.push(*event),
                _ => {}
            }
        }
        let review = "Start `codex`, and on the screen \"Hooks need review\" choose \"Trust all and continue\".";
        for (events, cause, fix) in [
            (missing, "has no hook of Hookwell's", None),
            (
                narrowed,
                "does not always run Hookwell's hook and wait for it",
                Some("Take out its `matcher`, `if`, `once` or `async`."),
            ),
            (untrusted, "does not trust Hookwell's hook, and silently skips it,", Some(review)),
            (off, "has Hookwell's hook turned off", Some("Turn it on with /hooks in Codex.")),
        ] {
            if !events.is_empty() {
                ails(format!("{self} {cause} at {}", events.join(", ")), fix);
            }
        }
        Some(health)
    }
}

/// Hookwell's handler among an event's groups, with its place.
fn own_handler(groups: &Value) -> Option<(usize, usize, &Value)> {
    items(groups).iter().enumerate().find_map(|(group, content)| {
        let mut handlers = items(&content["hooks"]).iter().enumerate();
        let (index, handler) = handlers.find(|(_, handler)| handler["command"].as_str().is_some_and(is_ours))?;
        Some((group, index, handler))
    })
}
