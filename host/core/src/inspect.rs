//! Reads a component's manifest and exports without compiling or running it.

use std::collections::BTreeSet;

use wasmparser::{Chunk, Encoding, Parser, Payload};

use crate::{Contributor, Error, text};

const PACKAGE: &str = "hookwell:extension/";
const CONTRACT: semver::Version = semver::Version::new(1, 2, 0);
const MANIFEST_SECTION: &str = "hookwell.toml";

/// Returns the manifest's text, the exported contributors, and how many bytes come before a manifest at the end.
pub(crate) fn inspect(bytes: &[u8]) -> Result<(String, BTreeSet<Contributor>, usize), Error> {
    if !bytes.starts_with(b"\0asm") {
        return Err(Error::NotAComponent("it does not start as WebAssembly does".into()));
    }
    let malformed = |error: wasmparser::BinaryReaderError| Error::NotAComponent(error.to_string());
    let cut_off = || Error::NotAComponent("it is cut off".into());
    let (mut contributors, mut code_size) = (BTreeSet::new(), bytes.len());
    // A compiler leaves the manifest in a core module; a packer puts it at the top, which then counts.
    let mut manifests: Vec<(usize, &[u8])> = Vec::new();
    let (mut parser, mut outer, mut rest) = (Parser::new(0), Vec::new(), bytes);
    loop {
        let Chunk::Parsed { consumed, payload } = parser.parse(rest, true).map_err(malformed)? else {
            return Err(cut_off());
        };
        rest = &rest[consumed..];
        let depth = outer.len();
        match payload {
            Payload::Version { encoding: Encoding::Module, .. } if depth == 0 => {
                return Err(Error::NotAComponent("it is a core module; build for wasm32-wasip2".into()));
            }
            Payload::ModuleSection { parser: inner, .. } | Payload::ComponentSection { parser: inner, .. } => {
                outer.push(std::mem::replace(&mut parser, inner));
            }
            Payload::End(_) => match outer.pop() {
                Some(resumed) => parser = resumed,
                None => break,
            },
            // A bundled extension is inspected at every event, and reading its code would take most of the time.
            Payload::CodeSectionStart { size, .. } => {
                parser.skip_section();
                rest = rest.get(size as usize..).ok_or_else(cut_off)?;
            }
            Payload::CustomSection(section) if section.name() == MANIFEST_SECTION => {
                manifests.push((depth, section.data()));
                code_size -= if depth == 0 && rest.is_empty() { consumed } else { 0 };
            }
            Payload::ComponentImportSection(imports) if depth == 0 => {
                for import in imports {
                    interface(import.map_err(malformed)?.name.name)?;
                }
            }
            Payload::ComponentExportSection(exports) if depth == 0 => {
                for export in exports {
                    if let Some(name) = interface(export.map_err(malformed)?.name.name)? {
                        contributors.insert(name.parse().map_err(|error| contract(format!("it exports an {error}")))?);
                    }
                }
            }
            _ => {}
        }
    }
    if contributors.is_empty() {
        return Err(contract(format!("it exports no contributor of hookwell:extension@{CONTRACT}")));
    }
    Ok((outermost(manifests)?, contributors, code_size))
}

fn outermost(mut manifests: Vec<(usize, &[u8])>) -> Result<String, Error> {
    manifests.sort();
    manifests.dedup();
    match manifests[..] {
        [] => Err(Error::Manifest(format!("it has no manifest (the custom section `{MANIFEST_SECTION}`)"))),
        [(first, _), (second, _), ..] if first == second => Err(Error::Manifest("it has two manifests".into())),
        [(_, bytes), ..] => {
            String::from_utf8(bytes.into()).map_err(|error| Error::Manifest(format!("hookwell.toml: {error}")))
        }
    }
}

/// The interface's name, if `name` is in our package. Fails for a version that this host cannot serve.
fn interface(name: &str) -> Result<Option<&str>, Error> {
    let Some(rest) = name.strip_prefix(PACKAGE) else { return Ok(None) };
    let (interface, version) = rest.split_once('@').unwrap_or((rest, "no version"));
    let advice = match version.parse::<semver::Version>() {
        Ok(version) if version.cmp_precedence(&CONTRACT).is_gt() => "upgrade Hookwell",
        Ok(version) if version.major == CONTRACT.major && version.pre.is_empty() => return Ok(Some(interface)),
        _ => "rebuild the extension",
    };
    Err(contract(format!("it was built for contract {version}, and this host has {CONTRACT}: {advice}")))
}

fn contract(cause: String) -> Error {
    Error::Contract(text::reason(&cause))
}
