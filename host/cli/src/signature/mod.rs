//! Signatures of extensions, in the format of `ssh-keygen -Y`.

#[cfg(unix)]
mod agent;
mod key;
mod terms;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use hookwell_host::Component;
use hookwell_runtime::Signer;
pub(crate) use key::Key;
use ssh_key::{HashAlg, PublicKey, SshSig};
pub(crate) use terms::{Accepted, Terms};

/// What keeps a signature that was made for anything else from counting here.
const NAMESPACE: &str = "hookwell";
const ARMOUR: &str = "-----BEGIN SSH SIGNATURE-----";
/// What is added to the name of a file, for that of its signature.
pub(crate) const ENDING: &str = ".sig";
/// That of the largest RSA key has 6 KiB.
pub(crate) const MAX_SIZE: usize = 16 << 10;

/// The text that is signed.
pub(crate) fn statement(component: &Component) -> String {
    let (manifest, sha256) = (component.manifest(), component.summary().sha256());
    format!("name: {}\nversion: {}\nsha256: {sha256}\n", manifest.name(), manifest.version)
}

pub(crate) fn beside(file: &Path) -> PathBuf {
    file.with_added_extension(&ENDING[1..])
}

/// Who signed it. Bytes that are no SSH signature, such as GnuPG's or a server's error page, count as none.
pub(crate) fn verify(component: &Component, stored: &[u8]) -> Result<Option<Signer>> {
    let text = String::from_utf8_lossy(stored);
    let Some(start) = text.find(ARMOUR) else { return Ok(None) };
    let lines: Vec<_> = text[start..].lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let signature =
        SshSig::from_pem(lines.join("\n")).map_err(|error| anyhow!("its signature is damaged ({error})"))?;
    let key = PublicKey::from(signature.public_key().clone());
    key.verify(NAMESPACE, statement(component).as_bytes(), &signature).map_err(|error| match error {
        ssh_key::Error::Namespace => anyhow!("its signature is not for the namespace `{NAMESPACE}`"),
        _ => anyhow!(
            "its signature does not match it: it has changed since it was signed, or the signature is another's"
        ),
    })?;
    signer(&key).map(Some)
}

fn signer(key: &PublicKey) -> Result<Signer> {
    key.to_openssh()?.parse().ok().context("that kind of key cannot sign an extension")
}

/// As `ssh-keygen -l` and code hosts show a key.
pub(crate) fn describe(signer: &Signer) -> String {
    let key = PublicKey::from_openssh(&signer.to_string());
    key.map_or_else(|_| signer.to_string(), |key| format!("{} ({})", key.fingerprint(HashAlg::Sha256), key.algorithm()))
}

/// A signature that has been checked.
pub(crate) struct Signed {
    /// As its file has it.
    pub text: String,
    pub signer: Signer,
}

impl Signed {
    pub(crate) fn checked(component: &Component, text: String) -> Result<Self> {
        Ok(Self { signer: verify(component, text.as_bytes())?.context("it has no signer")?, text })
    }
}
