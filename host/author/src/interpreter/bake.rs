//! Makes a component that stands alone of an interpreter and what a top level has left in it.

use std::borrow::Cow;

use anyhow::Result;
use hookwell_host::{Heap, Started};
use wasm_encoder::{
    ComponentExportSection, ComponentSectionId, ConstExpr, DataCountSection, DataSection, MemorySection, MemoryType,
    SectionId,
};
use wasmparser::{BinaryReader, ComponentExportSectionReader, ComponentExternalKind};

use crate::sections::{self, content};

/// A module may have 100,000 segments of data.
const GRAIN: usize = 2 << 10;

/// The interpreter's first module defines the memory, and has all the data.
pub(crate) fn bake(interpreter: &[u8], started: &Started) -> Result<Vec<u8>> {
    let mut is_first = true;
    sections::edited(interpreter, |id, section| {
        Ok(Some(if id == u8::from(ComponentSectionId::CoreModule) && std::mem::take(&mut is_first) {
            with_memory(section, &started.memory)?.into()
        } else if id == u8::from(ComponentSectionId::Export) {
            only_defined(section, started)?
        } else {
            section.into()
        }))
    })
}

fn with_memory(module: &[u8], memory: &[u8]) -> Result<Vec<u8>> {
    let mut data = DataSection::new();
    for (at, bytes) in Heap::changes(&[], memory, GRAIN) {
        data.active(0, &ConstExpr::i32_const(at as i32), bytes.iter().copied());
    }
    let minimum = memory.len() as u64 >> 16;
    let size = MemoryType { minimum, maximum: None, memory64: false, shared: false, page_size_log2: None };
    sections::edited(module, |id, section| {
        Ok(Some(match id {
            _ if id == u8::from(SectionId::Memory) => content(MemorySection::new().memory(size))?.into(),
            _ if id == u8::from(SectionId::DataCount) => content(&DataCountSection { count: data.len() })?.into(),
            _ if id == u8::from(SectionId::Data) => content(&data)?.into(),
            _ => section.into(),
        }))
    })
}

/// Renames the contributors that were not defined. Leaving an export out would change the numbers of all after it.
fn only_defined<'a>(section: &'a [u8], started: &Started) -> Result<Cow<'a, [u8]>> {
    let exports = ComponentExportSectionReader::new(BinaryReader::new(section, 0))?;
    let exports = exports.into_iter().collect::<Result<Vec<_>, _>>()?;
    if exports.iter().any(|export| export.kind != ComponentExternalKind::Instance) {
        return Ok(section.into());
    }
    let mut renamed = ComponentExportSection::new();
    for export in exports {
        let (name, kind) = (export.name.name, wasm_encoder::ComponentExportKind::Instance);
        let contributor = name.strip_prefix("hookwell:extension/").and_then(|rest| rest.split('@').next());
        let unused = contributor.filter(|it| started.contributors.iter().all(|defined| defined.as_str() != *it));
        renamed.export(unused.map_or(name.into(), |it| format!("unused-{it}")).as_str(), kind, export.index, None);
    }
    Ok(content(&renamed)?.into())
}
