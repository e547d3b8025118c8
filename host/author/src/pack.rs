//! `hookwell pack`, and the last steps of every build: embed the manifest, validate, and write.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use hookwell_host::Component;
use hookwell_host::files::{self, Care};
use hookwell_runtime::{Dirs, step};
use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{BinaryReader, Parser};

use super::project::{MANIFEST, Project};
use super::{scenario, sections};

/// What takes the time when a component is validated.
pub(crate) const COMPILING: &str = "Compiling to machine code";

/// Makes a component from another toolchain the project's.
pub async fn pack(dirs: &Dirs, project: &Project, file: &Path) -> Result<Component> {
    let mut bytes = Vec::new();
    File::open(file)?.take(Component::MAX_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    let component = with_manifest(&bytes, project)?;
    step(COMPILING, finish(dirs, project, &component)).await.map(|()| component)
}

/// Writes the project's component. One that `add` would refuse is not written, and the last good one stays.
pub(crate) async fn finish(dirs: &Dirs, project: &Project, component: &Component) -> Result<()> {
    scenario::validate(dirs, component).await?;
    Ok(files::write(&project.component_file(), &component.bytes()?, Care::Shared)?)
}

/// The component with the project's manifest at its end, in place of any that was at its top level.
pub(crate) fn with_manifest(compiled: &[u8], project: &Project) -> Result<Component> {
    ensure!(compiled.len() <= Component::MAX_SIZE, hookwell_host::Error::TooLarge);
    if Parser::is_core_wasm(compiled) {
        bail!("it is a core module; make it a component, as `wasm-tools component new` does");
    }
    ensure!(Parser::is_component(compiled), "it is not a WebAssembly component");
    let mut packed = sections::edited(compiled, |id, content| {
        let is_manifest = id == 0 && BinaryReader::new(content, 0).read_string().is_ok_and(|name| name == MANIFEST);
        Ok((!is_manifest).then(|| content.into()))
    })?;
    CustomSection { name: MANIFEST.into(), data: project.manifest_text.as_bytes().into() }
        .append_to_component(&mut packed);
    Ok(Component::from_bytes(packed)?)
}
