//! Extensions in OCI registries. A component has the Wasm OCI artifact layout, and a script is one layer of text.

mod login;
mod push;
mod signatures;
mod token;

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::StreamExt;
use hookwell_host::{Component, Script};
use hookwell_runtime::{Dirs, SCHEME};
use indicatif::ProgressBar;
use login::Login;
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError, OciErrorCode};
use oci_client::manifest::OciDescriptor;
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use semver::Version;
use sha2::{Digest, Sha256};

const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";
const SCRIPT_CONFIG_TYPE: &str = "application/vnd.hookwell.script.config.v1+json";
const SCRIPT_TYPE: &str = "application/vnd.hookwell.script.v1";
/// A layer's annotation with the name of its file.
const TITLE: &str = "org.opencontainers.image.title";
const TAGS_A_PAGE: usize = 100;
const MAX_PAGES: usize = 100;
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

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

/// Whether a reference's text names a tag or a digest. The parser fills in `latest`.
pub(crate) fn names_version(text: &str) -> bool {
    text.rsplit('/').next().is_some_and(|name| name.contains([':', '@']))
}

/// A tag can hold no `+`.
pub(crate) fn tag_of(version: &str) -> String {
    version.replace('+', "_")
}

fn version_of(tag: &str) -> Option<Version> {
    tag.trim_start_matches('v').replace('_', "+").parse().ok()
}

/// Whether `HOST` or `HOST:PORT` is this machine.
pub(crate) fn is_local(authority: &str) -> bool {
    let host = authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(authority, |(host, _)| host);
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Chooses the cryptography for TLS.
pub(crate) fn use_ring() {
    // An error only says that the process has a provider already.
    #[expect(deprecated, reason = "the other provider is a large C library, and a hook's time goes with its size")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

fn client(reference: &Reference, patience: Duration, pushes_at_once: bool) -> Result<Client, OciDistributionError> {
    let is_local = is_local(reference.registry());
    Client::try_from(ClientConfig {
        protocol: if is_local { ClientProtocol::Http } else { ClientProtocol::Https },
        // A proxy would get the password in the clear. Naming one that applies to nothing turns the system's off.
        http_proxy: is_local.then(|| "http://127.0.0.1:1".into()),
        no_proxy: is_local.then(|| "*,0.0.0.0/0,::/0".into()),
        connect_timeout: Some(PATIENCE),
        read_timeout: Some(patience),
        use_monolithic_push: pushes_at_once,
        user_agent: concat!("hookwell/", env!("CARGO_PKG_VERSION")),
        ..ClientConfig::default()
    })
}

impl Registry {
    /// `actions` is `pull`, or `pull,push`.
    pub(crate) async fn open(reference: Reference, actions: &str) -> Result<Self> {
        use_ring();
        let registry = reference.registry();
        let login = match login::find(registry, reference.repository()).await? {
            Login::Ready(login) => login,
            Login::Identity(token) => (token::exchange(&reference, &token, actions).await)
                .with_context(|| format!("{registry} refuses your login; run `docker login {registry}`"))?,
        };
        Ok(Self { client: client(&reference, PATIENCE, true)?, login, reference })
    }

    /// Those of releases.
    async fn tags(&self) -> Result<Vec<String>, OciDistributionError> {
        Ok(self.all_tags().await?.into_iter().filter(|tag| !tag.ends_with(signatures::ENDING)).collect())
    }

    async fn all_tags(&self) -> Result<Vec<String>, OciDistributionError> {
        let mut tags: Vec<String> = Vec::new();
        for _ in 0..MAX_PAGES {
            let last = tags.last().cloned();
            let page =
                self.client.list_tags(&self.reference, &self.login, Some(TAGS_A_PAGE), last.as_deref()).await?.tags;
            let is_last = page.len() != TAGS_A_PAGE || page.last() == last.as_ref();
            tags.extend(page);
            if is_last {
                break;
            }
        }
        Ok(tags)
    }

    /// Moves on to the newest version. If there is a tag `latest`, that says which it is.
    pub(crate) async fn choose_newest(&mut self) {
        // If they cannot be listed, pulling `latest` tells why.
        let tags = self.tags().await.unwrap_or_default();
        if let Some(tag) = newest(&tags).filter(|_| !tags.iter().any(|tag| tag == "latest")) {
            self.reference =
                Reference::with_tag(self.reference.registry().into(), self.reference.repository().into(), tag.clone());
        }
    }

    /// The newest version's tag, if the reference names an older one.
    pub(crate) async fn newer_tag(&self) -> Option<String> {
        let own = version_of(self.reference.tag()?)?;
        let is_newer = |version: Version| version > own && (version.pre.is_empty() || !own.pre.is_empty());
        newest(&self.tags().await.ok()?).filter(|tag| version_of(tag).is_some_and(is_newer)).cloned()
    }

    /// The reference's tag, if that is a whole version and not this component's.
    pub(crate) fn tag_other_than(&self, component: &Component) -> Option<&str> {
        let own = component.manifest().version.parse::<Version>().ok()?;
        let numbers = |it: &Version| (it.major, it.minor, it.patch);
        // A tag such as `1.0.0-slim` may name a variant.
        let is_other = |it: Version| numbers(&it) != numbers(&own) || (it.pre != own.pre && !own.pre.is_empty());
        self.reference.tag().filter(|tag| version_of(tag).is_some_and(is_other))
    }

    /// The component, and the digest of its artifact.
    pub(crate) async fn pull(&self, dirs: &Dirs) -> Result<(Component, String)> {
        let manifest =
            tokio::time::timeout(PATIENCE * 2, self.client.pull_image_manifest(&self.reference, &self.login));
        let (manifest, digest) = match manifest.await.context("the registry takes too long")? {
            Err(OciDistributionError::RegistryError { envelope, .. })
                if envelope
                    .errors
                    .iter()
                    .any(|it| matches!(it.code, OciErrorCode::ManifestUnknown | OciErrorCode::NameUnknown)) =>
            {
                let tags = self.tags().await.unwrap_or_default();
                let some = tags[tags.len().saturating_sub(10)..].join(", ");
                let others = if tags.is_empty() { "check its name".into() } else { format!("it has the tags {some}") };
                bail!("the registry has no {}; {others}", self.reference.whole())
            }
            found => found.map_err(|it| self.explain(it))?,
        };
        let layer = match &manifest.layers[..] {
            [layer] if layer.media_type == LAYER_TYPE && manifest.config.media_type == CONFIG_TYPE => layer,
            [layer] if layer.media_type == SCRIPT_TYPE && manifest.config.media_type == SCRIPT_CONFIG_TYPE => layer,
            _ => bail!("it is no Wasm artifact, which has a config of {CONFIG_TYPE} and one layer of {LAYER_TYPE}"),
        };
        let is_script = layer.media_type == SCRIPT_TYPE;
        ensure!(!is_script || layer.size <= Script::MAX_SIZE as i64, "it is larger than a script may be");
        let size = usize::try_from(layer.size).ok().filter(|size| *size <= Component::MAX_SIZE);
        let size = size.ok_or(hookwell_host::Error::TooLarge)?;
        let bytes = self.download(layer, size, &bar("Downloading", size)).await?;
        if !is_script {
            return Ok((Component::from_bytes(bytes)?, digest));
        }
        let file = layer.annotations.as_ref().and_then(|it| it.get(TITLE)).context("its script has no name")?;
        let script = Script::new(file, std::str::from_utf8(&bytes).context("its script is not UTF-8 text")?)?;
        Ok((hookwell_author::load_script(dirs, script).await?, digest))
    }

    /// A layer's bytes, checked against its size and its digest.
    async fn download(&self, layer: &OciDescriptor, size: usize, bar: &ProgressBar) -> Result<Vec<u8>> {
        // A layer's own URLs could lead anywhere.
        let layer = OciDescriptor { urls: None, ..layer.clone() };
        let mut stream = self.client.pull_blob_stream(&self.reference, &layer).await.map_err(|it| self.explain(it))?;
        let mut bytes = Vec::new();
        // The checks below say more than the stream's own error would.
        while let Some(Ok(chunk)) = stream.next().await {
            let fits = bytes.len() + chunk.len() <= size;
            ensure!(fits, "the registry sends more than the {size} bytes that it announced");
            bytes.extend(chunk);
            bar.set_position(bytes.len() as u64);
        }
        ensure!(bytes.len() == size, "the download was cut off after {} of {size} bytes; try again", bytes.len());
        let found = format!("sha256:{:x}", Sha256::digest(&bytes));
        ensure!(found == layer.digest, "the download has the digest {found}, and should have {}", layer.digest);
        Ok(bytes)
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

/// The tag of the highest version. A pre-release counts only if there is nothing else.
fn newest(tags: &[String]) -> Option<&String> {
    let versions = tags.iter().filter_map(|tag| Some((version_of(tag)?, tag)));
    versions.max_by_key(|(version, _)| (version.pre.is_empty(), version.clone())).map(|(_, tag)| tag)
}

fn bar(doing: &str, size: usize) -> ProgressBar {
    let doing = format!("{doing} {}", indicatif::HumanBytes(size as u64));
    crate::ui::progress::bar(&doing, "{msg} {wide_bar} {percent}%", size as u64)
}
