//! Build output and package folders, which a command makes again and no snapshot holds.

use std::path::Path;

use hookwell_shell::word::is_in;

/// No one keeps their own work under these names.
const SURE: &str = "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv \
    .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .angular .dart_tool .pnpm-store .zig-cache .stack-work \
    .terraform .DS_Store .eslintcache";
/// These may be folders of sources too.
const LIKELY: &str = "build _build dist dist-newstyle out .output target coverage .coverage .nyc_output htmlcov \
    _site .cache .build venv vendor Pods DerivedData deps zig-out storybook-static playwright-report test-results";
/// The same, but only where git ignores them.
const IF_IGNORED: &str = "bin obj lib";
const ENDINGS: &str = "o obj a so dylib dll exe class pyc pyo tsbuildinfo egg-info";
/// A tool has marked the folder that holds one of these as its own.
const MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
const MANIFESTS: &str = "package.json Cargo.toml pyproject.toml setup.py go.mod pom.xml build.gradle build.gradle.kts \
    Makefile CMakeLists.txt mix.exs composer.json Gemfile";

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("-")
}

/// By its name alone. A file that Hookwell is about to rename counts too.
pub(super) fn is_sure(path: &Path) -> bool {
    is_in(name(path), SURE) || (name(path).starts_with(".hookwell-") && name(path).ends_with(".staged"))
}

pub(super) fn is_marker(path: &Path) -> bool {
    MARKERS.contains(&name(path))
}

/// For a path that git lists as ignored.
pub(super) fn is_ignored_output(path: &Path) -> bool {
    let (name, ending) = (name(path), path.extension().and_then(|it| it.to_str()).unwrap_or("-"));
    [LIKELY, IF_IGNORED].iter().any(|list| is_in(name, list))
        || is_in(ending, ENDINGS)
        || name.starts_with("cmake-build-")
        || path.parent().is_some_and(|folder| is_in(self::name(folder), LIKELY))
        || is_folder_of_output(path, None)
}

/// For a folder that git says nothing of. A likely name counts at the top of a project.
pub(super) fn is_folder_of_output(folder: &Path, root: Option<&Path>) -> bool {
    let is_project = |top: &Path| Some(top) == root || MANIFESTS.split_whitespace().any(|it| top.join(it).exists());
    is_sure(folder)
        || MARKERS.iter().any(|marker| folder.join(marker).exists())
        || (is_in(name(folder), LIKELY) && folder.parent().is_some_and(is_project))
}
