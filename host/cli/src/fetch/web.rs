//! Downloads a file from an HTTPS address.

use anyhow::{Context, Result, bail, ensure};
use futures_util::StreamExt;
use hookwell_host::text::Size;
use reqwest::StatusCode;
use reqwest::redirect::Policy;
use url::Url;

use super::Download;
use crate::registry::{PATIENCE, is_local, use_ring};
use crate::signature;

const MAX_REDIRECTS: usize = 5;

pub(super) fn is_named(named: &str) -> bool {
    named.starts_with("https://") || named.starts_with("http://")
}

/// As for a registry, only this machine may be reached in the clear.
pub(super) fn is_secure(address: &Url) -> bool {
    address.scheme() == "https" || (address.scheme() == "http" && is_local(address.authority()))
}

/// The address as it is recorded, and what is there.
pub(super) async fn fetch(named: &str) -> Result<(String, Download)> {
    let address = Url::parse(named).context("it is no valid address")?;
    ensure!(
        address.username().is_empty() && address.password().is_none(),
        "its login would be stored and shown; leave it out"
    );
    ensure!(is_secure(&address), "anybody on the way could change it; use https://");
    ensure!(
        address.fragment().is_none(),
        "leave out the part from `#`; to require a digest add --sha256, and for a repository start with git+"
    );
    let name = address.path().rsplit('/').next().unwrap_or_default();
    let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned();

    use_ring();
    let starts_here = is_local(address.authority());
    let redirects = Policy::custom(move |step| match step.previous().len() {
        count if count > MAX_REDIRECTS => step.error("it redirects too often"),
        _ if step.url().scheme() == "https" || (starts_here && is_secure(step.url())) => step.follow(),
        _ => step.error("it redirects to an address without HTTPS"),
    });
    let client = reqwest::Client::builder().redirect(redirects).connect_timeout(PATIENCE).read_timeout(PATIENCE);
    let client = if starts_here { client.no_proxy() } else { client };
    let client = client.user_agent(concat!("hookwell/", env!("CARGO_PKG_VERSION"))).build()?;

    let response = client.get(address.clone()).send().await?.error_for_status()?;
    let kind = response.headers().get(reqwest::header::CONTENT_TYPE);
    let is_page = kind.is_some_and(|it| it.as_bytes().starts_with(b"text/html"));
    ensure!(!is_page, "that is a web page; use the address of the raw file");
    let most = Download::max_size(&name);
    let Some(bytes) = body(response, most).await? else { bail!("it is larger than {}", Size(most)) };

    let mut beside = address.clone();
    beside.set_path(&format!("{}{}", address.path(), signature::ENDING));
    let signature = match client.get(beside).send().await.context("cannot get its signature")? {
        // Stores answer in many ways for a file that they do not have.
        it if it.status().is_client_error() && it.status() != StatusCode::TOO_MANY_REQUESTS => None,
        it => body(it.error_for_status().context("cannot get its signature")?, signature::MAX_SIZE).await?,
    };
    Ok((address.into(), Download { name, bytes, signature }))
}

/// `None` if it is too large.
async fn body(response: reqwest::Response, most: usize) -> Result<Option<Vec<u8>>> {
    if response.content_length().is_some_and(|size| size > most as u64) {
        return Ok(None);
    }
    let (mut chunks, mut bytes) = (response.bytes_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await.filter(|_| bytes.len() <= most) {
        bytes.extend(chunk.context("the download was cut off")?);
    }
    Ok((bytes.len() <= most).then_some(bytes))
}
