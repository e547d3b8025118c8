//! `hookwell pack`, and the last steps of every build: embed the manifest, validate, and write.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookwell_host::Component;
use wasm_encoder::{CustomSection, RawSection};
use wasmparser::{BinaryReader, Parser};

use super::project::{Folder, MANIFEST, Project, shown};
use super::scenario;
use crate::commands::output::say;
use crate::dirs::Dirs;
use crate::files::{self, Care};
use crate::progress::step;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell pack build/guard.wasm
  hookwell test --no-build")]
pub(crate) struct Args {
    /// A WebAssembly component that exports any of the contract's contributors
    component: PathBuf,
    #[command(flatten)]
    folder: Folder,
}

pub(super) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let project = args.folder.open()?;
    let cannot = || format!("cannot pack {}", args.component.display());
    let mut bytes = Vec::new();
    let file = File::open(&args.component).with_context(cannot)?;
    file.take(Component::MAX_SIZE as u64 + 1).read_to_end(&mut bytes).with_context(cannot)?;
    let component = finish(dirs, &project, &bytes).await.with_context(cannot)?;
    announce(&project, &component)
}

/// Writes the project's component. One that `add` would refuse is not written, and the last good one stays.
pub(super) async fn finish(dirs: &Dirs, project: &Project, compiled: &[u8]) -> Result<Component> {
    ensure!(compiled.len() <= Component::MAX_SIZE, hookwell_host::Error::TooLarge);
    let bytes = with_manifest(compiled, &project.manifest_text)?;
    let component = Component::from_bytes(bytes.clone())?;
    step("Compiling to machine code", scenario::validate(dirs, &component)).await?;
    files::write(&project.component_file(), &bytes, Care::Shared)?;
    Ok(component)
}

pub(super) fn announce(project: &Project, component: &Component) -> Result<()> {
    let path = project.component_file();
    let size = indicatif::HumanBytes(path.metadata()?.len());
    let contributors: Vec<_> = component.contributors().iter().map(|contributor| contributor.as_str()).collect();
    Ok(say!("Built {} ({size}): {}", shown(&path), contributors.join(", "))?)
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
