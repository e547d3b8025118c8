//! The credentials that a link or a variable has moved out of their usual place.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{in_home, is_sure, names, parts};
use crate::Resolver;

/// Each variable, and what it stands for in the home folder. Its value may be a list, as `KUBECONFIG` is.
/// path-guard reads the same file.
const VARIABLES: &str = include_str!("variables.txt");

/// Where each moved credential really is, beside its usual path from the home folder.
#[derive(Clone, Debug, Default)]
pub struct Moved(Vec<(PathBuf, String)>);

impl Moved {
    /// Looks at the disk. `home` has its links resolved, and a relative value starts at `start`.
    pub fn find(home: &Path, start: &Path, variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let mut bases = vec![(home.to_owned(), "")];
        let variables = VARIABLES.lines().filter_map(|line| line.split_once("=~/"));
        let variables = variables.chain(hookwell_footprints::ALL.iter().filter_map(|agent| agent.moved()));
        for (value, usual) in variables.filter_map(|(name, usual)| Some((variable(name)?, usual))) {
            // A shell leaves a `~` in quotes as it is, and some tools then expand it.
            let expand = |path: PathBuf| path.strip_prefix("~").map_or(start.join(&path), |rest| home.join(rest));
            let paths = std::env::split_paths(&value).filter(|path| !path.as_os_str().is_empty());
            bases.extend(paths.map(|path| (expand(path), usual)));
        }
        let keys = home.join(".ssh").read_dir().into_iter().flatten().flatten().take(1000);
        let keys = keys.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        let keys: Vec<_> = keys.map(|entry| format!(".ssh/{}", entry.file_name().to_string_lossy())).collect();

        let (mut resolver, mut moved) = (Resolver::default(), Vec::new());
        for usual in in_home().chain(keys.iter().map(String::as_str)) {
            for (base, stands_for) in &bases {
                let Ok(rest) = Path::new(usual).strip_prefix(stands_for) else { continue };
                let real = resolver.resolve(&base.join(rest));
                // Pointing at `/dev/null` is a way to have no credentials.
                if real != home.join(usual) && !home.starts_with(&real) && !real.starts_with("/dev") {
                    moved.push((real, usual.into()));
                }
            }
        }
        Self(moved)
    }

    /// Where they really are.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(real, _)| real.as_path())
    }

    /// Whether a path, as [`is_sure`] takes it, is a moved credential or lies in one.
    pub fn has(&self, path: &str) -> bool {
        self.0.iter().any(|(real, usual)| {
            let (real, mut rest) = (real.to_string_lossy(), parts(path));
            let count = parts(&real).count();
            // Only in its last part does a wildcard aim at it.
            let is_part = |(index, name): (usize, &str)| {
                rest.next().is_some_and(|part| part == name || (index + 1 == count && is_aimed(part, name, usual)))
            };
            parts(&real).enumerate().all(is_part) && {
                let usual: Vec<_> = ["/home", usual].into_iter().chain(rest).collect();
                is_sure(&usual.join("/"), Some("/home".as_ref()))
            }
        })
    }
}

/// A bare `*` aims at a file only in a tool's own folder, which a file of the home folder was not moved to.
fn is_aimed(part: &str, name: &str, usual: &str) -> bool {
    names::could_be(part, name) && (!part.starts_with('*') || usual.rsplit_once('/').is_some_and(|it| it.1 == name))
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_and_variables_are_followed() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let home = root.join("home");
        fs::create_dir_all(home.join(".ssh")).unwrap();
        for (link, target) in [(".aws", "cloud"), (".netrc", "dots/netrc"), (".ssh/work", "dots/work")] {
            symlink(root.join(target), home.join(link)).unwrap();
        }
        symlink(root.join("dots/ssh-config"), home.join(".ssh/config")).unwrap();
        let at = |path: &str| root.join(path).to_string_lossy().into_owned();
        let variables = [
            ("CODEX_HOME", at("cx")),
            ("KUBECONFIG", format!("{}::./k/b", at("k/a"))),
            ("DOCKER_CONFIG", "~/d".into()),
            ("GNUPGHOME", at("home")),
            ("NETRC", "/dev/null".into()),
        ];
        let moved =
            Moved::find(&home, &root, |name| variables.iter().find(|it| it.0 == name).map(|it| it.1.clone().into()));
        for path in "cloud/credentials cloud/sso/cache/a dots/netrc dots/work cx/auth.json cx/* k/b home/d/config.json"
            .split(' ')
        {
            assert!(moved.has(&at(path)), "{path}");
        }
        for path in "cloud/config dots/ssh-config dots/*.vim cx/config.toml cx k/c home/notes */auth.json".split(' ') {
            assert!(!moved.has(&at(path)), "{path}");
        }
        assert!(!moved.has("/dev/null"));
    }
}
