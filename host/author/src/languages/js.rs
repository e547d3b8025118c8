//! JavaScript and TypeScript, with jco on QuickJS. `guest-sdk/js/toolchain/build.js` does the work.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hookwell_executor::Finished;
use hookwell_host::files;
use hookwell_runtime::step;
use semver::{Version, VersionReq};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Language;
use crate::project::{self, Project};
use crate::sdks;
use crate::toolchain::{Program, Toolchains};

const TOOLCHAIN: &str = "guest-sdk/js/toolchain";
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
/// What jco's bundler runs on.
const NODE_VERSIONS: [&str; 2] = ["^20.19", ">=22.12"];
const NEEDS_NODE: &str = "this needs Node 20.19, or 22.12 or later, with npm on the PATH; install it from nodejs.org";
/// A project with one of these has its packages installed by its author.
const OTHER_LOCKS: &[&str] = &["bun.lock", "bun.lockb", "pnpm-lock.yaml", "yarn.lock"];
/// How `build.js` exits after it has printed the author's mistakes, or what went wrong in some package.
const MISTAKES: i32 = 2;
const IN_A_PACKAGE: i32 = 3;

pub(super) const JS: Language = Language {
    name: "js",
    entry: "extension.js",
    template: "guest-sdk/js/template",
    is_incremental: false,
    unpack_sdk,
    compile: |project, toolchains| Box::pin(compile(JS.entry, project, toolchains)),
};

pub(super) const TS: Language = Language {
    name: "ts",
    entry: "extension.ts",
    template: "guest-sdk/js/template-ts",
    compile: |project, toolchains| Box::pin(compile(TS.entry, project, toolchains)),
    ..JS
};

fn unpack_sdk(project: &Project) -> Result<()> {
    unpack_sdk_in(&project.work())
}

fn unpack_sdk_in(work: &Path) -> Result<()> {
    sdks::unpack("guest-sdk/js/src", &work.join("sdk/src"))?;
    sdks::refresh(&work.join("sdk/package.json"), sdks::file("guest-sdk/js/package.json"))
}

pub(crate) async fn install_tools(toolchains: &Toolchains) -> Result<PathBuf> {
    let node = Program::new("node", NEEDS_NODE);
    ensure!(is_recent(&node.run(node.command().arg("--version")).await?.stdout.text()), NEEDS_NODE);
    let install = async |folder: &Path| {
        sdks::unpack(TOOLCHAIN, folder)?;
        npm(folder, &["ci"]).await
    };
    let lock = sdks::file(&format!("{TOOLCHAIN}/package-lock.json"));
    let tools = toolchains.installed("jco", lock, install).await?;
    // The scripts may be newer than the packages.
    sdks::unpack(TOOLCHAIN, &tools).map(|()| tools)
}

async fn compile(entry: &str, project: &Project, toolchains: &Toolchains) -> Result<Vec<u8>> {
    let tools = install_tools(toolchains).await?;
    let dependencies = install_dependencies(project).await?;
    sdks::unpack("wit", &project.work().join("wit"))?;
    let finished = step("Building with jco", jco(&tools, &project.work(), Some(entry))).await?;
    if !matches!(finished.exit_code, Some(0 | MISTAKES)) {
        step("Trying each package alone", blame(&tools, project, &dependencies)).await?;
    }
    built(&project.work(), &finished)
}

/// Fails with the first package that cannot be built by itself. One that overflows a stack leaves no word of where.
async fn blame(tools: &Path, project: &Project, dependencies: &[String]) -> Result<()> {
    for name in dependencies {
        let finished = jco(tools, &project.work(), Some(&format!("import:{name}"))).await?;
        let folder = project.root.join("node_modules").join(name);
        let files = project::walk(&folder, |_| true).unwrap_or_default();
        let about: Value = fs::read(folder.join("package.json"))
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok())
            .unwrap_or_default();
        let is_addon =
            |file: &PathBuf| file.ends_with("binding.gyp") || file.extension().is_some_and(|it| it == "node");
        match finished.exit_code {
            Some(0 | MISTAKES) => {}
            _ if files.iter().any(is_addon) || about["napi"].is_object() => {
                bail!("the package `{name}` has native code, and only JavaScript runs in the sandbox")
            }
            Some(IN_A_PACKAGE) => bail!("the package `{name}` cannot run in the sandbox: {}", finished.stdout.text()),
            _ => bail!("the package `{name}` crashes the build, most likely because it overflows the stack"),
        }
    }
    Ok(())
}

/// `work` has the folder `wit`, with the interpreter's world.
pub(crate) async fn build_interpreter(tools: &Path, work: &Path) -> Result<Vec<u8>> {
    unpack_sdk_in(work)?;
    built(work, &jco(tools, work, None).await?)
}

async fn jco(tools: &Path, work: &Path, entry: Option<&str>) -> Result<Finished> {
    let node = Program::new("node", NEEDS_NODE);
    node.attempt(node.command().cwd(work.join("..")).arg(tools.join("build.js")).args(entry)).await
}

fn built(work: &Path, finished: &Finished) -> Result<Vec<u8>> {
    let file = work.join("built.wasm");
    match finished.exit_code {
        Some(0) => fs::read(&file).with_context(|| format!("cannot read {}", file.display())),
        Some(MISTAKES | IN_A_PACKAGE) => bail!("{}", finished.stdout.text()),
        _ => bail!("jco failed:\n{}", finished.stderr.text().trim_end()),
    }
}

fn is_recent(printed: &str) -> bool {
    let Ok(version) = Version::parse(printed.trim().trim_start_matches('v')) else { return false };
    // A nightly counts as its release.
    let version = Version::new(version.major, version.minor, version.patch);
    NODE_VERSIONS.iter().any(|range| VersionReq::parse(range).is_ok_and(|range| range.matches(&version)))
}

/// No package gets to run a script: what is bundled is pure JavaScript.
async fn npm(folder: &Path, arguments: &[&str]) -> Result<()> {
    let npm = Program::new(NPM, NEEDS_NODE);
    let quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"];
    npm.run(npm.command().cwd(folder).args(arguments).args(quiet)).await.map(drop)
}

/// Installs what `package.json` names, unless that is as it was, and returns their names.
async fn install_dependencies(project: &Project) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Package {
        #[serde(default)]
        dependencies: Map<String, Value>,
    }
    let root = &project.root;
    let Some(text) = files::read_text(&root.join("package.json"))? else { return Ok(Vec::new()) };
    let package: Package =
        serde_json::from_str(&text).or_else(|error| bail!("package.json:{}: {error}", error.line()))?;
    let names: Vec<_> = package.dependencies.into_iter().map(|(name, _)| name).collect();
    if names.is_empty() || OTHER_LOCKS.iter().any(|lock| root.join(lock).exists()) {
        return Ok(names);
    }
    let wanted = text + &files::read_text(&root.join("package-lock.json"))?.unwrap_or_default();
    let stamp = project.work().join("installed");
    let is_there = |name: &String| root.join("node_modules").join(name).exists();
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) && names.iter().all(is_there) {
        return Ok(names);
    }
    let installed = step("Installing dependencies", npm(root, &["install", "--no-save"])).await;
    installed.context("cannot install the dependencies")?;
    sdks::refresh(&stamp, wanted).map(|()| names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_node_that_the_bundler_runs_on_is_recent() {
        for (printed, recent) in [
            ("v18.20.4\n", false),
            ("v20.18.0\n", false),
            ("v20.19.0\r\n", true),
            ("v22.11.0\n", false),
            ("v22.12.0\n", true),
            ("v26.0.0-nightly2026\n", true),
            ("", false),
        ] {
            assert_eq!(is_recent(printed), recent, "{printed:?}");
        }
    }
}
