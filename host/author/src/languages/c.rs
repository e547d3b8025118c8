//! C, with zig from PyPI.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hookwell_runtime::{note, step};
use wasmparser::{Parser, Payload};
use wit_component::{ComponentEncoder, StringEncoding};

use super::Language;
use crate::project::Project;
use crate::sdks;
use crate::toolchain::{Program, Toolchains};

const ZIG: &str = "ziglang==0.17.1";
const NEEDS_ZIG: &str = "zig is gone from the cache; delete the cache's `toolchains` folder, and build again";
const TARGET: &str = "cc -target wasm32-wasi -O2";
/// A function that is neither `static` nor declared is, most likely, a misspelt contributor.
const CHECKS: &str = "-Wall -Werror=missing-prototypes -Werror=return-type -Werror=format -fno-color-diagnostics";
const LINK: &str = "-mexec-model=reactor -s -Wl,-z,stack-size=1048576";

/// A line for each contributor: the functions of `hookwell.h` that make it. One in brackets may be left out.
const CONTRIBUTORS: &str = "\
guard hw_guard
prompt-guard hw_prompt_guard
approval hw_approval
rewriter hw_rewriter
output-rewriter hw_output_rewriter
turn-item hw_turn_item
thread-lifecycle [hw_thread_start] [hw_thread_resume] [hw_thread_idle] [hw_thread_stop]
turn-lifecycle [hw_turn_start] [hw_turn_stop] [hw_turn_abort]
tool-lifecycle [hw_tool_start] [hw_tool_finish]
context hw_context
idle-turn hw_propose [hw_confirm]
stop-check hw_stop_check
config hw_config_changed
token-usage hw_token_usage
events hw_event
tools hw_tools hw_run_tool
commands hw_commands hw_run_command";

pub(super) const C: Language = Language {
    name: "c",
    entry: "src/extension.c",
    template: "guest-sdk/c/template",
    is_incremental: true,
    unpack_sdk,
    compile: |project, toolchains| Box::pin(compile(project, toolchains)),
};

fn unpack_sdk(project: &Project) -> Result<()> {
    let unpack = |part| sdks::unpack(&format!("guest-sdk/c/{part}"), &project.work().join("sdk").join(part));
    ["generated", "include", "src"].into_iter().try_for_each(unpack)
}

async fn compile(project: &Project, toolchains: &Toolchains) -> Result<Vec<u8>> {
    let folder = toolchains.pip("zig", &[ZIG]).await?;
    let zig = Program::new(folder.join("ziglang/zig").with_extension(std::env::consts::EXE_EXTENSION), NEEDS_ZIG);
    let cc = || {
        let command = zig.command().cwd(&project.root).args(TARGET.split(' ')).arg("-I.hookwell/sdk/include");
        let command = command.env("ZIG_LOCAL_CACHE_DIR", project.work().join("zig"));
        command.env("ZIG_GLOBAL_CACHE_DIR", folder.join("cache"))
    };
    let is_source = |path: &PathBuf| path.starts_with("src") && path.extension().is_some_and(|it| it == "c");
    let sources: Vec<_> = project.files()?.into_iter().filter(is_source).collect();
    let sdk = sdks::folder("guest-sdk/c/src").map(|(name, _)| Path::new(".hookwell/sdk/src").join(name));
    let module = project.work().join("module.wasm");
    let build = cc().args(CHECKS.split(' ')).args(LINK.split(' ')).args(&sources);
    // zig leaves out `assert` when it optimises, and a guard that goes on after a failed one could pass.
    let build = build.arg("-UNDEBUG").args(sdk.filter(|path| path.extension().is_some_and(|it| it == "c")));

    let doing =
        if folder.join("cache").exists() { "Building with zig" } else { "Building with zig, and its libc this once" };
    note(&step(doing, zig.run(build.arg("-o").arg(&module))).await?.stderr.text());
    componentize(fs::read(&module).with_context(|| format!("cannot read {}", module.display()))?)
}

/// Makes a component that exports the contributors that the module's author defined.
fn componentize(mut module: Vec<u8>) -> Result<Vec<u8>> {
    let export = |contributor| format!("export hookwell:extension/{contributor}@1.2.0;");
    let exports: String = contributors(&defined(&module)?)?.iter().map(export).collect();
    let world = format!(
        "package hookwell:built;
        world built {{ include hookwell:c/libc; include hookwell:extension/imports@1.2.0; {exports} }}"
    );
    let (mut resolve, _) = sdks::contract()?;
    resolve.push_source("libc.wit", sdks::file("guest-sdk/c/libc.wit"))?;
    let package = resolve.push_source("built.wit", &world)?;
    let world = resolve.select_world(&[package], None)?;
    wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)?;
    ComponentEncoder::default().module(&module)?.encode()
}

/// The names of a module's exports. Fails if it has a part of libc that the sandbox lacks.
fn defined(module: &[u8]) -> Result<BTreeSet<&str>> {
    let (mut names, mut lacking) = (BTreeSet::new(), Vec::new());
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ExportSection(exports) => names.extend(exports.into_iter().flatten().map(|export| export.name)),
            Payload::ImportSection(imports) => {
                let old = imports.into_imports().flatten().filter(|import| import.module == "wasi_snapshot_preview1");
                lacking.extend(old.map(|import| import.name));
            }
            _ => {}
        }
    }
    ensure!(
        lacking.is_empty(),
        "it uses libc's files, input, sockets or sleep ({}), which the sandbox lacks; use hookwell.h's imports",
        lacking.join(", ")
    );
    Ok(names)
}

fn contributors(defined: &BTreeSet<&str>) -> Result<Vec<&'static str>> {
    let mut found = Vec::new();
    for (contributor, functions) in CONTRIBUTORS.lines().filter_map(|line| line.split_once(' ')) {
        let mut names = functions.split(' ').map(|function| function.trim_matches(['[', ']']));
        let Some(present) = names.find(|name| defined.contains(name)) else { continue };
        if let Some(missing) = functions.split(' ').find(|name| !name.starts_with('[') && !defined.contains(name)) {
            bail!("it defines {present}(), so it needs {missing}() too");
        }
        found.push(contributor);
    }
    ensure!(!found.is_empty(), "it defines no contributor, such as hw_guard(); hookwell.h lists them");
    Ok(found)
}
