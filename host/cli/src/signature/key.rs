//! The author's SSH key, in a file or in their agent.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use hookwell_host::{Component, files};
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};

use super::{NAMESPACE, Signed, statement};

const HASH: HashAlg = HashAlg::Sha512;

pub(crate) struct Key {
    path: PathBuf,
    public: PublicKey,
    /// It may be encrypted, or only stand for a key in a security token.
    private: Option<PrivateKey>,
}

impl Key {
    /// `path` is either file of a pair. As for `ssh-keygen`, the other is looked for beside it.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let text = files::read_text(path)?.with_context(|| format!("there is no key {}", path.display()))?;
        let is_public = path.extension().is_some_and(|ending| ending == "pub");
        let other = if is_public { path.with_extension("") } else { path.with_added_extension("pub") };
        let texts = [text, files::read_text(&other).ok().flatten().unwrap_or_default()];
        let texts = texts.map(|text| {
            text.trim_start_matches('\u{feff}').trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
        });
        let public = |text: &String| {
            let of_private = PrivateKey::from_openssh(text).map(|key| key.public_key().clone());
            of_private.or_else(|_| PublicKey::from_openssh(text)).ok()
        };
        let is_private = texts[0].contains("PRIVATE KEY-----");
        let Some(public) = public(&texts[0]).or_else(|| public(&texts[1]).filter(|_| is_private)) else {
            let advice = if is_private { "; `ssh-keygen -p -f FILE` converts an older key" } else { "" };
            bail!("{} is no key in OpenSSH's format{advice}", path.display())
        };
        let mut private = texts.iter().filter_map(|text| PrivateKey::from_openssh(text).ok());
        let private = private.find(|key| key.public_key().key_data() == public.key_data());
        Ok(Self { path: path.into(), public, private })
    }

    pub(crate) fn sign(&self, component: &Component) -> Result<Signed> {
        if component.manifest().version == "0.0.0" {
            eprintln!(
                "warning: it has no `version` in its manifest, so users cannot tell an older release from a newer one."
            );
        }
        let signature = self.signature(statement(component).as_bytes());
        let text =
            signature.with_context(|| format!("cannot sign with {}", self.path.display()))?.to_pem(LineEnding::LF)?;
        // An agent may have used an algorithm that no user could check.
        Signed::checked(component, text).context("the new signature cannot be checked")
    }

    fn signature(&self, message: &[u8]) -> Result<SshSig> {
        let private = self.private.as_ref().filter(|key| !key.algorithm().as_str().starts_with("sk-"));
        if let Some(key) = private.filter(|key| !key.is_encrypted()) {
            return Ok(key.sign(NAMESPACE, HASH, message)?);
        }
        #[cfg(unix)]
        if let Some(signature) = super::agent::sign(&self.public, &SshSig::signed_data(NAMESPACE, HASH, message)?)? {
            return Ok(SshSig::new(self.public.key_data().clone(), NAMESPACE, HASH, signature)?);
        }
        let terminal = console::Term::stderr();
        let Some(key) = private.filter(|_| terminal.is_term()) else {
            let why = if private.is_some() { "it has a passphrase, and no" } else { "no" };
            bail!(
                "{why} SSH agent signs with it; add it to yours with `ssh-add`, which also takes keys in older formats"
            )
        };
        eprint!("Passphrase for {}: ", self.path.display());
        let key = key.decrypt(terminal.read_secure_line()?).map_err(|_| anyhow!("that is not its passphrase"))?;
        Ok(key.sign(NAMESPACE, HASH, message)?)
    }
}
