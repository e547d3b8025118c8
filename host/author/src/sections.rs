//! Copies a component or a core module section by section.

use anyhow::{Result, anyhow};
use wasm_encoder::Encode;
use wasmparser::BinaryReader;

const HEADER: usize = wasm_encoder::Component::HEADER.len();

/// The header, and then what `edit` makes of each section's id and content. `None` leaves a section out.
pub(crate) fn edited<'a>(
    wasm: &'a [u8],
    mut edit: impl FnMut(u8, &'a [u8]) -> Result<Option<std::borrow::Cow<'a, [u8]>>>,
) -> Result<Vec<u8>> {
    let malformed = |error| anyhow!("it is not a WebAssembly component: {error}");
    let (mut sections, mut copy) = (BinaryReader::new(&wasm[HEADER..], HEADER), wasm[..HEADER].to_vec());
    while !sections.eof() {
        let id = sections.read_u8().map_err(malformed)?;
        let size = sections.read_var_u32().map_err(malformed)?;
        if let Some(content) = edit(id, sections.read_bytes(size as usize).map_err(malformed)?)? {
            copy.push(id);
            content[..].encode(&mut copy);
        }
    }
    Ok(copy)
}

/// A section's content, without the size before it.
pub(crate) fn content(section: &impl Encode) -> Result<Vec<u8>> {
    let mut encoded = Vec::new();
    section.encode(&mut encoded);
    Ok(BinaryReader::new(&encoded, 0).read_reader().and_then(|mut it| it.read_bytes(it.bytes_remaining()))?.into())
}

/// What a component has at its own level, and not inside its modules and components.
pub(crate) fn top_level(component: &[u8]) -> Result<Vec<wasmparser::Payload<'_>>> {
    let (mut depth, mut own) = (0, Vec::new());
    for payload in wasmparser::Parser::new(0).parse_all(component) {
        match payload? {
            wasmparser::Payload::Version { .. } => depth += 1,
            wasmparser::Payload::End(_) => depth -= 1,
            payload if depth == 1 => own.push(payload),
            _ => {}
        }
    }
    Ok(own)
}
