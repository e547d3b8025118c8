//! An extension's code, and what is known about it before it is compiled.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::blob::{self, Blob};
use crate::inspect::inspect;
use crate::sandbox::{Code, Heap};
use crate::{Contributor, Error, Interpreter, Manifest, Script};

type NamedContent<'a> = (String, Cow<'a, [u8]>);

/// A WebAssembly component that fits the contract, or a script with its interpreter. It is not yet compiled.
#[derive(Clone)]
pub struct Component {
    blob: Blob,
    /// What runs in the place of its own bytes, and with what memory, if that is at hand.
    pub(crate) interpreted: Option<(Interpreter, Option<Arc<Heap>>)>,
    pub(crate) manifest: Arc<Manifest>,
    summary: Arc<Summary>,
}

/// What a host must know about a component to decide when to call it. Store
/// it, and [`Component::stored`] need not read the component again.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Summary {
    sha256: String,
    contributors: BTreeSet<Contributor>,
    manifest: String,
    /// The name of a script's file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    script: Option<String>,
    /// The SHA-256 of all that is compiled: a script's interpreter, or a component up to a manifest at its end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    code: Option<String>,
}

/// Whether a user who agreed to one has agreed to the other. A script is the same on another interpreter.
impl PartialEq for Summary {
    fn eq(&self, other: &Self) -> bool {
        (&self.sha256, &self.contributors, &self.manifest, &self.script)
            == (&other.sha256, &other.contributors, &other.manifest, &other.script)
    }
}

impl Summary {
    /// The SHA-256 of the component's bytes, in hexadecimal. For a script it is that of its text, with LF line ends.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// What the component exports.
    pub fn contributors(&self) -> &BTreeSet<Contributor> {
        &self.contributors
    }

    /// The name of its file, if it is a script.
    pub fn script(&self) -> Option<&str> {
        self.script.as_deref()
    }

    /// The names to store it under, in one folder: its own, and then that of a script's interpreter.
    pub fn file_names(&self) -> Vec<String> {
        match self.interpreter() {
            Some(interpreter) => vec![format!("{}.script", self.sha256), format!("{interpreter}.wasm")],
            None => vec![format!("{}.wasm", self.sha256)],
        }
    }

    fn interpreter(&self) -> Option<&str> {
        self.script.as_ref().and(self.code.as_deref())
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
        Self::from_bytes(blob::read(path.as_ref(), |path| File::open(path))?)
    }

    /// A component inside the program, whose SHA-256 was taken when the program
    /// was built. It is checked only if the component has to be compiled.
    pub fn embedded(bytes: &'static [u8], sha256: &str) -> Result<Self, Error> {
        Self::held(bytes.into(), Some(sha256))
    }

    /// A component that was summarised earlier. The file is read only if it has to be compiled, and must then have
    /// the summary's SHA-256. A script's interpreter is beside it; see [`Summary::file_names`].
    pub fn stored(path: impl Into<PathBuf>, summary: Summary) -> Result<Self, Error> {
        let path = path.into();
        let beside = |sha256| Interpreter::stored(path.with_file_name(format!("{sha256}.wasm")), sha256);
        let interpreted = summary.interpreter().map(beside).transpose()?.map(|interpreter| (interpreter, None));
        Ok(Self { interpreted, ..Self::new(Blob::stored(path, &summary.sha256)?, summary)? })
    }

    fn held(bytes: Cow<'static, [u8]>, known_sha256: Option<&str>) -> Result<Self, Error> {
        if bytes.len() > Self::MAX_SIZE {
            return Err(Error::TooLarge);
        }
        let (manifest, contributors, code_size) = inspect(&bytes)?;
        let (sha256, code) = known_sha256.map_or_else(|| digests(&bytes, code_size), |known| (known.into(), None));
        Self::new(Blob::held(bytes, &sha256)?, Summary { sha256, contributors, manifest, script: None, code })
    }

    fn new(blob: Blob, summary: Summary) -> Result<Self, Error> {
        summary.code.as_deref().map(blob::check_sha256).transpose()?;
        let manifest: Manifest = summary.manifest.parse()?;
        manifest.check(&summary.contributors)?;
        Ok(Self { blob, interpreted: None, manifest: Arc::new(manifest), summary: Arc::new(summary) })
    }

    pub(crate) fn of_script(
        Script { file, text, manifest_text, manifest, .. }: Script,
        interpreter: &Interpreter,
        contributors: BTreeSet<Contributor>,
        heap: Heap,
    ) -> Result<Self, Error> {
        manifest.check(&contributors)?;
        let (sha256, code) = (blob::sha256(text.as_bytes()), Some(interpreter.sha256().into()));
        let blob = Blob::held(text.into_bytes().into(), &sha256)?;
        let summary = Summary { sha256, contributors, manifest: manifest_text, script: Some(file), code };
        Ok(Self::new(blob, summary)?.running_on(interpreter, heap))
    }

    /// The same component, which is the interpreter with this memory. It then needs no code compiled of its own.
    #[doc(hidden)]
    #[must_use]
    pub fn running_on(self, interpreter: &Interpreter, heap: Heap) -> Self {
        Self { interpreted: Some((interpreter.clone(), Some(Arc::new(heap)))), ..self }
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

    /// The bytes, or a script's text, checked against the SHA-256.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>, Error> {
        self.blob.bytes()
    }

    /// What [`stored`](Self::stored) reads: each of [`Summary::file_names`] with its content, which is checked.
    pub fn files(&self) -> Result<Vec<NamedContent<'_>>, Error> {
        let blobs = [&self.blob].into_iter().chain(self.interpreted.iter().map(|(interpreter, _)| &interpreter.0));
        self.summary.file_names().into_iter().zip(blobs).map(|(name, blob)| Ok((name, blob.bytes()?))).collect()
    }

    /// What is compiled for it.
    pub(crate) fn code(&self) -> Code {
        match &self.interpreted {
            Some((interpreter, _)) => interpreter.code(),
            None => Code {
                wasm: self.blob.clone(),
                key: self.summary.code.as_ref().unwrap_or(&self.summary.sha256).clone(),
                exports: self.contributors().clone(),
            },
        }
    }
}

impl std::fmt::Debug for Component {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Component").field("name", &self.manifest.name()).field("sha256", &self.summary.sha256).finish()
    }
}

/// The SHA-256 of all the bytes, and that of the first `code_size` if those are fewer.
fn digests(bytes: &[u8], code_size: usize) -> (String, Option<String>) {
    let (code, manifest) = bytes.split_at(code_size);
    let digest = Sha256::new_with_prefix(code);
    let of_code = (!manifest.is_empty()).then(|| format!("{:x}", digest.clone().finalize()));
    (format!("{:x}", digest.chain_update(manifest).finalize()), of_code)
}
