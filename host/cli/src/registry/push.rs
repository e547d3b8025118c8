//! Uploads a component or a script.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, ensure};
use hookwell_host::Component;
use oci_client::RegistryOperation;
use oci_client::client::{Config, ImageLayer};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::OciImageManifest;
use serde_json::json;
use sha2::{Digest, Sha256};
use wasmparser::Payload;

use super::signatures::is_outage;
use super::{
    CONFIG_TYPE, LAYER_TYPE, MANIFEST_TYPE, PATIENCE, Registry, SCRIPT_CONFIG_TYPE, SCRIPT_TYPE, TITLE, bar, client,
    tag_of,
};
use crate::signature::Signed;

const VERSION: &str = "org.opencontainers.image.version";
/// An upload may be as slow as this, in bytes a second.
const SLOWEST: usize = 20 << 10;

impl Registry {
    /// Returns the digest of the artifact, which follows from the component alone.
    pub(crate) async fn push(
        &self,
        component: &Component,
        signature: Option<&Signed>,
        replace: bool,
    ) -> Result<String> {
        let (about, bytes) = (component.manifest(), component.bytes()?.into_owned());
        let annotation = |key: &str, value: &str| (format!("org.opencontainers.image.{key}"), value.to_owned());
        let mut annotations =
            BTreeMap::from([annotation("version", &about.version), annotation("description", &about.description)]);
        annotations.extend(about.license.iter().map(|license| annotation("licenses", license)));
        let (layer, config) = match component.summary().script() {
            Some(file) => (layer(bytes, SCRIPT_TYPE, file), Config::new(&b"{}"[..], SCRIPT_CONFIG_TYPE.into(), None)),
            None => of_component(bytes, about.name())?,
        };
        let sign = async || match signature {
            Some(signed) => self.push_signature(component, signed, replace).await,
            None => Ok(()),
        };
        if let Some((there, digest)) = self.published().await? {
            // A script may have its name from its file.
            let title = |it: &Option<BTreeMap<String, String>>| {
                component.summary().script().and(it.as_ref()?.get(TITLE).cloned())
            };
            let layers = there.layers.iter().map(|it| (it.digest.clone(), title(&it.annotations)));
            if layers.eq([(layer.sha256_digest(), title(&layer.annotations))]) {
                eprintln!("The registry has it already.");
                return sign().await.map(|()| digest);
            }
            let is_release =
                self.reference.tag().map(|tag| tag.trim_start_matches('v')) == Some(&tag_of(&about.version));
            let is_same_version = there.annotations.iter().any(|it| it.get(VERSION) == Some(&about.version));
            ensure!(
                replace || !(is_release && is_same_version),
                "version {} is already there with other code; raise `version` in its manifest, or replace it with --force",
                about.version
            );
        }
        // It comes first, so that the release is never there without it.
        sign().await?;
        let mut manifest = OciImageManifest::build(std::slice::from_ref(&layer), &config, Some(annotations));
        manifest.media_type = Some(MANIFEST_TYPE.into());
        let body = serde_json::to_vec(&manifest)?;
        let digest = format!("sha256:{:x}", Sha256::digest(&body));

        let (reference, bar) = (&self.reference, bar("Uploading", layer.data.len()));
        let upload = async |at_once: bool| {
            let time = PATIENCE + Duration::from_secs((layer.data.len() / SLOWEST) as u64);
            let client = client(reference, time, at_once)?;
            client.auth(reference, &self.login, RegistryOperation::Push).await?;
            let (data, shown) = (layer.data.clone(), bar.clone());
            let chunks = futures_util::stream::iter((0..data.len()).step_by(1 << 20).map(move |start| {
                shown.set_position(start as u64);
                Ok(data.slice(start..data.len().min(start + (1 << 20))))
            }));
            client.push_blob_stream(reference, chunks, &manifest.layers[0].digest, Some(layer.data.len() as _)).await?;
            client.push_blob(reference, config.data.clone(), &manifest.config.digest).await?;
            // The tag moves last, so an upload that is cut off leaves the old version.
            client.push_manifest_raw(reference, body.clone(), MANIFEST_TYPE.parse().expect("it is ASCII")).await
        };
        // Every registry takes a blob at once, unless it limits the size of a request. Not all take chunks.
        let uploaded = match upload(true).await {
            Err(OciDistributionError::ServerError { code: 400 | 405 | 413, .. }) => upload(false).await,
            uploaded => uploaded,
        };
        uploaded.map(|_| digest).map_err(|error| self.explain(error))
    }

    /// What the tag names now, and its digest. A login that may only push sees nothing.
    async fn published(&self) -> Result<Option<(OciImageManifest, String)>> {
        match self.client.pull_image_manifest(&self.reference, &self.login).await {
            Err(error) if is_outage(&error) => Err(self.explain(error)),
            found => Ok(found.ok()),
        }
    }
}

fn layer(bytes: Vec<u8>, media_type: &str, file: &str) -> ImageLayer {
    ImageLayer::new(bytes, media_type.into(), Some([(TITLE.into(), file.into())].into()))
}

fn of_component(bytes: Vec<u8>, name: &str) -> Result<(ImageLayer, Config)> {
    let (imports, exports) = interfaces(&bytes)?;
    let layer = layer(bytes, LAYER_TYPE, &format!("{name}.wasm"));
    let config = json!({
        "created": "1970-01-01T00:00:00Z",
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [layer.sha256_digest()],
        "component": {"exports": exports, "imports": imports},
    });
    Ok((layer, Config::new(config.to_string().into_bytes(), CONFIG_TYPE.into(), None)))
}

/// The names of a component's imports and exports.
fn interfaces(bytes: &[u8]) -> Result<(Vec<String>, Vec<String>)> {
    let (mut imports, mut exports, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in wasmparser::Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                imports.extend(section.into_iter().flatten().map(|import| import.name.name.to_owned()));
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                exports.extend(section.into_iter().flatten().map(|export| export.name.name.to_owned()));
            }
            _ => {}
        }
    }
    Ok((imports, exports))
}
