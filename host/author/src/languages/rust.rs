//! Rust, with the user's own cargo.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hookwell_host::files;
use hookwell_runtime::{note, step};
use serde::Deserialize;
use toml::{Table, Value};

use super::Language;
use crate::project::Project;
use crate::sdks;
use crate::toolchain::Program;

const TARGET: &str = "wasm32-wasip2";
const NEEDS_RUST: &str = "this needs Rust on the PATH; install it from rustup.rs";
const NEEDS_TARGET: &str = "this needs Rust's wasm32-wasip2 target, and there is no rustup on the PATH to add it";

pub(super) const RUST: Language = Language {
    name: "rust",
    entry: "src/lib.rs",
    template: "guest-sdk/rust/template",
    is_incremental: true,
    unpack_sdk,
    compile: |project, _| Box::pin(compile(project)),
};

/// A line of cargo's `--message-format json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

fn unpack_sdk(project: &Project) -> Result<()> {
    let sdk = project.work().join("sdk");
    sdks::unpack("guest-sdk/rust/src", &sdk.join("src"))?;
    sdks::unpack("wit", &sdk.join("wit"))?;
    sdks::refresh(&sdk.join("Cargo.toml"), sdk_manifest()?)
}

async fn compile(project: &Project) -> Result<Vec<u8>> {
    let manifest = project.root.join("Cargo.toml");
    // Without one, cargo would build whatever it finds above.
    let text = files::read_text(&manifest)?.with_context(|| format!("{} is missing", manifest.display()))?;
    add_target(project).await?;
    pin_dependencies(project, &text)?;

    let cargo = Program::new("cargo", NEEDS_RUST);
    let build = cargo.command().cwd(&project.root).args(["build", "--quiet", "--release", "--lib"]);
    let build = build.args(["--target", TARGET, "--message-format", "json-render-diagnostics"]);
    let finished = step("Building with cargo", cargo.attempt(build)).await?;
    ensure!(finished.exit_code == Some(0), cargo.failure(&finished.stderr.text()));
    note(&finished.stderr.text());

    let printed = finished.stdout.text();
    let messages = printed.lines().filter_map(|line| serde_json::from_str::<Message>(line).ok());
    let built = messages
        .filter(|message| message.manifest_path.canonicalize().ok() == manifest.canonicalize().ok())
        .flat_map(|message| message.filenames)
        .find(|file| file.extension().is_some_and(|extension| extension == "wasm"))
        .context("Cargo.toml: cargo made no component; put `crate-type = [\"cdylib\"]` under [lib]")?;
    fs::read(&built).with_context(|| format!("cannot read {}", built.display()))
}

async fn add_target(project: &Project) -> Result<()> {
    let rustc = Program::new("rustc", NEEDS_RUST);
    // In the project, which may choose its own toolchain.
    let print = rustc.command().cwd(&project.root).args(["--print", "target-libdir", "--target", TARGET]);
    if !Path::new(rustc.run(print).await?.stdout.text().trim()).is_dir() {
        let rustup = Program::new("rustup", NEEDS_TARGET);
        let add = rustup.command().cwd(&project.root).args(["target", "add", TARGET]);
        step(&format!("Installing Rust's {TARGET} target, once"), rustup.run(add)).await?;
    }
    Ok(())
}

/// Starts a workspace's lock file from the versions that the SDK is tested with. cargo drops the rest.
fn pin_dependencies(project: &Project, manifest: &str) -> Result<()> {
    let lock = project.root.join("Cargo.lock");
    if !lock.exists() && manifest.parse::<Table>().is_ok_and(|manifest| manifest.contains_key("workspace")) {
        sdks::refresh(&lock, sdks::file("sample-guests/Cargo.lock"))?;
    }
    Ok(())
}

/// The SDK's `Cargo.toml`, with what it inherits written out.
fn sdk_manifest() -> Result<String> {
    let workspace = &sdks::file("sample-guests/Cargo.toml").parse::<Table>()?["workspace"];
    let sdk: Table = sdks::file("guest-sdk/rust/Cargo.toml").parse()?;
    let written_out = |section: &str| {
        let entries = sdk[section].as_table().into_iter().flatten().filter(|(key, _)| *key != "workspace");
        let inherit = |(key, value): (&String, &Value)| {
            (key.clone(), value.get("workspace").map_or(value, |_| &workspace[section][key]).clone())
        };
        (section.to_owned(), Value::Table(entries.map(inherit).collect()))
    };
    Ok(Table::from_iter(["package", "dependencies"].map(written_out)).to_string())
}
