//! The contract, the SDKs and their templates, which the binary carries so that nothing need be published.

#[cfg(sdks_in_checkout)]
mod pack;

use std::fs;
use std::path::Path;

use anyhow::Result;
use hookwell_host::files::{self, Care};
use wit_component::WitPrinter;
use wit_parser::{PackageId, Resolve, SourceMap};

/// Each file's path and its text, with a NUL after either.
pub fn packed_sdks() -> &'static str {
    #[cfg(sdks_in_checkout)]
    {
        static PACKED: std::sync::OnceLock<String> = std::sync::OnceLock::new();
        PACKED.get_or_init(|| pack::pack(env!("HOOKWELL_CHECKOUT").as_ref()).0)
    }
    #[cfg(not(sdks_in_checkout))]
    include_str!(concat!(env!("OUT_DIR"), "/sdks.txt"))
}

fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut pieces = packed_sdks().split('\0');
    std::iter::from_fn(move || pieces.next().zip(pieces.next()))
}

/// One file, by its path in the checkout.
pub(crate) fn file(path: &str) -> &'static str {
    all().find(|&(name, _)| name == path).unwrap_or_else(|| panic!("{path} is not carried")).1
}

/// The files below a folder of the checkout, by their paths from there.
pub(crate) fn folder(folder: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    all().filter_map(move |(path, text)| Some((path.strip_prefix(folder)?.strip_prefix('/')?, text)))
}

/// Copies a folder of the checkout to `to`.
pub(crate) fn unpack(from: &str, to: &Path) -> Result<()> {
    folder(from).try_for_each(|(path, text)| refresh(&to.join(path), text))
}

/// Writes a file unless it has this content, since a compiler would take it for changed.
pub(crate) fn refresh(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == content.as_ref()) {
        return Ok(());
    }
    Ok(files::write(path, content.as_ref(), Care::Shared)?)
}

/// The contract, parsed.
pub(crate) fn contract() -> Result<(Resolve, PackageId)> {
    let (mut sources, mut resolve) = (SourceMap::default(), Resolve::default());
    folder("wit").for_each(|(name, text)| sources.push_str(name, text));
    let package = resolve.push_group(sources.parse().map_err(|(_, error)| error)?)?;
    Ok((resolve, package))
}

/// The contract as one WIT file, with its comments.
pub fn wit() -> Result<String> {
    let ((resolve, package), mut printer) = (contract()?, WitPrinter::default());
    printer.print(&resolve, package, &[])?;
    Ok(printer.output.to_string())
}
