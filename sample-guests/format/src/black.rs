//! The files that black's settings leave out. black itself heeds most of them only when it searches a folder.

use regex_lite::RegexBuilder;

/// What black leaves out unless `exclude` is set.
const DEFAULT_EXCLUDE: &str = r"/(\.direnv|\.eggs|\.git|\.hg|\.ipynb_checkpoints|\.mypy_cache|\.nox|\.pytest_cache|\.ruff_cache|\.tox|\.svn|\.venv|\.vscode|__pypackages__|_build|buck-out|build|dist|venv)/";

/// `file` is from the folder of `pyproject.toml`. If a setting cannot be read, the file is left alone too.
pub(crate) fn excludes(pyproject: &str, file: &str) -> bool {
    // black reports a broken file better than this could.
    let Ok(project) = pyproject.parse::<toml::Table>() else { return false };
    let setting = |name: &str| {
        let table = project.get("tool")?.get("black")?;
        table.get(name).or_else(|| table.get(name.replace('-', "_")))?.as_str()
    };
    let path = format!("/{file}");
    let finds = |pattern: &str, path: &str| {
        let regex = RegexBuilder::new(pattern).ignore_whitespace(pattern.contains('\n')).build();
        regex.ok().map(|regex| regex.find(path).is_some_and(|found| !found.is_empty()))
    };
    // It tests each folder on the way down, with a slash at its end.
    let steps = || path.match_indices('/').skip(1).map(|(at, _)| &path[..=at]).chain([path.as_str()]);
    let patterns = [setting("exclude").or(Some(DEFAULT_EXCLUDE)), setting("extend-exclude"), setting("force-exclude")];
    patterns.into_iter().flatten().any(|pattern| steps().any(|step| finds(pattern, step) != Some(false)))
        || setting("include").is_some_and(|pattern| !pattern.is_empty() && finds(pattern, &path) != Some(true))
}

#[test]
fn settings_leave_files_out() {
    let verbose = "extend-exclude = '''\n(\n  ^/gen/$  # made by a tool\n| _pb2\\.py\n)\n'''";
    for (settings, file, expected) in [
        ("", "src/a.py", false),
        ("", "build/a.py", true),
        ("exclude = 'old'", "build/a.py", false),
        ("extend_exclude = 'migrations/'", "app/migrations/1.py", true),
        (verbose, "gen/x/a.py", true),
        (verbose, "a_pb2.py", true),
        (verbose, "src/gen/a.py", false),
        (r"include = '^/src/.*\.py$'", "tools/a.py", true),
        ("extend-exclude = '^/(?!src)'", "tools/a.py", true),
    ] {
        assert_eq!(excludes(&format!("[tool.black]\n{settings}"), file), expected, "{settings}: {file}");
    }
}
