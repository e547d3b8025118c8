//! The interpreters that scripts and Python projects run on. Each is built once for a version of its SDK.

mod bake;
mod heap_access;
mod python;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
pub(crate) use bake::bake;
use hookwell_host::{Component, Host, Interpreter, Language, Script};
use hookwell_runtime::progress::{step_if_slow, steps};
use hookwell_runtime::{Dirs, Package, step};
use sha2::{Digest, Sha256};

use crate::languages::js;
use crate::toolchain::Toolchains;
use crate::{scenario, sdks};

const WORLD: &str = "guest-sdk/interpreter.wit";
const COMPONENT: &str = "interpreter.wasm";
const DIGEST: &str = "interpreter.sha256";

/// Runs a script in the sandbox with no grants, to find its gates.
pub async fn load_script(dirs: &Dirs, script: Script) -> Result<Component> {
    script.manifest().check_new()?;
    let interpreter = get(dirs, script.language()).await?;
    Ok(host(dirs).load_script(script, &interpreter).await?)
}

/// A host that shares compiled code with `add` and `hook`.
pub(crate) fn host(dirs: &Dirs) -> Host {
    scenario::builder(dirs, "hookwell", Default::default()).build()
}

/// Copies both interpreters into a package.
pub async fn stage_interpreters(dirs: &Dirs, package: &Package) -> Result<()> {
    for language in [Language::Python, Language::JavaScript] {
        let (interpreter, folder) = (get(dirs, language).await?, package.folder().join(names(language).0));
        sdks::refresh(&folder.join(COMPONENT), interpreter.bytes()?)?;
        sdks::refresh(&folder.join(DIGEST), interpreter.sha256())?;
    }
    Ok(())
}

/// That of its folder, and that of its SDK's.
fn names(language: Language) -> (&'static str, &'static str) {
    match language {
        Language::Python => ("python-interpreter", "guest-sdk/python"),
        Language::JavaScript => ("js-interpreter", "guest-sdk/js"),
    }
}

/// A language's interpreter: that of this program's package, or else the cache's, which is built if it is missing.
pub(crate) async fn get(dirs: &Dirs, language: Language) -> Result<Interpreter> {
    let (name, sdk) = names(language);
    if let Some(folder) = Package::own().map(|package| package.folder().join(name)) {
        let interpreter = open(&folder, "install Hookwell again")?;
        let host = host(dirs);
        step_if_slow(&format!("Compiling the {language:?} interpreter, once"), host.compile_interpreter(&interpreter))
            .await?;
        return Ok(interpreter);
    }
    let open = |folder: &Path| open(folder, "delete it, and it is built again");
    let sources = sdks::folder(sdk).chain(sdks::folder("wit")).map(|(_, text)| text);
    let sources = sources.chain([sdks::file(WORLD), python::COMPONENTIZE, env!("CARGO_PKG_VERSION")]);
    let pins = format!("{:x}", sources.fold(Sha256::new(), Sha256::chain_update).finalize());
    let toolchains = Toolchains::new(dirs);
    if let Some(folder) = toolchains.find(name, &pins) {
        return open(&folder);
    }
    let build = async {
        let tools = match language {
            Language::Python => python::install_tools(&toolchains).await?,
            Language::JavaScript => js::install_tools(&toolchains).await?,
        };
        let interpreter =
            open(&toolchains.installed(name, &pins, async |to| build(language, &tools, to).await).await?)?;
        step("Compiling it to machine code", host(dirs).compile_interpreter(&interpreter)).await?;
        anyhow::Ok(interpreter)
    };
    let doing = format!("Building the {language:?} interpreter, which all such extensions then share");
    steps(&doing, 3, build).await.with_context(|| format!("cannot build the {language:?} interpreter"))
}

fn open(folder: &Path, remedy: &str) -> Result<Interpreter> {
    let lost = || format!("{} is damaged; {remedy}", folder.display());
    Interpreter::stored(folder.join(COMPONENT), &fs::read_to_string(folder.join(DIGEST)).with_context(lost)?)
        .with_context(lost)
}

async fn build(language: Language, tools: &Path, folder: &Path) -> Result<()> {
    let work = folder.join(".hookwell");
    sdks::unpack("wit", &work.join("wit"))?;
    sdks::refresh(&work.join("wit/interpreter.wit"), sdks::file(WORLD))?;
    let built = match language {
        Language::Python => python::build_interpreter(tools, &work).await?,
        Language::JavaScript => js::build_interpreter(tools, &work).await?,
    };
    let component = heap_access::add(&built)?;
    sdks::refresh(&folder.join(COMPONENT), &component)?;
    sdks::refresh(&folder.join(DIGEST), format!("{:x}", Sha256::digest(&component)))?;
    Ok(fs::remove_dir_all(work)?)
}
