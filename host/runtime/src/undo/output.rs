//! Build output and package folders, which a command makes again and no snapshot holds.

use std::path::{Path, PathBuf};

use hookwell_shell::build_output;
use hookwell_shell::word::is_in;

/// These are output only at the top of a project, and where git ignores them.
const IF_IGNORED: &str = "bin obj lib";
const ENDINGS: &str = "o a so dylib dll exe class pyc pyo tsbuildinfo egg-info";
/// A tool has marked the folder that holds this as its own.
const CACHE_MARKER: &str = "CACHEDIR.TAG";
/// What a virtual environment of Python's has, and first what marks it. Its folder may hold sources too.
const ENVIRONMENT: &str = "pyvenv.cfg bin lib lib64 include share etc Lib Scripts Include .gitignore .lock";
const MANIFESTS: &str = "package.json Cargo.toml pyproject.toml setup.py go.mod pom.xml build.gradle build.gradle.kts \
    Makefile CMakeLists.txt mix.exs composer.json Gemfile";

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("-")
}

/// By its name alone. A file that Hookwell is about to rename counts too.
pub(super) fn is_sure(path: &Path) -> bool {
    build_output::is_sure(name(path)) || (name(path).starts_with(".hookwell-") && name(path).ends_with(".staged"))
}

/// The paths that a tool has marked as its own, if this is its marker.
pub(super) fn marked_by(file: &Path) -> Vec<PathBuf> {
    match (name(file), file.parent()) {
        (CACHE_MARKER, Some(folder)) => vec![folder.into()],
        ("pyvenv.cfg", Some(folder)) => {
            ENVIRONMENT.split(' ').map(|it| folder.join(it)).filter(|it| it.is_dir()).collect()
        }
        _ => Vec::new(),
    }
}

fn is_project(folder: &Path) -> bool {
    let is_for_dotnet = |entry: std::fs::DirEntry| entry.file_name().as_encoded_bytes().ends_with(b"proj");
    MANIFESTS.split_whitespace().any(|it| folder.join(it).exists())
        || folder.read_dir().is_ok_and(|entries| entries.flatten().take(1_000).any(is_for_dotnet))
}

/// For a path that git lists as ignored.
pub(super) fn is_ignored_output(path: &Path) -> bool {
    let (name, ending) = (name(path), path.extension().and_then(|it| it.to_str()).unwrap_or("-"));
    build_output::is_likely(name)
        || (is_in(name, IF_IGNORED) && path.parent().is_some_and(|top| top.join(".git").exists() || is_project(top)))
        || is_in(ending, ENDINGS)
        || name.starts_with("cmake-build-")
        || path.parent().is_some_and(|folder| build_output::is_likely(self::name(folder)))
        || is_folder_of_output(path, None)
}

/// For a folder that git says nothing of. A likely name counts at the top of a project.
pub(super) fn is_folder_of_output(folder: &Path, root: Option<&Path>) -> bool {
    let is_in_environment = |path: &Path| is_in(name(path), ENVIRONMENT) && path.with_file_name("pyvenv.cfg").exists();
    let is_environment =
        || folder.read_dir().is_ok_and(|entries| entries.flatten().all(|it| is_in(name(&it.path()), ENVIRONMENT)));
    is_sure(folder)
        || folder.join(CACHE_MARKER).exists()
        || is_in_environment(folder)
        || (folder.join("pyvenv.cfg").exists() && is_environment())
        || (build_output::is_likely(name(folder))
            && folder.parent().is_some_and(|top| Some(top) == root || is_project(top)))
}
