//! An agent's files, and where Hookwell stands in them.

use std::path::{Path, PathBuf};

use hookwell_host::files::{self, Care};

use crate::adapter::{Entry, Folders, Level, SettingsFile, Wiring, is_ours, plugin};
use crate::adapters::Agent;

impl Agent {
    /// The files that `setup` edits, the one with the hooks first.
    pub fn settings(self, folders: &Folders, wiring: &Wiring) -> Vec<SettingsFile> {
        self.adapter().settings(folders, wiring)
    }

    /// The files that `setup --managed` edits. There are none if it has no managed hooks.
    pub fn managed_settings(self, folders: &Folders, wiring: Wiring) -> Vec<SettingsFile> {
        let Some(path) = self.adapter().managed_hooks() else { return Vec::new() };
        let mut hooks =
            SettingsFile { path, ..self.settings(folders, &Wiring { is_managed: true, ..wiring }).remove(0) };
        hooks.entries.retain(|entry| matches!(entry, Entry::Hook(..)));
        let switch = self.adapter().managed_switch().map(|(file, at)| SettingsFile::new(file, vec![Entry::Switch(at)]));
        match switch {
            Some(switch) if switch.path == hooks.path => {
                vec![SettingsFile { entries: [hooks.entries, switch.entries].concat(), ..hooks }]
            }
            switch => [hooks].into_iter().chain(switch).collect(),
        }
    }

    /// Whether `setup --managed` has set it up.
    pub fn is_managed(self) -> bool {
        self.adapter().managed_hooks().is_some_and(|file| self.wired_in(&file).is_some())
    }

    /// All files and folders that decide whether it calls Hookwell. A variable does not take the usual ones out.
    pub fn guarding_files(self, folders: &Folders) -> Vec<PathBuf> {
        let usual = folders.moved(self.spec()).map(|_| Folders { moved: Some(None), ..folders.clone() });
        let all = [folders].into_iter().chain(&usual);
        all.flat_map(|it| [self.adapter().switch_files(it), it.hook_files(self.spec())]).flatten().collect()
    }

    /// Each way in which its variable can have been set, or unset, for `file` to be the user's file of hooks.
    pub fn profiles_with(self, folders: &Folders, file: &Path) -> Vec<Folders> {
        let values = [None].into_iter().chain(file.ancestors().skip(1).take(3).map(|it| Some(it.to_owned())));
        let all = values.map(|value| Folders { moved: Some(value), ..folders.clone() });
        all.filter(|folders| folders.hook_file(self.spec(), None) == file).collect()
    }

    /// Whether the user has it, as far as its program or its folder shows.
    pub fn is_in_use(self, folders: &Folders) -> bool {
        let spec = self.spec();
        let own = spec.shares_folder.map_or_else(|| folders.of(spec), |_| folders.home.join(spec.footprint.folder));
        spec.program().is_some() || own.exists()
    }

    /// Whether the user's own setup is from before all its files existed, so that `setup` must run again.
    pub fn lacks_files(self, folders: &Folders) -> bool {
        self.settings(folders, &Wiring::new(None)).iter().any(SettingsFile::is_missing)
    }

    /// Brings the user's plugin up to this version, if it has one. The command in it stays.
    pub fn renew_plugin(self, folders: &Folders) {
        // This runs at each prompt, and a plugin is no JSON or TOML.
        if folders.hook_file(self.spec(), None).extension().is_some_and(|it| it == "json" || it == "toml") {
            return;
        }
        let file = self.settings(folders, &Wiring::new(None)).swap_remove(0);
        if let [Entry::Plugin(current)] = &file.entries[..]
            && let Ok(old) = hookwell_host::disk::read_to_string(&file.path)
            && let Some(new) =
                plugin::command(&old).map(|it| plugin::with_command(current, &it)).filter(|new| *new != old)
        {
            // The old one goes on working.
            let _ = files::write(&file.path, new.as_bytes(), Care::Private);
        }
    }

    /// Whether the user's settings, or this project's, have a hook that `setup` wrote there.
    pub fn is_set_up(self, folders: &Folders, project: Option<&Path>) -> bool {
        self.wired_in(&folders.hook_file(self.spec(), project)) == Some(project.map_or(Level::User, |_| Level::Project))
    }

    /// Whether one of its files has a hook that `setup` wrote, and if so, whether that is a project's.
    pub fn wired_in(self, file: &Path) -> Option<Level> {
        let text = file.is_file().then(|| hookwell_host::disk::read_to_string(file).ok())?.filter(|it| is_ours(it))?;
        let has = |end: &str| text.contains(&format!(" hook {}{end}", self.name()));
        has(" ").then(|| if has(" --project") { Level::Project } else { Level::User })
    }

    /// Every hook of Hookwell's that it would run: its own two, and other agents'.
    pub fn runs_hooks_of(self) -> impl Iterator<Item = (Self, Level)> {
        let others = self.spec().also_runs.iter().filter_map(|&(name, level)| Some((name.parse().ok()?, level)));
        [(self, Level::User), (self, Level::Project)].into_iter().chain(others)
    }
}
