//! A component's bytes, and what is known about them before they are compiled.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::inspect::inspect;
use crate::{Contributor, Error, Manifest, disk};

/// A WebAssembly component that fits the contract, not yet compiled.
#[derive(Clone)]
pub struct Component {
    bytes: Bytes,
    pub(crate) manifest: Arc<Manifest>,
    summary: Arc<Summary>,
}

#[derive(Clone)]
enum Bytes {
    Held(Arc<Cow<'static, [u8]>>),
    Stored(PathBuf),
}

/// What a host must know about a component to decide when to call it. Store
/// it, and [`Component::stored`] need not read the component again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    sha256: String,
    contributors: BTreeSet<Contributor>,
    manifest: String,
}

impl Summary {
    /// The SHA-256 of the component's bytes, in hexadecimal.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// What the component exports.
    pub fn contributors(&self) -> &BTreeSet<Contributor> {
        &self.contributors
    }
}

impl Component {
    /// The most bytes that a component may have: 128 MiB.
    pub const MAX_SIZE: usize = 128 << 20;

    /// Reads the manifest and the exports, and runs nothing.
    pub fn from_bytes(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self, Error> {
        Self::held(bytes.into(), None)
    }

    /// As [`from_bytes`](Self::from_bytes), with the file's content.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_bytes(read(path.as_ref(), |path| File::open(path))?)
    }

    /// A component inside the program, whose SHA-256 was taken when the program
    /// was built. It is checked only if the component has to be compiled.
    pub fn embedded(bytes: &'static [u8], sha256: &str) -> Result<Self, Error> {
        Self::held(bytes.into(), Some(sha256))
    }

    /// A component that was summarised earlier. The file is read only if it has
    /// to be compiled, and must then have the summary's SHA-256.
    pub fn stored(path: impl Into<PathBuf>, summary: Summary) -> Result<Self, Error> {
        Self::new(Bytes::Stored(path.into()), summary)
    }

    fn held(bytes: Cow<'static, [u8]>, known_sha256: Option<&str>) -> Result<Self, Error> {
        if bytes.len() > Self::MAX_SIZE {
            return Err(Error::TooLarge);
        }
        let (manifest, contributors) = inspect(&bytes)?;
        let sha256 = known_sha256.map_or_else(|| sha256(&bytes), String::from);
        Self::new(Bytes::Held(Arc::new(bytes)), Summary { sha256, contributors, manifest })
    }

    fn new(bytes: Bytes, summary: Summary) -> Result<Self, Error> {
        // It becomes the name of a file with native code.
        if summary.sha256.len() != 64 || !summary.sha256.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::NotAComponent(format!("{:?} is no SHA-256", summary.sha256)));
        }
        let manifest: Manifest = summary.manifest.parse()?;
        manifest.check(&summary.contributors)?;
        Ok(Self { bytes, manifest: Arc::new(manifest), summary: Arc::new(summary) })
    }

    /// What the component says about itself.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// What it really exports.
    pub fn contributors(&self) -> &BTreeSet<Contributor> {
        self.summary.contributors()
    }

    /// What [`stored`](Self::stored) needs.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The bytes, checked against the SHA-256.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>, Error> {
        let (bytes, name) = match &self.bytes {
            Bytes::Held(bytes) => (Cow::Borrowed(&bytes[..]), "the component".into()),
            Bytes::Stored(path) => (Cow::Owned(read(path, disk::open)?), path.to_string_lossy()),
        };
        if sha256(&bytes) != self.summary.sha256 {
            return Err(Error::Contract(format!("{name} has changed since it was added")));
        }
        Ok(bytes)
    }
}

impl std::fmt::Debug for Component {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Component").field("name", &self.manifest.name()).field("sha256", &self.summary.sha256).finish()
    }
}

fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

fn read(path: &Path, open: fn(&Path) -> io::Result<File>) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    open(path)
        .and_then(|file| file.take(Component::MAX_SIZE as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Read { path: path.into(), cause })?;
    Ok(bytes)
}
