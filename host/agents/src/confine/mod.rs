//! Turns what a manifest or the config says of a confined command into the paths that the executor gives it.

mod git;
mod search;

use std::path::{Path, PathBuf};

use hookwell_executor::Environment;
use hookwell_host::text::one_line;
use hookwell_host::{Confine, Confinement};
use hookwell_paths::credentials::{self, Moved};
use hookwell_paths::{is_too_wide, repository, resolve, temp_folders};
use serde::{Deserialize, Serialize};

/// Where toolchain managers keep the programs on the `PATH`, which do not start without them.
#[rustfmt::skip]
const TOOLCHAINS: [&str; 12] = [
    "CARGO_HOME", "RUSTUP_HOME", "PYENV_ROOT", "VIRTUAL_ENV", "GOROOT", "GOPATH", "JAVA_HOME", "NVM_DIR", "VOLTA_HOME",
    "ASDF_DATA_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
];
const SCRIPTS: [&str; 9] = ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb"];
/// So many of the files that were left out are named after a failure.
const MAX_NAMED: usize = 3;

/// The variables that a confined command, or any of an extension's, gets unasked. Any other could be a credential.
pub fn environment() -> Environment {
    Environment::allow(TOOLCHAINS)
}

/// Where a confined command runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    /// The root of the worktree, which it may read.
    pub root: PathBuf,
    /// Where relative paths start, and what `write` lets it change.
    pub workspace: PathBuf,
    /// Hookwell's own folders, which no path gives it.
    pub private: Vec<PathBuf>,
    /// The words of its command, if the user wrote that. It may read the scripts that these name.
    pub words: Vec<String>,
}

/// What a command gets.
pub struct Reach {
    /// For the executor.
    pub paths: hookwell_executor::Confinement,
    /// A sentence on each thing that it might have expected, and does not get.
    left_out: Vec<String>,
}

impl Reach {
    /// What to say if the command fails. `table` is where the user can give it more.
    pub fn note(&self, table: &str) -> String {
        let left_out: String = self.left_out.iter().map(|it| format!(" {}", one_line(it))).collect();
        format!(
            "It ran confined, which may be the cause.{left_out} To let it reach more, the user can add `may-read = [\"PATH\"]`, \
             `may-write = [\"PATH\"]` or `network = true` to {table}."
        )
    }
}

impl Scene {
    /// For a command that starts in `cwd`, in a thread that started in `workspace`.
    pub(crate) fn around(workspace: &Path, cwd: &Path) -> Self {
        let (home, cwd) = (std::env::home_dir().map(|it| resolve(&it)), resolve(cwd));
        let first = repository::root(workspace).filter(|root| !is_too_wide(root, home.as_deref(), &temp_folders()));
        let worktrees = first.map(repository::worktrees).unwrap_or_default();
        let current = worktrees.iter().filter(|root| cwd.starts_with(root)).max();
        let root = current.map_or(first.unwrap_or(workspace), PathBuf::as_path);
        Self { root: root.into(), workspace: root.into(), ..Self::default() }
    }

    /// Looks at the disk. The error says why the command cannot be confined here.
    pub async fn reach(self, confinement: Confinement) -> Result<Reach, String> {
        if let Some(why) = hookwell_executor::why_not_confining() {
            return Err(format!(
                "{why}. To run it with all your rights, delete its `confine`, `may-read`, `may-write` and `network`, or \
                 trust its project again."
            ));
        }
        tokio::task::spawn_blocking(move || self.find(&confinement)).await.map_err(|error| error.to_string())?
    }

    fn find(&self, confinement: &Confinement) -> Result<Reach, String> {
        let home = std::env::home_dir().map(|it| resolve(&it));
        let (home, private) = (home.as_deref(), self.private.iter().map(|it| resolve(it)).collect::<Vec<_>>());
        let (mut paths, mut left_out) = (hookwell_executor::Confinement::default(), Vec::new());
        paths.network = confinement.network;
        if let Some(home) = home {
            paths.hidden.extend(credentials::in_home().map(|place| home.join(place)));
            paths.hidden.extend(Moved::find(home, &self.root, |name| std::env::var_os(name)).paths().map(Into::into));
        }
        // What is given whole is marked as full trust. All else is searched for credentials first.
        let (mut whole, mut searched) = (Vec::new(), Vec::new());
        let is_private = |path: &Path| private.iter().any(|it| path.starts_with(it));
        if confinement.confine == Confine::Write && !is_private(&self.workspace) {
            // The hidden folders of the home folder are programs' own, with their logins.
            let is_shown = |path: &PathBuf| !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.');
            match home.filter(|home| *home == self.workspace) {
                Some(home) => paths
                    .write
                    .extend(hookwell_host::files::paths_in(home).filter(is_shown).filter(|it| !is_private(it))),
                None => paths.write.push(self.workspace.clone()),
            }
            whole.push(self.workspace.clone());
        }
        let is_whole = confinement.may_read.iter().any(|it| Confinement::inside(it.as_ref()) == Some(PathBuf::new()));
        whole.extend(is_whole.then(|| self.root.clone()));
        let mut found = Vec::new();
        if is_too_wide(&self.root, home, &temp_folders())
            || is_private(&self.root)
            || paths.hidden.iter().any(|it| self.root.starts_with(it))
        {
            let why = || format!("It got no file of {}, which is no project's folder.", self.root.display());
            left_out.extend(whole.is_empty().then(why));
        } else {
            paths.read.extend([self.root.clone()].into_iter().chain(git::beside(&self.root, !whole.is_empty())));
            found.extend(git::settings_with_login(&self.root).filter(|_| whole.is_empty()));
            searched.push((self.root.clone(), false));
        }
        let entries = confinement.may_read.iter().map(|it| (it, false));
        for (entry, writes) in entries.chain(confinement.may_write.iter().map(|it| (it, true))) {
            let found = self.named(entry, writes, home, &paths.hidden).and_then(|path| match is_private(&path) {
                true => Err("it is Hookwell's own"),
                false => Ok(path),
            });
            let Ok(path) = found.inspect_err(|why| left_out.push(format!("It did not get `{entry}`, as {why}.")))
            else {
                continue;
            };
            if credentials::is_kept_from_commands(entry.as_ref()) {
                paths.hidden.retain(|it| !it.starts_with(&path));
            }
            match Confinement::reads_credentials(entry.as_ref()) {
                true => whole.push(path.clone()),
                false => searched.push((path.clone(), writes && !Confinement::writes_what_runs(entry.as_ref()))),
            }
            if writes { &mut paths.write } else { &mut paths.read }.push(path);
        }
        // A link in the workspace must not bring a script from elsewhere.
        let repository = Some(&*self.root).filter(|root| !is_too_wide(root, home, &temp_folders()));
        let scripts: Vec<_> = self.words.iter().filter_map(|word| script(word, home, repository)).collect();
        searched.extend(scripts.iter().map(|path| (path.clone(), false)));
        found.retain(|it| !whole.contains(it));
        found.extend(search::hidden(&self.root, &searched, &whole)?);
        if !found.is_empty() {
            let name = |path: &PathBuf| format!("`{}`", path.strip_prefix(&self.workspace).unwrap_or(path).display());
            let names: Vec<_> = found.iter().take(MAX_NAMED).map(name).collect();
            let more =
                if found.len() > MAX_NAMED { format!(" and {} more", found.len() - MAX_NAMED) } else { "".into() };
            left_out.push(format!("It could not open {}{more}, which may hold credentials.", names.join(", ")));
        }
        paths.hidden.extend(found.into_iter().chain(private));
        paths.read.extend(scripts.into_iter().filter(|path| !paths.hidden.iter().any(|it| path.starts_with(it))));
        Ok(Reach { paths, left_out })
    }

    /// Where an entry of `may-read` or `may-write` leads. It must be no more than the user took it for.
    fn named(
        &self,
        entry: &str,
        writes: bool,
        home: Option<&Path>,
        hidden: &[PathBuf],
    ) -> Result<PathBuf, &'static str> {
        let inside = Confinement::inside(entry.as_ref());
        let written = match &inside {
            Some(inside) => self.workspace.iter().chain(inside).collect(),
            None => from_home(entry, home).ok_or("there is no home folder")?,
        };
        let path = resolve(&written);
        // Whoever wrote the workspace chose where its links lead.
        if written.starts_with(&self.root) && path != written {
            return Err("it is reached through a link");
        }
        // In the home folder, a harmless name such as `bin` or `.mozilla` would be much more than it seemed.
        if inside.is_some()
            && is_too_wide(&self.root, home, &temp_folders())
            && !Confinement::reads_credentials(entry.as_ref())
        {
            return Err("the workspace is no project's folder");
        }
        let is_credential = hidden.iter().any(|it| path.starts_with(it))
            || is_too_wide(&path, home, &temp_folders())
            || (path != written && Confinement::reads_credentials(&path));
        if is_credential && !Confinement::reads_credentials(entry.as_ref()) && !(writes && inside.is_none()) {
            return Err("it may hold credentials");
        }
        match path.exists() {
            true => Ok(path),
            false if !writes => Err("it does not exist"),
            false if !entry.ends_with('/') => Err("it does not exist; end it with `/` to have a folder made"),
            false => std::fs::create_dir_all(&path).map(|()| path).map_err(|_| "that folder cannot be made"),
        }
    }
}

/// The script outside the repository that a word of a command names. In a folder of hooks, which share code, it is
/// that folder.
fn script(word: &str, home: Option<&Path>, repository: Option<&Path>) -> Option<PathBuf> {
    let written = from_home(&word.replacen("${HOME}", "~", 1).replacen("$HOME", "~", 1), home)?;
    let is_outside = written.is_absolute() && !repository.is_some_and(|root| written.starts_with(root));
    let path = is_outside.then(|| written.canonicalize().ok())??;
    if path.ends_with("hooks") && path.is_dir() {
        return Some(path);
    }
    let found = path.metadata().ok().filter(|it| it.is_file() && !credentials::is_kept_from_commands(&path))?;
    #[cfg(unix)]
    let is_program = std::os::unix::fs::MetadataExt::mode(&found) & 0o100 != 0;
    #[cfg(not(unix))]
    let is_program = false;
    let is_script = is_program || path.extension().is_some_and(|ending| SCRIPTS.iter().any(|it| ending == *it));
    is_script.then(|| path.parent().filter(|folder| folder.ends_with("hooks")).unwrap_or(&path).into())
}

fn from_home(path: &str, home: Option<&Path>) -> Option<PathBuf> {
    let Ok(rest) = Path::new(path).strip_prefix("~") else { return Some(Path::new(path).components().collect()) };
    Some(home?.iter().chain(rest).collect())
}

/// The words of a command line, as far as a shell's quoting tells.
pub fn words_of(line: &str) -> Vec<String> {
    shlex::Shlex::new(line).map(|word| word.trim_end_matches(';').into()).collect()
}
