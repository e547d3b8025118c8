//! Builds Python's interpreter, with componentize-py.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::sdks;
use crate::toolchain::{Program, Toolchains};

pub(super) const COMPONENTIZE: &str = "componentize-py==0.25.1";
const APP: &str = "_hookwell_app";

pub(super) async fn install_tools(toolchains: &Toolchains) -> Result<PathBuf> {
    toolchains.pip("componentize-py", &[COMPONENTIZE]).await
}

/// `work` has the folder `wit`, with the interpreter's world.
pub(super) async fn build_interpreter(tools: &Path, work: &Path) -> Result<Vec<u8>> {
    let (sdk, built, python) = (work.join("sdk"), work.join("built.wasm"), Program::python());
    sdks::unpack("guest-sdk/python/hookwell", &sdk.join("hookwell"))?;
    sdks::refresh(&sdk.join(format!("{APP}.py")), sdks::file(&format!("guest-sdk/python/{APP}.py")))?;
    let script = "import sys; sys.path.insert(0, sys.argv.pop(1)); import componentize_py; componentize_py.script()";
    // Else it would find the modules, and add the packages, that happen to be installed on this machine.
    let command = python.command().cwd(work).env("VIRTUAL_ENV", &sdk).args(["-I", "-B", "-X", "utf8", "-c", script]);
    let command = command.arg(tools).args(["--wit-path", "wit", "--world", "interpreter", "componentize", APP]);
    python.run(command.arg("--python-path").arg(&sdk).arg("--output").arg(&built)).await?;
    fs::read(&built).with_context(|| format!("cannot read {}", built.display()))
}
