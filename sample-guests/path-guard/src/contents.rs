//! What a file with a credential's name really holds, as far as the host tells.

use guard_host::Secrets;
use hookwell_shell::{leaks, path, word};

use crate::judge::Judge;
use crate::kinds::{counts_by_content, has_keys, is_env_file, is_for_sharing};

/// A glob that matches more files than this is judged by its shape.
const MAX_MATCHES: usize = 32;

impl Judge<'_> {
    /// The host's answer, where it can be relied on.
    pub(crate) fn secrets(&self, path: &str) -> Secrets {
        if let Some((_, made)) = self.made.iter().rfind(|(made, _)| made == path) {
            return made.clone();
        }
        // What `mktemp` makes is new, and so is a backup with the time in its name.
        let is_backup = path::split_known(path).1.starts_with(".env") && !path.contains(word::is_glob);
        if path.contains(word::NAME) && (self.is_in_temp(path) || is_backup) {
            return Secrets::NoFile;
        }
        if !word::is_known(path) {
            return self.of_glob(path).unwrap_or(Secrets::Unknown);
        }
        let is_committed =
            || self.host.status(path).is_some_and(|it| it.tracked && (!it.changed || it.clean_before_turn));
        let is_understood = has_keys(path) || counts_by_content(path) || path.ends_with(".docker/config.json");
        match self.host.secrets_in(path) {
            Secrets::Keys(_) if !is_understood => Secrets::Unknown,
            // It is there only to hold secrets, so none that was found means one that was missed.
            Secrets::Keys(keys) if keys.is_empty() && path.ends_with(".aws/credentials") => Secrets::Unknown,
            Secrets::Keys(keys) if !keys.is_empty() && is_for_sharing(path) && is_committed() => {
                Secrets::Keys(Vec::new())
            }
            secrets => secrets,
        }
    }

    fn of_glob(&self, glob: &str) -> Option<Secrets> {
        let (folder, pattern) = path::split_known(glob);
        let is_plain =
            !folder.is_empty() && pattern.chars().all(|c| c != '/' && (word::is_glob(c) || !word::is_mark(c)));
        let names = self.host.names_in(Some(folder).filter(|_| is_plain)?)?;
        let files = names.iter().filter(|name| word::matches_hidden(pattern, name)).map(|name| [folder, name].concat());
        let files: Vec<_> = files.take(MAX_MATCHES + 1).collect();
        let mut all = Vec::new();
        for file in files.iter().filter(|file| self.is_credential(file)) {
            let Secrets::Keys(keys) = self.secrets(file) else { return None };
            all.extend(keys);
        }
        (1..=MAX_MATCHES).contains(&files.len()).then_some(Secrets::Keys(all))
    }

    /// What stands for a credential's text, or `None` if reading it shows nothing.
    ///
    /// One that is missing is judged by its name: an earlier command, such as `vercel env pull`, may make it.
    pub(crate) fn stand_in(&self, path: &str) -> Option<String> {
        match self.secrets(path) {
            Secrets::Keys(keys) if keys.is_empty() => None,
            Secrets::Keys(keys) if has_keys(path) || path::name(path).contains(word::is_glob) => {
                Some(leaks::of_keys(&keys))
            }
            Secrets::NoFile if self.is_in_temp(path) || is_for_sharing(path) => None,
            _ if has_keys(path) => Some(leaks::of_unknown_keys()),
            _ => Some(leaks::of_unknown_text()),
        }
    }

    /// Whether no secret is lost, whatever is done to a credential.
    pub(crate) fn is_dispensable(&self, path: &str) -> bool {
        self.is_in_temp(path)
            || match self.secrets(path) {
                Secrets::Keys(keys) => keys.is_empty() && (is_env_file(path) || self.is_in_workspace(path)),
                // A new file in `~/.ssh` or `~/.kube` can make those programs run a command.
                Secrets::NoFile => is_env_file(path) || self.is_in_workspace(path),
                Secrets::Unknown => false,
            }
    }

    /// Programs' own files and folders do not count, as the workspace may be the home folder.
    pub(crate) fn is_in_workspace(&self, path: &str) -> bool {
        let in_home = self.place.home.as_deref().and_then(|home| path::below(path, home));
        let is_own = |inside: &str| {
            !path::parts(inside).rev().skip(1).any(|folder| folder.starts_with('.') || folder == "Library")
        };
        in_home.is_none_or(|it| it.contains('/'))
            && self.host.workspace_folders().iter().any(|folder| path::below(path, folder).is_some_and(is_own))
    }

    /// The workspace and the home folder do not count, wherever they are.
    pub(crate) fn is_in_temp(&self, path: &str) -> bool {
        // On macOS, `/tmp` is a link.
        let is_named = self.place.temp.iter().any(|temp| path::below(path, temp).is_some());
        let resolved = if is_named { None } else { guard_host::Links::new(self.host).follow(path) };
        let path = resolved.as_deref().unwrap_or(path);
        let is_inside = |folder: &String| path::below(path, folder).is_some();
        let is_temp = |folder: &&String| self.place.temp.contains(folder);
        self.place.temp.iter().any(is_inside)
            && !path.contains(word::is_unknown)
            && !path.contains(word::DEEP)
            && !self
                .host
                .workspace_folders()
                .iter()
                .chain(&self.place.home)
                .filter(|it| !is_temp(it))
                .any(|folder| path::may_be_in(path, folder))
    }
}
