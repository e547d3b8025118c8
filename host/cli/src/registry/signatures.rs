//! A signature in a registry: a small artifact beside the extension, whose tag has the extension's SHA-256.

use anyhow::{Result, ensure};
use hookwell_host::Component;
use indicatif::ProgressBar;
use oci_client::Reference;
use oci_client::client::{Config, ImageLayer};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::OciImageManifest;

use super::push::MANIFEST_TYPE;
use super::{PATIENCE, Registry};
use crate::signature;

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
                Err(
                    error @ (OciDistributionError::RequestError(_)
                    | OciDistributionError::ServerError { code: 500.., .. }),
                ) => return Err(self.explain(error)),
                found => found.ok(),
            };
        let Some(layer) = manifest.iter().flat_map(|it| &it.0.layers).find(|it| it.media_type == LAYER_TYPE) else {
            return Ok(None);
        };
        let size = usize::try_from(layer.size).unwrap_or(usize::MAX);
        ensure!(size <= signature::MAX_SIZE, "it is too large to be one");
        self.download(layer, size, &ProgressBar::hidden()).await.map(Some)
    }

    /// A release has one signature, and users who know its signer would refuse another's.
    pub(super) async fn push_signature(&self, component: &Component, text: &str, replace: bool) -> Result<()> {
        let there = self.signature_of(component).await?.unwrap_or_default();
        let own = signature::verify(component, text.as_bytes())?;
        if let Ok(Some(other)) = signature::verify(component, &there) {
            let is_own = Some(&other) == own.as_ref();
            ensure!(
                replace || is_own,
                "it is signed by {} already; replace that with --force",
                signature::describe(&other)
            );
        }
        let layers = [ImageLayer::new(text.as_bytes().to_vec(), LAYER_TYPE.into(), None)];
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
