//! Python. A project is the interpreter, with what its top level leaves in memory.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use hookwell_host::syntax::toml_cause;
use hookwell_host::{Component, Heap, files};
use hookwell_runtime::{Dirs, note, step};
use serde::Deserialize;

use super::Language;
use crate::project::Project;
use crate::toolchain::{Program, Toolchains};
use crate::{interpreter, sdks};

/// In a project's work folder: the interpreter's SHA-256, and then the heap of the last build.
const HEAP: &str = "heap";

pub(super) const PYTHON: Language = Language {
    name: "python",
    entry: "extension.py",
    template: "guest-sdk/python/template",
    is_incremental: false,
    unpack_sdk,
    compile: |project, toolchains| Box::pin(compile(project, toolchains)),
};

fn unpack_sdk(project: &Project) -> Result<()> {
    sdks::unpack("guest-sdk/python/hookwell", &project.work().join("sdk/hookwell"))
}

async fn compile(project: &Project, Toolchains(dirs): &Toolchains) -> Result<Vec<u8>> {
    let mut sources = project.files()?;
    sources.retain(|path| path.extension().is_some_and(|it| it == "py") && !path.starts_with("tests"));
    sources.sort_by_key(|path| path != Path::new(PYTHON.entry));
    let read = |path: &PathBuf| {
        let content = fs::read(project.root.join(path)).with_context(|| format!("cannot read {}", path.display()))?;
        Ok((path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), content))
    };
    let files = sources.iter().map(read).collect::<Result<_>>()?;
    let interpreter = interpreter::get(dirs, hookwell_host::Language::Python).await?;
    let folders = vec![project.root.clone(), install_dependencies(project).await?];

    let (host, program) = (interpreter::host(dirs), hookwell_host::Program { files, folders });
    let started = step("Running its top level", host.run_top_level(&interpreter, &program)).await?;
    note(&hookwell_host::text::plain(&started.printed));
    sdks::refresh(&project.work().join(HEAP), [interpreter.sha256().as_bytes(), &started.heap.0].concat())?;
    interpreter::bake(&interpreter.bytes()?, &started)
}

/// What a Python project's last build made, able to run on the interpreter's machine code. That has the same code and
/// memory, and compiling its own would take most of a build's time. `None` for any other project.
pub(crate) async fn on_interpreter(dirs: &Dirs, project: &Project, built: &Component) -> Result<Option<Component>> {
    let kept = project.root.join(PYTHON.entry).is_file().then(|| fs::read(project.work().join(HEAP)).ok());
    let Some(kept) = kept.flatten() else { return Ok(None) };
    let interpreter = interpreter::get(dirs, hookwell_host::Language::Python).await?;
    let heap = kept.strip_prefix(interpreter.sha256().as_bytes());
    Ok(heap.map(|heap| built.clone().running_on(&interpreter, Heap(heap.into()))))
}

/// Installs what `pyproject.toml` and `requirements.txt` name, unless that is as it was.
async fn install_dependencies(project: &Project) -> Result<PathBuf> {
    let (root, folder, python) = (&project.root, project.work().join("dependencies"), Program::python());
    let (named, listed) = (dependencies(root)?, files::read_text(&root.join("requirements.txt"))?);
    let (stamp, wanted) = (folder.join(".installed"), format!("{named:?} {listed:?}"));
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(folder);
    }
    if folder.exists() {
        fs::remove_dir_all(&folder).with_context(|| format!("cannot delete {}", folder.display()))?;
    }
    if !named.is_empty() || listed.is_some() {
        // Not only pure wheels: many a package, such as PyYAML, does without the native code in its own.
        let pip = python.command().cwd(root).args(["-m", "pip", "install", "--quiet", "--no-input"]);
        let pip = pip.args(["--disable-pip-version-check", "--no-compile", "--no-user", "--target"]).arg(&folder);
        let pip = pip.args(listed.map(|_| "--requirement=requirements.txt")).arg("--").args(named);
        step("Installing dependencies", python.run(pip)).await.context("cannot install the dependencies")?;
    }
    sdks::refresh(&stamp, wanted)?;
    Ok(folder)
}

/// The requirements in `pyproject.toml`.
fn dependencies(root: &Path) -> Result<Vec<String>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct File {
        project: Table,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Table {
        dependencies: Vec<String>,
    }
    let text = files::read_text(&root.join("pyproject.toml"))?.unwrap_or_default();
    toml::from_str(&text).map(|file: File| file.project.dependencies).or_else(|error| {
        let span = error.span().unwrap_or_default();
        let line = files::line_at(text.as_bytes(), span.start);
        bail!("pyproject.toml:{line}: {}", toml_cause(error.message(), &text, span))
    })
}
