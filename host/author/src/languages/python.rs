//! Python, with componentize-py. It brings its own interpreter, so the user's only runs the tools.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hookwell_executor::Command;
use hookwell_host::files;
use hookwell_host::syntax::toml_cause;
use hookwell_runtime::{note, step};
use serde::Deserialize;

use super::Language;
use crate::project::Project;
use crate::sdks;
use crate::toolchain::{Program, Toolchains};

const TOOLS: &[&str] = &["componentize-py==0.25.1", "ruff==0.17.8"];
/// Syntax errors and undefined names, for the sandbox's Python and whatever the user's is.
const RUFF: &str =
    "check --isolated --no-cache --quiet --target-version py314 --select F7,F821 --output-format concise";
const APP: &str = "_hookwell_app";

pub(super) const PYTHON: Language = Language {
    name: "python",
    entry: "extension.py",
    template: "guest-sdk/python/template",
    is_incremental: false,
    unpack_sdk,
    compile: |project, toolchains| Box::pin(compile(project, toolchains)),
};

/// What `_check.py` prints, and what `_guest/load.py` leaves.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    problems: Vec<String>,
    contributors: Vec<String>,
    printed: String,
}

fn unpack_sdk(project: &Project) -> Result<()> {
    let sdk = project.work().join("sdk");
    sdks::unpack("guest-sdk/python/hookwell", &sdk.join("hookwell"))?;
    sdks::refresh(&sdk.join(format!("{APP}.py")), sdks::file(&format!("guest-sdk/python/{APP}.py")))
}

async fn compile(project: &Project, toolchains: &Toolchains) -> Result<Vec<u8>> {
    let build = Build { project, tools: toolchains.pip("componentize-py", TOOLS).await?, python: Program::python() };
    let mut contributors = build.check().await?;
    let dependencies = build.install_dependencies().await?;
    // The exports are fixed before the top level runs, and only that tells for sure what it defines.
    for _ in 0..2 {
        let report = step("Building with componentize-py", build.componentize(&contributors, &dependencies)).await?;
        if report.contributors == contributors {
            note(&report.printed);
            return fs::read(build.output()).with_context(|| format!("cannot read {}", build.output().display()));
        }
        contributors = report.contributors;
    }
    bail!("extension.py: it defines other contributors each time that it runs")
}

struct Build<'a> {
    project: &'a Project,
    tools: PathBuf,
    python: Program,
}

impl Build<'_> {
    fn output(&self) -> PathBuf {
        self.project.work().join("built.wasm")
    }

    /// Python, which finds neither the user's modules nor the project's in place of its own.
    fn isolated(&self) -> Command {
        self.python.command().cwd(&self.project.root).args(["-I", "-B", "-X", "utf8"])
    }

    /// Fails on the mistakes that show without a slow build, and guesses the contributors.
    async fn check(&self) -> Result<Vec<String>> {
        let mut sources = self.project.files()?;
        sources.retain(|path| path.extension().is_some_and(|it| it == "py") && !path.starts_with("tests"));

        let ruff =
            Program::new(self.tools.join("bin/ruff"), "the toolchain has lost its ruff; delete it from the cache");
        let lint = ruff.command().cwd(&self.project.root).env("NO_COLOR", "1").args(RUFF.split(' '));
        let linted = ruff.attempt(lint.arg("--").args(&sources)).await?;
        ensure!(linted.exit_code == Some(0), "{}", (linted.stdout.text() + linted.stderr.text()).trim_end());

        let check = self.isolated().arg(self.project.work().join("sdk/hookwell/_check.py")).args(&sources);
        let report: Report = serde_json::from_str(&self.python.run(check).await?.stdout.text())?;
        ensure!(report.problems.is_empty(), report.problems.join("\n"));
        Ok(report.contributors)
    }

    /// Installs what `pyproject.toml` and `requirements.txt` name, unless that is as it was.
    async fn install_dependencies(&self) -> Result<PathBuf> {
        let (root, folder) = (&self.project.root, self.project.work().join("dependencies"));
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
            let pip = self.python.command().cwd(root).args(["-m", "pip", "install", "--quiet", "--no-input"]);
            let pip = pip.args(["--disable-pip-version-check", "--no-compile", "--no-user", "--target"]).arg(&folder);
            let pip = pip.args(listed.map(|_| "--requirement=requirements.txt")).arg("--").args(named);
            step("Installing dependencies", self.python.run(pip)).await.context("cannot install the dependencies")?;
        }
        sdks::refresh(&stamp, wanted)?;
        Ok(folder)
    }

    async fn componentize(&self, contributors: &[String], dependencies: &Path) -> Result<Report> {
        let work = self.project.work();
        let (sdk, wit) = (work.join("sdk"), work.join("wit"));
        sdks::unpack("wit", &wit)?;
        let exports: String = contributors.iter().map(|contributor| format!(" export {contributor};")).collect();
        sdks::refresh(&wit.join("built.wit"), format!("world built {{ include imports;{exports} }}"))?;
        let report_file = sdk.join("report.json");
        sdks::refresh(&report_file, "null")?;

        let script =
            "import sys; sys.path.insert(0, sys.argv.pop(1)); import componentize_py; componentize_py.script()";
        let mut command = self.isolated().args(["-c", script]).arg(&self.tools).arg("--wit-path").arg(wit);
        // Else it would add the packages that happen to be installed on this machine.
        command = command.env("VIRTUAL_ENV", dependencies).args(["--world", "built", "componentize", APP]);
        for folder in [&sdk, &self.project.root, dependencies] {
            command = command.arg("--python-path").arg(folder);
        }
        let finished = self.python.attempt(command.arg("--output").arg(self.output())).await?;

        let report: Option<Report> = serde_json::from_slice(&fs::read(report_file)?)?;
        match report {
            Some(report) if !report.problems.is_empty() => bail!(report.problems.join("\n")),
            Some(report) if finished.exit_code == Some(0) => Ok(report),
            _ => bail!("componentize-py failed:\n{}", finished.stderr.text().trim_end()),
        }
    }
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
