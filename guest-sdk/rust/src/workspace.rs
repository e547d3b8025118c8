//! Files inside the workspace, as far as the grants `read:GLOB` and `write:GLOB` go.
//!
//! Paths are relative to the workspace root or absolute. Neither `..` nor a link leads out.

use crate::__bindings::imports::workspace as wit;
pub use crate::words::EntryKind;
use crate::{Error, Result};

/// One answer of [`list`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Relative to the workspace root.
    pub path: String,
    /// What it is.
    pub kind: EntryKind,
    /// In bytes.
    pub size: u64,
}

/// A file's content. The error's code is `not-found` if there is no such file.
pub fn read(path: &str) -> Result<Vec<u8>> {
    wit::read(path).map_err(Error::from_wit)
}

/// A file's content as UTF-8, without a byte order mark. For any other the error's code is `invalid`.
pub fn read_to_string(path: &str) -> Result<String> {
    let text = String::from_utf8(read(path)?).map_err(|_| Error::new("invalid", format!("{path} is not UTF-8")))?;
    Ok(text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text))
}

/// The readable entries that match a glob, in order of path.
pub fn list(glob: &str) -> Result<Vec<Entry>> {
    let entries = wit::list_entries(glob).map_err(Error::from_wit)?;
    Ok(entries.into_iter().map(|entry| Entry { path: entry.path, kind: entry.kind.into(), size: entry.size }).collect())
}

/// Replaces or creates a file, and the folders above it.
pub fn write(path: &str, content: impl AsRef<[u8]>) -> Result<()> {
    wit::write(path, content.as_ref()).map_err(Error::from_wit)
}
