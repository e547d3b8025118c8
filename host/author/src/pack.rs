//! `hookwell pack`, and the last steps of every build: embed the manifest, validate, and write.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use hookwell_host::Component;
use hookwell_host::files::{self, Care};
use hookwell_runtime::{Dirs, step};
use wasm_encoder::{CustomSection, RawSection};
use wasmparser::{BinaryReader, Parser};

use super::project::{MANIFEST, Project};
use super::scenario;

/// Makes a component from another toolchain the project's.
pub async fn pack(dirs: &Dirs, project: &Project, file: &Path) -> Result<Component> {
    let mut bytes = Vec::new();
    File::open(file)?.take(Component::MAX_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    finish(dirs, project, &bytes).await
}

/// Writes the project's component. One that `add` would refuse is not written, and the last good one stays.
pub(crate) async fn finish(dirs: &Dirs, project: &Project, compiled: &[u8]) -> Result<Component> {
    ensure!(compiled.len() <= Component::MAX_SIZE, hookwell_host::Error::TooLarge);
    let bytes = with_manifest(compiled, &project.manifest_text)?;
    let component = Component::from_bytes(bytes.clone())?;
    step("Compiling to machine code", scenario::validate(dirs, &component)).await?;
    files::write(&project.component_file(), &bytes, Care::Shared)?;
    Ok(component)
}

/// The component with this manifest at its top level, in place of any that was there.
fn with_manifest(compiled: &[u8], manifest: &str) -> Result<Vec<u8>> {
    if Parser::is_core_wasm(compiled) {
        bail!("it is a core module; make it a component, as `wasm-tools component new` does");
    }
    ensure!(Parser::is_component(compiled), "it is not a WebAssembly component");
    let malformed = |error| anyhow!("it is not a WebAssembly component: {error}");
    let header = wasm_encoder::Component::HEADER.len();
    let (mut sections, mut packed) = (BinaryReader::new(&compiled[header..], header), wasm_encoder::Component::new());
    while !sections.eof() {
        let id = sections.read_u8().map_err(malformed)?;
        let size = sections.read_var_u32().map_err(malformed)?;
        let data = sections.read_bytes(size as usize).map_err(malformed)?;
        if id != 0 || !BinaryReader::new(data, 0).read_string().is_ok_and(|name| name == MANIFEST) {
            packed.section(&RawSection { id, data });
        }
    }
    packed.section(&CustomSection { name: MANIFEST.into(), data: manifest.as_bytes().into() });
    Ok(packed.finish())
}
