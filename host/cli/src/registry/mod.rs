//! Components in OCI registries, in the Wasm OCI artifact layout.

mod login;

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::StreamExt;
use hookwell_host::Component;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use oci_client::client::{ClientConfig, ClientProtocol, Config, ImageLayer};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::{OciDescriptor, OciImageManifest};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};
use serde_json::json;
use sha2::{Digest, Sha256};
use wasmparser::Payload;

pub(crate) const SCHEME: &str = "oci://";
const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";
const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Registry {
    client: Client,
    login: RegistryAuth,
    pub reference: Reference,
}

/// The reference in `oci://REGISTRY/NAME[:TAG][@DIGEST]`.
pub(crate) fn parse(text: &str) -> Result<Reference> {
    let rest = text.strip_prefix(SCHEME).unwrap_or(text);
    // The parser would send a name with no registry to Docker Hub.
    let has_registry = rest.split_once('/').is_some_and(|(host, _)| host.contains(['.', ':']) || host == "localhost");
    ensure!(has_registry, "a reference is {SCHEME}REGISTRY/NAME:TAG, with the registry's host");
    rest.parse().context("it is no valid OCI reference")
}

impl Registry {
    pub(crate) async fn open(reference: Reference) -> Result<Self> {
        let registry = reference.registry();
        let host = registry.rsplit_once(':').map_or(registry, |(host, _)| host);
        let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        // An error only says that the process has a provider already.
        #[expect(deprecated, reason = "the other provider is a large C library, and a hook's time goes with its size")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::try_from(ClientConfig {
            protocol: if is_local { ClientProtocol::Http } else { ClientProtocol::Https },
            connect_timeout: Some(PATIENCE),
            read_timeout: Some(PATIENCE),
            user_agent: concat!("hookwell/", env!("CARGO_PKG_VERSION")),
            ..ClientConfig::default()
        })?;
        Ok(Self { client, login: login::find(registry).await?, reference })
    }

    /// The component, and the digest of its artifact.
    pub(crate) async fn pull(&self) -> Result<(Component, String)> {
        let manifest =
            tokio::time::timeout(PATIENCE * 2, self.client.pull_image_manifest(&self.reference, &self.login));
        let (manifest, digest) =
            manifest.await.context("the registry takes too long")?.map_err(|it| self.explain(it))?;
        let layer = match &manifest.layers[..] {
            [layer] if layer.media_type == LAYER_TYPE && manifest.config.media_type == CONFIG_TYPE => layer,
            _ => bail!("it is no Wasm artifact, which has a config of {CONFIG_TYPE} and one layer of {LAYER_TYPE}"),
        };
        let size = usize::try_from(layer.size).ok().filter(|size| *size <= Component::MAX_SIZE);
        let size = size.ok_or(hookwell_host::Error::TooLarge)?;
        // A layer's own URLs could lead anywhere.
        let layer = OciDescriptor { urls: None, ..layer.clone() };
        let mut stream = self.client.pull_blob_stream(&self.reference, &layer).await.map_err(|it| self.explain(it))?;
        let (bar, mut bytes) = (bar("Downloading", size), Vec::new());
        // The checks below say more than the stream's own error would.
        while let Some(Ok(chunk)) = stream.next().await {
            ensure!(
                bytes.len() + chunk.len() <= size,
                "the registry sends more than the {size} bytes that it announced"
            );
            bytes.extend(chunk);
            bar.set_position(bytes.len() as u64);
        }
        ensure!(bytes.len() == size, "the download was cut off after {} of {size} bytes; try again", bytes.len());
        let found = format!("sha256:{:x}", Sha256::digest(&bytes));
        ensure!(found == layer.digest, "the download has the digest {found}, and should have {}", layer.digest);
        Ok((Component::from_bytes(bytes)?, digest))
    }

    /// Returns the digest of the artifact.
    pub(crate) async fn push(&self, component: &Component) -> Result<String> {
        let (about, bytes) = (component.manifest(), component.bytes()?.into_owned());
        let annotation = |key: &str, value: &str| (format!("org.opencontainers.image.{key}"), value.to_owned());
        let mut annotations =
            BTreeMap::from([annotation("version", &about.version), annotation("description", &about.description)]);
        annotations.extend(about.license.iter().map(|license| annotation("licenses", license)));
        let (imports, exports) = interfaces(&bytes)?;
        let title = BTreeMap::from([annotation("title", &format!("{}.wasm", about.name()))]);
        let layer = ImageLayer::new(bytes, LAYER_TYPE.into(), Some(title));
        let config = json!({
            "created": format!("{:.0}", jiff::Timestamp::now()),
            "architecture": "wasm",
            "os": "wasip2",
            "layerDigests": [layer.sha256_digest()],
            "component": {"exports": exports, "imports": imports},
        });
        let config = Config::new(config.to_string().into_bytes(), CONFIG_TYPE.into(), None);
        let mut manifest = OciImageManifest::build(std::slice::from_ref(&layer), &config, Some(annotations));
        manifest.media_type = Some(MANIFEST_TYPE.into());
        let body = serde_json::to_vec(&manifest)?;
        let digest = format!("sha256:{:x}", Sha256::digest(&body));

        let (client, reference, bar) = (&self.client, &self.reference, bar("Uploading", layer.data.len()));
        let upload = async {
            client.auth(reference, &self.login, RegistryOperation::Push).await?;
            let (data, shown) = (layer.data.clone(), bar.clone());
            let chunks = (0..data.len()).step_by(1 << 20).map(move |start| {
                shown.set_position(start as u64);
                Ok(data.slice(start..data.len().min(start + (1 << 20))))
            });
            client
                .push_blob_stream(reference, futures_util::stream::iter(chunks), &manifest.layers[0].digest, None)
                .await?;
            client.push_blob(reference, config.data, &manifest.config.digest).await?;
            // The tag moves last, so an upload that is cut off leaves the old version.
            client.push_manifest_raw(reference, body, MANIFEST_TYPE.parse().expect("it is ASCII")).await
        };
        upload.await.map(|_| digest).map_err(|error| self.explain(error))
    }

    fn explain(&self, error: OciDistributionError) -> anyhow::Error {
        let registry = self.reference.registry();
        match error {
            OciDistributionError::UnauthorizedError { .. }
            | OciDistributionError::AuthenticationFailure(_)
            | OciDistributionError::ServerError { code: 401 | 403, .. } => {
                let how = if self.login == RegistryAuth::Anonymous { "wants a login" } else { "refuses your login" };
                anyhow!("{registry} {how}; run `docker login {registry}`, or podman's or oras's")
            }
            error => anyhow!(error),
        }
    }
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

/// It shows only on a terminal.
fn bar(doing: &'static str, size: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}").expect("the template is valid");
    let bar = ProgressBar::new(size as u64).with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear);
    if bar.is_hidden() {
        eprintln!("{doing} {}...", indicatif::HumanBytes(size as u64));
    }
    bar
}
