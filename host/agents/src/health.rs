//! Whether an agent will really call Hookwell.

use std::path::Path;
use std::time::Duration;

use hookwell_executor::{Command, Environment, Outcome};
use hookwell_host::disk::read_to_string;
use hookwell_host::{EventName, EventType};
use semver::Version;

use crate::adapter::{
    Ailment, Entry, Folders, Health, Layout, Probe, Skip, Stage, Wiring, is_ours, our_command, plugin,
};
use crate::adapters::Agent;
use crate::json::{self, Syntax};

impl Agent {
    /// `None` unless the user's settings have Hookwell's hooks, or else those of a project that it reads in `folder`.
    pub fn health(self, folders: &Folders, folder: &Path) -> Option<Health> {
        let above = folder.ancestors().take(if self.spec().finds_project_above { usize::MAX } else { 1 });
        [None].into_iter().chain(above.map(Some)).find_map(|it| self.health_of(folders, &Wiring::new(it), folder))
    }

    /// What keeps it from calling the hooks in `file` when it starts in `folder`, besides the hooks' own entries.
    pub fn obstacles(self, folders: &Folders, file: &Path, folder: &Path) -> Vec<Ailment> {
        self.adapter().obstacles(folders, file, folder)
    }

    /// A run that starts no MCP server and can reach no provider, or why there can be none.
    pub fn probe(self, folders: &Folders, stage: &Stage<'_>) -> Result<Probe, String> {
        self.adapter().probe(folders, stage)
    }

    /// A command that prints what the shell prints before each of this agent's hooks, and the files to look at.
    pub fn shell_start(self) -> (Command, &'static str) {
        let (shell, line, files) = self.adapter().shell_start();
        (Command::shell(&shell, line).environment(Environment::inherit()).cwd("/"), files)
    }

    /// Asks the installed agent for its version, if any version is too old.
    pub async fn version(self) -> Option<Version> {
        let program = self.spec().program().filter(|_| self.spec().least_version.0 != [0; 3])?;
        let command = Command::new(program).arg("--version").timeout(Duration::from_secs(30)).cwd("/");
        let command = self.spec().quick_start.iter().fold(command, |command, name| command.env(name, "true"));
        let finished = command.environment(Environment::inherit()).run().await;
        (finished.outcome == Outcome::Completed).then_some(())?;
        finished.stdout.text().split_whitespace().find_map(|word| word.trim_end_matches('.').parse().ok())
    }

    /// What is wrong with a version that is too old.
    pub fn too_old(self, version: &Version) -> Option<Ailment> {
        let ([major, minor, patch], otherwise) = self.spec().least_version;
        let least = Version::new(major, minor, patch);
        let fix = format!("Upgrade it to {least} or later, and run `hookwell setup {}` again.", self.name());
        (*version < least).then(|| Ailment::new(format!("{self} {version} is too old: {otherwise}"), fix))
    }

    fn health_of(self, folders: &Folders, wiring: &Wiring, folder: &Path) -> Option<Health> {
        let file = self.settings(folders, wiring).swap_remove(0);
        let text = read_to_string(&file.path).ok().filter(|text| is_ours(text))?;
        let (mut ailments, mut command) = (self.obstacles(folders, &file.path, folder), None);
        if let [Entry::Plugin(expected)] = &file.entries[..] {
            let command = plugin::command(&text)
                .filter(|it| wiring.project.is_none() || plugin::command(expected).as_ref() == Some(it));
            if command.as_ref().is_none_or(|it| plugin::with_command(expected, it) != text.replace("\r\n", "\n")) {
                let cause = format!("{} is not the plugin that this Hookwell writes", file.path.display());
                ailments.push(Ailment { cause, fix: None, is_guess: true });
            }
            let (file, project) = (file.path, wiring.project.clone());
            return Some(Health { file, project, command, ailments, misses_compactions: false });
        }
        let is_strict = self.spec().has_native_hooks || file.layout == Layout::Flat;
        for path in folders.hook_files_in(self.spec(), folder).into_iter().filter(|_| is_strict) {
            let Ok(text) = read_to_string(&path) else { continue };
            // Another file's fault costs only its own hooks, unless it switches all off.
            let problems = self.fatal_problems(&text, Syntax::of(&path)).filter(|it| path == file.path || it.is_switch);
            ailments.extend(
                problems.map(|problem| Ailment::new(format!("{}, {problem}", path.display()), "Fix that line.")),
            );
        }
        let settings = json::settings(&file.path);
        let unreadable = || Ailment::new(format!("{} has a syntax error", file.path.display()), "Fix that file.");
        ailments.extend((!is_strict && settings.is_null()).then(unreadable));
        ailments.extend(file.disabled_in(&settings).map(|cause| Ailment::new(cause, "Take it out of that list.")));

        let lacks_version = file.layout == Layout::Flat && settings.is_object() && settings["version"] != 1;
        let cause = || format!("{} lacks `\"version\": 1`", file.path.display());
        ailments.extend(lacks_version.then(|| Ailment::new(cause(), "Add that.")));

        let (mut faults, mut misses_compactions) = (Vec::<(_, Vec<&str>)>::new(), false);
        let mut note =
            |fault: (&'static str, Option<&'static str>), event| match faults.iter_mut().find(|it| it.0 == fault) {
                Some((_, events)) => events.push(event),
                None => faults.push((fault, vec![event])),
            };
        for entry in file.entries.iter().filter(|_| !settings.is_null()) {
            let &Entry::Hook(event, ref expected) = entry else { continue };
            let (list, handlers) = file.handlers(&settings, event);
            let Some(&(group, index, handler)) = handlers.first() else {
                match self.spec().event_type(event) {
                    EventType::Notice(EventName::BeforeCompaction) => misses_compactions = true,
                    _ => note(("has no hook of Hookwell's", None), event),
                }
                continue;
            };
            let is_changed =
                ["if", "once", "async"].iter().any(|key| handler[key] != expected[key] && handler[key] != false);
            if is_changed || !matches!(list[group]["matcher"].as_str(), None | Some("" | "*" | ".*")) {
                let fix = "Take out its `matcher`, `if`, `once` or `async`.";
                note(("does not always run Hookwell's hook and wait for it", Some(fix)), event);
            }
            if self.spec().event_type(event) == EventType::BeforeTool {
                command =
                    our_command(handler).filter(|it| wiring.project.is_none() || Some(*it) == our_command(expected));
            }
            match self.adapter().skips(folders, &file.path, (event, group, index.unwrap_or(0)), handler) {
                Some(Skip::TurnedOff(fix)) => note(("has Hookwell's hook turned off", Some(fix)), event),
                Some(Skip::NotTrusted(fix)) => {
                    note(("does not trust Hookwell's hook, and silently skips it,", Some(fix)), event)
                }
                None => {}
            }
        }
        ailments.extend(faults.into_iter().map(|((cause, fix), events)| Ailment {
            cause: format!("{self} {cause} at {}", events.join(", ")),
            fix: fix.map(Into::into),
            is_guess: false,
        }));
        Some(Health {
            file: file.path.clone(),
            project: wiring.project.clone(),
            command: command.map(Into::into),
            ailments,
            misses_compactions,
        })
    }
}
