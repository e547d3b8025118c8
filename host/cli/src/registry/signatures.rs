//! A signature in a registry: a small artifact beside the extension, whose tag has the extension's SHA-256.

use anyhow::{Result, bail, ensure};
use hookwell_host::Component;
use indicatif::ProgressBar;
use oci_client::Reference;
use oci_client::client::{Config, ImageLayer};
use oci_client::errors::{OciDistributionError, OciErrorCode};
use oci_client::manifest::OciImageManifest;

use super::{MANIFEST_TYPE, PATIENCE, Registry};
use crate::signature::{self, Signed};

/// Of the tag. cosign has taken `.sig`.
pub(super) const ENDING: &str = ".sshsig";
const CONFIG_TYPE: &str = "application/vnd.hookwell.signature.config.v1+json";
const LAYER_TYPE: &str = "application/vnd.hookwell.signature.v1";

impl Registry {
    fn beside(&self, component: &Component) -> Reference {
        let tag = format!("sha256-{}{ENDING}", component.summary().sha256());
        Reference::with_tag(self.reference.registry().into(), self.reference.repository().into(), tag)
    }

    /// What the registry has as its signature. It is not yet checked.
    pub(crate) async fn signature_of(&self, component: &Component) -> Result<Option<Vec<u8>>> {
        let reference = self.beside(component);
        let manifest =
            match tokio::time::timeout(PATIENCE * 2, self.client.pull_image_manifest(&reference, &self.login)).await? {
                // An outage must not make it look unsigned. Registries say in many other ways that they lack a tag.
                Err(error) if is_outage(&error) => return Err(self.explain(error)),
                found => found.ok(),
            };
        let Some(layer) = manifest.iter().flat_map(|it| &it.0.layers).find(|it| it.media_type == LAYER_TYPE) else {
            return Ok(None);
        };
        let size = usize::try_from(layer.size).unwrap_or(usize::MAX);
        ensure!(size <= signature::MAX_SIZE, "it is too large to be one");
        self.download(layer, size, &ProgressBar::hidden()).await.map(Some)
    }

    /// Whether any release in the repository is signed.
    pub(crate) async fn has_signatures(&self) -> bool {
        self.all_tags().await.is_ok_and(|tags| tags.iter().any(|tag| tag.ends_with(ENDING)))
    }

    /// A release has one signature, and users who know its signer would refuse another's.
    pub(super) async fn push_signature(&self, component: &Component, signed: &Signed, replace: bool) -> Result<()> {
        let there = self.signature_of(component).await?.unwrap_or_default();
        match signature::verify(component, &there) {
            Ok(Some(other)) if other != signed.signer && !replace => {
                bail!("it is signed by {} already; replace that with --force", signature::describe(&other))
            }
            Err(_) if !replace => bail!("the same text is signed there under another name; replace that with --force"),
            _ => {}
        }
        let layers = [ImageLayer::new(signed.text.as_bytes().to_vec(), LAYER_TYPE.into(), None)];
        let config = Config::new(&b"{}"[..], CONFIG_TYPE.into(), None);
        let manifest = OciImageManifest {
            media_type: Some(MANIFEST_TYPE.into()),
            ..OciImageManifest::build(&layers, &config, None)
        };
        // The client that has pulled may have a token for no more than that.
        let (client, reference) = (super::client(&self.reference, PATIENCE, true)?, self.beside(component));
        client.push(&reference, &layers, config, &self.login, Some(manifest)).await.map_err(|it| self.explain(it))?;
        Ok(())
    }
}

pub(super) fn is_outage(error: &OciDistributionError) -> bool {
    match error {
        OciDistributionError::RegistryError { envelope, .. } => {
            envelope.errors.iter().any(|it| it.code == OciErrorCode::Toomanyrequests)
        }
        _ => matches!(
            error,
            OciDistributionError::RequestError(_) | OciDistributionError::ServerError { code: 408 | 429 | 500.., .. }
        ),
    }
}
