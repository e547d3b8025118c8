//! Bytes, at hand or in a file, with the SHA-256 that they must have.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::{Component, Error, disk};

#[derive(Clone)]
pub(crate) struct Blob {
    source: Source,
    pub sha256: String,
}

#[derive(Clone)]
enum Source {
    Held(Arc<Cow<'static, [u8]>>),
    Stored(PathBuf),
}

impl Blob {
    pub(crate) fn held(bytes: Cow<'static, [u8]>, sha256: &str) -> Result<Self, Error> {
        check_sha256(sha256).map(|()| Self { source: Source::Held(Arc::new(bytes)), sha256: sha256.into() })
    }

    pub(crate) fn stored(path: PathBuf, sha256: &str) -> Result<Self, Error> {
        check_sha256(sha256).map(|()| Self { source: Source::Stored(path), sha256: sha256.into() })
    }

    /// The bytes, checked against the SHA-256.
    pub(crate) fn bytes(&self) -> Result<Cow<'_, [u8]>, Error> {
        let (bytes, name) = match &self.source {
            Source::Held(bytes) => (Cow::Borrowed(&bytes[..]), "the component".into()),
            Source::Stored(path) => (Cow::Owned(read(path, disk::open)?), path.to_string_lossy()),
        };
        if sha256(&bytes) != self.sha256 {
            return Err(Error::Contract(format!("{name} has changed since it was added")));
        }
        Ok(bytes)
    }
}

/// It becomes the name of a file with native code.
pub(crate) fn check_sha256(sha256: &str) -> Result<(), Error> {
    let is_digest = sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_digest.then_some(()).ok_or_else(|| Error::NotAComponent(format!("{sha256:?} is no SHA-256")))
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// At most one byte more than a component may have.
pub(crate) fn read(path: &Path, open: fn(&Path) -> io::Result<File>) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    open(path)
        .and_then(|file| file.take(Component::MAX_SIZE as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Read { path: path.into(), cause })?;
    Ok(bytes)
}
